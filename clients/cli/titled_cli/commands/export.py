import os
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import TextIO

from titled.protocol.errors import RpcError
from titled.protocol.locations import store_location
from titled_cli import options, output, sessions
from titled_cli.connection import Connection, Json, connect
from titled_cli.progress import Progress
from titled_cli.readers import titled_export

WINDOW = 8  # an answer can take 16 MiB


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "Without ID, every session."
    options.add_session(parser, nargs="*")
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=options.not_empty,
        default="-",
        help="a file that only you can read (default: standard output)",
    )
    options.add_filters(parser)
    parser.add_argument("--json", action="store_true", help="changes nothing: it is JSON already")
    options.add_store(parser)


def run(args: Namespace) -> None:
    if args.id and (args.app or args.cwd):
        raise output.Misuse("give either IDs or --app and --cwd")
    if os.path.realpath(args.output) == store_location(args.store, os.environ):
        raise output.Misuse("that file is the store itself; export to another")
    with connect(args.store) as daemon:
        ids = _chosen(daemon, args)
        if args.output == "-":
            _print_logs(daemon, ids)
            return
        with _replacing(args.output) as file, redirect_stdout(file):
            exported = _print_logs(daemon, ids)
    output.note(
        f"Exported {output.count(exported, 'session')}; `titled import FILE` restores them."
    )


def _chosen(daemon: Connection, args: Namespace) -> list[str]:
    if args.id:
        return [*dict.fromkeys(sessions.find(daemon, given)["sessionId"] for given in args.id)]
    # Twice, as a session that gets a message during one pass moves to a page that was read.
    passes = (sessions.listed(daemon, app=args.app, cwd=args.cwd) for _ in range(2))
    return [*dict.fromkeys(row["sessionId"] for rows in passes for row in rows)][::-1]


def _print_logs(daemon: Connection, ids: list[str]) -> int:
    requests = ((id, "session/events", {"sessionId": id, "limit": sessions.PAGE}) for id in ids)
    with Progress("Exporting", len(ids)) as progress:
        for session_id, first in daemon.pipeline(requests, WINDOW):
            if getattr(first, "reason", None) == "session_not_found":
                continue  # erased since it was listed
            if isinstance(first, RpcError):
                raise first
            _print_line(session_id, first["events"])
            if first["more"]:
                after = first["events"][-1]["seq"]
                for events in sessions.event_pages(daemon, session_id, after=after):
                    _print_line(session_id, events)
            progress.advance()
    return progress.done


def _print_line(session_id: str, events: list[Json]) -> None:
    output.print_json({"titled": titled_export.VERSION, "sessionId": session_id, "events": events})


@contextmanager
def _replacing(path: str) -> Iterator[TextIO]:
    """An export that fails leaves an earlier one whole."""
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device
        with open(path, "w", encoding="utf-8") as file:
            yield file
        return
    path = os.path.realpath(path)
    try:
        descriptor, draft = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".titled-")
    except OSError as error:
        raise output.Failure(f"cannot write {path}: {error.strerror}") from error
    try:
        with open(descriptor, "w", encoding="utf-8") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
