import json
import os
import pty
import select
import shutil
import signal
import subprocess
import tty

import pytest

from agent_hosts.support import FIXTURES, dialogue, expected_prompts, offline_title, records
from harness import DEADLINE, TITLED, require_host
from importing.support import append_records, claude, claude_title, logged_prompts
from titled_cli.agents.hooks import process

PROMPT = "Why does the nightly backup job time out?"


@pytest.fixture
def transcript(home):
    return home / ".claude/projects/shop/s.jsonl"


@pytest.fixture
def hook(titled, client, transcript):
    """Sends one event, and gives the title in the reply."""

    def hook(event="UserPromptSubmit", app="claude-code", env=None, **fields):
        payload = {"session_id": "s", "transcript_path": str(transcript), "cwd": "/shop"}
        payload |= {"hook_event_name": event, "prompt": PROMPT, **fields}
        done = titled("hook", app, input=json.dumps(payload), env=env)
        assert done.stderr == ""
        return json.loads(done.stdout).get("hookSpecificOutput", {}).get("sessionTitle")

    return hook


def replay(titled, app, **changes):
    payloads = records(FIXTURES / f"hooks/{app}.jsonl")
    for payload in payloads:
        path = payload["transcript_path"].replace("/home/user", str(titled.home))
        sent = payload | {"transcript_path": path} | changes
        done = titled("hook", app, input=json.dumps(sent))
        assert done.stderr == ""
        assert app == "claude-code" or json.loads(done.stdout) == {}
    return payloads[0]["session_id"]


@pytest.mark.parametrize("transcript_is", ["behind", "ahead"])
@pytest.mark.parametrize("app", ["claude-code", "qwen-code", "gemini-cli"])
def test_recorded_events_and_an_import_log_each_turn_once(
    app, transcript_is, titled, client, samples
):
    if transcript_is == "ahead":
        samples(app)
    session = replay(titled, app)
    assert logged_prompts(client, session) == expected_prompts(session)
    assert "csv" in client.title(session).lower()
    if transcript_is == "behind":
        samples(app)
    titled("import")
    assert logged_prompts(client, session) == expected_prompts(session)

    alone = {"TITLED_STORE": str(titled.home / "alone.db")}
    titled("import", env=alone)
    assert sorted(dialogue(client, session)) == sorted(dialogue(titled.client(alone), session))


def test_codex_events_meet_their_rollout(titled, client, samples):
    session = "01a2cf6d-2b5c-7dd3-872c-cc348e46c83d"
    replay(titled, "codex", session_id=session)
    samples("codex")
    titled("import")
    assert sorted(logged_prompts(client, session)) == sorted([*expected_prompts(session), "Thanks"])
    assert client.title(session) == "CSV quoting work"


def test_a_prompt_that_is_repeated_is_logged_each_time(hook, titled, client, transcript):
    for number in range(3):
        hook(prompt="Run the tests again")
        assert len(logged_prompts(client, "s")) == number + 1
        append_records(transcript, claude("Run the tests again", uuid=f"u{number}"))
        hook("Stop", last_assistant_message="They pass.")
    titled("import")
    assert logged_prompts(client, "s") == ["Run the tests again"] * 3


def test_claude_code_gets_a_title_at_once_and_the_models_with_the_next_prompt(model, hook, client):
    client.call("sessionTitle/watch")
    first = hook()
    assert first == offline_title(client, PROMPT)
    client.changed("s", "Title from the model")
    assert hook("Stop", last_assistant_message="It is the upload.") is None
    assert hook(prompt="Fix it", session_title=first) == "Title from the model"
    assert hook(prompt="Test it", session_title="Title from the model") is None
    assert client.get("s")["source"]["kind"] == "provider"
    assert len(model.requests) == 1


@pytest.mark.parametrize("seen_in", ["payload", "transcript"])
def test_a_name_given_in_claude_code_gives_way_only_to_a_newer_one(
    seen_in, hook, client, transcript
):
    shown = hook()
    if seen_in == "payload":
        shown = "Mine"
    else:  # an open Claude Code does not report a rename made through its SDK
        append_records(transcript, claude(PROMPT), claude_title("Mine"))
    assert hook(prompt="Go on", session_title=shown) is None
    assert (client.title("s"), client.get("s")["source"]) == ("Mine", {"kind": "user"})
    client.rename("s", "Newer")
    assert hook("SessionStart", session_title=shown) == "Newer"


def test_a_later_name_in_claude_code_beats_one_given_here(hook, client):
    hook()
    client.rename("s", "Given here")
    assert hook(prompt="Go on", session_title="Given there") is None
    assert client.title("s") == "Given there"


def test_our_title_typed_by_the_person_is_theirs(hook, client, transcript):
    ours = hook()
    append_records(transcript, claude(PROMPT), claude_title(ours))
    sidecar = {"customTitle": ours, "by": "user", "at": "2999-01-01T00:00:00Z"}
    append_records(transcript.with_suffix("") / "custom-title.json", sidecar)
    drifting = {"TITLED_AUTOMATIC": "all-prompts"}
    client.append("s", "Now migrate the billing tables to PostgreSQL")
    assert hook(prompt="Write the Kubernetes manifests", session_title=ours, env=drifting) is None
    assert (client.title("s"), client.get("s")["source"]) == (ours, {"kind": "user"})


@pytest.mark.parametrize("name", [None, "Mine"])
def test_only_a_persons_name_outlasts_a_clear(name, hook, titled, client, transcript):
    carried = hook(session_id="old", session_title=name) or name
    hook("SessionStart", source="clear", session_title=carried)
    append_records(transcript, claude_title(carried))
    sidecar = {"customTitle": carried, "by": "carried"}
    append_records(transcript.with_suffix("") / "custom-title.json", sidecar)
    titled("import")
    shown = hook(prompt="Add a dark mode toggle", session_title=carried) or carried
    assert shown == client.title("s")
    assert shown == (name or offline_title(client, "Add a dark mode toggle"))


def test_an_import_does_not_take_our_title_for_a_persons(hook, titled, client, transcript):
    append_records(transcript, claude_title(hook()), claude(PROMPT))
    titled("import")
    assert client.get("s")["source"] == {"kind": "fallback"}


def test_a_long_session_met_late_is_titled_by_its_opening(hook, titled, client, transcript):
    filler = [{"type": "attachment", "sessionId": "s", "text": "x" * 100_000}] * 10
    append_records(transcript, claude(PROMPT), *filler, claude("Look at the logs"), *filler)
    assert hook(prompt="Try it once more") == offline_title(client, PROMPT)
    append_records(transcript, claude("Try it once more"))
    titled("import")
    assert sorted(logged_prompts(client, "s")) == ["Look at the logs", "Try it once more", PROMPT]


@pytest.mark.parametrize(
    "env",
    [{"CI": "true"}, {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}, {"CLAUDE_CODE_ENTRYPOINT": "sdk-py"}],
)
def test_a_headless_run_gets_only_the_offline_title(env, model, hook, client):
    assert hook(env=env) == offline_title(client, PROMPT)
    hook("Stop", env=env, last_assistant_message="It is the upload.")
    assert not client.call("session/list")["sessions"][0]["interactive"]
    assert client.call("server/status")["runningCalls"] == len(model.requests) == 0


def test_the_header_of_a_rollout_tells_of_codex_exec(hook, client, transcript):
    append_records(transcript, {"type": "session_meta", "payload": {"id": "s", "source": "exec"}})
    hook(app="codex")
    assert not client.call("session/list")["sessions"][0]["interactive"]


def under_qwen(titled, arguments, keyboard, *options):
    """Runs the hook as a child of a program that is called like the host."""
    payload = json.dumps(
        {"session_id": "s", "hook_event_name": "UserPromptSubmit", "prompt": PROMPT}
    )
    shell = titled.home / "qwen"
    shell.symlink_to(shutil.which("sh"))
    script = f'printf %s "$PAYLOAD" | {TITLED} hook qwen-code {" ".join(options)}; exit'
    environ = titled.environ | {"PAYLOAD": payload}
    subprocess.run([shell, "-c", script, *arguments], stdin=keyboard, env=environ, timeout=DEADLINE)


@pytest.fixture
def terminal():
    ends = pty.openpty()
    yield ends
    for end in ends:
        os.close(end)


@pytest.mark.parametrize(
    ("arguments", "keyboard", "interactive"),
    [
        ([], "raw", True),
        (["--acp"], "none", True),
        ([], "none", False),
        (["a prompt"], "cooked", False),
        (["--prompt=x"], "raw", False),
    ],
)
def test_the_hosts_process_tells_if_anybody_is_there(
    arguments, keyboard, interactive, titled, client, terminal
):
    if keyboard == "raw":
        tty.setraw(terminal[1])
    under_qwen(titled, arguments, subprocess.DEVNULL if keyboard == "none" else terminal[1])
    assert client.call("session/list")["sessions"][0]["interactive"] == interactive


def test_ps_describes_a_process_where_there_is_no_proc():
    require_host(shutil.which("ps"), "ps")
    with subprocess.Popen(["cat", "-u"], stdin=subprocess.PIPE, start_new_session=True) as child:
        assert process._from_ps(child.pid) == (os.getpid(), ["cat", "-u"], None)


@pytest.mark.parametrize("options", [[], ["--tab-title"]])
def test_the_tab_is_named_only_on_request(options, titled, client, terminal):
    tty.setraw(terminal[1])
    under_qwen(titled, [], terminal[1], *options)
    os.write(terminal[1], b"end")
    shown = b""
    while not shown.endswith(b"end") and select.select([terminal[0]], [], [], DEADLINE)[0]:
        shown += os.read(terminal[0], 1000)
    assert shown.decode() == f"\x1b]2;{client.title('s')}\x07" * len(options) + "end"


@pytest.mark.parametrize("title", ["-n #(echo ran) #{pid} ## C# 日本語;", "a\\;"])
def test_a_title_is_only_text_to_tmux(title, titled, client):
    require_host(shutil.which("tmux"), "tmux")
    socket = titled.runtime / "tmux"

    def tmux(*arguments):
        command = ["tmux", "-u", "-S", socket, *arguments]
        return subprocess.check_output(command, env=titled.environ, text=True).strip()

    pane = tmux("new", "-dP", "-F#D", "cat")
    try:
        client.append("s", PROMPT)
        client.rename("s", title)
        payload = json.dumps({"session_id": "s", "hook_event_name": "SessionStart"})
        inside = {"TMUX": f"{socket},0,0", "TMUX_PANE": pane}
        titled("hook", "gemini-cli", "--tab-title", input=payload, env=inside)
        assert tmux("display", "-pt", pane, "#W").replace("\\\\", "\\") == title
    finally:
        tmux("kill-server")


def test_events_without_a_conversation_store_nothing(hook, client):
    hook("SessionStart")
    hook("SessionEnd")
    hook("PreCompact")
    hook(agent_id="a subagent")
    hook("Stop", last_assistant_message="")
    assert client.listed() == []


def test_a_deleted_session_stays_deleted(hook, client, transcript):
    hook()
    append_records(transcript, claude(PROMPT))
    client.call("session/delete", sessionId="s")
    assert hook(prompt="Go on") is None
    assert client.listed() == []


def test_turned_off_it_gives_no_title(hook):
    assert hook(env={"TITLED_DISABLE": "1"}) is None


GOOD = json.dumps({"session_id": "s", "hook_event_name": "UserPromptSubmit", "prompt": PROMPT})


@pytest.mark.parametrize(
    ("arguments", "payload", "env", "cause"),
    [
        (["codex"], b"\xff{", {}, "not handled"),
        (["codex"], "[]", {}, "session_id"),
        (["no-such-host"], GOOD, {}, "invalid choice"),
        (["codex", "--no-such-flag"], GOOD, {}, "--no-such-flag"),
        (["codex"], GOOD, {"TITLED_MAX_WORDS": "many"}, "TITLED_MAX_WORDS"),
        (["codex", "--store", "/dev/null/titled.db"], GOOD, {}, "titled: "),
    ],
)
def test_a_failure_never_reaches_the_host(arguments, payload, env, cause, titled, client):
    done = titled("hook", *arguments, input=payload, env=env)
    assert done.stdout == "{}\n"
    assert cause in done.stderr


def test_a_stuck_daemon_does_not_hold_the_turn(titled, client):
    pid = client.call("server/status")["pid"]
    os.kill(pid, signal.SIGSTOP)
    try:
        done = titled("hook", "claude-code", input=GOOD, env={"PYTHONPATH": ""})
    finally:
        os.kill(pid, signal.SIGCONT)
    assert done.stdout == "{}\n"
    assert "gave up" in done.stderr
