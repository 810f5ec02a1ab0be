"""A session's state, which is the fold of its log."""

from msgspec import Struct, convert

from titled.core import events
from titled.protocol.data import Event, HostTitle, Moment, Route, Snapshot
from titled.text.greetings import is_greeting

SYNCED_TITLES_KEPT = 20
EARLY_MESSAGES_KEPT = 1000


class Session(Struct, omit_defaults=True):
    """Small whatever the log's length. `apply` replaces fields and never alters them in place."""

    exists: bool = False
    generation: int = 0  # counts deletions, so that late work cannot land in a namesake
    next_seq: int = 0
    created_at: int = 0
    erased_at: int = 0  # what was said before a deletion must not be imported into a namesake
    last_message_at: int | None = None

    title: Snapshot | None = None
    title_started: Moment | None = None  # when the work behind the title began

    app: str | None = None
    cwd: str | None = None
    interactive: bool = True
    parent_session_id: str | None = None
    route: Route | None = None

    prompts: int = 0
    first_prompt: int | None = None  # greetings do not count
    first_reply: int | None = None
    topic: int | None = None  # the prompt that opened the present topic
    settled: bool = False  # the topic needs no further attempt by a provider
    failures: int = 0
    open_call: Moment | None = None  # the latest request to a model, until its attempt has ended

    early: tuple[int, ...] = ()  # the messages that still wait for their id
    host_title: HostTitle | None = None  # as last imported
    synced: tuple[str, ...] = ()  # titles that we wrote into the host
    host_latest: tuple[str, int] = ("", 0)  # what we last saw or wrote there, and when

    calls: int = 0
    failed_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def deleted(self) -> bool:
        return self.generation > 0 and not self.exists

    @property
    def active_at(self) -> int:
        return self.created_at if self.last_message_at is None else self.last_message_at

    @property
    def pinned(self) -> bool:
        return self.title is not None and self.title.source.kind == "user"

    @property
    def named_elsewhere(self) -> bool:
        """Automatic work leaves alone a title that a person or a host gave."""
        return self.title is not None and self.title.source.kind in ("user", "imported")

    def erased(self, time: int | None) -> bool:
        """Whether something that the host dates at `time` went with a deletion."""
        return self.generation > 0 and time is not None and time <= self.erased_at

    def apply(self, event: Event) -> None:
        self.next_seq = event.seq + 1
        self.created_at = min(self.created_at, event.time)
        match event.type:
            case events.PROMPT | events.REPLY:
                self._apply_message(event)
            case events.MESSAGE_ID:
                self.early = tuple(seq for seq in self.early if seq != event.data["messageSeq"])
            case events.TITLE:
                self._apply_title(event)
            case events.META:
                self._apply_meta(convert(event.data, events.MetaData))
            case events.TOPIC:
                self.topic, self.settled, self.failures = event.data["startSeq"], False, 0
                self.open_call = None
            case events.FAILED:
                self.failures += 1
                self.open_call = None
            case events.LLM_REQUEST:
                self.calls += 1
                self.open_call = Moment(event.seq, event.time)
            case events.LLM_RESULT:
                self._apply_result(convert(event.data, events.ResultData))
            case events.HOST_TITLE:
                self.host_title = convert(event.data, HostTitle)
                self.host_latest = self.host_title.title, max(event.time, self.host_title.time or 0)
                if self.host_title.by_user:
                    self.synced = ()  # from here on, even one of our titles is the person's choice
            case events.SYNCED:
                self.synced = (*self.synced, event.data["title"])[-SYNCED_TITLES_KEPT:]
                self.host_latest = event.data["title"], max(event.time, self.host_latest[1])

    def _apply_message(self, event: Event) -> None:
        self.last_message_at = max(self.last_message_at or 0, event.time)
        if event.data.get("early"):
            self.early = (*self.early, event.seq)[-EARLY_MESSAGES_KEPT:]
        if event.type == events.PROMPT:
            self.prompts += 1
            if self.first_prompt is None and not is_greeting(event.data["text"]):
                self.first_prompt = self.topic = event.seq
                self.failures = 0
        elif self.first_prompt is not None and self.first_reply is None:
            self.first_reply = event.seq

    def _apply_title(self, event: Event) -> None:
        self.title = snapshot(event)
        # A title made on the spot outranks all work begun before it, whatever the clocks say.
        self.title_started = event.started or Moment(event.seq + 1, 0)
        self.open_call = None
        if self.title.source.kind == "provider" and self.topic is not None:
            self.settled = self.title_started.seq > self.topic

    def _apply_meta(self, meta: events.MetaData) -> None:
        for field in meta.__struct_fields__:
            if (value := getattr(meta, field)) is not None:
                setattr(self, field, value)
        if meta.parent_session_id is not None:
            self.settled = self.first_prompt is not None
            self.calls = self.failed_calls = self.input_tokens = self.output_tokens = 0

    def _apply_result(self, result: events.ResultData) -> None:
        self.failed_calls += result.outcome != "ok"
        is_latest = self.open_call and self.open_call.seq == result.request_seq
        if is_latest and result.outcome == "cancelled":  # any other ends in a title or a failure
            self.open_call = None
        if result.usage:
            self.input_tokens += result.usage.input_tokens
            self.output_tokens += result.usage.output_tokens


def snapshot(event: Event) -> Snapshot:
    data = convert(event.data, events.TitleData)
    return Snapshot(data.title, data.source, data.message_seqs, event.seq, event.time)
