"""Arguments that several commands share."""

import os
from argparse import ArgumentParser, ArgumentTypeError


def add_store(parser: ArgumentParser) -> None:
    parser.add_argument("--store", help="a file, :memory: or a postgresql:// URL")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, one value a line")


def add_yes(parser: ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="go ahead without asking")


def add_session(parser: ArgumentParser, nargs: str | None = None) -> None:
    explained = "a session's id, or a unique start of it"
    parser.add_argument("id", metavar="ID", type=not_empty, nargs=nargs, help=explained)


def add_filters(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--app", type=not_empty, help="only sessions of this app, such as claude-code"
    )
    parser.add_argument("--cwd", metavar="DIR", type=folder, help="only sessions in this folder")


def add_require_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--require-model", action="store_true", help="fail if no model is named in the settings"
    )


def folder(text: str) -> str:
    return os.path.abspath(not_empty(text))


def not_empty(text: str) -> str:
    """An unset shell variable must not stand for every session."""
    if not text:
        raise ArgumentTypeError("must not be empty")
    return text
