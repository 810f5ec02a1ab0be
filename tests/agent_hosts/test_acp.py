import asyncio
import json
import os
import queue
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from agent_hosts.acp_editor import editing, text_block
from agent_hosts.support import FIXTURES, dialogue, records
from harness import DEADLINE, TITLED
from importing.support import append_records

STAND_IN = [sys.executable, str(Path(__file__).with_name("stand_in_agent.py"))]
PROMPT = "Add a dark mode toggle to the settings page."
DIALOGUE = [
    PROMPT,
    "Use the csv module instead of splitting on commas.",
    "Read notes.txt and tell me what it says about the bug.",
    "The notes say quoted commas are split into two fields.",
]


class Proxy:
    def __init__(self, environ, *command):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([TITLED, "acp", "--", *command], env=environ, **pipes)
        self.heard, self._lines = [], queue.Queue()
        self._reader = threading.Thread(target=lambda: [*map(self._lines.put, self.process.stdout)])
        self._reader.start()

    def until(self, matches):
        while not any(map(matches, self.heard)):
            self.heard.append(json.loads(self._lines.get(timeout=DEADLINE)))
        return next(filter(matches, self.heard))

    def ask(self, request):
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self.process.stdin.flush()
        return self.until(lambda m: m.get("id") == request["id"] and "method" not in m)

    def set_title(self, title, session="s"):
        params = {"sessionId": session, "title": title}
        return self.ask({"id": f"rename {title}", "method": "session/set_title", "params": params})

    def shows(self, title):
        self.until(lambda message: title_in(message) == title)

    def titles(self):
        return [*filter(None, map(title_in, self.heard))]

    def finish(self):
        self.process.stdin.close()
        status = self.process.wait(DEADLINE)
        self._reader.join()
        self.heard += map(json.loads, self._lines.queue)
        return status


def title_in(message):
    update = message.get("params", {}).get("update", {})
    return update.get("title") if update.get("sessionUpdate") == "session_info_update" else None


@pytest.fixture
def play(titled, client, tmp_path):
    """Starts a proxy before an agent that follows a trace, and sends the trace's first requests."""
    proxies = []

    def play(trace, count=None):
        path = append_records(tmp_path / f"trace{len(proxies)}.jsonl", *trace)
        proxies.append(proxy := Proxy(titled.environ, *STAND_IN, path))
        proxy.requests = [step["message"] for step in trace if step["from"] == "client"]
        proxy.answers = [*map(proxy.ask, proxy.requests[:count])]
        return proxy

    yield play
    for proxy in proxies:
        proxy.process.kill()
        proxy.process.wait()


def script(*exchanges, capabilities=None, version=1):
    """A trace of (method, params, result, *updates before the result), in a new session `s`."""
    hello = {"protocolVersion": version, "agentCapabilities": {"sessionCapabilities": capabilities}}
    opening = [("initialize", {}, hello), ("session/new", {"cwd": "/shop"}, {"sessionId": "s"})]
    trace = []
    for id, (method, params, result, *updates) in enumerate([*opening, *exchanges]):
        sent = [
            {"method": "session/update", "params": {"sessionId": "s", "update": u}} for u in updates
        ]
        trace.append({"from": "client", "message": {"id": id, "method": method, "params": params}})
        for message in [*sent, {"id": id, "result": result}]:
            trace.append({"from": "agent", "message": {"jsonrpc": "2.0", **message}})
    return trace


def prompt(text=PROMPT, *updates):
    params = {"sessionId": "s", "prompt": [{"type": "text", "text": text}]}
    return "session/prompt", params, {"stopReason": "end_turn"}, *updates


def chunk(text):
    return {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}


def agents_title(title):
    return {"sessionUpdate": "session_info_update", "title": title}


@pytest.mark.parametrize("kind", ["live", "load"])
@pytest.mark.parametrize("agent", ["gemini", "opencode", "qwen"])
def test_a_recorded_session_is_titled_and_all_else_passes(agent, kind, play, client):
    trace = records(FIXTURES / f"acp/{agent}-{kind}.jsonl")
    proxy = play(trace)
    assert proxy.finish() == 0
    (row,) = client.call("session/list")["sessions"]
    assert (row["app"].startswith(agent), row["cwd"]) == (True, "/home/user/project")
    assert dialogue(client, row["sessionId"]) == DIALOGUE
    assert "dark" in proxy.titles()[0].lower()
    assert proxy.titles()[-1] == row["title"]["title"]

    def others(messages):
        return [m for m in messages if not title_in(m) and "sessions" not in m.get("result", {})]

    assert proxy.heard[0]["result"]["agentCapabilities"]["sessionCapabilities"]["title"] == {}
    assert (
        others(proxy.heard)[1:] == others(s["message"] for s in trace if s["from"] == "agent")[1:]
    )


def test_loading_and_importing_a_live_session_add_no_turn(play, titled, client, samples):
    for kind in ("live", "load"):
        play(records(FIXTURES / f"acp/qwen-{kind}.jsonl")).finish()
    (session,) = client.listed()
    samples("qwen-code")
    titled("import")
    assert dialogue(client, session) == DIALOGUE


def test_chunks_join_into_messages_and_a_repeated_prompt_counts(play, client):
    turn = prompt(
        "Go on", chunk("Let me "), chunk("look."), {"sessionUpdate": "tool_call"}, chunk("Ok")
    )
    play(script(turn, turn)).finish()
    assert dialogue(client, "s") == ["Go on", "Let me look.", "Ok"] * 2


def test_the_official_client_sees_titles_from_every_source(model, titled, client, tmp_path):
    trace = append_records(tmp_path / "trace.jsonl", *script(prompt()))

    async def converse():
        async with editing(titled.environ, tmp_path, *STAND_IN, str(trace)) as (editor, agent, _):
            await agent.new_session(cwd="/shop", mcp_servers=[])
            await agent.prompt(session_id="s", prompt=[text_block(PROMPT)])
            assert "dark" in (await editor.next_title()).lower()
            assert await editor.next_title() == "Title from the model"
            titled("rename", "s", "From the shell")
            assert await editor.next_title() == "From the shell"
            assert (await agent.set_session_title(session_id="s", title=" Mine\n")).title == "Mine"

    asyncio.run(converse())
    assert (client.title("s"), client.get("s")["source"]) == ("Mine", {"kind": "user"})


def test_a_persons_name_beats_the_agents_title(play):
    proxy = play(script(prompt(PROMPT, agents_title("The agent's"))), count=2)
    assert proxy.set_title("Mine")["result"] == {"title": "Mine"}
    proxy.ask(proxy.requests[2])
    proxy.finish()
    assert set(proxy.titles()) == {"Mine"}


@pytest.mark.parametrize(("source", "stands"), [("manual", "Later"), ("auto", "Mine")])
def test_a_later_rename_in_qwen_code_beats_one_made_here(source, stands, play, client):
    trace = script(prompt(), prompt("/rename Later", agents_title("Later")))
    params = {"sessionId": "s", "title": "Later", "titleSource": source}
    told = {"method": "qwen/notify/session/title-update", "params": params}
    trace.insert(-1, {"from": "agent", "message": told})
    proxy = play(trace, count=3)
    proxy.set_title("Mine")
    proxy.ask(proxy.requests[3])
    proxy.finish()
    assert told in proxy.heard
    assert (client.title("s"), proxy.titles()[-1]) == (stands, stands)


def test_a_prompt_that_the_agent_sends_as_a_title_is_not_adopted(play, client):
    proxy = play(script(prompt(PROMPT, agents_title(PROMPT))))
    proxy.finish()
    assert client.get("s")["source"] == {"kind": "fallback"}
    assert proxy.titles()[-1] == client.title("s")


def test_a_bad_rename_is_refused(play, client):
    proxy = play(script())
    assert proxy.set_title("Ghost", session="unknown")["error"]["code"] == -32002
    for title in (" ", "x" * 2000, 5):
        assert proxy.set_title(title)["error"]["code"] == -32602
    assert client.get("s") is client.get("unknown") is None


def test_an_agent_that_stores_titles_is_given_the_rename(play, client):
    rename = ("session/set_title", {"sessionId": "s", "title": "Mine"}, {"title": "MINE"})
    play(script(prompt(), rename, capabilities={"title": {}})).finish()
    assert (client.title("s"), client.get("s")["source"]) == ("MINE", {"kind": "user"})


def test_a_listing_gets_our_titles_but_keeps_what_may_be_a_persons(play, client):
    theirs = {
        "none": {},
        "placeholder": {"title": "New session - 2027-01-01T04:10:26.907Z"},
        "prompt": {"title": PROMPT[:20] + "..."},
        "generated": {"title": "The agent's", "_meta": {"titleSource": "auto"}},
        "pinned": {"title": "The agent's"},
        "named": {"title": "Dark"},
    }
    for session in theirs:
        client.append(session, PROMPT)
    client.rename("pinned", "Mine")
    theirs |= {"new": {"title": PROMPT, "_meta": {"preview": PROMPT}}, "unknown": {"title": "Kept"}}
    rows = [{"sessionId": session, "cwd": "/shop", **fields} for session, fields in theirs.items()]
    proxy = play(script(("session/list", {}, {"sessions": rows, "nextCursor": "2"})))
    ours = client.title("none")
    titles = [ours, ours, ours, ours, "Mine", "Dark", ours, "Kept"]
    listed = [row | {"title": title} for row, title in zip(rows, titles, strict=True)]
    assert proxy.answers[-1]["result"] == {"sessions": listed, "nextCursor": "2"}
    assert proxy.set_title("Now named", session="unknown")["result"] == {"title": "Now named"}


def test_forks_and_deletions_are_followed(play, client):
    fork = ("session/fork", {"sessionId": "s", "cwd": "/shop"}, {"sessionId": "fork"})
    play(script(prompt(), fork, ("session/delete", {"sessionId": "s"}, {}))).finish()
    assert client.listed() == ["fork"]
    assert "dark" in client.title("fork").lower()


def test_an_erased_session_stays_erased_though_the_talk_goes_on(play, client):
    proxy = play(script(prompt(), prompt("And a light one", chunk("Done"))), count=3)
    client.call("session/delete", sessionId="s")
    proxy.ask(proxy.requests[3])
    proxy.finish()
    assert client.listed() == []


def test_titles_go_on_after_the_daemon_is_killed(play, titled, client):
    proxy = play(script(prompt(), prompt("And a light one")), count=3)
    os.kill(client.call("server/status")["pid"], signal.SIGKILL)
    client.wait()
    proxy.ask(proxy.requests[3])
    assert "result" in proxy.set_title("Mine")
    titled("rename", "s", "From the shell")
    proxy.shows("From the shell")


@pytest.mark.parametrize("trouble", ["bad setting", "stuck daemon", "newer protocol"])
def test_the_agent_works_when_titling_cannot(trouble, play, titled, client):
    pid = client.call("server/status")["pid"]
    if trouble == "bad setting":
        titled.environ["TITLED_MAX_WORDS"] = "many"
    if trouble == "stuck daemon":
        os.kill(pid, signal.SIGSTOP)
    try:
        listing = ("session/list", {}, {"sessions": [{"sessionId": "s"}]})
        proxy = play(script(prompt(), listing, version=2 if trouble == "newer protocol" else 1))
        assert [answer["result"] for answer in proxy.answers[2:]] == [prompt()[2], listing[2]]
        assert (proxy.finish(), proxy.titles()) == (0, [])
    finally:
        os.kill(pid, signal.SIGCONT)


def test_any_bytes_of_any_size_pass_unchanged(titled, client):
    lines = [
        b'{ "id": 0,  "method": "vendor/x", "params": {"n": 1.0e3, "s": "\\ud800"} }\r\n',
        b'{"id":1,"method":"session/prompt","params":7}\n',
        b'{"method":"session/update","params":{"update":[]}}\n[{"id":1}]\n\n\xff not JSON\n',
        b'{"method":"big","params":"%b"}\n' % (b"x" * 70_000_000),
        b"[" * 100_000 + b"\nno line end",
    ]
    sent = b"".join(lines)
    command = [TITLED, "acp", "--", "cat"]
    echoed = subprocess.run(command, input=sent, env=titled.environ, stdout=subprocess.PIPE)
    is_same = echoed.stdout == sent
    assert is_same


def test_status_and_standard_error_are_the_agents(titled, client):
    done = titled("acp", "--", "sh", "-c", "echo out; echo err >&2; exit 7", status=7)
    assert (done.stdout, done.stderr) == ("out\n", "err\n")
    assert "no-such-agent" in titled("acp", "no-such-agent", "--acp", status=127).stderr
    titled("acp", "--", "sh", "-c", "kill -9 $$", status=-signal.SIGKILL)
    titled("acp", "--", status=2)


@pytest.mark.parametrize(("trap", "status"), [("exit 5", 5), ("-", -signal.SIGTERM)])
def test_a_signal_reaches_the_agent_though_its_child_lives_on(trap, status, titled, client):
    source = f"trap '{trap}' TERM; exec 3<&0; cat <&3 & echo {{}}; wait"
    proxy = Proxy(titled.environ, "sh", "-c", source)
    proxy.until(lambda message: message == {})
    proxy.process.terminate()
    assert proxy.process.wait(DEADLINE) == status
