import os
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from titled.protocol.locations import store_location
from titled_cli import options, output, resident
from titled_cli.connection import Connection, Disconnected, NotRunning, connect

STOP_SECONDS = 30


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=["status", "stop"], help="status exits 1 if none runs")
    options.add_json(parser)
    options.add_store(parser)


def run(args: Namespace) -> int:
    path = resident.socket_path(store_location(args.store, os.environ))
    if args.action == "status":
        return _status(args, path)
    stopped = path is not None and _stop(path)
    if args.json:
        output.print_json({"stopped": stopped})
    else:
        print("Stopped." if stopped else "Not running.")
    return 0


def _status(args: Namespace, path: str | None) -> int:
    try:
        with connect(args.store, start=False) as daemon:
            status = daemon.call("server/status")
    except NotRunning:
        print('{"running": false}' if args.json else "Not running. Any command starts it.")
        return 1
    if args.json:
        output.print_json({"running": True, "socket": path, **status})
    else:
        print(f"Running: titled {status['version']}, pid {status['pid']}")
        print(f"Store: {output.safe(status['store'])}")
        print(f"Socket: {output.safe(str(path))}")
        print(f"Other clients: {status['connections'] - 1}")
        print(f"Titles being made: {status['runningCalls']}")
    return 0


def _stop(path: str) -> bool:
    """Needs no `initialize`, so it works under bad settings. Waits until the store is closed."""
    if (link := resident.dial(path)) is None:
        return False
    link.settimeout(STOP_SECONDS)
    with Connection(link) as daemon, suppress(Disconnected):
        daemon.notify("server/stop")
        while True:
            daemon.receive()
    if not resident.wait_for_exit(path, STOP_SECONDS):
        raise output.Failure(f"the daemon is still finishing its work; see {path}.log")
    return True
