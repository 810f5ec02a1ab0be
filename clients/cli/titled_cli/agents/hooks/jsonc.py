"""Edits JSON with comments in place, so that all else in the file stays byte for byte."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Path = Sequence[str | int]

_STRING_OR_COMMENT = re.compile(
    r'("(?:[^"\\\n]|\\.)*+"?)|//[^\r\n]*|/\*.*?(?:\*/|\Z)|\A\ufeff', re.S
)
_SEPARATORS = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class _Entry(NamedTuple):
    """A member of an object, from its key on, or an item of an array."""

    key: str | int
    start: int
    value: int
    end: int


def load(text: str) -> Any:
    return json.loads(_bare(text))


def add(text: str, path: Path, value: Any, key: str | None = None) -> str:
    """Appends to the array at `path` or, with a `key`, to the object there."""
    bare = _bare(text)
    opening = _find(bare, path)
    entries, closing = _entries(bare, opening)
    newline = "\r\n" if "\r\n" in text else "\n"
    indented = re.search(r"^[ \t]+(?=\")", bare, re.M)
    step = indented[0] if indented else "  "
    margin = newline + step * len(path)
    is_one_line = "\n" not in text.strip() and bool(load(text))

    entry = json.dumps(value, ensure_ascii=False, indent=None if is_one_line else step)
    entry = f"{json.dumps(key)}: {entry}" if key else entry
    entry = f" {entry}" if is_one_line else f"\n{entry}".replace("\n", margin + step)
    place = len(text[:closing].rstrip())  # after any comments on the last entry
    if entries:
        comma = entries[-1].end
        return f"{text[:comma]},{text[comma:place]}{entry}{text[place:]}"
    return (
        text[:place] + entry + (text[place:closing] or margin * (not is_one_line)) + text[closing:]
    )


def remove(text: str, path: Path) -> str:
    bare = _bare(text)
    opening = _find(bare, path[:-1])
    entries, closing = _entries(bare, opening)
    entry = _named(entries, path[-1])
    start, end = len(text[: entry.start].rstrip()), entry.end
    if text[start - 1] != bare[start - 1] and not text[end:].lstrip(",").startswith(("\r", "\n")):
        start = entry.start  # the line break ends a comment
    if entry is not entries[-1]:
        comma = bare.index(",", end)
        return text[:start] + text[end:comma] + text[comma + 1 :]
    if entry is not entries[0]:
        comma = bare.rindex(",", 0, entry.start)
        return text[:comma] + text[comma + 1 : start] + text[end:]
    is_left_empty = start == opening + 1 and not text[end:closing].strip()
    return text[:start] + text[closing if is_left_empty else end :]


def _bare(text: str) -> str:
    """Comments and a byte order mark become spaces, so that offsets and line numbers hold."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)


def _find(bare: str, path: Path) -> int:
    position = _skip(bare, 0)
    for key in path:
        position = _named(_entries(bare, position)[0], key).value
    return position


def _named(entries: list[_Entry], key: str | int) -> _Entry:
    """Of two members with one name, parsers take the last."""
    return next(entry for entry in reversed(entries) if entry.key == key)


def _entries(bare: str, opening: int) -> tuple[list[_Entry], int]:
    """What the bracket at `opening` holds, and where it closes."""
    entries: list[_Entry] = []
    start = _skip(bare, opening + 1)
    while bare[start] not in "]}":
        key, after_key = _decode(bare, start) if bare[opening] == "{" else (len(entries), start)
        value = _skip(bare, after_key)
        entries.append(_Entry(key, start, value, _decode(bare, value)[1]))
        start = _skip(bare, entries[-1].end)
    return entries, start


def _skip(bare: str, position: int) -> int:
    found = _SEPARATORS.match(bare, position)
    return found.end() if found else position
