"""Both editors at once, on one resident daemon."""

import pytest
from playwright.sync_api import expect

from e2e.editors.hosts import run_titled
from harness import eventually

pytestmark = pytest.mark.timeout(300)  # a busy machine starts a workbench slowly


def test_a_rename_from_the_command_line_appears_in_both(daemon, environ, open_vscode, nvim):
    vscode = open_vscode()
    nvim.command("Titled list")
    expect(vscode.row(daemon.title("login"))).to_be_visible()
    nvim.shows(daemon.title("login"))

    run_titled(environ, "rename", "login", "登录 Привет 🙂")
    expect(vscode.row("登录 Привет 🙂")).to_be_visible()
    nvim.shows("登录 Привет 🙂")


def test_both_recover_when_the_daemon_is_killed(daemon, open_vscode, nvim, kill_resident):
    vscode = open_vscode()
    nvim.command("Titled list")
    expect(vscode.row("Checkout rewrite")).to_be_visible()
    nvim.shows("Checkout rewrite")

    kill_resident()
    for title in ("Renamed during the outage", "Renamed after it"):
        daemon.rename("checkout", title)
        expect(vscode.row(title)).to_be_visible()
        nvim.shows(title)

    vscode.menu("Renamed after it", "Rename Session", vscode.asks_for_a_name)
    vscode.enter("Rename Session", "From VS Code")
    nvim.shows("From VS Code")
    assert nvim.lua("return said") == []
    nvim.command("/From VS Code")
    nvim.command("Titled rename From Neovim")
    expect(vscode.row("From Neovim")).to_be_visible()
    eventually(lambda: daemon.title("checkout") == "From Neovim")
    expect(vscode.notification("titled")).to_have_count(0)
