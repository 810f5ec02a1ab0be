"""The params and results of each method."""

from typing import Annotated, Any

from msgspec import Meta

from titled.protocol.data import (
    Cadence,
    Count,
    Event,
    HostTitle,
    Message,
    Name,
    Record,
    Route,
    SessionInfo,
    Snapshot,
    Turn,
)

MAX_ID_BYTES = 512
MAX_MESSAGES = 100_000

Limit = Annotated[int, Meta(ge=1, le=1000)]
Text = Annotated[str, Meta(max_length=4096)]


class NoParams(Record):
    """For a method that takes none."""


class SessionParams(Record):
    """Names a session."""

    session_id: Name

    def __post_init__(self) -> None:
        if len(self.session_id.encode()) > MAX_ID_BYTES:
            raise ValueError(f"`sessionId` is longer than {MAX_ID_BYTES} bytes")


class RenameParams(SessionParams):
    title: str


class RefreshParams(SessionParams):
    """With `pin`, the new title is also made the user's own, in the same commit."""

    require_provider: bool = False
    if_unpinned: bool = False
    pin: bool = False


class UnregisterParams(Record):
    id: Name


class RegisterParams(UnregisterParams):
    automatic: Cadence


class RecordRequestParams(SessionParams):
    """What a model is about to see. Further fields are logged with these."""

    title_provider: Name
    messages: list[Any]
    message_seqs: list[Count] | None = None
    route: Route | None = None
    system: str | None = None
    max_tokens: Count | None = None


class TokenUsage(Record):
    input_tokens: Count = 0
    output_tokens: Count = 0


class RecordResultParams(SessionParams):
    request_seq: Count
    outcome: Name
    duration_ms: Count
    usage: TokenUsage | None = None


class RecordSyncParams(SessionParams):
    """A title about to be written into a host, over `previous`. `run` groups one sync's writes."""

    app: Name
    title: Text
    previous: HostTitle | None = None
    run: Name | None = None


class PromptParams(Record, kw_only=True):
    """The dialogue as `sessionTitle/generate` gave it. `template` is as `model.promptTemplate`."""

    messages: Annotated[list[Turn], Meta(min_length=1, max_length=1000)]
    replies: Annotated[list[Turn], Meta(max_length=1000)] = []
    template: Annotated[str, Meta(max_length=20_000)] | None = None


class ModelPrompt(Record):
    system: str
    messages: list[dict[str, str]]
    message_seqs: list[int]
    max_tokens: int


class ReadReplyParams(PromptParams, kw_only=True):
    """What went into the prompt, and the model's answer as an OpenAI assistant message."""

    message: dict[str, Any]
    finish_reason: str | None = None


class Recorded(Record):
    seq: int


class History(Record):
    revisions: list[Snapshot]


class SuggestParams(Record):
    messages: list[Message]


class Suggestion(Record):
    title: str | None


class AppendParams(SessionParams):
    messages: list[Message]
    route: Route | None = None


class Appended(Record):
    seqs: list[int | None]
    title: Snapshot | None


class OpenParams(SessionParams):
    app: Name | None = None
    cwd: Text | None = None
    interactive: bool | None = None
    parent_session_id: Name | None = None


class ImportParams(OpenParams):
    """A session as its host has it. `parentSessionId` is only noted: no log is copied."""

    messages: list[Message] = []
    route: Route | None = None
    title: HostTitle | None = None
    created_at: Count | None = None


class RestoreParams(SessionParams):
    """Consecutive events of an exported log, from 0 or from where the last request stopped."""

    events: list[Event]


class Restored(Record):
    added: int
    title: Snapshot | None


class EventsParams(SessionParams):
    after_seq: Annotated[int, Meta(ge=-1, le=2**53)] = -1
    limit: Limit = 100
    type: Name | None = None
    newest_first: bool = False


class Events(Record):
    events: list[Event]
    more: bool


class ListParams(Record):
    """Every filter that is given must hold. An empty `cwd` selects the sessions with no folder."""

    query: str | None = None
    app: Text | None = None
    cwd: Text | None = None
    session_id: Name | None = None
    id_prefix: Name | None = None
    parent_session_id: Name | None = None
    active_before: Count | None = None
    limit: Limit = 100
    cursor: Name | None = None


class SessionPage(Record):
    sessions: list[SessionInfo]
    next_cursor: str | None = None


class ProjectsParams(Record):
    limit: Limit = 100


class Project(Record):
    """The sessions of one folder. An empty `cwd` stands for those with none."""

    cwd: str
    sessions: int
    active_at: int


class Projects(Record):
    projects: list[Project]
    more: bool


class TitleChange(Record):
    session_id: str
    title: Snapshot | None


class UsageReport(Record):
    """Model calls in the logs, and how many of them did not end `ok`."""

    sessions: int
    calls: int
    failed: int
    input_tokens: int
    output_tokens: int


class RebuildParams(Record):
    work_done_token: int | str | None = None


class Rebuilt(Record):
    """`repaired` counts the sessions whose stored state differed from the fold of their log."""

    sessions: int
    repaired: int


class InitializeParams(Record):
    initialization_options: dict[str, Any] | None = None


class CallerParams(Record):
    """The environment whose settings and keys apply to this connection."""

    environ: dict[str, str]


class Status(Record):
    """`storeId` is drawn when a store is made, so it tells a new one in the same place."""

    version: str
    pid: int
    store: str
    store_id: str
    resident: bool
    connections: int
    running_calls: int


class SettingInForce(Record):
    """`origin` is `default`, a file's path, a variable's name or `initializationOptions`."""

    name: str
    value: Any
    origin: str


class SettingsReport(Record):
    file: str
    settings: list[SettingInForce]
