"""Chooses between our title and the one that an agent reports, which may be a person's."""

from itertools import islice

from titled_cli import sessions
from titled_cli.agents.ledger import Ledger, same
from titled_cli.connection import Connection, Json
from titled_cli.readers import opencode
from titled_cli.readers.fields import string

PROMPTS_COMPARED = 1000


def title_for(daemon: Connection, row: Json) -> str | None:
    """What to list in place of the title in this row of the agent's `session/list`, if anything."""
    session_id, theirs = row["sessionId"], string(row, "title")
    author = string(row, "_meta", "titleSource")  # only Qwen Code says
    ours = daemon.call("sessionTitle/get", sessionId=session_id)
    if ours is None:
        prompt = string(row, "_meta", "preview")
        if author or not prompt or not _opens(prompt, theirs):
            return None
        suggestion = daemon.call(
            "sessionTitle/suggest", messages=[{"role": "user", "content": prompt}]
        )
        return string(suggestion, "title")
    shown = {"title": theirs, "byUser": author == "manual"}
    is_better = (
        same(theirs, ours["title"])
        or ours["source"]["kind"] == "user"
        or (not author and is_stand_in(daemon, session_id, theirs))
        or Ledger.read(daemon, session_id).may_replace(shown, ours, marks_authors=bool(author))
    )
    return ours["title"] if is_better else None


def is_stand_in(daemon: Connection, session_id: str, title: str) -> bool:
    """For want of a title, agents report a placeholder or one of the prompts."""
    if not title.strip() or opencode.is_placeholder(title):
        return True
    prompts = islice(sessions.events(daemon, session_id, "user/message"), PROMPTS_COMPARED)
    return any(_opens(prompt["data"]["text"], title) for prompt in prompts)


def _opens(prompt: str, title: str) -> bool:
    """Whether the title is the prompt, its first line, or a start that was cut for length."""
    start = " ".join(title.split()).rstrip(".…")
    was_cut = title.rstrip().endswith(("...", "…")) or len(start) >= 40
    if was_cut:
        return " ".join(prompt.split()).startswith(start)
    return same(prompt, title) or same(prompt.partition("\n")[0], title)
