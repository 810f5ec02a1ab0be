from argparse import ArgumentParser, Namespace

from titled_cli import options, output, stdin
from titled_cli.connection import connect


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", nargs="+", help="a prompt, or - for standard input")
    options.add_json(parser)
    options.add_store(parser)


def run(args: Namespace) -> None:
    text = stdin.read() if args.text == ["-"] else " ".join(args.text)
    with connect(args.store) as daemon:
        found = daemon.call("sessionTitle/suggest", messages=[{"role": "user", "content": text}])
    if found["title"] is None:
        raise output.Failure("there is no prompt in that text to make a title from")
    output.print_title(found, args.json)
