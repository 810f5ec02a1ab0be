"""What `titled sync` asks of a host."""

import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from threading import Timer
from types import ModuleType
from typing import IO, Any

from titled_cli.agents import transcripts
from titled_cli.connection import Json
from titled_cli.output import Failure

ANSWER_SECONDS = 30
EXIT_SECONDS = 5


class Route(ABC):
    """Its methods raise `Failure` or `OSError` where the host cannot be read or written."""

    reader: ModuleType

    def __init__(self, paths: Sequence[str]) -> None:
        """`paths` are the host's transcripts, or its database."""
        self.paths = self.locate(paths)

    @abstractmethod
    def locate(self, paths: Sequence[str]) -> dict[str, str]:
        """The file of each session."""

    @abstractmethod
    def write(self, session_id: str, title: str, by_user: bool) -> None: ...

    def shown(self, session_id: str, thorough: bool) -> Json | None:
        return transcripts.shown_title(self.reader, self.paths[session_id], thorough)

    def obstacle(self, session_id: str, title: str) -> str | None:
        return None

    def untitled(self, session_id: str, first_prompt: str) -> str:
        """The title to write so that the session looks as it did without one."""
        return ""

    def restore(self, session_id: str, title: str, by_user: bool) -> None:
        self.write(session_id, title, by_user)

    def opened(self) -> AbstractContextManager[None]:
        """Writes happen inside this."""
        return nullcontext()


def javascript_time(seconds: float) -> str:
    """As `Date.toISOString` writes it."""
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Server:
    """A host's own server, run for the length of one sync."""

    def __init__(self, process: "subprocess.Popen[bytes]", name: str) -> None:
        assert process.stdin and process.stdout
        self.input: IO[bytes] = process.stdin
        self._output: IO[bytes] = process.stdout
        self._process, self._name = process, name

    def lines(self) -> Iterator[bytes]:
        """Its next lines, for as long as one answer may take."""
        watchdog = Timer(ANSWER_SECONDS, self.stop)
        watchdog.daemon = True
        watchdog.start()
        try:
            yield from iter(self._output.readline, b"")
        finally:
            watchdog.cancel()
        raise Failure(f"`{self._name}` did not answer; run it yourself to see why")

    def stop(self) -> None:
        with suppress(OSError):
            self.input.close()  # Codex outlives a signal for as long as this is open
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(EXIT_SECONDS)
        self._process.kill()


@contextmanager
def serving(*command: str, **options: Any) -> Iterator[Server]:
    try:
        # Not in the working directory, whose project settings and plugins a host would load.
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd="/",
            **options,
        )
    except FileNotFoundError:
        raise Failure(f"`{command[0]}` is not on the PATH") from None
    server = Server(process, " ".join(command[:2]))
    with process:
        try:
            yield server
        finally:
            server.stop()
