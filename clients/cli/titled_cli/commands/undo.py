from argparse import ArgumentParser, Namespace

from titled_cli import options, output, sessions
from titled_cli.connection import connect


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "The title that comes back is pinned. Undo again to go further back."
    options.add_session(parser)
    options.add_json(parser)
    options.add_store(parser)


def run(args: Namespace) -> None:
    with connect(args.store) as daemon:
        session_id = sessions.find(daemon, args.id)["sessionId"]
        output.print_title(daemon.call("sessionTitle/undo", sessionId=session_id), args.json)
