import os
from argparse import ArgumentParser, Namespace

from titled.protocol.locations import store_location
from titled_cli import options, output, resident
from titled_cli.connection import NotRunning, connect, stop


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=["status", "stop"], help="status exits 1 if none runs")
    options.add_json(parser)
    options.add_store(parser)


def run(args: Namespace) -> int:
    path = resident.socket_path(store_location(args.store, os.environ))
    if args.action == "status":
        return _status(args, path)
    stopped = path is not None and stop(path)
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
