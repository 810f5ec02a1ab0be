"""Starts and drives the real editors. The benchmark uses these too."""

import json
import os
import re
import select
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import DecodeError, msgpack
from playwright.sync_api import TimeoutError as StillWaiting
from playwright.sync_api import expect, sync_playwright

from harness import DEADLINE, TITLED, eventually, require_host

ROOT = Path(__file__).parents[3]
VSIX = ROOT / "clients/vscode/titled.vsix"
SCREENSHOTS = ROOT / "build/screenshots"
STARTUP = 3 * DEADLINE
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


def run_titled(environ, *args):
    done = subprocess.run([TITLED, *args], env=environ, capture_output=True, timeout=DEADLINE)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")  # so that a reader never meets half a file
    draft.write_text(json.dumps(value))
    draft.replace(path)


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
        eventually(lambda: line in self.lines(), self.lines)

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
    assert _code_server(environ, extensions, "--install-extension", VSIX).wait(STARTUP) == 0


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
        url = eventually(
            lambda: re.search(r"listening on (http\S+)", log.read_text()),
            log.read_text,
            seconds=STARTUP,
        )[1]
        page.goto(f"{url}?folder={folder}", timeout=STARTUP * 1000)
        page.get_by_role("tab", name="titled").click(timeout=STARTUP * 1000)
        yield VSCode(page, data)
    finally:
        page.close()
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def appears(locator, seconds):
    with suppress(StillWaiting):
        locator.wait_for(timeout=seconds * 1000)
        return True
    return False


class VSCode:
    """Every picker and dialog is one widget, which keeps its last contents while it is hidden."""

    def __init__(self, page, data):
        self.page, self._data = page, data
        self.sidebar = page.locator(".part.sidebar")
        self.picker = page.locator(".quick-input-widget:visible")
        self.input = self.picker.locator("input[type=text]")

    def row(self, text):
        return self.sidebar.get_by_role("treeitem").filter(has_text=text)

    def option(self, text):
        return self.picker.locator(".monaco-list-row:visible").filter(has_text=text)

    def notification(self, text):
        return self.page.locator(".notification-toast").filter(has_text=text)

    def run(self, command):
        self.page.keyboard.press("F1")
        expect(self.input).to_have_value(">")
        self.input.fill(f">{command}")
        expect(self.option("").and_(self.page.locator(".focused"))).to_contain_text(command)
        self.page.keyboard.press("Enter")

    def menu(self, row, entry, done):
        def choose():
            self.row(row).click(button="right")
            item = self.page.get_by_role("menuitem", name=entry)
            item.hover()
            expect(item).to_be_focused()
            self.page.keyboard.press("Enter")  # a menu ignores clicks for a moment after it opens

        self._act_on_row(choose, done)

    def key(self, row, key, done):
        def press():
            self.row(row).click()
            self.page.keyboard.press(key)

        self._act_on_row(press, done)

    def _act_on_row(self, gesture, done):
        """Makes the gesture, and waits until `done` gives something truthy.

        VS Code forgets a view's rows for the moment in which it redraws them. A command that
        comes just then asks which session is meant, so that answer alone repeats the gesture.
        """
        asking = self.picker.get_by_placeholder("Search titles")

        def reached_the_row():
            gesture()
            eventually(lambda: done() or asking.is_visible())
            if not asking.is_visible():
                return True
            self.page.keyboard.press("Escape")
            expect(asking).to_be_hidden()
            return False

        eventually(reached_the_row, lambda: "the command was never given its row")

    def asks_for_a_name(self):
        return self.picker.get_by_text("Automatic titles never replace your own").is_visible()

    def fill(self, dialog, text):
        expect(self.picker.locator(".quick-input-title")).to_have_text(dialog)
        self.input.fill(text)

    def enter(self, dialog, text):
        self.fill(dialog, text)
        self.page.keyboard.press("Enter")

    def choose_file(self, name):
        """Takes a file of the workspace's folder, where the file dialog opens.

        Nothing is typed, as the dialog overwrites its input when that folder has loaded.
        """
        self.picker.get_by_role("listbox", name="Folder path").get_by_text(name).click()

    def set_machine_settings(self, settings, effect):
        """A write is missed until the file's watcher has started, and nothing shows when it has."""

        def taken():
            write_json(self._data / "Machine/settings.json", settings)
            return appears(effect, seconds=3)

        eventually(taken)
