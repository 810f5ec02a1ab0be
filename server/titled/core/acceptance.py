"""Which titles are let into the log: a person's, a provider's and a host's."""

from itertools import pairwise

from msgspec import structs, to_builtins

from titled.core import events
from titled.core.change import Change
from titled.core.session import Session
from titled.protocol.data import GenerateParams, GenerateResult, HostTitle, Moment, Source
from titled.protocol.errors import RequestFailed
from titled.protocol.settings import Settings
from titled.text.masking import mask
from titled.text.titles import fit, normalise

# Far more than any limit on a title, so that a huge one is refused or cut before it is cleaned.
MAX_RAW_TITLE = 100_000


def typed_title(title: str, settings: Settings) -> str:
    if len(title) <= MAX_RAW_TITLE:
        title = normalise(title)
    if not title:
        raise RequestFailed("title_invalid", "the title has nothing visible in it")
    if len(title.encode()) > settings.max_bytes:
        raise RequestFailed(
            "title_too_long", f"a title may take at most {settings.max_bytes} bytes (maxBytes)"
        )
    return title


def provider_title(
    request: GenerateParams, result: GenerateResult, settings: Settings
) -> events.TitleData:
    seqs = result.message_seqs
    if not seqs or any(earlier >= later for earlier, later in pairwise(seqs)):
        raise RequestFailed("invalid_result", "messageSeqs must be non-empty and ascending")
    if not {message.seq for message in request.messages}.issuperset(seqs):
        raise RequestFailed("invalid_result", "messageSeqs must come from the request's messages")
    title = fit(mask(normalise(result.title[:MAX_RAW_TITLE])), settings)
    if not title:
        raise RequestFailed("empty_result", "the provider's title has nothing visible in it")
    return events.TitleData(title, Source("provider", request.provider, result.model), seqs)


def is_superseded(session: Session, generation: int, started: Moment) -> bool:
    """Whether the session was deleted, or titled by later work, since this work started."""
    if session.generation != generation:
        return True
    return session.title_started is not None and session.title_started > started


def adopt_host_title(change: Change, host: HostTitle, settings: Settings) -> None:
    """Takes a host's title if it is news: neither seen nor written there by us, or given again."""
    session, seen = change.after, change.after.host_title
    whole = normalise(host.title[:MAX_RAW_TITLE])
    only_bytes = Settings(max_words=MAX_RAW_TITLE, max_chars=MAX_RAW_TITLE)
    title = fit(
        whole if host.by_user else mask(whole),
        structs.replace(only_bytes, max_bytes=settings.max_bytes),
    )
    was_seen = seen and seen.title == title and seen.by_user >= host.by_user
    is_known = was_seen or whole in session.synced
    if not title or (is_known and not _is_given_again(session, host, (title, whole))):
        return
    if not session.pinned or (host.by_user and _is_later_rename(session, host)):
        source = Source("user") if host.by_user else Source("imported", app=session.app or "host")
        change.log_title(events.TitleData(title, source, []))
    change.log(events.HOST_TITLE, to_builtins(structs.replace(host, title=title)))


def _is_given_again(session: Session, host: HostTitle, spellings: tuple[str, str]) -> bool:
    """A write is logged before it is tried, so an old title with an old time means it failed."""
    latest, known_at = session.host_latest
    if host.time is None or host.time <= known_at:
        return False
    is_pinned_already = session.pinned and session.title and session.title.title in spellings
    return latest not in spellings or (host.typed and not is_pinned_already)


def _is_later_rename(session: Session, host: HostTitle) -> bool:
    assert session.title is not None
    pin_came_from_host = session.host_title and session.host_title.title == session.title.title
    return bool(pin_came_from_host) or host.time is None or host.time > session.title.updated_at
