"""The host's process. No payload says whether a person is there, and a hook has no terminal."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from titled_cli.agents.hooks.hosts import CLAUDE, Host

GENERATIONS = 3  # a shell and a wrapper may stand between the host and its hook
_SERVES_AN_EDITOR = ("--acp", "--experimental-acp", "app-server")


class Process(NamedTuple):
    parent: int
    arguments: list[str]
    terminal: str | None


def is_attended(host: Host) -> bool | None:
    """None where only the transcript can tell."""
    if os.getenv("CI", "").lower() not in ("", "0", "false"):
        return False
    if host is CLAUDE:
        entrypoint = os.getenv("CLAUDE_CODE_ENTRYPOINT")
        unattended = os.getenv("CLAUDE_CODE_SESSION_ATTENDED") == "0"
        return not (unattended or entrypoint.startswith("sdk")) if entrypoint else None
    found = (p for p in _ancestors() if any(host.program in word for word in _program(p)))
    if (process := next(found, None)) is None:
        return None
    arguments = {argument.partition("=")[0] for argument in process.arguments}
    if arguments.intersection(_SERVES_AN_EDITOR):
        return None
    return arguments.isdisjoint(host.headless_arguments) and _has_a_screen(process.terminal)


def terminal() -> str | None:
    return next((process.terminal for process in _ancestors() if process.terminal), None)


def _program(process: Process) -> list[str]:
    """The executable's name or, under an interpreter, the end of its script's path."""
    name = os.path.basename(process.arguments[0])
    if not name.startswith(("node", "bun")):
        return [name]
    script = next((word for word in process.arguments[1:] if not word.startswith("-")), "")
    return script.split("/")[-3:]


def _has_a_screen(terminal: str | None) -> bool:
    """A full-screen program takes keys one by one; a one-shot run leaves the terminal alone."""
    import termios

    if terminal is None:
        return False
    with suppress(OSError, termios.error), open(os.open(terminal, os.O_NOCTTY), "rb") as device:
        return not termios.tcgetattr(device)[3] & termios.ICANON
    return True


def _ancestors() -> Iterator[Process]:
    pid = os.getppid()
    describe = _from_proc if os.path.exists("/proc/self/stat") else _from_ps
    with suppress(OSError, ValueError):
        for _ in range(GENERATIONS):
            process = describe(pid)
            yield process
            pid = process.parent


def _from_proc(pid: int) -> Process:
    with open(f"/proc/{pid}/stat", "rb") as stat, open(f"/proc/{pid}/cmdline", "rb") as command:
        parent = int(stat.read().rpartition(b")")[2].split()[1])
        arguments = os.fsdecode(command.read()).split("\0")
    keyboard = os.readlink(f"/proc/{pid}/fd/0")
    is_terminal = keyboard.startswith(("/dev/pts/", "/dev/tty"))
    return Process(parent, arguments, keyboard if is_terminal else None)


def _from_ps(pid: int) -> Process:
    import subprocess

    command = ["ps", "-o", "ppid=", "-o", "tty=", "-o", "args=", "-p", str(pid)]
    listed = os.fsdecode(subprocess.run(command, capture_output=True).stdout)
    parent, terminal, program, *arguments = listed.split()
    device = None if terminal.startswith("?") else f"/dev/{terminal}"
    return Process(int(parent), [program, *arguments], device)
