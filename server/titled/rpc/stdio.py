"""Attaches a channel to standard input and output, whatever they are."""

import asyncio
import os
import socket
import stat
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from titled.rpc.channel import Channel

CHUNK = 256 * 1024


@asynccontextmanager
async def attached(channel: Channel) -> AsyncIterator[None]:
    source, sink = os.dup(0), os.dup(1)
    os.dup2(2, 1)  # a stray print in any library must not land among the frames
    loop = asyncio.get_running_loop()
    if _are_pipes(source, sink):
        await loop.connect_write_pipe(lambda: _Output(channel), os.fdopen(sink, "wb", 0))
        await loop.connect_read_pipe(lambda: channel, os.fdopen(source, "rb", 0))
        yield
        return

    # An event loop cannot watch a regular file, /dev/null or a Windows handle. Threads can.
    ours, theirs = socket.socketpair()
    threading.Thread(target=_copy_in, args=(source, theirs), daemon=True).start()
    copy_out = loop.run_in_executor(None, _copy_out, theirs, sink)
    await loop.connect_accepted_socket(lambda: channel, ours)
    yield
    await copy_out


class _Output(asyncio.BaseProtocol):
    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._channel.attach_output(transport)

    def connection_lost(self, error: Exception | None) -> None:
        self._channel.output_lost()

    def pause_writing(self) -> None:
        self._channel.pause_writing()

    def resume_writing(self) -> None:
        self._channel.resume_writing()


def _are_pipes(source: int, sink: int) -> bool:
    modes = (os.fstat(source).st_mode, os.fstat(sink).st_mode)
    watchable = all(stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) for mode in modes)
    return os.name == "posix" and watchable and not os.path.sameopenfile(source, sink)


def _copy_in(source: int, to: socket.socket) -> None:
    with suppress(OSError):
        try:
            while chunk := os.read(source, CHUNK):
                to.sendall(chunk)
        finally:
            to.shutdown(socket.SHUT_WR)


def _copy_out(source: socket.socket, sink: int) -> None:
    with suppress(OSError), source, os.fdopen(sink, "wb") as output:
        while chunk := source.recv(CHUNK):
            output.write(chunk)
            output.flush()
