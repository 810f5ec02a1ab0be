import json
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "fixtures" / "transcripts"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))


def append_records(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def minute(number):
    return f"2026-01-01T00:{number:02}:00Z"


def claude(text, session="s", **fields):
    """A prompt as Claude Code records it."""
    message = {"role": "user", "content": text}
    return {"type": "user", "sessionId": session, "uuid": text[:99], "message": message, **fields}


def claude_title(text, session="s"):
    return {"type": "custom-title", "customTitle": text, "sessionId": session}


def logged_prompts(daemon, session):
    return [event["data"]["text"] for event in daemon.events(session, "user/message")]


def imports(titled, *paths, **options):
    """The summary of an import, whose exit status must agree with it."""
    done = titled("import", "--json", *paths, status=None, **options)
    summary = json.loads(done.stdout)
    assert done.returncode == bool(summary["failed"])
    return summary
