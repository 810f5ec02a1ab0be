"""Times a hook against `python -c pass`, and a message with the ACP proxy and without."""

import json
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from uuid import uuid4

sys.path.insert(0, str(Path(__file__).parents[1]))

from agent_hosts.support import FIXTURES, FOLDERS, records
from cli.running import running
from harness import TITLED

RUNS = 60
MESSAGES = 5000
CODEX_THREADS = 2000
SESSIONS = {
    "claude-code": "0a46fbb9-71d3-4345-a7e7-9e5fd5beea0f",
    "codex": "01a2cf6d-2b5c-7dd3-872c-cc348e46c83d",
    "qwen-code": "a8d91bf7-becc-4357-916f-09f2d7f07c15",
    "gemini-cli": "10068985",
}
# Answers each request with one chunk of a reply and then the result.
AGENT = r"""
import json, sys
for line in sys.stdin.buffer:
    request = json.loads(line)
    content = {"type": "text", "text": "word " * request["params"].get("words", 1)}
    update = {"sessionUpdate": request["params"].get("kind", "plan"), "content": content}
    print(json.dumps({"method": "session/update", "params": {"sessionId": "s", "update": update}}))
    print(json.dumps({"id": request["id"], "result": {"sessionId": "s"}}), flush=True)
"""


def seconds(command, environ, payload=b""):
    start = time.perf_counter()
    done = subprocess.run(command, input=payload, env=environ, capture_output=True, check=True)
    assert not done.stderr, done.stderr
    return time.perf_counter() - start


def grow(path, size):
    """Repeats the sample's records, under ids of their own."""
    body = records(path)[1:]
    with path.open("a") as file:
        while file.tell() < size:
            for record in body:
                renamed = {key: str(uuid4()) for key in ("uuid", "id") if key in record}
                print(json.dumps(record | renamed, separators=(",", ":")), file=file)


def add_codex_threads(root):
    with closing(sqlite3.connect(root / "state_5.sqlite")) as state, state:
        state.row_factory = sqlite3.Row
        thread = dict(state.execute("SELECT * FROM threads").fetchone())
        insert = f"INSERT INTO threads VALUES ({', '.join('?' * len(thread))})"
        with (root / "session_index.jsonl").open("a") as index:
            for name in (str(uuid4()) for _ in range(CODEX_THREADS)):
                state.execute(insert, [*(thread | {"id": name}).values()])
                print(json.dumps({"id": name, "thread_name": thread["name"]}), file=index)


def time_hook(titled, app, path, label):
    recorded = records(FIXTURES / f"hooks/{app}.jsonl")[1] | {"transcript_path": str(path)}
    hooks, bare = [], []
    for number in range(RUNS):
        # Every other event is a session's first, which also reads the transcript's opening.
        fields = {"session_id": f"{app} {label} {number // 2}", "prompt": f"Fix parser {number}"}
        payload = json.dumps(recorded | fields).encode()
        hooks.append(seconds([TITLED, "hook", app], titled.environ, payload))
        bare.append(seconds([sys.executable, "-c", "pass"], titled.environ))
    python = statistics.median(bare)
    first, later = (statistics.median(hooks[start::2]) / python for start in (0, 1))
    print(
        f"hook {app:<12}{label:<7} first {first:.1f}x, later {later:.1f}x of {python * 1e3:.0f} ms"
    )


def time_proxy(titled, kind, words):
    agent = [sys.executable, "-c", AGENT]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": titled.environ}
    request = {"id": 1, "method": "bench", "params": {"kind": kind, "words": words}}

    def exchange(process, request):
        line, start = json.dumps(request).encode() + b"\n", time.perf_counter()
        process.stdin.write(line)
        process.stdin.flush()
        assert process.stdout.readline() and process.stdout.readline()
        return time.perf_counter() - start

    with (
        subprocess.Popen(agent, **pipes) as direct,
        subprocess.Popen([TITLED, "acp", "--", *agent], **pipes) as proxied,
    ):
        exchange(proxied, {"id": 0, "method": "session/new", "params": {}})
        times = [(exchange(direct, request), exchange(proxied, request)) for _ in range(MESSAGES)]
    without, through = map(statistics.median, zip(*times, strict=True))
    added = (through - without) / 3 * 1e3
    print(f"proxy, {kind} of {5 * words:,} bytes: {added:.3f} ms more a message")


def main():
    with tempfile.TemporaryDirectory() as home, running(Path(home), f"{home}/titled.db") as titled:
        titled("ls")
        for app, session in SESSIONS.items():
            root = shutil.copytree(FIXTURES / "transcripts" / app, Path(home, FOLDERS[app]))
            (path,) = root.rglob(f"*{session}.jsonl")
            if app == "codex":
                add_codex_threads(root)
            time_hook(titled, app, path, "small")
            grow(path, 100_000_000)
            time_hook(titled, app, path, "100 MB")
            path.unlink()
        time_proxy(titled, "agent_message_chunk", words=4)
        time_proxy(titled, "tool_call_update", words=4000)


if __name__ == "__main__":
    main()
