"""The records that methods carry. Fields are snake_case here and camelCase on the wire."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

Name = Annotated[str, Meta(min_length=1, max_length=512)]
Count = Annotated[int, Meta(ge=0, le=2**53)]
Cadence = Literal["first-prompt", "first-reply", "all-prompts", "on-drift"]
Style = Literal["sentence", "kebab"]


class Record(Struct, rename="camel", omit_defaults=True, gc=False):
    """Base of every wire type. None is part of a cycle, so the collector need not walk them."""


class Route(Record):
    """A model and who serves it."""

    provider: Name
    model: Name


class Source(Record):
    """Who made a title. A `provider` names itself and perhaps its model; `imported` its app."""

    kind: Literal["fallback", "provider", "user", "imported"]
    provider: str | None = None
    model: Route | None = None
    app: str | None = None


class Snapshot(Record):
    """One revision of a title."""

    title: str
    source: Source
    message_seqs: list[int]
    event_seq: int
    updated_at: int


class Message(Record):
    """A message as its host has it. `time` is in Unix milliseconds.

    An `early` one has no id yet, and is not logged again when it comes with one.
    """

    role: str
    content: str | list[Any] | dict[str, Any] | None = None
    id: Name | None = None
    synthetic: bool | None = None
    time: Annotated[float, Meta(ge=0, le=2**53)] | None = None
    early: bool = False


class Turn(Record):
    """A logged prompt or reply."""

    seq: int
    text: str


class Moment(Record, order=True):
    """When work began: the length of the log then, and the time to break ties."""

    seq: Count
    time: Count


class Event(Record):
    """One entry of a session's log. Only a provider's title has `started`."""

    seq: Count
    time: Count
    type: Name
    data: dict[str, Any]
    started: Moment | None = None


class HostTitle(Record):
    """The title that a session has in its host. `byUser`: the host shows that a person typed it.

    `time` is the earliest that it can have been given. `typed`: the host recorded a rename then.
    """

    title: str
    by_user: bool = False
    time: Count | None = None
    typed: bool = False


class SessionInfo(Record):
    """A row of `session/list`. `activeAt` is the time of the latest message."""

    session_id: str
    title: Snapshot | None
    created_at: int
    active_at: int
    prompts: int
    interactive: bool
    app: str | None = None
    cwd: str | None = None
    parent_session_id: str | None = None


class GenerateParams(Record):
    """What a provider is given: the prompts and replies so far, oldest first."""

    session_id: str
    provider: str
    messages: list[Turn]
    replies: list[Turn]
    route: Route | None = None


class GenerateResult(Record):
    """A provider's answer, with the prompts that it drew on."""

    title: str
    message_seqs: list[int]
    model: Route | None = None
