import json
import sys
from pathlib import Path

from harness import user
from importing.support import EXPECTED

FIXTURES = Path(__file__).parents[1] / "fixtures"
FOLDERS = {
    "claude-code": ".claude",
    "codex": ".codex",
    "qwen-code": ".qwen",
    "gemini-cli": ".gemini",
    "opencode": ".local/share/opencode",
}


def records(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def expected_prompts(session):
    return next(entry["human_prompts"] for entry in EXPECTED if entry["session_id"] == session)


def dialogue(client, session):
    return [event["data"]["text"] for event in client.events(session) if "text" in event["data"]]


def program(folder, name, source):
    """An executable of this name that runs Python source."""
    path = Path(folder, name)
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!{sys.executable}\n{source}")
    path.chmod(0o755)
    return path


def sync(titled, *options, status=0):
    steps = titled.json("sync", "--yes", *options, status=status)
    return [(step["previous"], step["title"], step["status"]) for step in steps]


def offline_title(client, prompt):
    return client.call("sessionTitle/suggest", messages=[user(prompt)])["title"]
