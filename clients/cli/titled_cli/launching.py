"""Hands the terminal to a session's own agent. Ids and folders are untrusted text."""

import os
import re
import shlex
import shutil
import signal
import sys
from typing import NamedTuple, NoReturn

from titled_cli.connection import Json
from titled_cli.output import Failure

RESUME = {
    "claude-code": ("claude", "--resume"),
    "codex": ("codex", "resume"),
    "gemini-cli": ("gemini", "--resume"),
    "opencode": ("opencode", "--session"),
    "qwen-code": ("qwen", "--resume"),
}
ON_THE_WEB = {"chatgpt": "https://chatgpt.com/c/", "claude-ai": "https://claude.ai/chat/"}
PLAIN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]*")


class Launch(NamedTuple):
    command: list[str]
    cwd: str | None

    def for_a_shell(self) -> str:
        return (f"cd {shlex.quote(self.cwd)} && " if self.cwd else "") + shlex.join(self.command)


def plan(row: Json) -> Launch:
    app, session_id, cwd = row.get("app"), row["sessionId"], row.get("cwd")
    is_plain = PLAIN_ID.fullmatch(session_id)
    if app in ON_THE_WEB and is_plain:
        raise Failure(f"this chat is on the web: {ON_THE_WEB[app]}{session_id}")
    if app not in RESUME:
        owner = f"belongs to {app!r}" if app else "names no app"
        raise Failure(f"this session {owner}; titled can resume those of {', '.join(RESUME)}")
    if not is_plain:
        raise Failure(f"{session_id!r} is not an id that {app} would give, so it is not passed on")
    if cwd and not os.path.isabs(cwd):
        raise Failure(f"the session's folder {cwd!r} is not a full path")
    return Launch([*RESUME[app], session_id], cwd or None)


def missing_folder(launch: Launch) -> str | None:
    """What to tell a person if the session's folder is gone."""
    if launch.cwd is None or os.path.isdir(launch.cwd):
        return None
    by_hand = shlex.join(launch.command)
    return f"the session's folder {launch.cwd!r} is not there; if it moved, try `{by_hand}` in it"


def program(launch: Launch) -> str:
    """Looked up before changing folder, so that nothing in the session's folder can stand in."""
    if problem := missing_folder(launch):
        raise Failure(problem)
    if found := shutil.which(launch.command[0]):
        return os.path.abspath(found)
    raise Failure(f"`{launch.command[0]}` is not on PATH; install it to resume this session")


def hand_over(launch: Launch) -> NoReturn:
    path = program(launch)
    if launch.cwd:
        os.chdir(launch.cwd)
        os.environ["PWD"] = launch.cwd
    # `#!/usr/bin/env node` searches PATH again, now from that folder.
    os.environ["PATH"] = os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))
    sys.stdout.flush()
    if os.name == "nt":  # its exec would give the prompt back while the agent runs
        import subprocess

        sys.exit(subprocess.call([path, *launch.command[1:]]))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would pass that on
    os.execv(path, launch.command)
