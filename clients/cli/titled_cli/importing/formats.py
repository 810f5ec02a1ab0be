"""Which reader a file needs, told by its content and never by where it is."""

import io
import json
import zipfile
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from types import ModuleType
from typing import Any, cast

from titled_cli.readers import (
    chatgpt,
    claude_ai,
    claude_code,
    codex,
    deepseek_harness,
    gemini_cli,
    message_lists,
    opencode,
    qwen_code,
    titled_export,
)
from titled_cli.readers.documents import records_in
from titled_cli.readers.source import COMPRESSED, Source, lines_of

AGENTS = (codex, deepseek_harness, gemini_cli, qwen_code, claude_code, opencode)
# Message lists come last, as other formats contain them.
READERS = (titled_export, *AGENTS, chatgpt, claude_ai, message_lists)
JSON_LINES = (".jsonl", ".ndjson", *(f".jsonl{suffix}" for suffix in COMPRESSED))
JSON = (".json", *JSON_LINES)
# Bookkeeping may come before the first record that gives a format away.
_OPENING_RECORDS = 1000


def is_sqlite(file: io.BufferedReader) -> bool:
    return file.peek(16).startswith(b"SQLite format 3\0")


def sources(file: io.BufferedReader, path: str, modified: int) -> Iterator[Source]:
    """The file itself or, of a zip, each JSON file in it."""
    if not file.peek(4).startswith(b"PK\x03\x04"):
        yield _source(file, path, modified)
        return
    with zipfile.ZipFile(file) as archive:
        for name in sorted(archive.namelist()):
            if name.lower().endswith((".json", ".jsonl")) and not name.startswith("__MACOSX/"):
                with archive.open(name) as member:
                    yield _source(io.BufferedReader(cast(Any, member)), f"{path}/{name}", modified)


def _source(file: io.BufferedReader, path: str, modified: int) -> Source:
    source = Source(path, modified, in_bulk=True)
    start = file.peek(4)[:4]
    in_lines = json.detect_encoding(start).startswith("utf-8") and not start.startswith(b"[")
    if in_lines and path.lower().endswith(JSON_LINES):
        source.records = source.parse(lines_of(file))
    else:
        source.records = records_in(file)
    return source


def recognise(source: Source, readers: Sequence[ModuleType]) -> ModuleType | None:
    """The first of `readers` to claim one of the opening records, which stay in the source."""
    seen = []
    for record in islice(source.records, _OPENING_RECORDS):
        seen.append(record)
        for reader in readers:
            if reader.claims(record):
                source.records = chain(seen, source.records)
                return reader
    return None
