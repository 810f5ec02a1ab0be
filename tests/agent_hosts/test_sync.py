"""Codex and opencode are stand-ins here; tests/agents runs the real ones."""

import json
import os
import pty
import socket
import sqlite3
import subprocess
from contextlib import closing

import pytest

from agent_hosts.support import program, records, sync
from harness import DEADLINE, TITLED
from importing.support import append_records, claude, claude_title

pytestmark = pytest.mark.usefixtures("stand_ins")
PROMPT = "Why does the nightly backup job time out?"
NAMED = {  # a sample session of each host, and the name that it has there
    "claude-code": ("0a46fbb9-71d3-4345-a7e7-9e5fd5beea0f", "CSV quoting work"),
    "codex": ("01a2cf6d-2b5c-7dd3-872c-cc348e46c83d", "CSV quoting work"),
    "qwen-code": ("a8d91bf7-becc-4357-916f-09f2d7f07c15", "CSV quoting work"),
    "opencode": ("ses_d3090951cffexrXzcDw77g33XK", "CSV quoting work"),
}


@pytest.fixture
def transcript(titled, client, home):
    path = append_records(home / ".claude/projects/shop/s.jsonl", claude(PROMPT))
    titled("import")
    return path


def files(home):
    paths = (path for path in home.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in paths}


@pytest.mark.parametrize("app", NAMED)
def test_renames_are_written_and_undone_one_sync_at_a_time(app, titled, client, samples, home):
    session, theirs = NAMED[app]
    samples(app)
    titled("import")
    client.rename(session, "First 日本語")
    before = files(home)
    assert f"{theirs} -> First 日本語" in titled("sync", "--dry-run", session[:12]).stdout
    assert "--yes" in titled("sync", status=1).stderr
    assert files(home) == before

    assert sync(titled, session) == [(theirs, "First 日本語", "written")]
    assert sync(titled, session) == []
    refreshed = client.refresh(session).result()
    assert sync(titled, session) == [("First 日本語", refreshed["title"], "written")]
    titled("import")
    assert client.get(session) == refreshed

    assert sync(titled, "--undo") == [(refreshed["title"], "First 日本語", "written")]
    assert sync(titled, "--undo") == [("First 日本語", theirs, "written")]
    assert sync(titled, "--undo") == []
    titled("import")
    assert client.get(session) == refreshed


@pytest.mark.parametrize("app", NAMED)
def test_an_automatic_title_never_replaces_what_may_be_a_persons(app, titled, client, samples):
    session, theirs = NAMED[app]
    samples(app)
    client.call("session/open", sessionId=session, app=app)
    ours = client.append(session, PROMPT)["title"]["title"]
    assert sync(titled) == [(theirs, ours, "kept")]


def test_claude_code_gets_one_compact_line_and_keeps_its_place_in_the_list(
    titled, client, transcript
):
    with transcript.open("ab") as file:
        file.write(b'{"torn')
    os.utime(transcript, (1000, 1000))
    sync(titled)
    line = f'{{"type":"ai-title","aiTitle":"{client.title("s")}","sessionId":"s",'
    *_, torn, added, end = transcript.read_text().split("\n")
    assert (torn, added[: len(line)], end) == ('{"torn', line, "")
    assert transcript.stat().st_mtime == 1000


def test_a_later_name_in_the_host_is_kept_by_sync_and_undo(titled, client, transcript):
    client.rename("s", "Given here")
    sync(titled)
    append_records(transcript, claude_title("Given there"))
    assert sync(titled) == [("Given there", "Given here", "kept")]
    assert sync(titled, "--undo") == [("Given there", None, "kept")]


def test_going_back_to_an_earlier_name_in_the_host_is_a_rename(titled, client, transcript):
    append_records(transcript, claude_title("Old name"))
    titled("import")
    client.rename("s", "Given here")
    sync(titled)
    append_records(transcript, claude_title("Old name"))
    assert sync(titled) == [("Old name", "Given here", "kept")]


@pytest.mark.parametrize("scope", [[], ["--app", "claude-code"]])
@pytest.mark.parametrize("fate", ["erased here", "deleted there", "renamed there"])
def test_each_undo_is_of_one_sync_even_if_nothing_is_left_of_it(fate, scope, titled, transcript):
    sync(titled)
    other = append_records(transcript.with_name("t.jsonl"), claude("Add a dark mode", "t"))
    titled("import")
    sync(titled)
    if fate == "erased here":
        titled("rm", "t")
    elif fate == "deleted there":
        other.unlink()
    else:
        append_records(other, claude_title("Given there", "t"))
    before = transcript.read_bytes()
    for option in ("--dry-run", "--yes"):
        assert "->" not in titled("sync", "--undo", option, *scope).stdout
    assert transcript.read_bytes() == before
    assert [status for *_, status in sync(titled, "--undo", *scope)] == ["written"]
    assert "no sync to undo" in titled("sync", "--undo").stderr


def test_a_host_that_cannot_be_read_stops_an_undo_unless_it_is_left_out(
    titled, transcript, samples
):
    sync(titled)
    (samples("opencode") / "opencode.db").write_text("not a database")
    assert "--app" in titled("sync", "--undo", "--yes", status=1).stderr
    assert [status for *_, status in sync(titled, "--undo", "--app", "claude-code")] == ["written"]


def test_a_rename_made_while_the_question_stands_is_kept(titled, transcript):
    keyboard, terminal = pty.openpty()
    pipes = {"stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([TITLED, "sync"], stdin=terminal, env=titled.environ, **pipes) as process:
        assert "(untitled) -> " in process.stdout.readline()
        append_records(transcript, claude_title("Just now"))
        os.write(keyboard, b"y\n")
        assert "kept" in process.communicate(timeout=DEADLINE)[0]
    os.close(keyboard)
    os.close(terminal)
    assert records(transcript)[-1] == claude_title("Just now")


def test_a_hook_does_not_put_an_undone_title_back(titled, client, transcript):
    sync(titled)
    assert sync(titled, "--undo") == [(client.title("s"), None, "written")]
    payload = {
        "session_id": "s",
        "hook_event_name": "SessionStart",
        "transcript_path": str(transcript),
    }
    assert titled("hook", "claude-code", input=json.dumps(payload)).stdout == "{}\n"


def test_qwen_code_gets_a_link_in_its_chain_once_the_session_is_closed(titled, client, samples):
    session, theirs = NAMED["qwen-code"]
    (path,) = samples("qwen-code").rglob(f"{session}.jsonl")
    titled("import")
    ours = client.refresh(session).result()["title"]
    runtime = path.with_suffix(".runtime.json")
    runtime.write_text(json.dumps({"pid": os.getpid(), "hostname": socket.gethostname()}))
    assert sync(titled) == [(theirs, ours, "kept")]
    runtime.unlink()
    assert sync(titled) == [(theirs, ours, "written")]
    *_, before, added = records(path)
    assert added["parentUuid"] == before["uuid"]
    assert added["systemPayload"] == {"customTitle": ours, "titleSource": "auto"}
    runtime.write_text(json.dumps({"pid": os.getpid()}))
    for _ in range(2):
        assert sync(titled, "--undo") == [(ours, theirs, "kept")]
    runtime.unlink()
    client.rename(session, "😀" * 101)
    assert "200" in titled.json("sync", "--yes")[0]["reason"]


def test_undo_gives_opencode_its_placeholder_back(titled, client, samples):
    session, path = NAMED["opencode"][0], samples("opencode") / "opencode.db"
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        placeholder = "New session - 2026-01-01T00:00:00.007Z"
        db.execute("UPDATE session SET title = ?, time_created = 1767225600007", [placeholder])
    titled("import")
    assert sync(titled, session) == [(None, client.title(session), "written")]
    assert sync(titled, "--undo") == [(client.title(session), placeholder, "written")]


@pytest.mark.parametrize("name", [PROMPT, "Why does the nightly back…"])
def test_a_codex_name_that_only_repeats_the_prompt_is_no_title(name, titled, client, samples):
    session = "01a2cf6d-a63b-7a03-8db8-1010da4a4eb5"
    with closing(sqlite3.connect(samples("codex") / "state_5.sqlite")) as state, state:
        state.execute("UPDATE threads SET name = ? WHERE id = ?", (name, session))
    titled("import")
    assert sync(titled) == [(None, client.title(session), "written")]
    assert sync(titled, "--undo") == [(client.title(session), PROMPT, "written")]


def test_a_failed_write_is_reported_and_can_be_tried_again(
    titled, client, samples, transcript, home
):
    session, theirs = NAMED["codex"]
    samples("codex")
    titled("import")
    client.rename(session, "Refuse this")
    assert [status for *_, status in sync(titled, status=1)] == ["written", "failed"]
    ours = client.refresh(session).result()["title"]
    (home / "bin/codex").rename(home / "codex")
    assert "`codex` is not on the PATH" in titled("sync", "--yes", status=1).stdout
    program(home / "bin", "codex", "")
    assert "did not answer" in titled("sync", "--yes", status=1).stdout
    (home / "codex").replace(home / "bin/codex")
    assert sync(titled) == [(theirs, ours, "written")]


def test_a_hosts_title_cannot_drive_the_terminal(titled, transcript):
    append_records(transcript, claude_title("\x1b]2;owned\x07"))
    shown = titled("sync").stdout
    assert "owned" in shown
    assert "\x1b" not in shown
