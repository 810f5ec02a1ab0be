"""How both editors respond with 100,000 sessions, at rest and while more pour in.

    PYTHONPATH=tests .venv/bin/python tests/bench/editors.py

Needs .ci/install-editors and `npm run vsix`. The store is built once, under build/.
"""

import itertools
import random
import shutil
import statistics
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from e2e.editors import hosts
from harness import Daemon, clean_environ, user

SESSIONS = 100_000
PROJECTS = 300
FLOOD = 10_000
REPEATS = 7
STORE = hosts.ROOT / "build/bench-editors.db"
WORKSPACE = hosts.ROOT / "clients/nvim"
VERBS = ["Fix", "Explain", "Refactor", "Test", "Document", "Profile", "Migrate"]
PARTS = ["login", "parser", "cache", "billing", "search", "upload", "router", "scheduler"]

# Each editor times itself: the longest gap between the ticks of a 5 ms timer on its main thread.
LUA_TICKER = """
local last = vim.uv.hrtime()
_G.longest, _G.ticker = 0, vim.uv.new_timer()
ticker:start(5, 5, vim.schedule_wrap(function()
  local now = vim.uv.hrtime()
  longest, last = math.max(longest, (now - last) / 1e6), now
end))
"""
JS_TICKER = """() => {
  let last = performance.now();
  window.longest = 0;
  setInterval(() => {
    const now = performance.now();
    [window.longest, last] = [Math.max(window.longest, now - last), now];
  }, 5);
}"""


def pour(daemon, numbers):
    dice = random.Random(0)
    numbers = iter(numbers)
    while batch := list(itertools.islice(numbers, 200)):
        requests = []
        for n in batch:
            prompt = f"{dice.choice(VERBS)} the {dice.choice(PARTS)} for ticket t{n}x"
            project = int(PROJECTS * dice.random() ** 3)  # a few projects hold most sessions
            session = {"sessionId": f"s{n}", "app": "codex", "cwd": f"/code/project-{project}"}
            requests.append(("session/import", session | {"messages": [user(prompt)]}))
        for pending in daemon.send_together(*requests):
            pending.result()
        daemon.inbox.clear()
    # The latest session is in the workspace, whose project VS Code keeps open at the top.
    last = {"sessionId": f"last{n}", "cwd": str(WORKSPACE), "messages": [user(f"Finish t{n}x")]}
    daemon.call("session/import", **last)


def build_store(home):
    partial = home / "new.db"
    daemon = Daemon(clean_environ(home), partial).initialize()
    pour(daemon, range(SESSIONS))
    assert daemon.listed(query="t0x") == ["s0"]  # waits for the search index
    daemon.stop()
    STORE.parent.mkdir(exist_ok=True)
    shutil.move(partial, STORE)


def timed(name, action, repeats=REPEATS):
    times = []
    for n in range(repeats):
        time.sleep(0.5 if repeats > 1 else 0)  # as a person would, so that each stands alone
        start = time.perf_counter()
        action(n)
        times.append((time.perf_counter() - start) * 1000)
    print(f"  {name}: {statistics.median(times):.0f} ms")


def latest(daemon):
    return daemon.call("session/list", limit=1)["sessions"][0]


@contextmanager
def flood(daemon, first):
    """Another process imports while the block runs, and to the end."""
    thread = threading.Thread(target=pour, args=(daemon, range(first, first + FLOOD)))
    start = time.perf_counter()
    thread.start()
    yield
    thread.join()
    print(f"  (the import of {FLOOD:,} took {time.perf_counter() - start:.1f} s)")


def measure_neovim(environ, daemon):
    print("Neovim")
    nvim = hosts.Neovim(environ)
    session = latest(daemon)

    def open_list(_):
        nvim.command("Titled list")
        nvim.shows(session["title"]["title"])

    def search(n):
        nvim.command(f"Titled list t{n}x")
        hosts.eventually(lambda: f"t{n}x" in nvim.lines()[0])

    def rename(n):
        daemon.rename(session["sessionId"], f"Neovim {n}")
        nvim.shows(f"Neovim {n}")

    timed("first list, starting the daemon", open_list, repeats=1)
    nvim.lua(LUA_TICKER)
    timed("search", search)
    open_list(0)
    timed("rename elsewhere until shown", rename)
    print(f"  longest pause: {nvim.lua('return longest'):.0f} ms")
    nvim.lua("longest = 0")
    with flood(daemon, SESSIONS):
        pass
    timed("from its end until shown", lambda _: nvim.shows(latest(daemon)["title"]["title"]), 1)
    print(f"  longest pause during it: {nvim.lua('return longest'):.0f} ms")
    nvim.close()


def measure_vscode(vscode, daemon):
    print("VS Code")
    page = vscode.page
    session = latest(daemon)

    def shown(where, text):
        script = "([where, text]) => document.querySelector(where).textContent.includes(text)"
        page.wait_for_function(script, arg=[where, text])

    def search(n):
        vscode.picker.locator("input[type=text]").fill(f"t{n}x")
        shown(".quick-input-list", f" t{n}x")

    def rename(n):
        daemon.rename(session["sessionId"], f"VS Code {n}")
        shown(".part.sidebar", f"VS Code {n}")

    shown(".part.sidebar", session["title"]["title"])
    page.wait_for_timeout(3000)  # the workbench is still starting its own extensions
    vscode.run("titled: Search Sessions")
    vscode.fill("Search Sessions", "")
    page.evaluate(JS_TICKER)
    timed("search", search)
    timed("rename elsewhere until shown", rename)
    print(f"  longest pause: {page.evaluate('longest'):.0f} ms")
    page.evaluate("longest = 0")
    with flood(daemon, SESSIONS + FLOOD):
        timed("search during an import", search)
    title = latest(daemon)["title"]["title"]
    timed("from its end until shown", lambda _: shown(".part.sidebar", title), 1)
    print(f"  longest pause during it: {page.evaluate('longest'):.0f} ms")
    page.screenshot(path=hosts.SCREENSHOTS / "bench-editors.png")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        if not STORE.exists():
            build_store(home)
        store = shutil.copy(STORE, home)
        environ = clean_environ(home, XDG_RUNTIME_DIR=scratch, TITLED_STORE=store)
        daemon = Daemon(environ).initialize()
        try:
            measure_neovim(environ, daemon)
            hosts.install_vsix(environ, home / "extensions")
            with (
                hosts.chromium() as browser,
                hosts.workbench(browser, environ, home / "extensions", WORKSPACE) as vscode,
            ):
                measure_vscode(vscode, daemon)
        finally:
            daemon.kill()
            hosts.run_titled(environ, "daemon", "stop")


if __name__ == "__main__":
    main()
