"""Draws docs/images/picker.svg from the real picker on made-up sessions.

cd tests && python -m cli.picture
"""

import io
import re
import tempfile
import time
import uuid
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

from cli import terminal
from cli.running import running
from harness import assistant, user

PICTURE = Path(__file__).parents[2] / "docs/images/picker.svg"
SIZE = (96, 23)
COLOURS = ["3b4048", "e06c75", "98c379", "e5c07b", "61afef", "c678dd", "56b6c2", "abb2bf"]
WEBHOOK = "Fix the duplicate charges when a payment webhook is retried"
# Minutes ago, app, project, first prompt, and the name that its owner gave.
SESSIONS = [
    (4, "claude-code", "storefront", WEBHOOK, None),
    (50, "codex", "storefront", "can you add rate limiting to the login endpoint?", None),
    (190, "claude-code", "infra", "what is left before we can ship?", "Release 2.4 checklist"),
    (420, "gemini-cli", "notebooks", "please plot weekly churn by signup cohort", None),
    (1500, "opencode", "infra", "migrate the nightly backups to object storage", None),
    (3000, "qwen-code", "mobile", "the app hangs at launch", "Cold start profiling"),
    (4500, "codex", "docs-site", "update the dependencies", None),
    (8000, "codex", "mobile", "update the dependencies", None),
    (15000, "chatgpt", None, "Explain Postgres advisory locks", None),
]


def add_sessions(daemon, home):
    def at(minutes):
        return int((time.time() - minutes * 60) * 1000)

    ids = [str(uuid.uuid5(uuid.NAMESPACE_OID, str(n))) for n in range(len(SESSIONS) + 1)]
    for session, (minutes, app, project, prompt, name) in zip(ids, SESSIONS, strict=False):
        cwd = project and f"{home}/code/{project}"
        daemon.call("session/open", sessionId=session, app=app, cwd=cwd)
        daemon.append(session, user(prompt, time=at(minutes + 30)))
        if prompt == WEBHOOK:
            daemon.call("session/open", sessionId=ids[-1], parentSessionId=session)
            daemon.append(ids[-1], user("Try a unique index instead", time=at(20)))
            daemon.rename(ids[-1], "Unique index on event ids")
        reply = "The test replays one event three times and sees a single charge. It passes."
        daemon.append(
            session,
            user("Now add a regression test for that", time=at(minutes)),
            assistant(reply, time=at(minutes)),
        )
        if name:
            daemon.rename(session, name)


def as_svg(screen):
    colours = [tuple(bytes.fromhex(code)) for code in COLOURS]
    theme = TerminalTheme((24, 26, 31), (232, 234, 238), colours, [(92, 99, 112), *colours[1:]])
    console = Console(record=True, width=SIZE[0], file=io.StringIO())
    console.print(Text.from_ansi(screen.rstrip("\n")), no_wrap=True)
    svg = console.export_svg(title="titled pick", theme=theme, unique_id="picker")
    return re.sub(r"(?s)@font-face \{.*?\}\s*|<!--.*?-->", "", svg)  # it would fetch a font


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as home,
        running(home, Path(home, "titled.db")) as titled,
        terminal.opened(titled) as screen,
    ):
        add_sessions(titled.client(), home)
        screen.start("titled pick", size=SIZE).wait("Latest reply")
        PICTURE.parent.mkdir(exist_ok=True)
        PICTURE.write_text(as_svg(screen.screen(colours=True)))
