"""Which of two renames stands, one made here and one in the host, however titled hears of it."""

import json
import os
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest

from agent_hosts.support import records, sync
from importing.support import append_records, claude, claude_title, minute
from titled_cli.agents.transcripts import WINDOW

pytestmark = pytest.mark.usefixtures("stand_ins")
PROMPT = "Why does the nightly backup job time out?"


def now():
    """Clear of what came before and what follows, though times are in whole milliseconds."""
    time.sleep(0.02)
    moment = datetime.now(UTC).isoformat()
    time.sleep(0.02)
    return moment


class ClaudeCode:
    """Renamed as by its SDK, which writes no time."""

    app, file = "claude-code", ".claude/projects/shop/s.jsonl"

    def __init__(self, home):
        self.path = home / self.file

    def talk(self, text="Go on"):
        stamp = now()
        append_records(self.path, claude(text, uuid=stamp, timestamp=stamp))

    def rename(self, title):
        now()
        self.repeat(title)

    def repeat(self, title):
        append_records(self.path, claude_title(title))


class ClaudeCodeOnScreen(ClaudeCode):
    def rename(self, title):
        sidecar = self.path.with_suffix("") / "custom-title.json"
        sidecar.unlink(missing_ok=True)
        append_records(sidecar, {"customTitle": title, "by": "user", "at": now()})
        self.repeat(title)


class QwenCode(ClaudeCode):
    app, file = "qwen-code", ".qwen/projects/shop/chats/s.jsonl"

    def talk(self, text="Go on"):
        self._add(type="user", message={"parts": [{"text": text}]})

    def repeat(self, title, source="manual", **fields):
        payload = {"customTitle": title, "titleSource": source}
        self._add(type="system", subtype="custom_title", systemPayload=payload, **fields)

    def _add(self, **fields):
        stamp, parent = now(), records(self.path)[-1]["uuid"] if self.path.exists() else None
        link = {"uuid": stamp, "parentUuid": parent, "sessionId": "s", "timestamp": stamp}
        append_records(self.path, link | fields)


@pytest.fixture(params=[ClaudeCode, ClaudeCodeOnScreen, QwenCode])
def host(request, titled, client, home):
    host = request.param(home)
    host.talk(PROMPT)
    titled("import")
    return host


@pytest.fixture(params=["import", "hook"])
def look(request, titled, client, host):
    """Has titled read the host, and gives the title here."""

    def look():
        payload = {"session_id": "s", "hook_event_name": "Stop", "transcript_path": str(host.path)}
        command = ["import"] if request.param == "import" else ["hook", host.app]
        titled(*command, input=json.dumps(payload))
        return client.title("s")

    return look


def test_an_earlier_rename_there_loses_though_the_session_went_on(host, look, client):
    host.rename("Given there")
    client.rename("s", "Given here")
    host.talk("word " * WINDOW)
    host.talk()
    host.repeat("Given there")
    assert look() == "Given here"
    host.rename("Given there later")
    assert look() == "Given there later"


@pytest.mark.parametrize("name", ["Old", "First", "New"])
def test_a_rename_there_after_a_sync_wins_whatever_the_name(name, host, look, titled, client):
    host.rename("Old")
    assert look() == "Old"
    for title in ("First", "Second"):
        client.rename("s", title)
        sync(titled)
    assert look() == "Second"
    host.rename(name)
    host.talk()
    assert look() == name
    assert client.get("s")["source"] == {"kind": "user"}

    client.rename("s", "Last")
    host.talk()
    host.repeat(name)
    assert look() == "Last"


@pytest.mark.parametrize("host", [ClaudeCodeOnScreen, QwenCode], indirect=True)
def test_a_rename_there_and_back_to_our_latest_write_wins(host, look, titled, client):
    client.rename("s", "Synced")
    sync(titled)
    client.rename("s", "Not synced")
    host.rename("For a moment")
    host.rename("Synced")
    assert look() == "Synced"


def test_the_name_that_a_failed_write_left_there_is_no_rename(host, look, client):
    host.rename("Old")
    look()
    client.rename("s", "Given here")
    client.call("sessionTitle/recordSync", sessionId="s", app=host.app, title="Given here")
    host.talk()
    assert look() == "Given here"


@pytest.mark.parametrize("host", [ClaudeCode], indirect=True)
def test_where_the_order_is_unknown_each_side_keeps_its_name(host, look, titled, client):
    client.rename("s", "Given here")
    host.rename("Given there")
    host.talk()
    assert look() == "Given here"
    assert sync(titled) == [("Given there", "Given here", "kept")]
    assert "Given there" in titled("log", "s").stdout


@pytest.mark.parametrize("host", [ClaudeCode], indirect=True)
def test_touching_a_transcript_is_no_rename(host, look, client):
    host.rename("Old")
    look()
    client.rename("s", "Given here")
    os.utime(host.path, (time.time() + 1,) * 2)
    assert look() == "Given here"


@pytest.mark.parametrize("source", ["manual", "auto"])
@pytest.mark.parametrize("host", [QwenCode], indirect=True)
def test_an_open_qwen_code_writing_its_title_over_ours_is_no_rename(
    source, host, look, titled, client
):
    host.repeat("Old", source)
    titled("import")
    its_last_record = records(host.path)[-1]["uuid"]
    ours = client.rename("s", "Given here") if source == "manual" else client.refresh("s").result()
    sync(titled)
    host.repeat("Old", source, parentUuid=its_last_record)
    assert look() == ours["title"]
    assert sync(titled) == [("Old", ours["title"], "written")]


def test_claude_code_writing_its_generated_title_over_ours_is_no_rename(titled, client, home):
    host, generated = ClaudeCode(home), {"type": "ai-title", "aiTitle": "Old", "sessionId": "s"}
    append_records(host.path, claude(PROMPT, timestamp=minute(1)), generated)
    titled("import")
    ours = client.refresh("s").result()
    sync(titled)
    host.talk()
    append_records(host.path, generated)
    titled("import")
    assert client.get("s") == ours


def test_a_codex_thread_named_back_is_imported_once(titled, client, samples):
    session, theirs = "01a2cf6d-2b5c-7dd3-872c-cc348e46c83d", "CSV quoting work"
    root = samples("codex")
    (root / "session_index.jsonl").write_text("")  # the sample's times may be in the future
    titled("import")
    client.refresh(session).result()
    sync(titled, session)
    with closing(sqlite3.connect(root / "state_5.sqlite")) as state, state:
        state.execute("UPDATE threads SET name = ? WHERE id = ?", (theirs, session))
    entry = {"id": session, "thread_name": theirs, "updated_at": now()}
    append_records(root / "session_index.jsonl", entry)
    titled("import")
    assert client.title(session) == theirs
    again = client.refresh(session).result()
    os.utime(next(root.rglob(f"*{session}.jsonl")))
    titled("import")
    assert client.get(session) == again
