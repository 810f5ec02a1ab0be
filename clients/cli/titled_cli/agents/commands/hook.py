"""Whatever goes wrong, a hook prints one JSON object and exits 0 before its deadline."""

import json
import os
import sys
import threading
from argparse import ArgumentParser, Namespace
from typing import NoReturn

from titled_cli import options, output
from titled_cli.agents.hooks import tab
from titled_cli.agents.hooks.event import Event
from titled_cli.agents.hooks.hosts import HOSTS
from titled_cli.connection import Json, connect
from titled_cli.main import parser_for

DEADLINE_SECONDS = 2


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("host", choices=HOSTS)
    parser.add_argument(
        "--tab-title", action="store_true", help="also name the terminal tab or tmux window"
    )
    options.add_store(parser)


def main(argv: list[str]) -> NoReturn:
    reply: Json = {}
    args = _arguments(argv)

    def handle() -> None:
        try:
            event = Event(HOSTS[args.host], json.load(sys.stdin.buffer))
            if not event.is_wanted:
                return
            with connect(args.store) as daemon:
                if title := event.log(daemon):
                    reply.update(event.reply(daemon, title))
            if title and args.tab_title and event.shows_on_screen:
                tab.show(title["title"])
        except Exception as error:
            output.warn(f"this event was not handled: {output.explain(error)}")

    worker = threading.Thread(target=handle, daemon=True)
    worker.start()
    worker.join(DEADLINE_SECONDS)
    if worker.is_alive():
        output.warn(f"gave up after {DEADLINE_SECONDS} seconds; the next event catches up")
    _exit(reply)


def _arguments(argv: list[str]) -> Namespace:
    # Building a parser would add a tenth to the time of the usual call.
    if argv and argv[0] in HOSTS and argv[1:] in ([], ["--tab-title"]):
        return Namespace(host=argv[0], tab_title=len(argv) > 1, store=None)
    try:
        return parser_for("hook").parse_args(argv)
    except SystemExit as refusal:  # to a host, status 2 means "block this prompt"
        _exit({} if refusal.code else None)


def _exit(reply: Json | None) -> NoReturn:
    """At once: an ordinary exit would wait for the files that a stuck worker holds."""
    try:
        print("" if reply is None else json.dumps(reply), flush=True)
    finally:
        os._exit(0)
