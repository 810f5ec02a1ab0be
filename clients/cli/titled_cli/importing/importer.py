"""Reads each changed file and sends its sessions, noting a file once all of it is committed."""

import os
import sqlite3
import stat
import sys
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import zstandard

from titled import __version__
from titled.protocol.errors import RpcError
from titled_cli.connection import Connection
from titled_cli.importing import batches, formats
from titled_cli.importing.notes import Notes
from titled_cli.importing.report import Report
from titled_cli.importing.scan import STANDARD_INPUT, Candidate
from titled_cli.readers import database, opencode
from titled_cli.readers.fields import checksum
from titled_cli.readers.source import Source, Unreadable, open_bytes

_READ_ERRORS = (
    *(Unreadable, OSError, EOFError, ValueError, sqlite3.Error, zstandard.ZstdError),
    *(zipfile.BadZipFile, zlib.error),
    RuntimeError,  # an encrypted zip, or an unknown compression
)
_NEIGHBOURS = {agent.APP: agent.beside for agent in formats.AGENTS if hasattr(agent, "beside")}
_IGNORED, _EXPORT = "ignored", "export"
_UNKNOWN = "not a session format that titled reads; see `titled import --help`"


class _File:
    """A file on its way into the store."""

    def __init__(self, candidate: Candidate) -> None:
        self.path, self.readers, self.named = candidate
        self.status: os.stat_result | None = None
        self.kind = _IGNORED
        self.marks: dict[str, str] = {}
        self.refused: set[str] = set()
        self.failed = False
        self.unfinished = 1  # the reading, and each request in flight

    def mark(self, kind: str) -> str:
        """Changes when the file, a neighbour that its reader uses, or the reader may have."""
        if not self.status:
            return ""
        beside = _NEIGHBOURS[kind](self.path) if kind in _NEIGHBOURS else None
        facts = (__version__, self.status.st_size, self.status.st_mtime_ns, beside)
        # A file that none of these readers knew may be known to others.
        return f"{kind}:{checksum((facts, kind == _IGNORED and len(self.readers)))}"

    def read_as(self, kind: str) -> None:
        """Called before the sessions are read, so that a change meanwhile is seen next time."""
        self.kind, self.marks[self.path] = kind, self.mark(kind)


Request = tuple[tuple[_File, str], str, dict[str, Any]]


class Importer:
    def __init__(self, daemon: Connection, notes: Notes, report: Report) -> None:
        self._daemon, self._notes, self._report = daemon, notes, report
        self._started = time.time() * 1000

    def run(
        self, candidates: Iterable[Candidate], on_answer: Callable[[], None] | None = None
    ) -> None:
        requests = (request for found in candidates for request in self._requests(_File(found)))
        for (file, name), answer in self._daemon.pipeline(requests):
            if not isinstance(answer, RpcError):
                self._report.sessions.add(name)
                if self._is_news(answer):
                    self._report.updated.add(name)
            elif getattr(answer, "reason", None) == "store_error":
                raise answer
            elif name not in file.refused:
                file.refused.add(name)
                self._fail(file, file.path, f"session {name}: {answer}")
            self._settle(file)
            if on_answer:
                on_answer()

    def _is_news(self, answer: dict[str, Any]) -> bool:
        retitled = answer["title"] and answer["title"]["updatedAt"] >= self._started
        logged = answer.get("added") or any(seq is not None for seq in answer.get("seqs", ()))
        return bool(retitled or logged)

    def _settle(self, file: _File) -> None:
        file.unfinished -= 1
        if file.status and not file.unfinished and not file.failed:
            for key, mark in file.marks.items():
                self._notes.set_mark(key, mark)

    def _fail(self, file: _File, path: str, cause: object) -> None:
        file.failed = True
        self._report.fail(path, cause)

    def _requests(self, file: _File) -> Iterator[Request]:
        try:
            status = os.fstat(0) if file.path == STANDARD_INPUT else os.stat(file.path)
            if stat.S_ISREG(status.st_mode) and file.path != STANDARD_INPUT:
                file.status = status
                if self._is_unchanged(file):
                    self._report.unchanged += 1
                    return
            modified = max(0, status.st_mtime_ns // 1_000_000)
            for session in self._sessions(file, modified):
                for method, params in batches.requests(session, modified):
                    file.unfinished += 1
                    yield (file, session["sessionId"]), method, params
        except _READ_ERRORS as error:
            self._fail(file, file.path, error)
        self._settle(file)

    def _is_unchanged(self, file: _File) -> bool:
        noted = self._notes.mark(file.path)
        kind = noted.partition(":")[0]
        return noted == file.mark(kind) and not (file.named and kind == _IGNORED)

    def _sessions(self, file: _File, modified: int) -> Iterator[dict[str, Any]]:
        piped = file.path == STANDARD_INPUT
        with open(sys.stdin.fileno(), "rb") if piped else open_bytes(file.path) as stream:
            is_empty = not stream.peek(1)
            if formats.is_sqlite(stream):
                yield from self._from_database(file)
            else:
                for source in formats.sources(stream, file.path, modified):
                    yield from self._from_source(file, source)
        if file.kind == _IGNORED and not file.failed:
            if file.named:
                raise Unreadable("it is empty" if is_empty else _UNKNOWN)
            self._report.ignored += 1
            file.read_as(_IGNORED)

    def _from_source(self, file: _File, source: Source) -> Iterator[dict[str, Any]]:
        reader = None
        try:
            if reader := formats.recognise(source, file.readers):
                file.read_as(getattr(reader, "APP", _EXPORT))
                for session in reader.sessions(source):
                    if session["sessionId"]:
                        yield session
                    else:
                        self._fail(file, source.path, "a session has no id")
        except _READ_ERRORS as error:
            self._fail(file, source.path, error)
        # An agent may be writing its last line now, and a crash leaves a torn one in the middle.
        is_live = reader in formats.AGENTS or (reader is None and not file.named)
        problems = source.damaged + ["the last line is cut short"] * (source.torn and not is_live)
        if problems:
            more = f", and {len(problems) - 1} more" if problems[1:] else ""
            if reader in formats.AGENTS:
                self._report.warn(source.path, f"{problems[0]}{more}; the rest was read")
            else:
                self._fail(file, source.path, problems[0] + more)

    def _from_database(self, file: _File) -> Iterator[dict[str, Any]]:
        with database.read_only(file.path) as connection:
            if opencode not in file.readers or not opencode.is_database(connection):
                return
            file.read_as(opencode.APP)
            for name, version in opencode.versions(connection).items():
                key = f"{file.path}\0{name}"
                if self._notes.mark(key) != version:
                    file.marks[key] = version
                    yield from filter(None, [opencode.stored_session(connection, name)])
