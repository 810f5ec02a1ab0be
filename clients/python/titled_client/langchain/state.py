"""Brings a thread's state and its session into agreement, from what those two hold alone."""

from typing import Annotated, Any, NotRequired, TypedDict

from langchain.agents import AgentState
from langchain.agents.middleware.types import PrivateStateAttr

from titled.protocol.data import HostTitle, Message, Snapshot
from titled.protocol.errors import RequestFailed
from titled_client.blocking import Client
from titled_client.langchain.messages import dialogue

UNTITLED = "New Conversation"
APP = "langchain"
RESENT_MESSAGES = 20  # makes up for turns that the daemon missed

Update = dict[str, Any] | None


class Written(TypedDict):
    """The revision last put in the state. It is saved with `title`, so any replica can compare."""

    title: str
    kind: str
    time: int


class TitleState(AgentState[Any]):
    title: NotRequired[str | None]
    titled_written: NotRequired[Annotated[Written | None, PrivateStateAttr]]


def suggest(client: Client, state: TitleState) -> Update:
    """For a run with no thread, which has no session either."""
    if state.get("title") not in (None, "", UNTITLED):
        return None
    return {"title": client.suggest(dialogue(state["messages"])).title or UNTITLED}


def reconcile(client: Client, thread_id: str, state: TitleState) -> Update:
    shown, written = state.get("title"), state.get("titled_written")
    stored = client.get(thread_id)
    if stored is None:
        client.open_session(thread_id, app=APP)
    # Before the messages, so that no model is asked to title what has a name already.
    _take_from_state(client, thread_id, shown, written, stored)
    messages = dialogue(state["messages"])
    if stored is not None:
        messages = messages[-RESENT_MESSAGES:] if written else _last_turn(messages)
    title = client.append(thread_id, messages).title
    if title is None:
        return None if shown == UNTITLED else {"title": UNTITLED}
    latest = _written(title)
    if (shown, written) == (title.title, latest):
        return None
    return {"title": title.title, "titled_written": latest}


def _take_from_state(
    client: Client,
    thread_id: str,
    shown: str | None,
    written: Written | None,
    stored: Snapshot | None,
) -> None:
    if not shown or (shown == UNTITLED and not written) or (stored and stored.title == shown):
        return
    known = [_written(revision) for revision in client.history(thread_id).revisions]
    if written is None:
        newer = known
    elif written in known:
        newer = known[known.index(written) :]
    elif shown != written["title"]:
        newer = [revision for revision in known if revision["time"] > written["time"]]
    else:
        _carry_over(client, thread_id, written)
        return
    # A newer revision may have been copied there, as by `on_title`. An older one was chosen.
    if all(revision["title"] != shown for revision in newer):
        _rename(client, thread_id, shown)


def _carry_over(client: Client, thread_id: str, written: Written) -> None:
    """The title came from another store: this replica has one of its own, or a new one."""
    if written["kind"] == "user":
        _rename(client, thread_id, written["title"])
    elif written["kind"] != "fallback":
        client.import_session(thread_id, title=HostTitle(written["title"]))


def _written(revision: Snapshot) -> Written:
    return Written(title=revision.title, kind=revision.source.kind, time=revision.updated_at)


def _rename(client: Client, thread_id: str, title: str) -> None:
    try:
        client.rename(thread_id, title)
    except RequestFailed as error:
        if error.reason != "title_invalid":  # a blank title is no title
            raise


def _last_turn(messages: list[Message]) -> list[Message]:
    """With no checkpointer, earlier messages come with new ids, and would be logged again."""
    for index in range(len(messages) - 1, 0, -1):
        if (messages[index - 1].role, messages[index].role) == ("assistant", "user"):
            return messages[index:]
    return messages
