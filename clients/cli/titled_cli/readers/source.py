"""A file as a stream of records, and the two short readings that a hook needs."""

from __future__ import annotations

import io
import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from types import ModuleType
    from typing import IO, Any

    from titled_cli.readers.fields import Json

MAX_RECORD_BYTES = 256 * 1024 * 1024
COMPRESSED = (".zst", ".zstd")
_BUFFER = 1024 * 1024


class Unreadable(Exception):
    """A file that cannot be imported. The message names the cause."""


class Source:
    """One file's records, and what was noticed while reading them."""

    def __init__(self, path: str, modified: int) -> None:
        self.path = path
        self.modified = modified
        self.records: Iterator[Json] = iter(())
        self.damaged: list[str] = []
        self.torn = False  # the last line is unfinished, as it is while an agent writes

    def parse(self, lines: Iterable[bytes], loads: Callable[[bytes], Any]) -> Iterator[Json]:
        for number, line in enumerate(lines, 1):
            try:
                record = loads(line)
            except (ValueError, RecursionError) as error:
                if line.endswith(b"\n") and line.strip():
                    self.damaged.append(f"line {number} is not {_expected(error)}")
                self.torn = not line.endswith(b"\n") and bool(line.strip())
            else:
                if isinstance(record, dict):
                    yield record


def _expected(error: Exception) -> str:
    return "UTF-8" if isinstance(error, UnicodeError) else "one JSON value"


def open_bytes(path: str) -> io.BufferedReader:
    file = open(path, "rb", _BUFFER)  # noqa: SIM115
    if path.lower().endswith(COMPRESSED):
        import zstandard

        frames: Any = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        return io.BufferedReader(frames, _BUFFER)
    assert isinstance(file, io.BufferedReader)
    return file


def lines_of(file: IO[bytes]) -> Iterator[bytes]:
    while line := file.readline(MAX_RECORD_BYTES):
        if len(line) == MAX_RECORD_BYTES:
            raise Unreadable(f"a line is longer than {MAX_RECORD_BYTES >> 20} MiB")
        yield line


def neighbour(folder: str, *names: str) -> str:
    """The path of a regular file that belongs with a transcript, or "". No link is followed."""
    for name in names:
        folder = os.path.join(folder, name)
        if os.path.islink(folder):
            return ""
    return folder if os.path.isfile(folder) else ""


def neighbour_json(folder: str, *names: str) -> Any:
    try:
        with open(neighbour(folder, *names), "rb") as file:
            return json.load(file)
    except (OSError, ValueError):
        return None


def tail(reader: ModuleType, path: str, offset: int = 0) -> tuple[Json | None, int]:
    """The session with its messages from byte `offset` on, and the offset to pass next time.

    Past offset 0 it has no title, which a tail cannot tell: ask `current_title`.
    """
    if path.lower().endswith(COMPRESSED) or offset > os.path.getsize(path):
        offset = 0
    end = offset

    def header_and_tail(file: IO[bytes]) -> Iterator[bytes]:
        nonlocal end
        if offset:
            yield file.readline(MAX_RECORD_BYTES)
            file.seek(offset)
        for line in lines_of(file):
            end += len(line) if line.endswith(b"\n") else 0
            yield line

    found = _read(reader, path, header_and_tail)
    if found and offset:
        found.pop("title", None)
    return found, end


def current_title(reader: ModuleType, path: str) -> Json | None:
    """The title that the host shows now. Only lines with the reader's `TITLE_MARK` are parsed."""

    def header_and_titles(file: IO[bytes]) -> Iterator[bytes]:
        yield file.readline(MAX_RECORD_BYTES)
        undated = True
        for line in lines_of(file) if reader.TITLE_MARK else ():
            # A title without a time takes that of the next record that has one.
            if (marked := reader.TITLE_MARK in line) or undated:
                undated = marked or b'"timestamp"' not in line
                yield line

    return (_read(reader, path, header_and_titles) or {}).get("title")


def _read(
    reader: ModuleType, path: str, select: Callable[[IO[bytes]], Iterator[bytes]]
) -> Json | None:
    with open_bytes(path) as file:
        source = Source(path, os.stat(path).st_mtime_ns // 1_000_000)
        source.records = source.parse(select(file), json.loads)
        return next(reader.sessions(source), None)
