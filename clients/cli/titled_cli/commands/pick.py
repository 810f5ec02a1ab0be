import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager

from titled_cli import launching, options, output
from titled_cli.importing import catch_up_in_background


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "Enter resumes, Ctrl-R or F2 renames, Ctrl-Z undoes a title, and Esc leaves."
    parser.add_argument("query", metavar="QUERY", nargs="*", help="words to start the search with")
    options.add_filters(parser)
    parser.add_argument("--print", action="store_true", help="print the chosen id; do not resume")
    options.add_json(parser)
    options.add_store(parser)


def run(args: Namespace) -> int:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise output.Failure("the picker needs a terminal; `titled ls QUERY` searches without one")

    from titled_cli.picker.browser import Browser

    resumes = not (args.print or args.json)
    with closing(Browser(args.store, " ".join(args.query), args.app, args.cwd)) as browser:
        from titled_cli.picker.app import Picker

        catch_up_in_background(args.store)
        picker = Picker(browser, resumes)
        with _stdout_on_terminal():
            chosen = picker.run()
    if chosen is None:
        return picker.return_code or (0 if resumes else 1)
    if resumes:
        launching.hand_over(launching.plan(chosen))
    if args.json:
        output.print_json(chosen)
    else:
        print(output.safe(chosen["sessionId"]))
    return 0


@contextmanager
def _stdout_on_terminal() -> Iterator[None]:
    """Textual draws on standard error but measures standard output, which `$(...)` captures."""
    captured = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(captured, 1)
        os.close(captured)
