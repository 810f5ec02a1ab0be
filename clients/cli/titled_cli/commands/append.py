import json
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from titled_cli import options, output, stdin
from titled_cli.connection import Json, connect

_LOOKS_LIKE_JSON = re.compile(r'\A\s*(?:\{|\[\s*[{\["\]])|["\']role["\']\s*:')
_NOT_SPACE = re.compile(r"\S")
_MILLIS_IN_1973 = 10**11
_AS_TEXT = "for plain text, add --role user"


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        'The input is JSON messages such as {"role": "user", "content": "..."}: one a line, in a '
        "list, or in an object under `messages`. Other text is one prompt. Prints the title."
    )
    parser.add_argument(
        "id", metavar="ID", type=options.not_empty, help="a whole id; a new one starts a session"
    )
    parser.add_argument(
        "--role", choices=["user", "assistant"], help="take the input as one plain-text message"
    )
    parser.add_argument("--app", type=options.not_empty, help="the app that the session belongs to")
    parser.add_argument("--cwd", metavar="DIR", type=options.folder, help="the session's folder")
    options.add_json(parser)
    options.add_store(parser)


def run(args: Namespace) -> None:
    messages = _messages(stdin.read(), args.role)
    with connect(args.store) as daemon:
        appended = daemon.call("session/append", sessionId=args.id, messages=messages)
        if args.app or args.cwd:
            daemon.call("session/open", sessionId=args.id, app=args.app, cwd=args.cwd)
    if args.json:
        output.print_json(appended)
        return
    if skipped := appended["seqs"].count(None):
        output.note(f"Skipped {output.count(skipped, 'message')}: not dialogue, or logged before.")
    if appended["title"]:
        output.print_title(appended["title"], as_json=False)


def _messages(text: str, role: str | None) -> list[Json]:
    if not text.strip():
        raise output.Failure("standard input is empty; pipe in a prompt or JSON messages")
    if role or not _LOOKS_LIKE_JSON.search(text):
        return [{"role": role or "user", "content": text}]
    messages: list[Any] = []
    for value in _values(text):
        listed = value.get("messages", value) if isinstance(value, dict) else value
        messages += listed if isinstance(listed, list) else [listed]
    for number, message in enumerate(messages, 1):
        _check(number, message)
    return messages


def _check(number: int, message: Any) -> None:
    """Refuses what the daemon would take, but not as it was meant."""
    has_role = isinstance(message, dict) and "role" in message
    if not has_role or not message.keys() & {"content", "tool_calls", "function_call"}:
        raise output.Failure(
            f"message {number} needs `role` and `content`; "
            f"`titled import` reads other formats, and {_AS_TEXT}"
        )
    time = message.get("time")
    if isinstance(time, int | float) and 0 < time < _MILLIS_IN_1973:
        raise output.Failure(f"message {number} has `time` {time} in seconds; give milliseconds")


def _values(text: str) -> Iterator[Any]:
    decoder, position = json.JSONDecoder(parse_constant=lambda _: None), 0
    while start := _NOT_SPACE.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise output.Failure(f"the input is not JSON: {error}; {_AS_TEXT}") from None
        yield value
