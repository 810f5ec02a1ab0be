import json
import os
import shutil
import signal
import sys
import tempfile
import time
from contextlib import ExitStack

import pytest

from e2e.editors import hosts
from harness import TITLED, Daemon, clean_environ, expect_gone, user

HOUR = 3_600_000
SESSIONS = [
    ("login", "shop", "claude-code", 2.5, "Fix the login button on mobile", None),
    ("checkout", "shop", "codex", 3.5, "Why is the payment page slow?", "Checkout rewrite"),
    ("cart", "shop", "claude-code", 26, "Add tests for the cart totals", None),
    ("backup", "infra", "gemini-cli", 5, "Script the database dumps", "Nightly backups"),
    ("certs", "infra", "codex", 50, "Rotate the TLS certificates", None),
    ("trip", None, "chatgpt", 200, "Plan three days in Lisbon", None),
]


@pytest.fixture
def environ(home):
    """One user's environment, with a resident daemon of its own that stops with the test."""
    # Not under tmp_path, as a socket's path must be short.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as sockets:
        environ = clean_environ(home, XDG_RUNTIME_DIR=sockets, TITLED_IDLE_SECONDS="5")
        environ["PATH"] = f"{home / 'bin'}{os.pathsep}{environ['PATH']}"
        (home / "bin").mkdir()
        yield environ
        hosts.run_titled(environ, "daemon", "stop")


@pytest.fixture
def daemon(environ, home):
    """A process of its own on the editors' store, which starts with SESSIONS in it."""
    daemon = Daemon(environ).initialize()
    for id, project, app, hours, prompt, own_title in SESSIONS:
        cwd = project and home / "code" / project
        if cwd:
            cwd.mkdir(parents=True, exist_ok=True)
        messages = [user(prompt, time=time.time() * 1000 - hours * HOUR)]
        daemon.call(
            "session/import", sessionId=id, app=app, cwd=cwd and str(cwd), messages=messages
        )
        if own_title:
            daemon.rename(id, own_title)
    yield daemon
    daemon.kill()


@pytest.fixture
def kill_resident(environ):
    def kill():
        connection = Daemon(environ, command=[TITLED, "connect"]).initialize()
        status = connection.call("server/status")
        connection.kill()
        assert status["resident"] and status["connections"] > 1
        os.kill(status["pid"], signal.SIGKILL)
        expect_gone(status["pid"])

    return kill


@pytest.fixture
def agent(home):
    """Stands in for `claude`. Calling the fixture gives the record of its run, once it has run."""
    record = home / "agent.json"
    script = home / "bin/claude"
    script.write_text(
        f"#!{sys.executable}\nimport json, os, sys\n"
        "run = {'args': sys.argv[1:], 'cwd': os.getcwd(), 'env': dict(os.environ)}\n"
        "with open(draft := sys.argv[0] + '.json', 'w') as file: json.dump(run, file)\n"
        f"os.replace(draft, {str(record)!r})\n"
    )
    script.chmod(0o755)
    return lambda: record.exists() and json.loads(record.read_text())


@pytest.fixture
def transcript(home):
    """Writes a session into Claude Code's folder."""

    def write(id, prompt):
        record = {"type": "user", "cwd": "/code/shop", "message": user(prompt)}
        stamps = {"uuid": "u1", "sessionId": id, "timestamp": "2026-01-05T10:00:00Z"}
        hosts.write_json(home / f".claude/projects/-code-shop/{id}.jsonl", record | stamps)

    return write


@pytest.fixture
def nvim(environ):
    editor = hosts.Neovim(environ)
    yield editor
    errors = editor.eval("v:errmsg")
    editor.close()
    assert errors == ""


@pytest.fixture(scope="session")
def browser():
    with hosts.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def extensions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extensions")
    shutil.copytree(hosts.ROOT / "tests/e2e/editors/consumer", folder / "tests.consumer-1.0.0")
    hosts.install_vsix(clean_environ(tmp_path_factory.mktemp("installer")), folder)
    return folder


@pytest.fixture
def open_vscode(request, browser, environ, extensions, home):
    """Each test leaves its last screen under build/screenshots/."""
    folder = home / "code/shop"
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:

        def open_vscode(**variables):
            running = hosts.workbench(browser, environ | variables, extensions, folder)
            vscode = stack.enter_context(running)
            picture = hosts.SCREENSHOTS / f"{request.node.name}.png"
            stack.callback(vscode.page.screenshot, path=picture)
            return vscode

        yield open_vscode
