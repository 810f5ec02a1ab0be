"""The table of commands. Only the one that runs is imported, since hooks and prompts wait for it.

A command's module has `configure(parser)`, which adds its arguments, and `run(args)`, which gives
its exit status (None for 0) or raises `Failure` or `RpcError`. A module that must own its usage
errors and status too has `main(argv)` in place of `run`.
"""

import argparse
import io
import os
import sys
from importlib import import_module
from types import ModuleType

from titled import __version__
from titled_cli import output

INTERRUPTED = 130
PIPE_CLOSED = 141

COMMANDS = {
    "import": ("importing.command", "read the sessions of your agents, or of given files"),
    "pick": ("commands.pick", "search, rename and resume sessions on a full screen"),
    "ls": ("commands.ls", "list or search sessions, latest first"),
    "resume": ("commands.resume", "continue a session in its own agent and folder"),
    "get": ("commands.get", "print a session's title"),
    "rename": ("commands.rename", "name a session yourself, or have it named"),
    "refresh": ("commands.refresh", "make a new automatic title, for one session or all"),
    "undo": ("commands.undo", "go back to a session's previous title"),
    "log": ("commands.log", "show who named a session, when, and from which messages"),
    "suggest": ("commands.suggest", "print an offline title for some text, storing nothing"),
    "append": ("commands.append", "add messages from standard input to a session"),
    "watch": ("commands.watch", "print titles as they change"),
    "usage": ("commands.usage", "count model calls and tokens"),
    "export": ("commands.export", "write whole logs as JSONL that `import` restores"),
    "rm": ("commands.rm", "erase sessions from the store"),
    "rebuild": ("commands.rebuild", "recompute every title and the search index from the logs"),
    "install": ("agents.commands.install", "set an agent up to have its sessions titled"),
    "uninstall": ("agents.commands.uninstall", "take out what `install` added"),
    "sync": ("agents.commands.sync", "write titles back into the agents' own lists"),
    "hook": ("agents.commands.hook", "handle one hook event of an agent"),
    "acp": ("agents.commands.acp", "run an ACP agent and title its sessions"),
    "doctor": ("commands.doctor", "check the settings, the store and the model"),
    "serve": ("commands.serve", "run the daemon on standard input and output"),
    "connect": ("commands.connect", "relay standard input and output to the resident daemon"),
    "daemon": ("commands.daemon", "show or stop the resident daemon"),
    "completion": ("commands.completion", "print a completion script for a shell"),
}


def main() -> int:
    name, argv = _split(sys.argv[1:])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    module = _module(name)
    if hasattr(module, "main"):
        return int(module.main(argv))
    try:
        status = module.run(_parse(parser_for(name), argv))
        sys.stdout.flush()
        return status or 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python flushes again as it exits
        return PIPE_CLOSED
    except output.EXPECTED as error:
        output.warn(output.explain(error))
        return error.status if isinstance(error, output.Failure) else 1
    except KeyboardInterrupt:
        return INTERRUPTED


def parser_for(name: str) -> argparse.ArgumentParser:
    summary = COMMANDS[name][1]
    parser = argparse.ArgumentParser(
        prog=f"titled {name}", description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
    )
    _module(name).configure(parser)
    return parser


def overview() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:<12}{summary}" for name, (_, summary) in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="titled",
        usage="titled COMMAND [ARGUMENTS]",
        description=f"Names AI chat and coding-agent sessions.\n\ncommands:\n{listing}",
        epilog="Start with `titled import`, then `titled pick`. Each command has its own --help.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"titled {__version__}")
    return parser


def _module(name: str) -> ModuleType:
    return import_module(f"titled_cli.{COMMANDS[name][0]}")


def _parse(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    """Options may stand anywhere before `--`, and all that follows it is text."""
    if any(action.nargs == argparse.REMAINDER for action in parser._actions):
        return parser.parse_args(argv)
    if "--" in argv:
        # parse_intermixed_args mistakes it for options, so hide it behind what argv cannot hold.
        end = argv.index("--")
        argv = argv[:end] + ["\0" * text.startswith("-") + text for text in argv[end + 1 :]]
    args = parser.parse_intermixed_args(argv)
    return argparse.Namespace(**{name: _unhidden(value) for name, value in vars(args).items()})


def _unhidden(value: object) -> object:
    if isinstance(value, list):
        return [*map(_unhidden, value)]
    return value.removeprefix("\0") if isinstance(value, str) else value


def _split(argv: list[str]) -> tuple[str, list[str]]:
    """The command and its arguments. Without one, exits with help or a usage error."""
    if argv and argv[0] in COMMANDS:
        return argv[0], argv[1:]
    if argv[:1] == ["help"]:
        return _split([*argv[1:2], "--help"])
    parser = overview()
    if not argv:
        parser.exit(2, parser.format_help())
    if argv[0].startswith("-"):
        parser.parse_known_args(argv[:1])
        parser.error(f"the command comes first, then options such as {output.safe(argv[0])}")

    from difflib import get_close_matches

    alike = get_close_matches(argv[0], COMMANDS, n=1)
    alike = ["ls"] if argv[0] in ("search", "find") else alike
    hint = f"did you mean `{alike[0]}`?" if alike else "`titled --help` lists them"
    parser.error(f"unknown command {argv[0]!r}; {hint}")
