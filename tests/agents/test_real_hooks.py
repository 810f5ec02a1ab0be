import pytest

from agent_hosts.support import dialogue
from agents.mock_model import MODEL_TITLE, REPLY
from agents.real_hosts import ClaudeCode, Codex, GeminiCli, QwenCode
from agents.sandbox import Terminal, eventually

FIRST = "Why does the nightly backup job time out"
SECOND = "Add a retry to the upload step"


def only_session(client):
    (row,) = eventually(lambda: client.call("session/list")["sessions"])
    return row


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, QwenCode, GeminiCli])
def test_a_live_session_is_titled_and_imports_without_duplicates(
    kind, titled, box, model, with_model
):
    host, client = kind(box), titled.client()
    titled("install", host.app, "--tab-title")
    screen = host.start().enter(FIRST).shows(REPLY)
    session = only_session(client)["sessionId"]
    eventually(lambda: MODEL_TITLE in titled("log", session).stdout)
    screen.enter(SECOND).shows(REPLY, times=2)
    eventually(
        lambda: box.tmux("display", "-pt", screen.pane, "#W").strip() == client.title(session)
    )
    assert "hook failed" not in screen.screen().lower()
    screen.quit(host.quit)

    assert dialogue(client, session) == [FIRST, REPLY, SECOND, REPLY]
    titled("import")
    assert dialogue(client, session) == [FIRST, REPLY, SECOND, REPLY]
    assert only_session(client)["interactive"]
    assert len(model.title_requests) == 1


@pytest.mark.parametrize("in_terminal", [False, True])
@pytest.mark.parametrize("kind", [ClaudeCode, Codex, QwenCode, GeminiCli])
def test_a_headless_run_calls_no_model(kind, in_terminal, titled, box, model, with_model):
    host, client = kind(box), titled.client()
    titled("install", host.app)
    if kind is Codex:
        host.start().quit(host.quit)  # only to trust the hooks
    if in_terminal:
        Terminal(box, "sh", "-c", '"$@"; echo ended; read _', "-", *host.headless(FIRST)).shows(
            "ended"
        )
    else:
        box.run(*host.headless(FIRST))
    row = only_session(client)
    assert "backup" in row["title"]["title"].lower()
    assert not row["interactive"]
    assert not model.title_requests


@pytest.mark.parametrize("kind", [ClaudeCode, QwenCode, GeminiCli])
def test_a_mentioned_file_stays_out_of_the_log(kind, titled, box):
    host, client = kind(box), titled.client()
    (box.project / "notes.txt").write_text("The bucket is full.")
    titled("install", host.app)
    box.run(*host.headless("Check @notes.txt again please"))
    titled("import")
    assert dialogue(client, *client.listed()) == ["Check @notes.txt again please", REPLY]


def test_a_cleared_claude_code_session_gets_a_title_of_its_own(titled, box):
    host, client = ClaudeCode(box), titled.client()
    titled("install", host.app)
    screen = host.start().enter(FIRST).shows(REPLY).enter("/clear")
    eventually(lambda: FIRST not in box.tmux("capture-pane", "-pt", screen.pane))
    screen.enter(SECOND)
    eventually(lambda: len(client.listed()) == 2 and len(dialogue(client, client.listed()[0])) == 2)
    screen.quit(host.quit)
    latest = client.listed()[0]
    assert client.get(latest)["source"] == {"kind": "fallback"}
    assert "retry" in host.listing()[latest].lower()


def test_a_fork_does_not_turn_our_title_into_a_persons(titled, box):
    host, client = ClaudeCode(box), titled.client()
    titled("install", host.app)
    box.run(*host.headless(FIRST))
    box.run(*host.headless(SECOND, resume=client.listed()[0]), "--fork-session")
    titled("import")
    assert [client.get(session)["source"] for session in client.listed()] == [
        {"kind": "fallback"}
    ] * 2


def test_claude_code_shows_our_titles_until_the_person_renames(titled, box, with_model):
    host, client = ClaudeCode(box), titled.client()
    titled("install", host.app)
    screen = host.start().enter(FIRST).shows(REPLY)
    session = only_session(client)["sessionId"]
    eventually(lambda: client.title(session) == MODEL_TITLE)
    screen.enter(SECOND).shows(REPLY, times=2).shows(MODEL_TITLE)
    eventually(lambda: host.listing() == {session: MODEL_TITLE})

    screen.enter("/rename My own name").shows("renamed")
    screen.enter("And log each failure").shows(REPLY, times=3).quit(host.quit)
    assert client.get(session)["source"] == {"kind": "user"}
    assert host.listing() == {session: "My own name"}
    host.picker().shows("My own name").kill()

    client.rename(session, "A newer name")
    assert REPLY in box.run(*host.headless("One more thing", resume=session))
    assert host.listing() == {session: "A newer name"}


@pytest.mark.parametrize("kind", [Codex, QwenCode])
def test_a_rename_on_the_hosts_screen_survives_hooks_and_sync(kind, titled, box):
    host, client = kind(box), titled.client()
    titled("install", host.app)
    screen = host.start().enter(FIRST).shows(REPLY)
    session = only_session(client)["sessionId"]
    screen.enter("/rename My own name")
    eventually(lambda: host.listing() == {session: "My own name"})
    screen.enter(SECOND).shows(REPLY, times=2).quit(host.quit)
    titled("sync", "--yes")
    assert client.title(session) == "My own name"
    assert host.listing() == {session: "My own name"}

    client.rename(session, "A newer name")
    titled("uninstall", host.app)
    titled("sync", "--yes")
    host.picker().shows("A newer name").kill()
