"""Starts and drives the real editors. The benchmark uses these too."""

import json
import os
import re
import select
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import DecodeError, msgpack
from playwright.sync_api import expect, sync_playwright

from harness import DEADLINE, TITLED, require_host

ROOT = Path(__file__).parents[3]
VSIX = ROOT / "clients/vscode/titled.vsix"
SCREENSHOTS = ROOT / "build/screenshots"
QUIET_SETTINGS = {
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "git.enabled": False,
    "remote.autoForwardPorts": False,
    "telemetry.telemetryLevel": "off",
    "terminal.integrated.gpuAcceleration": "off",  # draws the terminal as text that can be read
    "workbench.colorTheme": "Dark Modern",
    "workbench.enableExperiments": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
}
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

expect.set_options(timeout=DEADLINE * 1000)


def host(name):
    return require_host(
        shutil.which(name, path=ROOT / ".hosts" / name / "bin") or shutil.which(name), name
    )


def eventually(probe):
    """Waits until `probe` gives something truthy, and gives that."""
    deadline = time.monotonic() + DEADLINE
    while not (found := probe()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return found


def run_titled(environ, *args):
    done = subprocess.run([TITLED, *args], env=environ, capture_output=True, timeout=DEADLINE)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


class Neovim:
    """Neovim with the plugin installed as a package. What it notifies is kept in `_G.said`."""

    def __init__(self, environ):
        package = Path(environ["HOME"], ".local/share/nvim/site/pack/tests/start/titled")
        shutil.copytree(ROOT / "clients/nvim", package, dirs_exist_ok=True)
        self._process = subprocess.Popen(
            [host("nvim"), "--embed", "--headless", "-n"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environ,
        )
        self.lua("_G.said = {}; vim.notify = function(message) table.insert(said, message) end")

    def api(self, name, *args):
        # pynvim would need an event loop, and Playwright already runs one in this thread.
        self._process.stdin.write(msgpack.encode([0, 0, f"nvim_{name}", args]))
        self._process.stdin.flush()
        received = b""
        while select.select([self._process.stdout], [], [], DEADLINE)[0]:
            received += (chunk := self._process.stdout.read1())
            assert chunk, "Neovim has exited"
            with suppress(DecodeError):  # the rest is still to come
                _, _, error, result = msgpack.decode(received)
                assert error is None, error
                return result
        raise TimeoutError(f"Neovim did not answer {name}")

    def lua(self, code, *args):
        return self.api("exec_lua", code, args)

    def command(self, line):
        self.api("command", line)

    def eval(self, expression):
        return self.api("eval", expression)

    def type(self, keys):
        self.api("input", keys)

    def call(self, function, *args):
        """Calls the API and waits for its callback. Gives (err, result)."""
        self.lua(
            """
            local name, args = ...
            _G.outcome = nil
            table.insert(args, function(err, result)
              outcome = { err = err, result = result, done = true }
            end)
            require("titled")[name](unpack(args))
            """,
            function,
            args,
        )
        outcome = eventually(lambda: self.lua("return outcome"))
        return outcome.get("err"), outcome.get("result")

    def lines(self):
        return self.api("buf_get_lines", 0, 0, -1, True)

    def shows(self, line):
        eventually(lambda: line in self.lines())

    def says(self, part):
        return eventually(lambda: [said for said in self.lua("return said") if part in said])[0]

    def close(self):
        self._process.communicate(timeout=DEADLINE)  # it exits at the end of its input


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=host("chromium"), args=OFFLINE)
        yield browser
        browser.close()


def _code_server(environ, extensions, *args, **popen):
    program = host("code-server")
    # The launcher runs whichever node comes first, and needs its own.
    path = os.pathsep.join([os.path.dirname(program), environ["PATH"]])
    return subprocess.Popen(
        [program, "--extensions-dir", extensions, *args],
        # VSCODE_CLI: as when started from a terminal, so no login shell replaces PATH.
        env={**environ, "PATH": path, "EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"},
        start_new_session=True,
        **popen,
    )


def install_vsix(environ, extensions):
    require_host(VSIX.exists(), "the VSIX (`npm run vsix`)")
    assert _code_server(environ, extensions, "--install-extension", VSIX).wait(2 * DEADLINE) == 0


@contextmanager
def workbench(browser, environ, extensions, folder):
    """VS Code on `folder`, showing the Sessions view."""
    data = Path(environ["HOME"], ".local/share/code-server")
    write_json(data / "User/settings.json", QUIET_SETTINGS)
    log = data / "server.log"
    with log.open("w") as output:
        server = _code_server(
            environ,
            extensions,
            *("--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-workspace-trust"),
            *("--disable-telemetry", "--disable-update-check", "--disable-proxy"),
            stdout=output,
            stderr=output,
        )
    page = browser.new_page(viewport={"width": 1280, "height": 620})
    try:
        url = eventually(lambda: re.search(r"listening on (http\S+)", log.read_text()))[1]
        page.goto(f"{url}?folder={folder}")
        page.get_by_role("tab", name="titled").click()
        yield VSCode(page, data)
    finally:
        page.close()
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


class VSCode:
    def __init__(self, page, data):
        self.page, self._data = page, data
        self.sidebar = page.locator(".part.sidebar")
        self.picker = page.locator(".quick-input-widget")

    def row(self, text):
        return self.sidebar.get_by_role("treeitem").filter(has_text=text)

    def option(self, text):
        return self.picker.locator(".monaco-list-row").filter(has_text=text)

    def notification(self, text):
        return self.page.locator(".notification-toast").filter(has_text=text)

    def run(self, command):
        self.page.keyboard.press("F1")
        self.picker.locator("input[type=text]").fill(f">{command}")
        self.option(command).first.click()

    def menu(self, row, entry):
        self.row(row).click(button="right")
        item = self.page.get_by_role("menuitem", name=entry)
        item.hover()
        self.page.keyboard.press("Enter")  # a menu ignores clicks for a moment after it opens

    def fill(self, dialog, text):
        expect(self.picker.locator(".quick-input-title")).to_have_text(dialog)
        self.picker.locator("input[type=text]").fill(text)

    def enter(self, dialog, text):
        self.fill(dialog, text)
        self.page.keyboard.press("Enter")

    def set_machine_settings(self, settings):
        write_json(self._data / "Machine/settings.json", settings)
