"""What the suites that call a scripted endpoint through the daemon have in common."""

from model.endpoint import says

ASKED = "Our Postgres backup fails every night with a lock timeout."
TITLE = "Postgres backup lock timeout"
GOOD = says(TITLE)
KEY = "plain-words-that-no-mask-knows"
REQUEST, RESULT = "session/title-llm-request", "session/title-llm-result"


def ask(daemon, session="s", **params):
    """A refresh, pending, of a session that has started no call by itself."""
    daemon.call("session/open", sessionId=session, interactive=False)
    daemon.append(session, ASKED, **params)
    return daemon.refresh(session, requireProvider=True)


def outcomes(daemon, session="s"):
    return [event["data"]["outcome"] for event in daemon.events(session, RESULT)]


def rebuilt(event):
    """The HTTP body, from its audit event alone."""
    fields = dict(event["data"])
    system, model = fields.pop("system"), fields.pop("route")["model"]
    for name in ("titleProvider", "messageSeqs", "maxTokens"):
        del fields[name]
    opening = [{"role": "system", "content": system}] if system else []
    return {**fields, "model": model, "messages": opening + fields["messages"]}
