"""The `titled` command."""

import argparse


def main() -> int:
    parser = argparse.ArgumentParser(prog="titled")
    commands = parser.add_subparsers(dest="command", required=True)
    serve = commands.add_parser("serve", help="run the daemon on standard input and output")
    serve.add_argument("--store", help="a file, :memory: or a postgresql:// URL")
    serve.add_argument("--socket", help="serve many clients on this Unix socket instead")
    args = parser.parse_args()

    from titled.main import serve as run

    return run(args.store, args.socket)
