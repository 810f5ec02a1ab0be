"""A file as a stream of records, and the two short readings that a hook needs."""

import codecs
import io
import json
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from types import ModuleType
from typing import IO, Any

from titled_cli.readers.fields import Json

MAX_RECORD_BYTES = 256 * 1024 * 1024
COMPRESSED = (".zst", ".zstd")
_BUFFER = 1024 * 1024
_LINES_BEFORE = 3  # a line that mentions a timestamp may have none of its own


class Unreadable(Exception):
    """A file that cannot be imported. The message names the cause."""


class Source:
    """One file's records, and what was noticed while reading them."""

    def __init__(self, path: str, modified: int, in_bulk: bool = False) -> None:
        self.path = path
        self.modified = modified
        self.in_bulk = in_bulk  # what its siblings share is worth reading once for all
        self.records: Iterator[Json] = iter(())
        self.damaged: list[str] = []
        self.torn = False  # the last line is unfinished, as it is while an agent writes

    def parse(self, lines: Iterable[bytes]) -> Iterator[Json]:
        for number, line in enumerate(lines, 1):
            try:
                record = json.loads(line)  # msgspec would refuse a host's lone surrogates
            except (ValueError, RecursionError) as error:
                if line.startswith(b"{") and not line.endswith((b"\n", b"\r")):
                    self.torn = True
                elif line.removeprefix(codecs.BOM_UTF8).strip():
                    self.damaged.append(f"line {number} is not {_expected(error)}")
            else:
                if isinstance(record, dict):
                    yield record


def _expected(error: Exception) -> str:
    return "UTF-8" if isinstance(error, UnicodeError) else "one JSON value ended by a newline"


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


def part(reader: ModuleType, path: str, start: int, stop: int) -> Json | None:
    """The session with the messages of the lines that begin in [start, stop).

    None for a subagent, or if there is nothing to send. A part of a file cannot tell the title,
    so ask `current_title`. A compressed file is read whole.
    """

    def header_and_range(file: IO[bytes]) -> Iterator[bytes]:
        if start:
            # Formats with a header name the session only there. Where there is none, it is a turn.
            header = file.readline(MAX_RECORD_BYTES)
            yield from [header] if reader.HAS_HEADER else []
            _seek_line(file, start)
        lines = lines_of(file)
        while file.tell() < stop and (line := next(lines, None)):
            yield line

    found = _read(reader, path, lines_of if path.lower().endswith(COMPRESSED) else header_and_range)
    return found and {key: value for key, value in found.items() if key != "title"}


def current_title(reader: ModuleType, path: str, window: int | None = None) -> Json | None:
    """The title that the host shows now.

    Only lines with the reader's `TITLE_MARK` are parsed, and those around them, which date them.
    With `window`, only so many bytes at each end are searched, as the hosts themselves do. A title
    that the host keeps repeating may then look newer than it is.
    """

    def ends(file: IO[bytes]) -> Iterator[bytes]:
        if window and not path.lower().endswith(COMPRESSED):
            yield from file.readlines(window)
            _seek_line(file, max(file.tell(), os.path.getsize(path) - window))
        yield from lines_of(file)

    def header_and_titles(file: IO[bytes]) -> Iterator[bytes]:
        yield file.readline(MAX_RECORD_BYTES)
        before: deque[bytes] = deque(maxlen=_LINES_BEFORE)
        undated = True
        for line in ends(file) if reader.TITLE_MARK else ():
            if (marked := reader.TITLE_MARK in line) or undated:
                undated = marked or b'"timestamp"' not in line
                yield from (*before, line)
                before.clear()
            elif b'"timestamp"' in line:
                before.append(line)

    return (_read(reader, path, header_and_titles) or {}).get("title")


def _seek_line(file: IO[bytes], offset: int) -> None:
    """Goes to the first line that begins at `offset` or later."""
    file.seek(max(0, offset - 1))
    if offset:
        file.readline(MAX_RECORD_BYTES)


def _read(
    reader: ModuleType, path: str, select: Callable[[IO[bytes]], Iterator[bytes]]
) -> Json | None:
    with open_bytes(path) as file:
        source = Source(path, os.stat(path).st_mtime_ns // 1_000_000)
        source.records = source.parse(select(file))
        return next(reader.sessions(source), None)
