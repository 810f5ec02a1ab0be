"""Runs the clients in the docs, as they are written there."""

import re
import subprocess

import pytest

from e2e.editors.hosts import ROOT, host
from harness import DEADLINE

PAGE = (ROOT / "docs/writing-a-client.md").read_text()
PRINTED = re.search(r"```text\n(.*?)```", PAGE, re.S)[1]


def run(command, source, folder, environ):
    program, *args = command
    (folder / args[-1]).write_text(source)
    (folder / "node_modules").symlink_to(ROOT / "node_modules")
    done = subprocess.run(
        [host(program), *args],
        cwd=folder,
        env=environ | {"npm_config_offline": "true", "npm_config_update_notifier": "false"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=2 * DEADLINE,
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


@pytest.mark.parametrize("language", ["Python", "TypeScript", "Lua", "Emacs Lisp", "Shell"])
def test_a_client_prints_what_the_page_says(language, tmp_path, environ):
    pattern = rf"^## {language}\n.*?[Rr]un `([^`]+)`\.\n\n```\w+\n(.*?)```"
    command, source = re.search(pattern, PAGE, re.S | re.M).groups()
    assert run(command.split(), source, tmp_path, environ) == PRINTED


def test_the_example_of_the_typescript_package(tmp_path, environ):
    page = (ROOT / "docs/typescript.md").read_text()
    source, printed = re.search(r"```typescript\n(.*?)```.*?```text\n(.*?)```", page, re.S).groups()
    assert run(["npx", "tsx", "example.mts"], source, tmp_path, environ) == printed
