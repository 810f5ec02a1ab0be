from argparse import ArgumentParser, Namespace

from titled_cli import options


def configure(parser: ArgumentParser) -> None:
    options.add_store(parser)
    parser.add_argument("--socket", metavar="PATH", help="serve many clients on this Unix socket")


def run(args: Namespace) -> int:
    from titled.main import serve

    return serve(args.store, args.socket)
