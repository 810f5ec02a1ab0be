"""Arguments that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError


def add_store(parser: ArgumentParser) -> None:
    parser.add_argument("--store", help="a file, :memory: or a postgresql:// URL")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, one value a line")


def add_yes(parser: ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="go ahead without asking")


def add_session(parser: ArgumentParser, nargs: str | None = None) -> None:
    explained = "a session's id, or a unique start of it"
    if nargs:
        parser.add_argument("id", metavar="ID", type=not_empty, nargs=nargs, help=explained)
    else:
        parser.add_argument("id", metavar="ID", type=not_empty, help=explained)


def not_empty(text: str) -> str:
    """An unset shell variable must not stand for every session."""
    if not text:
        raise ArgumentTypeError("must not be empty")
    return text
