from argparse import ArgumentParser, Namespace

from titled_cli import options, output
from titled_cli.connection import connect

LABELS = {
    "sessions": "Sessions",
    "calls": "Model calls",
    "failed": "Failed calls",
    "inputTokens": "Input tokens",
    "outputTokens": "Output tokens",
}


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "Counted from the logs, so calls for erased sessions are left out."
    options.add_json(parser)
    options.add_store(parser)


def run(args: Namespace) -> None:
    with connect(args.store) as daemon:
        usage = daemon.call("store/usage")
    if args.json:
        output.print_json(usage)
    else:
        for field, label in LABELS.items():
            print(f"{label:<14}{usage[field]:>12,}")
