"""Read the word lists that ship as data files."""

from pathlib import Path


def read_sections(path: Path) -> dict[str, list[str]]:
    """The entries under each `[x] description` line, by `x`. Commas or lines part the entries."""
    sections: dict[str, list[str]] = {}
    entries: list[str] = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            entries = sections.setdefault(line[1], [])
        elif line and not line.startswith("#"):
            entries += line.split(", ")
    return sections
