import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from itertools import islice

from titled_cli import describe, options, output, sessions
from titled_cli.connection import Connection, Json, connect
from titled_cli.importing import catch_up_in_background

DEFAULT_LIMIT = 50
ID_LENGTHS = (8, 13, 18)  # where the groups of a UUID end
MAX_WIDTH = 120


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Into a pipe it prints every match, as tab-separated id, time, app, folder and title."
    )
    parser.add_argument(
        "query", metavar="QUERY", nargs="*", help="words in any of its titles or its first prompt"
    )
    options.add_filters(parser)
    amount = parser.add_mutually_exclusive_group()
    amount.add_argument(
        "-n",
        "--limit",
        metavar="N",
        type=_positive,
        help=f"at most N sessions (on a terminal: {DEFAULT_LIMIT})",
    )
    amount.add_argument("--all", action="store_true", help="every match, on a terminal too")
    options.add_json(parser)
    options.add_store(parser)


def run(args: Namespace) -> None:
    as_table = sys.stdout.isatty() and not args.json
    limit = args.limit or (DEFAULT_LIMIT if as_table and not args.all else None)
    filters = {"query": " ".join(args.query) or None, "app": args.app, "cwd": args.cwd}
    with connect(args.store) as daemon:
        page_size = min(sessions.PAGE, (limit or sessions.PAGE) + 1)
        matches = sessions.listed(daemon, page_size, **filters)
        rows = islice(matches, limit)
        shown = _print_table(daemon, [*rows]) if as_table else _print_lines(rows, args.json)
        sys.stdout.flush()
        if not shown and not args.json:
            output.note(describe.empty_list(any(filters.values())))
        elif as_table and next(matches, None):
            output.note("There are more: add words to search for, or --all.")
    catch_up_in_background(args.store)


def _print_lines(rows: Iterable[Json], as_json: bool) -> int:
    shown = 0
    for row in rows:
        shown += 1
        if as_json:
            output.print_json(row)
        else:
            fields = [row["sessionId"], describe.moment(row["activeAt"])]
            fields += [row.get("app", ""), row.get("cwd", ""), sessions.title_of(row)]
            print("\t".join(map(output.safe, fields)))
    return shown


def _print_table(daemon: Connection, rows: list[Json]) -> int:
    from shutil import get_terminal_size

    from titled_cli import table

    ids = [output.safe(text) for text in _short_ids(daemon, [row["sessionId"] for row in rows])]
    id_width = min(max(map(len, ids), default=0), ID_LENGTHS[-1])
    width = min(get_terminal_size().columns, MAX_WIDTH) - id_width - len(table.GAP)
    for short_id, cells in zip(ids, table.lines(rows, width), strict=True):
        line = "".join(output.styled(*cell) for cell in cells)
        print(output.styled(short_id.ljust(id_width), "green") + table.GAP + line)
    return len(rows)


def _short_ids(daemon: Connection, ids: list[str]) -> list[str]:
    """Starts that are unique in the whole store, so that any command takes them."""
    short: dict[str, str] = {}
    for length in ID_LENGTHS:
        requests = [
            (whole, "session/list", {"idPrefix": whole[:length], "limit": 1})
            for whole in ids
            if whole not in short and len(whole) > ID_LENGTHS[-1]
        ]
        for whole, page in daemon.pipeline(requests):
            if isinstance(page, dict) and not page.get("nextCursor"):
                short[whole] = whole[:length]
    return [short.get(whole, whole) for whole in ids]


def _positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < sys.maxsize:
        raise ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)
