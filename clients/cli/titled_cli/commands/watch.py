import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from titled_cli import options, output, sessions
from titled_cli.connection import connect, show_warnings


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "Prints id and title, tab-separated; the title of an erased session is empty."
    options.add_session(parser, nargs="*")
    options.add_json(parser)
    options.add_store(parser)


def run(args: Namespace) -> None:
    with connect(args.store) as daemon:
        wanted = {sessions.find(daemon, given)["sessionId"] for given in args.id}

        def follow(method: str, params: Any) -> None:
            if method == "sessionTitle/didChange" and (not wanted or params["sessionId"] in wanted):
                if args.json:
                    output.print_json(params)
                else:
                    title = params["title"]["title"] if params["title"] else ""
                    print(output.safe(params["sessionId"]), output.safe(title), sep="\t")
                sys.stdout.flush()
            show_warnings(method, params)

        daemon.on_notification = follow
        daemon.call("sessionTitle/watch")
        output.note("Watching for new titles; Ctrl-C stops.")
        while True:
            daemon.receive()
