"""Times `titled import` on made-up agent folders. The one argument is how many sessions."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

TITLED = str(Path(sys.executable).with_name("titled"))
# Ordinary technical prose and code that every Python has.
PROSE = random.__doc__.split() + subprocess.__doc__.split() + tempfile.__doc__.split()
CODE = Path(subprocess.__file__).read_text(encoding="utf-8")
TIME = "2026-03-01T10:00:00.000Z"


def sentence(draw, longest):
    return " ".join(draw.choices(PROSE, k=draw.randint(5, longest))).capitalize() + "."


def turns(draw):
    """Most sessions are short and a few very long. Tool output is most of the bytes."""
    for _ in range(min(400, 1 + int(draw.lognormvariate(1.8, 1)))):
        yield "user", sentence(draw, 60)
        for _ in range(draw.randint(1, 7)):
            start = draw.randrange(len(CODE) - 8000)
            yield "assistant", sentence(draw, 100)
            yield "tool", CODE[start : start + draw.randint(200, 7800)]


def claude_log(name, draw):
    common = {"isSidechain": False, "cwd": "/shop", "sessionId": name, "timestamp": TIME}
    yield {"type": "api-request-shape", "sessionId": name, "system": CODE[:100_000]}
    for number, (role, text) in enumerate(turns(draw)):
        record = {"uuid": f"{name}-{number}", "parentUuid": f"{name}-{number - 1}", **common}
        if role == "tool":
            message = {"role": "user", "content": [{"type": "tool_result", "content": text}]}
            yield {"type": "user", "message": message, "toolUseResult": {"stdout": text}, **record}
        else:
            message = {"role": role, "content": [{"type": "text", "text": text}]}
            yield {"type": role, "message": message, **record}
        yield {"type": "attachment", "attachment": {"type": "hook_success"}, **record}
    if draw.random() < 0.5:
        yield {"type": "ai-title", "aiTitle": sentence(draw, 6), "sessionId": name}


def codex_log(name, draw):
    meta = {"id": name, "cwd": "/shop", "source": "cli", "base_instructions": CODE[:20_000]}
    yield {"timestamp": TIME, "type": "session_meta", "payload": meta}
    kinds = {"user": "UserMessage", "assistant": "AgentMessage", "tool": "CommandExecution"}
    for number, (role, text) in enumerate(turns(draw)):
        item = {"type": kinds[role], "id": str(number), "content": [{"type": "text", "text": text}]}
        event = {"type": "item_completed", "item": item}
        yield {"timestamp": TIME, "type": "event_msg", "payload": event}
        yield {"timestamp": TIME, "type": "response_item", "payload": item}


def write_sessions(home, count):
    draw, size = random.Random(0), 0
    for number in range(count):
        name = str(uuid.UUID(int=draw.getrandbits(128)))
        if number % 4:
            path, log = home / f".claude/projects/p{number % 50}/{name}.jsonl", claude_log
        else:
            path, log = home / f".codex/sessions/2026/03/01/rollout-{name}.jsonl", codex_log
        path.parent.mkdir(parents=True, exist_ok=True)
        size += path.write_text("".join(json.dumps(record) + "\n" for record in log(name, draw)))
    return size


def timed_import(environ):
    start = time.perf_counter()
    child = subprocess.Popen(
        [TITLED, "import", "--json"], env=environ, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    summary = json.load(child.stdout)
    usage = os.wait4(child.pid, 0)[2]
    assert not summary["failed"], summary
    seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    megabytes = usage.ru_maxrss / 1024
    return f"{summary['sessions']} read in {seconds:.2f} s ({cpu:.2f} s CPU, {megabytes:.0f} MB)"


def daemon_usage(environ):
    status = subprocess.check_output([TITLED, "daemon", "status", "--json"], env=environ)
    process = Path(f"/proc/{json.loads(status)['pid']}")
    ticks = sum(map(int, (process / "stat").read_text().rpartition(")")[2].split()[11:13]))
    peak = int((process / "status").read_text().partition("VmHWM:")[2].split()[0])
    return f"{ticks / os.sysconf('SC_CLK_TCK'):.2f} s CPU, {peak / 1024:.0f} MB"


def main():
    count = int(sys.argv[1]) if sys.argv[1:] else 2000
    with tempfile.TemporaryDirectory() as home:
        environ = {"HOME": home, "PATH": os.environ["PATH"]}
        print(f"{count} sessions, {write_sessions(Path(home), count) / 1e9:.2f} GB")
        try:
            print("first import:", timed_import(environ))
            print("its daemon:  ", daemon_usage(environ))
            print("unchanged:   ", timed_import(environ))
        finally:
            subprocess.run([TITLED, "daemon", "stop"], env=environ, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    main()
