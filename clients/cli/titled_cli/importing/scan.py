"""The files that an import looks at."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import ModuleType
from typing import NamedTuple

from titled_cli.importing.formats import AGENTS, JSON, JSON_LINES, READERS
from titled_cli.importing.report import Report
from titled_cli.readers import gemini_cli

STANDARD_INPUT = "-"
_SUFFIXES = (*JSON, ".zip", ".db")
_SKIPPED_FOLDERS = ("subagents", "tool-results", "node_modules", ".git", ".venv")


class Candidate(NamedTuple):
    """A file and the formats that it may have. One that the user `named` must have one."""

    path: str
    readers: Sequence[ModuleType]
    named: bool = False


def of_agents(
    environ: Mapping[str, str], report: Report, agents: Sequence[ModuleType] = AGENTS
) -> Iterator[Candidate]:
    for agent in agents:
        suffixes = JSON if agent is gemini_cli else JSON_LINES
        try:
            places = agent.folders(environ)
        except OSError as error:
            report.fail(error.filename, error)
            continue
        for place in map(os.path.abspath, filter(os.path.exists, places)):
            found = _walk(place, suffixes, report) if os.path.isdir(place) else [place]
            yield from (Candidate(path, [agent]) for path in found)


def of_paths(
    paths: Iterable[str], report: Report, readers: Sequence[ModuleType] = READERS
) -> Iterator[Candidate]:
    for place in paths:
        if os.path.isdir(place):
            yield from (Candidate(path, readers) for path in _walk(place, _SUFFIXES, report))
        else:
            yield Candidate(place, readers, named=True)


def resolved(path: str) -> str:
    """A link that the user names is followed. A pipe keeps its name, having no other."""
    is_stored = path != STANDARD_INPUT and (os.path.isfile(path) or os.path.isdir(path))
    return os.path.realpath(path) if is_stored else path


def _walk(root: str, suffixes: tuple[str, ...], report: Report) -> Iterator[str]:
    """Regular files below `root`, without following any link."""
    folders = [root]
    while folders:
        folder, names = folders.pop(), []
        try:
            for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
                if entry.is_dir(follow_symlinks=False) and entry.name not in _SKIPPED_FOLDERS:
                    folders.append(entry.path)
                elif entry.is_file(follow_symlinks=False) and entry.name.lower().endswith(suffixes):
                    names.append(entry.name)
        except OSError as error:
            report.fail(folder, error)
        yield from (os.path.join(folder, name) for name in _current(names))


def _current(names: list[str]) -> list[str]:
    """Leaves out the copies that hosts keep when they move a session to a newer layout."""
    generations = {
        name: int(found[1] or 0)
        for name in names
        if (found := re.fullmatch(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?", name))
    }
    newest, present = max(generations.values(), default=0), set(names)
    return [
        name
        for name in names
        if generations.get(name, newest) == newest
        and not (name.startswith("session-") and f"{name}l" in present)
    ]
