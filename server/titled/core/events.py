"""The event types, and the shape of the data that the fold reads from each."""

from typing import Final

from titled.protocol.data import Count, HostTitle, Name, Record, Route, Source
from titled.protocol.params import TokenUsage

PROMPT: Final = "user/message"
REPLY: Final = "assistant/message"
MESSAGE_ID: Final = "session/message-id"
TITLE: Final = "session/title"
META: Final = "session/meta"
TOPIC: Final = "session/topic"
FAILED: Final = "session/title-failed"
LLM_REQUEST: Final = "session/title-llm-request"
LLM_RESULT: Final = "session/title-llm-result"
HOST_TITLE: Final = "session/host-title"
SYNCED: Final = "session/title-synced"


class MessageData(Record):
    text: str
    id: Name | None = None
    early: bool = False


class MessageIdData(Record):
    """The id that an early message turned out to have."""

    id: Name
    message_seq: Count


class TitleData(Record):
    """`restores` is set by an undo: the seq of the revision that it went back to."""

    title: str
    source: Source
    message_seqs: list[Count]
    restores: Count | None = None


class MetaData(Record):
    app: str | None = None
    cwd: str | None = None
    interactive: bool | None = None
    parent_session_id: str | None = None
    route: Route | None = None


class TopicData(Record):
    start_seq: Count


class ResultData(Record):
    outcome: str
    request_seq: Count | None = None
    usage: TokenUsage | None = None


class SyncedData(Record):
    title: str


SHAPES: Final[dict[str, type[Record]]] = {
    PROMPT: MessageData,
    REPLY: MessageData,
    MESSAGE_ID: MessageIdData,
    TITLE: TitleData,
    META: MetaData,
    TOPIC: TopicData,
    LLM_RESULT: ResultData,
    HOST_TITLE: HostTitle,
    SYNCED: SyncedData,
}
