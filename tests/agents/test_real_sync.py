import pytest

from agents.mock_model import REPLY
from agents.real_hosts import ClaudeCode, Codex, Opencode, QwenCode
from agents.sandbox import eventually

PROMPT = "Why does the nightly backup job time out?"


@pytest.fixture(params=[ClaudeCode, Codex, QwenCode, Opencode])
def host(request, titled, box):
    host = request.param(box)
    if isinstance(host, Opencode):
        box.environ["OPENCODE_CONFIG_CONTENT"] = '{"agent": {"title": {"disable": true}}}'
    box.run(*host.headless(PROMPT))
    titled("import")
    return host


def test_a_title_is_listed_survives_a_resume_and_can_be_undone(host, titled, box):
    client, untitled = titled.client(), host.listing()
    (session,) = untitled
    ours = client.get(session)
    titled("sync", "--yes")
    assert host.listing() == {session: ours["title"]} != untitled
    titled("sync", "--undo", "--yes")
    assert host.listing() == untitled

    titled("sync", "--yes")
    assert REPLY in box.run(*host.headless("And how do I fix it?", resume=session))
    assert host.listing() == {session: ours["title"]}
    titled("import")
    assert client.get(session) == ours
    assert len(client.events(session, "user/message")) == 2


def test_a_manual_name_gives_way_only_to_a_newer_one(host, titled):
    client = titled.client()
    (session,) = host.listing()
    titled("sync", "--yes")
    host.rename(session, "My own name")
    assert [step["status"] for step in titled.json("sync", "--yes")] == ["kept"]
    assert host.listing() == {session: "My own name"}

    titled("import")
    client.rename(session, 'Änderung "two" 日本語')
    titled("sync", "--yes")
    assert host.listing() == {session: 'Änderung "two" 日本語'}
    titled("sync", "--undo", "--yes")
    assert host.listing() == {session: "My own name"}


@pytest.mark.parametrize("host", [ClaudeCode, QwenCode], indirect=True)
def test_the_later_of_two_renames_wins_though_the_session_goes_on(host, titled, box):
    client = titled.client()
    (session,) = host.listing()

    def title_after_a_turn():
        box.run(*host.headless("And how do I fix it?", resume=session))
        titled("import")
        return client.title(session)

    host.rename(session, "Given there")
    client.rename(session, "First")
    assert title_after_a_turn() == "First"
    for title in ("Second", "Third"):
        client.rename(session, title)
        titled("sync", "--yes")
    assert title_after_a_turn() == "Third"
    assert host.listing() == {session: "Third"}
    host.rename(session, "Second")
    assert title_after_a_turn() == "Second"


@pytest.mark.parametrize("kind", [ClaudeCode, QwenCode])
def test_the_picker_shows_an_automatic_title_and_forgets_an_undone_name(kind, titled, box):
    host, client = kind(box), titled.client()
    host.start().enter(PROMPT).shows(REPLY).quit(host.quit)
    titled("import")
    (session,) = client.listed()
    automatic = client.refresh(session).result()["title"]
    titled("sync", "--yes")
    client.rename(session, "Named for a moment")
    titled("sync", "--yes")
    host.picker().shows("Named for a moment").kill()
    titled("sync", "--undo", "--yes")
    host.picker().shows(automatic).kill()


def test_a_session_that_qwen_code_has_open_is_left_for_later(titled, box):
    host = QwenCode(box)
    screen = host.start().enter(PROMPT).shows(REPLY)
    (session,) = eventually(host.listing)
    titled("import")
    titled("rename", session, "Later")
    (step,) = titled.json("sync", "--yes")
    assert (step["status"], step["reason"]) == ("kept", "the session is open in Qwen Code")
    screen.quit(host.quit)
    eventually(lambda: titled.json("sync", "--yes")[0]["status"] == "written")
    assert host.listing() == {session: "Later"}


def test_an_open_claude_code_does_not_bring_back_the_name_that_a_sync_replaced(titled, box):
    host, client = ClaudeCode(box), titled.client()
    screen = host.start().enter(PROMPT).shows(REPLY).enter("/rename Old name").shows("renamed")
    titled("import")
    (session,) = client.listed()
    client.rename(session, "New name")
    titled("sync", "--yes")
    screen.enter("And how do I fix it?").shows(REPLY, times=2).quit(host.quit)
    titled("import")
    assert client.title(session) == "New name"
    assert host.listing() == {session: "New name"}
