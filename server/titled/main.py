"""Starts the daemon. This is all that `titled serve` calls."""

import gc
import logging
import os
import sys

from titled.protocol.locations import store_location


def serve(store: str | None = None, socket: str | None = None) -> int:
    """Serves standard input and output, or many clients on `socket`. Gives the exit status."""
    # lsprotocol builds hundreds of classes, and collecting older objects would slow the start.
    gc.set_threshold(700, 1_000_000, 1_000_000)
    from titled.rpc import daemon  # noqa: F401

    gc.freeze()
    gc.set_threshold(5_000, 10, 10)
    # A thread that writes or searches must hand the interpreter back to requests promptly.
    sys.setswitchinterval(0.0005)
    logging.basicConfig(format="titled: %(message)s")
    logging.getLogger("pygls").setLevel(logging.CRITICAL)  # its records quote whole messages

    location = store_location(store, os.environ)
    if sys.platform == "win32":
        from asyncio import run
    else:
        from uvloop import run
    if socket is None:
        return run(_serve_stdio(location))
    from titled.rpc import resident

    return run(resident.serve(location, socket))


async def _serve_stdio(store: str) -> int:
    from titled.rpc import stdio
    from titled.rpc.connection import Connection
    from titled.rpc.daemon import running

    async with running(store, resident=False) as daemon:
        connection = Connection(daemon, os.environ)
        daemon.connections.add(connection)
        async with stdio.attached(connection.channel):
            await connection.serve()
    return connection.exit_code
