from argparse import ArgumentParser, Namespace
from collections import Counter
from itertools import takewhile
from typing import Any
from urllib.parse import urlsplit

from titled.protocol.errors import RequestFailed, RpcError
from titled_cli import describe, options, output, sessions
from titled_cli.connection import Connection, Json, connect
from titled_cli.progress import Progress

OFFLINE_WINDOW = 32
FAILURES_IN_A_ROW = 10  # a wrong key or a model that is down would fail for every session
# The session was renamed or erased meanwhile, or has no route to follow.
_LEFT_ALONE = ("superseded", "session_not_found", "no_model")


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Uses the model if one is named, else the offline titler. With ID it also replaces a name "
        "of yours; --all never does, and shows the count and asks first."
    )
    options.add_session(parser, nargs="?")
    parser.add_argument("--all", action="store_true", help="every session with an automatic title")
    parser.add_argument(
        "--include-imported",
        action="store_true",
        help="also titles from hosts, some of which do not say whether a person typed them",
    )
    parser.add_argument(
        "--remaining", action="store_true", help="only sessions that no model has titled yet"
    )
    options.add_filters(parser)
    options.add_require_model(parser)
    options.add_yes(parser)
    options.add_json(parser)
    options.add_store(parser)


def run(args: Namespace) -> int:
    if bool(args.id) == args.all:
        raise output.Misuse("give either a session's ID or --all")
    if args.all:
        with connect(args.store) as daemon:
            return _refresh_all(daemon, args)
    if args.include_imported or args.remaining or args.app or args.cwd:
        raise output.Misuse("--include-imported, --remaining, --app and --cwd go with --all")
    retitle(args, pin=False)
    return 0


def retitle(args: Namespace, pin: bool) -> None:
    with connect(args.store, {"style": "kebab"} if pin else None) as daemon:
        title = daemon.call(
            "sessionTitle/refresh",
            sessionId=sessions.find(daemon, args.id)["sessionId"],
            requireProvider=args.require_model,
            pin=pin,
        )
    if title is None:
        raise output.Failure(
            "this session has no prompt to title; `titled rename ID NAME` names it"
        )
    output.print_title(title, args.json)
    if not pin and not args.json:
        output.note(output.safe(f"Named by {describe.source(title['source'])}."))


def _refresh_all(daemon: Connection, args: Namespace) -> int:
    settings = {s["name"]: s["value"] for s in daemon.call("server/settings")["settings"]}
    model = _model(settings)
    if args.require_model and not model:
        raise RequestFailed("no_model", "no model is named")
    kinds = {None, "fallback"}
    kinds |= {"provider"} if model and not args.remaining else set()
    kinds |= {"imported"} if args.include_imported else set()
    rows = sessions.listed(daemon, app=args.app, cwd=args.cwd)
    chosen = [row for row in rows if row["prompts"] and sessions.kind_of(row) in kinds]
    if chosen:
        amount = output.count(len(chosen), "session")
        if imported := sum(sessions.kind_of(row) == "imported" for row in chosen):
            output.note(
                f"{output.count(imported, 'title')} came from a host and may have been typed there."
            )
        offline = f"Retitle {amount} offline, as no model is named?"
        output.confirm(f"Send {amount} to {model}?" if model else offline, args.yes)

    # Each refresh has its own deadline, which would run out in the model's queue.
    window = settings["model.concurrency"] if model else OFFLINE_WINDOW
    tally = _refresh_each(daemon, chosen, window, by_model=bool(model))
    tally["notTried"] = len(chosen) - tally.total()
    if args.json:
        output.print_json({k: tally[k] for k in ("retitled", "unchanged", "failed", "notTried")})
    elif chosen:
        print(
            "{retitled:,} retitled, {unchanged:,} unchanged, {failed:,} failed.".format_map(tally)
        )
    else:
        print("No session to retitle. Titles that your agents made need --include-imported.")
    if tally["notTried"]:
        output.warn(
            f"stopped after {FAILURES_IN_A_ROW} failures in a row, with {tally['notTried']:,} "
            "to go; `titled refresh --all --remaining` goes on"
        )
    return 1 if tally["failed"] else 0


def _refresh_each(
    daemon: Connection, rows: list[Json], window: int, by_model: bool
) -> Counter[str]:
    tally: Counter[str] = Counter()
    failures = 0
    params = {"ifUnpinned": True, "requireProvider": by_model}
    requests = (
        (row, "sessionTitle/refresh", {"sessionId": row["sessionId"], **params})
        for row in takewhile(lambda _: failures < FAILURES_IN_A_ROW, rows)
    )
    with Progress("Retitling", len(rows)) as progress:
        for row, answer in daemon.pipeline(requests, window):
            outcome = _outcome(row, answer)
            tally[outcome] += 1
            failures = failures + 1 if outcome == "failed" else 0
            if failures:
                output.warn(output.safe(f"{row['sessionId']}: {output.explain(answer)}"))
            progress.advance()
    return tally


def _outcome(row: Json, answer: Any) -> str:
    if isinstance(answer, RpcError):
        return "unchanged" if getattr(answer, "reason", None) in _LEFT_ALONE else "failed"
    is_made = answer and answer["source"]["kind"] != "user"
    return "retitled" if is_made and answer["title"] != sessions.title_of(row) else "unchanged"


def _model(settings: Json) -> str | None:
    name = settings["model.name"] or (settings["model.followRoute"] and "their own models")
    url = settings["model.baseUrl"]
    return f"{name} at {urlsplit(url).hostname}" if name and url else None
