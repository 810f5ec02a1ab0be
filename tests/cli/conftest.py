import sys
from pathlib import Path

import pytest

from cli import terminal as terminals
from cli.running import titled  # noqa: F401
from harness import user


@pytest.fixture
def client(titled):  # noqa: F811
    return titled.client()


@pytest.fixture
def add(client):
    """Makes a session with one prompt, and perhaps a name of the user's."""

    def add(session, prompt="Fix the login bug", name=None, time=None, **meta):
        client.call("session/open", sessionId=session, **meta)
        client.append(session, user(prompt, time=time))
        return client.rename(session, name) if name else client.get(session)

    return add


@pytest.fixture
def terminal(titled):  # noqa: F811
    with terminals.opened(titled) as opened:
        yield opened


@pytest.fixture
def agents(titled, tmp_path):  # noqa: F811
    """Stand-ins, first on PATH, that print how and where they were run."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("claude", "codex", "gemini", "opencode", "qwen"):
        (folder / name).write_text(f'#!/bin/sh\necho "{name} $* in ${{PWD##*/}}"\nexit 7\n')
        (folder / name).chmod(0o755)
    titled.environ["PATH"] = f"{folder}:{Path(sys.executable).parent}:{titled.environ['PATH']}"
    return folder
