import re
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable

from titled.protocol.errors import RpcError
from titled_cli import describe, options, output, sessions
from titled_cli.connection import Connection, Json, connect
from titled_cli.progress import Progress

WINDOW = 128


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Their text is gone from the store for good, and no import brings it back. "
        "Your agents' own files stay. It asks first unless given whole ids."
    )
    options.add_session(parser, nargs="*")
    parser.add_argument(
        "--older-than",
        metavar="AGE",
        type=_seconds,
        help="sessions with no message for this long, such as 12h, 30d, 8w, 6mo or 1y",
    )
    options.add_filters(parser)
    options.add_yes(parser)
    options.add_json(parser)
    options.add_store(parser)


def run(args: Namespace) -> int:
    if bool(args.id) == (args.older_than is not None):
        raise output.Misuse("give either sessions' IDs or --older-than")
    if args.id and (args.app or args.cwd):
        raise output.Misuse("--app and --cwd go with --older-than")
    with connect(args.store) as daemon:
        rows = _named(daemon, args) if args.id else _old_ones(daemon, args)
        chosen = {row["sessionId"]: row for row in rows}
        erased = _erase(daemon, [*chosen])
        forks = _forks(daemon, erased)
    if args.json:
        output.print_json({"erased": erased, "survivingForks": [*forks]})
    else:
        print(f"Erased {output.count(len(erased), 'session')}.")
        if args.id:
            _print_rows(chosen[session_id] for session_id in erased)
        if forks:
            print("These forks remain, and may hold a copy of the text:")
            _print_rows(forks.values())
    return 0 if len(erased) == len(chosen) else 1


def _named(daemon: Connection, args: Namespace) -> list[Json]:
    """Asks about a prefix, or a script that erased `run-1` twice would lose `run-10`."""
    rows = [sessions.find(daemon, given) for given in args.id]
    for given, row in zip(args.id, rows, strict=True):
        if row["sessionId"] != given:
            output.confirm(f"Erase {row['sessionId']!r} ({sessions.title_of(row)})?", args.yes)
    return rows


def _old_ones(daemon: Connection, args: Namespace) -> list[Json]:
    before = max(0, int((time.time() - args.older_than) * 1000))
    filters = {"activeBefore": before, "app": args.app, "cwd": args.cwd}
    counted = {row["sessionId"] for row in sessions.listed(daemon, **filters)}
    if counted:
        amount = output.count(len(counted), "session")
        output.confirm(f"Erase {amount} last active before {describe.moment(before)}?", args.yes)
    # One may have been resumed or imported while the question stood.
    return [row for row in sessions.listed(daemon, **filters) if row["sessionId"] in counted]


def _erase(daemon: Connection, ids: list[str]) -> list[str]:
    erased = []
    requests = ((id, "session/delete", {"sessionId": id}) for id in ids)
    with Progress("Erasing", len(ids)) as progress:
        for session_id, answer in daemon.pipeline(requests, WINDOW):
            if isinstance(answer, RpcError):
                output.warn(output.safe(f"{session_id}: {output.explain(answer)}"))
            else:
                erased.append(session_id)
            progress.advance()
    return erased


def _forks(daemon: Connection, parents: list[str]) -> dict[str, Json]:
    """Forks of forks too."""
    found: dict[str, Json] = {}
    while parents:
        probes = [(id, "session/list", {"parentSessionId": id, "limit": 1}) for id in parents]
        forked = [id for id, page in daemon.pipeline(probes) if page != {"sessions": []}]
        rows = [row for id in forked for row in sessions.listed(daemon, parentSessionId=id)]
        parents = [row["sessionId"] for row in rows if row["sessionId"] not in found]
        found |= {row["sessionId"]: row for row in rows}
    return found


def _print_rows(rows: Iterable[Json]) -> None:
    for row in rows:
        print(output.safe(f"  {row['sessionId']}  {sessions.title_of(row)}"))


def _seconds(age: str) -> int:
    found = re.fullmatch(r"([0-9]{1,9}) ?([a-z]+)", age.lower())
    if not found or found[2] not in describe.UNITS:
        raise ArgumentTypeError(f"give a whole number and one of {', '.join(describe.UNITS)}")
    return int(found[1]) * describe.UNITS[found[2]]
