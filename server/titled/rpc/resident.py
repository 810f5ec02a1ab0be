"""Serves many clients on a Unix socket, and exits when none has needed it for a while."""

import asyncio
import os
import socket
import time
from contextlib import suppress

from titled.protocol.locations import file_identity
from titled.protocol.locks import try_lock
from titled.rpc.channel import Channel
from titled.rpc.connection import Connection
from titled.rpc.daemon import Daemon, running

IDLE_SECONDS = 600
CHECK_SECONDS = 1
HANDOVER_SECONDS = 15


async def serve(store: str, path: str) -> int:
    """Gives 0 at once if another daemon is serving `path`."""
    os.umask(0o077)
    with open(path + ".lock", "w") as lock:
        deadline = time.monotonic() + HANDOVER_SECONDS
        while not try_lock(lock.fileno()):
            if _is_served(path):
                return 0
            if time.monotonic() > deadline:
                raise TimeoutError(f"another process holds {lock.name} and does not answer")
            await asyncio.sleep(0.02)  # the holder is starting, or on its way out
        async with running(store, resident=True) as daemon:
            await _listen(daemon, store, path)
    return 0


async def _listen(daemon: Daemon, store: str, path: str) -> None:
    idle_seconds = float(os.environ.get("TITLED_IDLE_SECONDS") or IDLE_SECONDS)
    serving: set[asyncio.Task[None]] = set()
    last_used = time.monotonic()
    opened = file_identity(store)

    async def serve_one(connection: Connection) -> None:
        nonlocal last_used
        try:
            await connection.serve()
        finally:
            daemon.connections.remove(connection)
            last_used = time.monotonic()

    def accept() -> Channel:
        connection = Connection(daemon, environ=None)
        daemon.connections.add(connection)
        task = asyncio.create_task(serve_one(connection))
        serving.add(task)
        task.add_done_callback(serving.discard)
        if file_identity(store) != opened:
            daemon.stop()  # the caller tries again, and gets a daemon on the file that is there now
        elif not daemon.is_usable:
            with suppress(FileNotFoundError):
                os.unlink(path)  # the next caller gets a daemon that tries the store afresh
        return connection.channel

    with suppress(FileNotFoundError):
        os.unlink(path)  # left by a daemon that was killed; ours is the lock
    server = await asyncio.get_running_loop().create_unix_server(accept, path, backlog=512)
    while not daemon.stopping.is_set():
        with suppress(TimeoutError):
            await asyncio.wait_for(daemon.stopping.wait(), min(CHECK_SECONDS, idle_seconds))
        if file_identity(store) != opened:
            break
        if daemon.connections or daemon.running_calls:
            last_used = time.monotonic()
        elif time.monotonic() - last_used >= idle_seconds or not os.path.exists(path):
            break
    with suppress(FileNotFoundError):
        os.unlink(path)
    server.close()
    daemon.stop()
    await asyncio.gather(*serving)


def _is_served(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(path) == 0
