import json
import os
import sys
import time
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing, suppress

from titled.protocol.locations import store_location
from titled_cli import options, output
from titled_cli.connection import connect
from titled_cli.importing import formats, notes_path, scan
from titled_cli.importing.importer import Importer
from titled_cli.importing.notes import AGENT_FOLDERS, Busy, Notes
from titled_cli.importing.report import Report
from titled_cli.progress import Progress

WAIT_SECONDS = 600
PROGRESS_SECONDS = 0.1
_EXPLAINED = "explained"


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Reads sessions of Claude Code, Codex, Qwen Code, Gemini CLI, opencode and DeepSeek "
        "Harness, ChatGPT and Claude.ai exports (zip too), OpenAI, LangChain and DeerFlow message "
        "lists, and the output of `titled export`. It changes none of them and calls no model."
    )
    parser.add_argument(
        "paths",
        metavar="PATH",
        nargs="*",
        type=options.not_empty,
        help="a file, a folder or - for standard input (default: the agents' own folders)",
    )
    parser.add_argument("--catch-up", action="store_true", help=SUPPRESS)
    options.add_json(parser)
    options.add_store(parser)


def run(args: Namespace) -> int:
    store = store_location(args.store, os.environ)
    if args.catch_up:
        with suppress(Busy):
            _catch_up(store)
        return 0
    report = Report()
    places = [*dict.fromkeys(map(scan.resolved, args.paths))] or [AGENT_FOLDERS]
    with connect(store) as daemon, closing(_locked_notes(store)) as notes:
        status = daemon.call("server/status")
        notes.belong_to(status["storeId"])
        is_first = not notes.mark(_EXPLAINED)
        notes.add_places(place for place in places if _can_return_to(place))
        candidates = [*_candidates(places, report, agents_only=False)]
        _run_with_progress(Importer(daemon, notes, report), candidates, report, args.json)
        if is_first and report.sessions:
            _explain_store(status["store"])
            notes.set_mark(_EXPLAINED, "yes")
    _show(report, args)
    return 1 if report.failed else 0


def _locked_notes(store: str) -> Notes:
    with suppress(Busy):
        return Notes(notes_path(store), wait_seconds=0)
    output.note("Waiting for another import to finish.")
    deadline = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < deadline:  # in short waits, as SQLite does not hear Ctrl-C
        with suppress(Busy):
            return Notes(notes_path(store), wait_seconds=0.2)
    raise output.Failure("another import is still running; try again when it has finished")


def _catch_up(store: str) -> None:
    """Follows agents only: an export that turns up in a folder later is not imported unasked."""
    with closing(Notes(notes_path(store), wait_seconds=0)) as notes, connect(store) as daemon:
        if hasattr(os, "nice"):
            os.nice(10)  # after connecting, or a daemon that this starts would inherit it
        if notes.belong_to(daemon.call("server/status")["storeId"]):
            report = Report()
            candidates = _candidates(notes.places(), report, agents_only=True)
            Importer(daemon, notes, report).run(candidates)


def _can_return_to(place: str) -> bool:
    is_stored = os.path.isabs(place) and (os.path.isdir(place) or os.path.isfile(place))
    return is_stored or place == AGENT_FOLDERS


def _candidates(places: list[str], report: Report, agents_only: bool) -> Iterator[scan.Candidate]:
    if AGENT_FOLDERS in places:
        yield from scan.of_agents(os.environ, report)
    paths = [place for place in places if place != AGENT_FOLDERS]
    yield from scan.of_paths(paths, report, formats.AGENTS if agents_only else formats.READERS)


def _run_with_progress(
    importer: Importer, candidates: list[scan.Candidate], report: Report, as_json: bool
) -> None:
    def counted(progress: Progress) -> Iterator[scan.Candidate]:
        due = time.monotonic() + PROGRESS_SECONDS
        for candidate in candidates:
            if as_json and not sys.stderr.isatty() and time.monotonic() > due:
                counts = {"done": progress.done, "total": progress.total}
                output.note(json.dumps({"progress": counts}))
                due = time.monotonic() + PROGRESS_SECONDS
            yield candidate
            progress.advance()

    if len(candidates) == 1:  # an export, whose number of sessions is not known until its end
        with Progress("Importing sessions") as bar:
            importer.run(candidates, lambda: bar.advance(len(report.sessions) - bar.done))
    else:
        with Progress("Importing files", len(candidates)) as bar:
            importer.run(counted(bar))


def _explain_store(store: str) -> None:
    output.note(
        f"Stored in {store}:\n"
        "  prompts, replies, titles and folders, with credentials masked; no tool output.\n"
        "Nothing was sent to a model, and your agents' files are untouched.\n"
        "From now on `titled ls` and `titled pick` catch up by themselves; `titled rm` erases."
    )


def _show(report: Report, args: Namespace) -> None:
    if args.json:
        output.print_json(report.summary())
        return
    for problem in report.warnings + report.failed:
        output.warn(output.safe(f"{problem['path']}: {problem['reason']}"))
    if report.sessions or report.unchanged or report.failed:
        files = {
            "unchanged": report.unchanged,
            "not read in full": len({f["path"] for f in report.failed}),
        }
        counts = [f"{output.count(n, 'file')} {state}" for state, n in files.items() if n]
        updated = f"{output.count(len(report.updated), 'session')} added or updated"
        print(", ".join([updated, *counts]) + ".")
    elif args.paths:
        print("No sessions found there. `titled import --help` lists the formats.")
    else:
        print("No sessions found in your agents' folders. `titled import PATH` reads others.")
