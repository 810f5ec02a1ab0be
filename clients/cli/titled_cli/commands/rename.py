from argparse import ArgumentParser, Namespace

from titled_cli import options, output, sessions
from titled_cli.commands.refresh import retitle
from titled_cli.connection import connect


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "A name is pinned: no automatic title replaces it. Without NAME, a kebab-case name is made "
        "and pinned. Put -- before a name that starts with a dash."
    )
    options.add_session(parser)
    parser.add_argument("name", metavar="NAME", nargs="*", help="the new title")
    parser.add_argument("--auto", action="store_true", help="unpin, and make an automatic title")
    options.add_require_model(parser)
    options.add_json(parser)
    options.add_store(parser)


def run(args: Namespace) -> None:
    if not args.name:
        retitle(args, pin=not args.auto)
        return
    if args.auto or args.require_model:
        raise output.Misuse("--auto and --require-model make the title, so they take no NAME")
    with connect(args.store) as daemon:
        session_id = sessions.find(daemon, args.id)["sessionId"]
        title = daemon.call("sessionTitle/rename", sessionId=session_id, title=" ".join(args.name))
    output.print_title(title, args.json)
