"""Rewrites the reference in docs/cli.md from the commands' --help: python tests/cli/reference.py"""

from functools import partial
from pathlib import Path

from titled_cli.main import COMMANDS, parser_for

PAGE = Path(__file__).parents[2] / "docs/cli.md"
HEADING = "## Reference\n"


def help_of(name):
    parser = parser_for(name)
    parser.formatter_class = partial(parser.formatter_class, width=98)
    return parser.format_help()


def reference():
    return "".join(f"\n### {name}\n\n```text\n{help_of(name)}```\n" for name in COMMANDS)


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text().partition(HEADING)[0] + HEADING + reference())
