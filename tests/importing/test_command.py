"""`titled import` as people run it, checked through a second daemon on the same store."""

import json
import os
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

from harness import eventually
from importing.support import (
    EXPECTED,
    append_records,
    claude,
    claude_title,
    imports,
    logged_prompts,
    minute,
)
from titled.protocol.locations import store_location
from titled_cli.importing import notes_path

AGENT_HOMES = {
    "claude-code": ".claude",
    "codex": ".codex",
    "qwen-code": ".qwen",
    "gemini-cli": ".gemini",
    "deepseek-harness": ".dsh",
    "opencode": ".local/share/opencode",
}


def rows(daemon):
    return {row["sessionId"]: row for row in daemon.call("session/list")["sessions"]}


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_sample_has_its_prompts_and_title_and_stays_as_it_is(titled, samples, daemon):
    before = files(samples)
    assert imports(titled, samples)["failed"] == []
    listed = rows(daemon)
    unnamed = [name for name in listed if name not in {entry["session_id"] for entry in EXPECTED}]
    for entry in EXPECTED:
        name = entry["session_id"] or next(n for n in unnamed if listed[n]["app"] == entry["app"])
        unnamed = [other for other in unnamed if other != name]
        assert logged_prompts(daemon, name) == entry["human_prompts"], entry["file"]
        assert listed[name]["app"] == entry["app"]
        title = listed[name]["title"]
        if entry["title"]:
            kind = "user" if entry["by_user"] else "imported"
            assert (title["title"], title["source"]["kind"]) == (entry["title"], kind)
        else:
            assert title is None or title["source"]["kind"] == "fallback"
        if entry["app"] in AGENT_HOMES:
            assert listed[name]["cwd"] == "/home/user/project"
    assert unnamed == []  # no subagent

    logs = {name: daemon.events(name) for name in listed}
    assert imports(titled, samples)["sessions"] == 0
    for path in before:
        os.utime(path)
    again = imports(titled, samples)
    assert (again["sessions"] > 20, again["updated"]) == (True, 0)
    assert {name: daemon.events(name) for name in rows(daemon)} == logs
    assert files(samples) == before


def test_without_a_path_it_finds_the_agents_and_says_what_is_stored(titled, samples, home, daemon):
    assert "No sessions found" in titled("import").stdout
    for app, folder in AGENT_HOMES.items():
        shutil.copytree(samples / app, home / folder, dirs_exist_ok=True)
    titled.environ["CODEX_HOME"] = str((home / ".codex").rename(home / "elsewhere"))
    first, second = titled("import"), titled("import")
    assert "Stored in" in first.stderr and second.stderr == ""
    listed = rows(daemon)
    assert set(listed) == {entry["session_id"] for entry in EXPECTED if entry["app"] in AGENT_HOMES}
    headless = sorted(row["app"] for row in listed.values() if not row["interactive"])
    assert headless == ["claude-code"] * 3 + ["codex", "opencode"]
    assert listed["01a2cf6d-a63b-7a03-8db8-1010da4a4eb5"]["activeAt"] == 1798776399573


def test_only_a_later_rename_by_a_person_replaces_one_made_here(titled, tmp_path, daemon):
    log = tmp_path / "s.jsonl"
    imports(titled, append_records(log, claude("Fix it", timestamp=minute(1))))
    append_records(log, claude_title("Earlier"), claude("More", timestamp=minute(2)))
    daemon.rename("s", "Mine")
    automatic = {"type": "ai-title", "aiTitle": "Automatic", "sessionId": "s"}
    imports(titled, append_records(log, automatic, claude_title("Earlier")))
    assert daemon.call("sessionTitle/history", sessionId="s")["revisions"][-1]["title"] == "Mine"
    imports(titled, append_records(log, claude_title("Later")))
    assert rows(daemon)["s"]["title"]["title"] == "Later"


def test_changes_in_databases_are_seen_and_the_rest_is_skipped(titled, samples, daemon):
    imports(titled, samples)
    codex, opencode = "01a2cf6d-a63b-7a03-8db8-1010da4a4eb5", "ses_d309071fbffei6XKNc6rjUeXW1"
    with (
        closing(sqlite3.connect(samples / "codex/state_5.sqlite", isolation_level=None)) as state,
        closing(sqlite3.connect(samples / "opencode/opencode.db", isolation_level=None)) as live,
    ):
        state.execute("UPDATE threads SET name = 'In Codex' WHERE id = ?", (codex,))
        live.execute("PRAGMA journal_mode = WAL")
        live.execute("UPDATE session SET title = 'In opencode' WHERE id = ?", (opencode,))
        assert imports(titled, samples)["sessions"] == 2
    titles = [rows(daemon)[name]["title"]["title"] for name in (codex, opencode)]
    assert titles == ["In Codex", "In opencode"]


def test_bad_files_are_named_and_the_others_still_import(titled, tmp_path, daemon):
    folder, outside = tmp_path / "in", tmp_path / "out"
    log = append_records(folder / "s.jsonl", {"type": "from-the-future"}, claude("One \ud83d"))
    with log.open("a") as file:
        file.write('{"type":"us\n[1]\n' + json.dumps(claude("Two")) + '\n{"type":"user","mess')
    (folder / "cut.json").write_text('[\n{"role": "user", "content": "Th')
    (folder / "cut.zip").write_bytes(b"PK\x03\x04...")
    (folder / "bad.jsonl.zst").write_bytes(b"not compressed")
    (folder / "package.json").write_text('{"name": "shop"}')
    os.mkfifo(folder / "pipe.jsonl")
    (folder / "link.jsonl").symlink_to(append_records(outside / "t.jsonl", claude("No", "t")))
    (folder / "linked").symlink_to(outside)

    summary = imports(titled, folder, tmp_path / "missing.json")
    reasons = {Path(entry["path"]).name: entry["reason"] for entry in summary["failed"]}
    assert set(reasons) == {"cut.json", "cut.zip", "bad.jsonl.zst", "missing.json"}
    assert "line 2" in reasons["cut.json"]
    assert "line 3" in summary["warnings"][0]["reason"]
    assert daemon.listed() == ["s"]
    assert [text[:3] for text in logged_prompts(daemon, "s")] == ["One", "Two"]
    assert len(imports(titled, folder)["failed"]) == 3
    assert "not a session format" in titled("import", folder / "package.json", status=1).stderr


def test_a_zip_of_shards(titled, samples, tmp_path, daemon):
    chats = json.loads((samples / "chatgpt-export/conversations.json").read_bytes())
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("user.json", '{"id": "user-1"}')
        for number, chat in enumerate(chats):
            archive.writestr(f"data/conversations-{number:03}.json", json.dumps([chat]))
    assert imports(titled, tmp_path / "export.zip")["failed"] == []
    assert set(daemon.listed()) == {chat["id"] for chat in chats}


def test_a_huge_session_arrives_whole_and_in_order(titled, tmp_path, daemon):
    prompts = [f"Step {number}" for number in range(2500)]
    giant = claude("Start " + "word " * 1_000_000 + "end")
    imports(titled, append_records(tmp_path / "s.jsonl", *map(claude, prompts), giant))
    *logged, last = logged_prompts(daemon, "s")
    assert logged == prompts
    assert last.startswith("Start") and last.endswith("end")


def test_an_export_is_restored_but_never_over_another_log(titled, start, spawn, tmp_path):
    origin = spawn(store=":memory:").initialize()
    origin.append("s", "Fix the parser", "Add a test")
    origin.rename("s", "Mine")
    events = origin.events("s")
    lines = [{"titled": 1, "sessionId": "s", "events": part} for part in (events[:2], events[2:])]
    export = "".join(json.dumps(line) + "\n" for line in lines)
    assert imports(titled, "-", input=export)["updated"] == 1
    assert imports(titled, "-", input=export)["updated"] == 0
    daemon = start()
    assert daemon.events("s") == events

    daemon.append("t", "Something else")
    own = daemon.events("t")
    assert len(own) == 2  # so the second line would fit on it
    [failure] = imports(titled, "-", input=export.replace('"s"', '"t"'))["failed"]
    assert "different log" in failure["reason"]
    assert daemon.events("t") == own
    (tmp_path / "cut.jsonl").write_text(export[:-20])
    assert "cut short" in imports(titled, tmp_path / "cut.jsonl")["failed"][0]["reason"]


def test_what_export_writes_comes_back_whole(titled, samples, tmp_path):
    imports(titled, samples)
    export, other = titled("export").stdout, tmp_path / "other.db"
    assert imports(titled, "-", "--store", other, input=export)["updated"] > 20
    restored = titled("export", "--store", other).stdout
    assert sorted(restored.splitlines()) == sorted(export.splitlines())


def test_a_new_store_in_the_same_place_is_filled_again_only_on_request(titled, tmp_path):
    store = titled.environ["TITLED_STORE"] = str(tmp_path / "short-lived.db")
    log = append_records(tmp_path / "s.jsonl", claude("Fix it"))
    for catch_up in (False, False, True):
        if catch_up:
            titled("import", "--catch-up")
            titled("get", "s", status=1)
        assert imports(titled, log)["updated"] == 1
        titled("daemon", "stop")
        os.remove(store)


def test_catching_up(titled, home, store, daemon):
    folder = home / ".claude/projects/shop"
    append_records(folder / "a.jsonl", claude("First", "a"))
    notes = notes_path(store_location(str(store), {}))
    titled("ls")
    assert not os.path.exists(notes) and daemon.listed() == []

    imports(titled)
    append_records(folder / "b.jsonl", claude("Second", "b"))
    with closing(sqlite3.connect(notes)) as running_import:
        running_import.execute("BEGIN EXCLUSIVE")
        titled("import", "--catch-up")
    assert daemon.listed() == ["a"]

    titled("ls")
    eventually(lambda: "b" in daemon.listed())
