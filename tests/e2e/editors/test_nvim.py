"""The plugin in real Neovim."""

import re

from e2e.editors.hosts import ROOT, run_titled
from harness import TITLED, eventually, user

# Keeps the picker open until the test calls `choose(n)`.
HOLD_SELECT = """
vim.ui.select = function(items, options, on_choice)
  _G.offered = vim.tbl_map(options.format_item, items)
  _G.choose = function(n) offered = nil; on_choice(items[n], n) end
end
"""


def offered(nvim):
    return eventually(lambda: nvim.lua("return offered"))


def help_examples():
    text = (ROOT / "clients/nvim/doc/titled.txt").read_text()
    return re.findall(r">lua\n(.*?)\n<\n", text, re.S)


def test_the_list_dims_searches_renames_and_regenerates(daemon, nvim):
    automatic = daemon.title("login")
    nvim.command("Titled")
    nvim.shows(automatic)
    assert nvim.lines()[:3] == [automatic, "Checkout rewrite", "Nightly backups"]
    marks = nvim.api("buf_get_extmarks", 0, -1, 0, -1, {"details": True})
    assert [mark[3]["hl_group"] for mark in marks[:2]] == ["TitledAutomatic", "TitledPinned"]
    assert marks[1][3]["virt_text"][0][0] == " 3h ago · shop · codex"

    nvim.type("r")
    eventually(lambda: nvim.api("get_mode")["mode"] == "c")
    nvim.type("<C-u>Touch targets<CR>")
    nvim.shows("Touch targets")
    nvim.type("R")
    nvim.shows(automatic)

    nvim.type("spayment<CR>")
    eventually(lambda: nvim.lines() == ["Checkout rewrite"])
    nvim.type("q")
    eventually(lambda: nvim.eval("winnr('$')") == 1)


def test_the_cursor_stays_on_its_session_and_pages_turn(daemon, nvim):
    nvim.command("Titled list")
    nvim.shows("Nightly backups")
    nvim.command("/Nightly")
    daemon.append("new", "Something newer")
    nvim.shows(daemon.title("new"))
    assert nvim.api("get_current_line") == "Nightly backups"

    more = [
        ("session/append", {"sessionId": f"s{n}", "messages": [user("A b")]}) for n in range(200)
    ]
    for pending in daemon.send_together(*more):
        pending.result()
    eventually(lambda: len(nvim.lines()) == 200 and "Nightly backups" not in nvim.lines())
    nvim.type("]]")
    nvim.shows("Nightly backups")
    nvim.type("[[")
    eventually(lambda: len(nvim.lines()) == 200)

    nvim.lua(HOLD_SELECT)
    nvim.command("Titled pick")
    assert offered(nvim)[200:] == ["Older sessions..."]
    nvim.lua("choose(201)")
    assert len(offered(nvim)) == 7


def test_pick_resumes_in_a_terminal_and_rename_asks_which(daemon, nvim, agent, home):
    nvim.lua(HOLD_SELECT)
    nvim.command('Titled rename 50% of "it" | echo')
    offered(nvim)
    nvim.lua("choose(1)")
    nvim.says("50%")
    assert daemon.title("login") == '50% of "it" | echo'

    nvim.command("Titled pick login")
    assert offered(nvim) == [f"{daemon.title('login')}  (2h ago · shop · claude-code)"]
    nvim.lua("choose(1)")
    run = eventually(agent)
    assert (run["args"][-1], run["cwd"]) == ("login", str(home / "code/shop"))


def test_the_list_catches_up_after_a_first_import(nvim, environ, transcript):
    transcript("first", "Imported by hand")
    run_titled(environ, "import")
    transcript("second", "Written afterwards")
    nvim.command("Titled list")
    eventually(lambda: len(nvim.lines()) == 2)


def test_titles_and_folders_stay_text(daemon, nvim):
    title = "%{execute('let g:ran=1')} vim: set tabstop=3:"
    daemon.call("session/open", sessionId="odd", cwd="/a\nb\x1b[2J\u202e\0")
    daemon.append("odd", "Anything")
    daemon.rename("odd", title)
    nvim.command("Titled list")
    nvim.shows(title)
    nvim.command("doautocmd BufRead")
    marks = nvim.api("buf_get_extmarks", 0, -1, 0, 0, {"details": True})
    assert marks[0][3]["virt_text"][0][0].isprintable()
    assert nvim.eval("[&tabstop, exists('g:ran')]") == [8, 0]


def test_the_help_examples_work_also_after_a_kill(daemon, nvim, kill_resident):
    setup, chat, provider = help_examples()
    for example in (setup, provider, chat):
        nvim.lua(example)

    def winbar():
        return nvim.lua("return vim.api.nvim_eval_statusline(vim.wo.winbar, {}).str")

    eventually(lambda: winbar() == "FIX THE LOGIN BUTTON ON MOBILE")
    kill_resident()
    daemon.rename("chat-1", "%{1+1} meanwhile")
    eventually(lambda: winbar() == "%{1+1} meanwhile")
    nvim.command("Titled refresh")
    eventually(lambda: winbar() == "FIX THE LOGIN BUTTON ON MOBILE")

    chat_buffer = nvim.eval("bufnr()")
    nvim.command("new | only")
    nvim.lua('require("titled.actions").resume("chat-1")')
    assert nvim.eval("bufnr()") == chat_buffer


def test_the_api_reports_errors_and_gives_plain_lua_values(nvim):
    assert nvim.call("get", "none") == (None, None)
    assert nvim.call("rename", "none", "x")[0]["reason"] == "session_not_found"
    _, appended = nvim.call("append", "s", [{"role": "system"}, user(b"Cut short \xe4\xb8")])
    assert appended["seqs"][0] is False
    assert "short" in appended["title"]["title"].lower()

    nvim.lua('require("titled").rename("s", ("x"):rep(2 ^ 26))')
    nvim.says("64 MiB")
    nvim.lua("""require("titled").register({
      id = "broken", automatic = "first-prompt", generate = function() error("no quota") end,
    })""")
    error, _ = nvim.call("refresh", "s")
    assert error["reason"] == "provider_error" and "no quota" in error["message"]
    assert nvim.call("unregister", "broken") == (None, None)
    assert nvim.call("refresh", "s")[1]["source"] == {"kind": "fallback"}


def test_a_call_in_flight_fails_when_the_daemon_dies(daemon, nvim, kill_resident):
    nvim.lua("""
      local titled = require("titled")
      titled.register({ id = "slow", automatic = "first-prompt", generate = function(_, done)
        _G.late = done
      end })
      titled.refresh("login")
    """)
    eventually(lambda: nvim.lua("return late ~= nil"))
    kill_resident()
    nvim.says("the daemon ended")
    nvim.lua('late(nil, { title = "Too late", messageSeqs = { 1 } })')
    assert nvim.call("get", "login") == (None, daemon.get("login"))


def test_health_and_a_daemon_that_is_missing_or_refuses_its_settings(nvim):
    def health(**options):
        nvim.lua('require("titled").setup(...)', options)
        nvim.command("checkhealth titled")
        eventually(lambda: nvim.eval("&filetype") == "checkhealth")
        return "\n".join(nvim.lines())

    assert "pipx install ." in health(cmd=["no-such-titled"])
    nvim.command("Titled pick")
    nvim.says("pipx install .")
    assert "exit code 1" in health(cmd=["false"])
    assert "maxWords" in health(cmd=[TITLED, "connect"], settings={"maxWords": 99})
    report = health(settings={"maxWords": 3})
    assert "titled.db" in report and "ERROR" not in report


def test_help_has_every_function_and_commands_complete(nvim):
    nvim.command("helptags ~/.local/share/nvim/site/pack/tests/start/titled/doc")
    functions = nvim.lua('return vim.tbl_keys(require("titled"))')
    assert {f"titled.{name}()" for name in functions} == {
        tag for tag in nvim.eval("getcompletion('titled.', 'help')") if tag.endswith("()")
    }
    assert nvim.eval("getcompletion('Titled re', 'cmdline')") == ["refresh", "rename"]
    nvim.command("Titled nonsense")
    nvim.says("list, pick, refresh, rename")
