"""The daemon as a child process: starting it, frames in and out, and why it ended."""

import asyncio
import logging
import os
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypedDict, cast

from titled.protocol.framing import BadFrame, FrameReader

STDIN, STDOUT, STDERR = 0, 1, 2
EXIT_SECONDS = 5
LAST_WORDS_SECONDS = 0.5
LAST_WORDS_BYTES = 1000
ATOMIC_BYTES = 512  # POSIX puts this much into a pipe whole or not at all

log = logging.getLogger("titled_client")


class DaemonError(ConnectionError):
    """The daemon could not be started, has ended or does not answer."""


class Options(TypedDict, total=False):
    """How to start the daemon."""

    store: str | os.PathLike[str] | None
    settings: Mapping[str, Any] | None
    command: Sequence[str] | None
    env: Mapping[str, str] | None
    start_timeout: float


def check_options(options: Options) -> None:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"unknown option `{min(unknown)}`")
    if isinstance(options.get("command"), str):
        raise TypeError("`command` is a list of arguments, such as ['titled', 'connect']")


class Process(asyncio.SubprocessProtocol):
    """Calls `on_end` once, with the reason, however the process or its output comes to an end."""

    def __init__(
        self, on_frame: Callable[[bytearray], None], on_end: Callable[[str], None]
    ) -> None:
        self._loop = asyncio.get_running_loop()
        self._on_frame = on_frame
        self._on_end = on_end
        self._frames = FrameReader()
        self._last_words = b""
        self._ended = False
        self._gone = asyncio.Event()
        self._writing = threading.RLock()
        self._direct: int | None = None  # a second descriptor of its input, closed under the lock

    async def start(self, options: Options) -> None:
        environ = dict(os.environ if (env := options.get("env")) is None else env)
        if store := options.get("store"):
            # Not as an argument, where `ps` would show a database's password.
            environ["TITLED_STORE"] = os.fspath(store)
        command = options.get("command")
        if not command:
            # Both -P and this keep the working directory's modules out of the daemon.
            folders = environ.get("PYTHONPATH", "").split(os.pathsep)
            environ["PYTHONPATH"] = os.pathsep.join(filter(os.path.isabs, folders))
            command = [sys.executable, "-P", "-m", "titled_cli", "serve"]
        try:
            # Its own session keeps Ctrl-C from it. If we die, the end of its input stops it.
            await self._loop.subprocess_exec(
                lambda: self, *command, env=environ, start_new_session=True
            )
        except OSError as error:
            raise DaemonError(f"cannot start {command[0]}: {error.strerror}") from error

    def write(self, data: bytes) -> None:
        with self._writing:
            if not self._input.is_closing():
                self._input.write(data)

    def try_write(self, data: bytes) -> bool:
        """From any thread: writes a small frame at once, unless others are queued before it."""
        with self._writing, suppress(OSError):
            if self._direct and len(data) <= ATOMIC_BYTES:
                return not self._input.get_write_buffer_size() and os.write(self._direct, data) > 0
        return False

    async def stop(self) -> None:
        """Ends its input and waits for it to go, by force if it has not gone in time."""
        self._close_direct()
        self._input.close()
        timer = self._loop.call_later(EXIT_SECONDS, self.abort, "the daemon did not stop in time")
        await self._gone.wait()
        timer.cancel()

    def abort(self, reason: str) -> None:
        if not self._ended:
            self._ended = True
            self._close_direct()
            if self._input.get_write_buffer_size():
                self._input.abort()
            self._transport.close()  # kills the process if it still runs
            self._on_end(reason)
        if self._transport.get_returncode() is not None:
            self._gone.set()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        self._input = cast(asyncio.WriteTransport, self._transport.get_pipe_transport(STDIN))
        if os.name == "posix" and (pipe := self._input.get_extra_info("pipe")):
            self._direct = os.dup(pipe.fileno())

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == STDERR:
            self._last_words = (self._last_words + data)[-LAST_WORDS_BYTES:]
            log.warning("%s", data.decode(errors="replace").rstrip())
            return
        self._frames.feed(data)
        try:
            while not self._ended and (body := self._frames.next()) is not None:
                self._on_frame(body)
        except (BadFrame, ValueError) as error:
            self.abort(f"the command does not speak titled's protocol: {error}")

    def pipe_connection_lost(self, fd: int, error: Exception | None) -> None:
        if fd == STDOUT:
            self._loop.call_later(LAST_WORDS_SECONDS, self.connection_lost, None)

    def process_exited(self) -> None:
        # A child of the process may hold the pipes open, so their end is not waited for.
        self._loop.call_later(0 if self._ended else LAST_WORDS_SECONDS, self.connection_lost, None)

    def connection_lost(self, error: Exception | None) -> None:
        match self._transport.get_returncode():
            case None:
                how = "closed its output"
            case status if status < 0:
                how = f"was killed by signal {-status}"
            case status:
                how = f"exited with status {status}"
        said = self._last_words.decode(errors="replace").strip()
        self.abort(f"the daemon {how}: {said}" if said else f"the daemon {how}")

    def _close_direct(self) -> None:
        with self._writing:
            if self._direct:
                os.close(self._direct)
            self._direct = None
