"""Puts a title on the tmux window, or else on the terminal's tab."""

import os
import re

from titled_cli import output
from titled_cli.agents.hooks import process


def show(title: str) -> None:
    title = output.safe(title)
    if os.getenv("TMUX") and (pane := os.getenv("TMUX_PANE")):
        import subprocess

        command = ["tmux", "rename-window", "-t", pane, "--", _literal_in_tmux(title)]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    elif terminal := process.terminal():
        with open(os.open(terminal, os.O_WRONLY | os.O_NOCTTY), "wb") as device:
            device.write(f"\x1b]2;{title}\x07".encode())


def _literal_in_tmux(title: str) -> str:
    """tmux runs `#(...)`, styles its status line by `#[...]` and ends a command at a last `;`."""
    return re.sub(";$", r"\;", title.replace("#[", "# [").replace("#", "##"))
