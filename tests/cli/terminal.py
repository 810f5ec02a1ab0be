"""Runs `titled` on a real terminal: a private tmux server."""

import shlex
import shutil
import subprocess
from contextlib import contextmanager

from harness import DEADLINE, eventually, require_host


class Terminal:
    def __init__(self, titled):
        self._titled = titled
        self._program = require_host(shutil.which("tmux"), "tmux")

    def start(self, command, env=None, size=(100, 24)):
        """`command` is a shell line; when it ends, the screen says `exit STATUS`."""
        self.tmux("kill-session", check=False)
        variables = [f"{name}={value}" for name, value in (env or {}).items()]
        line = shlex.join(["env", *variables, "sh", "-c", f'{command}; echo "exit $?"; read _'])
        self.tmux("new-session", "-d", "-x", size[0], "-y", size[1], line)
        return self

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def screen(self, colours=False):
        return self.tmux("capture-pane", "-p", *["-e"] * colours)

    def wait(self, *present, without=None):
        def shown():
            screen = self.screen()
            if all(text in screen for text in present) and not (without and without in screen):
                return screen
            assert "Traceback" not in screen, screen

        return eventually(shown, self.screen, step=0.03)

    def tmux(self, *args, check=True):
        server = [self._program, "-u", "-f", "/dev/null", "-S", self._titled.runtime / "tmux"]
        return subprocess.run(
            [*map(str, [*server, *args])],
            env=self._titled.environ,
            cwd=self._titled.home,
            capture_output=True,
            text=True,
            check=check,
            timeout=DEADLINE,
        ).stdout


@contextmanager
def opened(titled):
    terminal = Terminal(titled)
    terminal.tmux("start-server", ";", "set", "-s", "exit-empty", "off")
    try:
        yield terminal
    finally:
        terminal.tmux("kill-server")
