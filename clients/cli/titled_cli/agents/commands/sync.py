import os
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter

from titled.protocol.locations import store_location
from titled_cli import describe, options, output, sessions
from titled_cli.agents.routes.base import Route
from titled_cli.agents.routes.claude_code import ClaudeCode
from titled_cli.agents.routes.codex import Codex
from titled_cli.agents.routes.opencode import Opencode
from titled_cli.agents.routes.qwen_code import QwenCode
from titled_cli.agents.runs import Runs
from titled_cli.agents.syncing import TROUBLE, Step, Sync, Undo
from titled_cli.connection import Connection, Json, connect
from titled_cli.importing import scan
from titled_cli.importing.report import Report
from titled_cli.progress import Progress
from titled_cli.readers.fields import millis

ROUTES: dict[str, type[Route]] = {
    "claude-code": ClaudeCode,
    "codex": Codex,
    "qwen-code": QwenCode,
    "opencode": Opencode,
}


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Without ID, every session. It shows the changes and asks first, and keeps a name that a "
        "person may have given in the agent unless yours here is newer."
    )
    options.add_session(parser, nargs="*")
    parser.add_argument("--app", action="append", choices=ROUTES, help="only this agent")
    parser.add_argument("-n", "--dry-run", action="store_true", help="only show what would change")
    parser.add_argument(
        "--undo", action="store_true", help="take back the latest sync; again for the one before"
    )
    options.add_yes(parser)
    options.add_json(parser)
    options.add_store(parser)


def run(args: Namespace) -> int:
    routes, is_complete = _routes(args.app or [*ROUTES])
    if args.undo and not is_complete:
        raise output.Failure(
            "the latest sync may have written there; --app names the agents to undo"
        )
    with connect(args.store) as daemon:
        rows = _rows(daemon, routes, args.id)
        runs = Runs(store_location(args.store, os.environ), daemon.call("server/status")["storeId"])
        if args.undo:
            steps = _undo(Undo(daemon, routes, runs), rows, args)
        else:
            steps = _sync(Sync(daemon, routes, runs), rows, args)
            output.note(_summary(steps, rows))
    return int(not is_complete or any(step.status == "failed" for step in steps))


def _sync(sync: Sync, rows: list[Json], args: Namespace) -> list[Step]:
    steps = _plan(sync, rows)
    planned = [step for step in steps if step.status == "planned"]
    for step in steps:
        if args.json and (args.dry_run or step.status != "planned"):
            output.print_json(_as_json(step))
        elif not args.json or not args.yes:
            print(_as_line(step), file=sys.stderr if args.json else sys.stdout, flush=True)
    if not planned or args.dry_run:
        return steps
    output.confirm(f"Write {output.count(len(planned), 'title')}?", args.yes)
    others = [step for step in steps if step.status != "planned"]
    return others + _carry_out(sync, planned, args.json)


def _undo(undo: Undo, rows: list[Json], args: Namespace) -> list[Step]:
    if (written := undo.choose(rows, whole=not args.id)) is None:
        output.note("There is no sync to undo.")
        return []
    made = millis(undo.run)
    output.note(f"The sync to undo was made at {describe.moment(made) if made else undo.run}.")
    steps = _sync(undo, written, args)
    if not (args.dry_run or args.id):
        undo.finish()
    nothing_left = "Nothing of it is left to undo: its sessions are gone or have their old titles."
    output.note(_counts(steps) if steps else nothing_left)
    return steps


def _routes(apps: list[str]) -> tuple[dict[str, Route], bool]:
    """The hosts that can be read, and whether that is all of them."""
    report, routes = Report(), {}
    for app in apps:
        paths = [found.path for found in scan.of_agents(os.environ, report, [ROUTES[app].reader])]
        try:
            routes[app] = ROUTES[app](paths)
        except TROUBLE as error:
            report.fail(app, error)
    for failure in report.failed:
        output.warn(f"{failure['path']}: {failure['reason']}")
    return routes, not report.failed


def _rows(daemon: Connection, routes: dict[str, Route], ids: list[str]) -> list[Json]:
    def is_in_host(row: Json) -> bool:
        return row.get("app") in routes and row["sessionId"] in routes[row["app"]].paths

    if not ids:
        return [
            row for app in routes for row in sessions.listed(daemon, app=app) if is_in_host(row)
        ]
    rows = {row["sessionId"]: row for row in (sessions.find(daemon, given) for given in ids)}
    for session_id, row in rows.items():
        if not is_in_host(row):
            raise output.Failure(f"session {session_id!r} is in none of: {', '.join(routes)}")
    return [*rows.values()]


def _plan(sync: Sync, rows: list[Json]) -> list[Step]:
    steps: list[Step] = []
    with Progress("Comparing", len(rows)) as progress:
        for row in rows:
            steps += filter(None, [sync.plan(row)])
            progress.advance()
    return steps


def _carry_out(sync: Sync, planned: list[Step], as_json: bool) -> list[Step]:
    steps = []
    with Progress("Writing", len(planned)) as progress:
        for step in sync.carry_out(planned):
            steps.append(step)
            if as_json:
                output.print_json(_as_json(step))
            elif step.status != "written":
                print(_as_line(step))
            progress.advance()
    return steps


def _as_line(step: Step) -> str:
    shown = step.shown["title"] if step.shown else "(untitled)"
    change = f"{shown} -> {step.title or '(untitled)'}"
    if step.reason:
        change = f"{shown} ({step.status}: {step.reason})"
    return output.safe(f"{step.app:<11}  {step.session_id}  {change}")


def _as_json(step: Step) -> Json:
    return {
        "sessionId": step.session_id,
        "app": step.app,
        "previous": step.shown and step.shown["title"],
        "title": step.title or None,
        "status": step.status,
        "reason": step.reason,
    }


def _summary(steps: list[Step], rows: list[Json]) -> str:
    if not rows:
        return "No session of these agents is known yet; `titled import` reads them."
    if not steps:
        return "The agents have these titles already."
    can_undo = any(step.status == "written" for step in steps)
    return _counts(steps) + " `titled sync --undo` takes this back." * can_undo


def _counts(steps: list[Step]) -> str:
    counts = Counter(step.status for step in steps)
    return ", ".join(f"{number:,} {status}" for status, number in sorted(counts.items())) + "."
