from argparse import ArgumentParser, Namespace
from typing import Any

from titled_cli import options, output
from titled_cli.connection import connect, show_warnings
from titled_cli.progress import Progress


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "It changes no log and calls no model."
    options.add_json(parser)
    options.add_store(parser)


def run(args: Namespace) -> None:
    with connect(args.store) as daemon, Progress("Rebuilding") as progress:

        def follow(method: str, params: Any) -> None:
            if method == "$/progress" and params["value"]["kind"] == "report":
                progress.advance(int(params["value"]["message"].split()[0]) - progress.done)
            show_warnings(method, params)

        daemon.on_notification = follow
        rebuilt = daemon.call("store/rebuild", workDoneToken="rebuild")
    if args.json:
        output.print_json(rebuilt)
    else:
        amount = output.count(rebuilt["sessions"], "session")
        print(f"Rebuilt {amount}; {rebuilt['repaired']:,} needed repair.")
