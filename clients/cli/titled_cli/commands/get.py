from argparse import ArgumentParser, Namespace

from titled_cli import options, output, sessions
from titled_cli.connection import connect


def configure(parser: ArgumentParser) -> None:
    options.add_session(parser)
    options.add_json(parser)
    options.add_store(parser)


def run(args: Namespace) -> None:
    with connect(args.store) as daemon:
        title = daemon.call("sessionTitle/get", sessionId=args.id)
        title = title or sessions.find(daemon, args.id)["title"]
    if title is None:
        raise output.Failure("this session has no title yet; `titled rename` gives it one")
    output.print_title(title, args.json)
