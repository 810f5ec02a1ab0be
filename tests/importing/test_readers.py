"""What the samples do not show: rewinds, forks, older layouts and files as people save them."""

import io
import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from importing.support import EXPECTED, SAMPLES, append_records, claude, claude_title, minute
from titled_cli.agents.hooks.hosts import HOSTS
from titled_cli.importing import formats, scan
from titled_cli.importing.report import Report
from titled_cli.readers import codex, documents, source
from titled_cli.readers.fields import millis

LOGS = [entry for entry in EXPECTED if ".jsonl" in entry["file"]]
READERS = {agent.APP: agent for agent in formats.AGENTS}


def read(path, modified=1):
    with source.open_bytes(str(path)) as file:
        [found] = formats.sources(file, str(path), modified)
        return [*formats.recognise(found, formats.READERS).sessions(found)]


def said(session):
    return [text for message in session["messages"] for text in message["content"]]


@pytest.fixture
def session(tmp_path):
    """The one session of a log with these records."""

    def session(*records):
        (tmp_path / "log.jsonl").unlink(missing_ok=True)
        [found] = read(append_records(tmp_path / "log.jsonl", *records))
        return found

    return session


def test_claude_code_keeps_queued_prompts_and_notes_a_fork(session):
    def queued(text, mode):
        attachment = {"type": "queued_command", "prompt": text, "commandMode": mode}
        return {"type": "attachment", "sessionId": "s", "attachment": attachment}

    found = session(
        claude("One", forkedFrom={"sessionId": "parent"}),
        queued("Two", "prompt"),
        queued("Done", "task-notification"),
        claude("Subagent", isSidechain=True),
    )
    assert (said(found), found["parentSessionId"]) == (["One", "Two"], "parent")


def test_a_repeated_claude_title_keeps_its_first_time_and_an_empty_one_clears(session):
    records = [claude("One", timestamp=minute(1)), claude_title("A")]
    records += [claude("Two", timestamp=minute(2)), claude_title("A")]
    between = {"time": millis(minute(1)), "until": millis(minute(2))}
    assert session(*records)["title"] == {"title": "A", "byUser": True, **between}
    assert "title" not in session(*records, claude_title(""))


def test_a_stale_claude_sidecar_is_not_trusted(session, tmp_path):
    append_records(tmp_path / "log/custom-title.json", {"customTitle": "A", "by": "hook"})
    assert not session(claude_title("A"))["title"]["byUser"]
    assert session(claude_title("A"), claude_title("B"))["title"]["byUser"]


def test_codex_rollback_and_subagent(session, tmp_path):
    def event(kind, **fields):
        return {"type": "event_msg", "payload": {"type": kind, **fields}}

    turns = [event("user_message", message=text) for text in ("One", "Undone", "Two")]
    turns[2:2] = [event("agent_message", message="Reply"), event("thread_rolled_back", num_turns=1)]
    assert said(session({"type": "session_meta", "payload": {"id": "s"}}, *turns)) == ["One", "Two"]
    meta = {"type": "session_meta", "payload": {"id": "s", "source": {"subagent": "review"}}}
    assert read(append_records(tmp_path / "subagent.jsonl", meta, *turns)) == []


def test_codex_titles_survive_a_broken_database(samples):
    entry = next(entry for entry in LOGS if entry["app"] == "codex")
    (samples / "codex/state_12.sqlite").write_text("not a database")
    assert read(samples / entry["file"])[0]["title"]["title"] == entry["title"]


def test_qwen_rewind_and_a_title_without_a_source(session):
    def prompt(text, **fields):
        message = {"parts": [{"text": text}]}
        return {"type": "user", "sessionId": "s", "uuid": text, "message": message, **fields}

    def system(subtype, **fields):
        return {"type": "system", "subtype": subtype, "sessionId": "s", **fields}

    found = session(
        prompt("One"),
        system("custom_title", uuid="title", systemPayload={"customTitle": "Mine"}),
        prompt("Undone"),
        system("rewind", parentUuid="title"),
        prompt("Injected", provenance="system"),
        prompt("Expanded", systemPayload={"displayText": "Two"}),
    )
    assert (said(found), found["title"]["byUser"]) == (["One", "Two"], True)


def gemini(name, text=None):
    return {"id": name, "type": "user", "content": [{"text": text or name}]}


@pytest.mark.parametrize(
    ("change", "left"),
    [
        (gemini("a", "A"), "Abcd"),
        ({"$rewindTo": "b"}, "ad"),
        ({"$rewindTo": "unknown"}, "d"),
        ({"$set": {"messages": [gemini("x")]}}, "xd"),
        ({"$patch": {"id": "b", "content": "B"}}, "aBcd"),
        ({"$patch": {"updates": [{"id": "c", "content": "C"}], "removeIds": ["a"]}}, "bCd"),
        ({"$patch": {"orderIds": ["c", "a", "b"]}}, "cabd"),
    ],
)
def test_gemini_logs_are_replayed(session, change, left):
    header = {"sessionId": "s", "projectHash": "0"}
    assert said(session(header, *map(gemini, "abc"), change, gemini("d"))) == [*left]


def test_an_old_gemini_chat_is_one_object(tmp_path):
    chat = {"sessionId": "s", "projectHash": "0", "summary": "Old", "messages": [gemini("a")]}
    (tmp_path / "session-1.json").write_text(json.dumps(chat, indent=2))
    [found] = read(tmp_path / "session-1.json")
    assert (said(found), found["title"]["title"]) == (["a"], "Old")


def test_only_the_newest_layout_of_a_session_is_scanned(tmp_path):
    newest = ["session-1.jsonl", "session-2.json", "session.v10.jsonl.zstd"]
    for name in [*newest, "session-1.json", "session.jsonl", "session.v2.jsonl"]:
        (tmp_path / name).touch()
    found = [candidate.path for candidate in scan.of_paths([str(tmp_path)], Report())]
    assert found == [str(tmp_path / name) for name in newest]


def test_a_torn_zstandard_frame_loses_only_itself(samples):
    path = samples / next(entry["file"] for entry in LOGS if entry["file"].endswith(".zstd"))
    whole = said(read(path)[0])
    path.write_bytes(path.read_bytes()[:-30])
    assert len(whole) - 2 <= len(kept := said(read(path)[0])) and whole[: len(kept)] == kept


def test_a_chatgpt_tree_without_a_current_node_or_with_a_cycle(session):
    def node(text, parent, time):
        content = {"content_type": "text", "parts": [text]}
        message = {"author": {"role": "user"}, "content": content, "create_time": time}
        return {"parent": parent, "message": message}

    tree = {"a": node("A", None, 1), "new": node("New", "a", 3), "old": node("Old", "a", 2)}
    assert said(session({"id": "s", "title": None, "mapping": tree})) == ["A", "New"]
    tree["a"]["parent"] = "old"
    assert said(session({"id": "s", "current_node": "old", "mapping": tree})) == ["A", "Old"]


@pytest.mark.parametrize(
    "time", [1767225600.25, 1767225600250, "1767225600250", "2026-01-01 05:30:00.25+05:30"]
)
def test_times_in_any_notation(time):
    assert millis(time) == 1767225600250


def test_a_growing_message_list_keeps_its_ids(session):
    again = {"role": "User", "content": "Again"}
    short, long = session(again), session(again, {"role": "tool", "content": "x"}, again)
    assert short["sessionId"] == long["sessionId"] != session(again | {"content": "B"})["sessionId"]
    assert short["messages"][0]["id"] == long["messages"][0]["id"] != long["messages"][1]["id"]


def test_of_a_clarification_card_only_the_answer_is_the_persons(session):
    extra = {"hide_from_ui": True, "human_input_response": {"value": "The web one"}}
    card = {"type": "human", "content": "My answer is: The web one", "additional_kwargs": extra}
    assert said(session(card)) == ["The web one"]


def test_each_line_of_a_dataset_is_a_session(tmp_path):
    chat = {"messages": [{"role": "user", "content": "Same"}]}
    first, second = read(append_records(tmp_path / "chats.jsonl", chat, chat))
    assert first["sessionId"] != second["sessionId"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", [LOGS[0]["file"], "opencode/export.json"])
def test_a_file_saved_on_windows(samples, name, encoding):
    path = samples / name
    clean = read(path)
    path.write_text(path.read_text("utf-8").replace("\n", "\n\n"), encoding, newline="\r\n")
    assert read(path) == clean


@pytest.mark.parametrize(
    "entry", [entry for entry in LOGS if entry["app"] in HOSTS], ids=lambda e: e["session_id"][-12:]
)
def test_parts_of_a_log_agree_with_the_whole(entry):
    reader, path = READERS[entry["app"]], str(SAMPLES / entry["file"])
    [whole] = read(path, os.stat(path).st_mtime_ns // 1_000_000)
    assert source.current_title(reader, path) == whole.get("title")
    assert source.current_title(reader, path, window=64 * 1024) == whole.get("title")
    parts = [source.part(reader, path, at, at + 999) for at in range(0, os.path.getsize(path), 999)]
    assert [m for part in parts if part for m in part["messages"]] == whole["messages"]


def test_codex_index_is_followed_as_it_grows_tears_and_is_rewritten(tmp_path):
    def line(name):
        return json.dumps({"id": "s", "thread_name": name}) + "\n"

    index, rollout = tmp_path / "session_index.jsonl", str(tmp_path / "sessions/s.jsonl")
    for text, shown in [
        (line("A"), "A"),
        (line("A") + line("B")[:-4], "A"),
        (line("A") + line("B"), "B"),
        (line("Longer than both of those together" * 2), "Longer than both of those together" * 2),
        (line("C"), "C"),
    ]:
        index.write_text(text)
        assert codex.title_of(rollout, "s", in_bulk=False)["title"] == shown


def test_readers_of_logs_load_nothing_heavy():
    program = "import sys, titled_cli.readers.{}; print(*sys.modules)"
    for name in ("claude_code", "codex", "qwen_code", "gemini_cli", "deepseek_harness"):
        loaded = subprocess.check_output([sys.executable, "-c", program.format(name)], text=True)
        assert not {"msgspec", "zstandard", "dataclasses", "rich"} & set(loaded.split())


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@given(st.lists(st.dictionaries(st.text(), VALUES, max_size=3)), st.integers(1, 40), st.booleans())
def test_a_document_reads_the_same_through_any_window(records, chunk, indent):
    file = io.BufferedReader(io.BytesIO(json.dumps(records, indent=indent or None).encode()))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(documents, "_CHUNK", chunk)
        assert [*documents.records_in(file)] == records


def with_one_value_replaced(value, draw):
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 4)) == 0:
        return draw(VALUES)
    key = draw(st.sampled_from([*value] if isinstance(value, dict) else range(len(value))))
    value[key] = with_one_value_replaced(value[key], draw)
    return value


@pytest.mark.parametrize("name", {e["app"]: e["file"] for e in EXPECTED}.values())
@given(data=st.data())
def test_a_value_of_any_type_anywhere_crashes_no_reader(name, data):
    with source.open_bytes(str(SAMPLES / name)) as file:
        [found] = formats.sources(file, str(SAMPLES / name), modified=1)
        reader, records = formats.recognise(found, formats.READERS), [*found.records]
    for _ in range(5):
        index = data.draw(st.integers(0, len(records) - 1))
        changed = with_one_value_replaced(records[index], data.draw)
        records[index] = changed if isinstance(changed, dict) else records[index]
    found.records = iter(records)
    formats.recognise(found, formats.READERS)
    found.records = iter(records)
    for session in reader.sessions(found):
        assert all(isinstance(text, str) for text in said(session))
