"""When new messages call for a new title."""

from titled.core import events
from titled.core.change import Change
from titled.protocol.data import Cadence

MAX_FAILURES = 3


def needs_fallback(change: Change) -> bool:
    """The first prompt is titled at once, and the first real one replaces a greeting's title."""
    before, after = change.before, change.after
    if after.title is None:
        return after.prompts > 0
    became_real = before.first_prompt is None and after.first_prompt is not None
    return became_real and not after.named_elsewhere


def is_open_to_work(change: Change) -> bool:
    return change.after.first_prompt is not None and not change.after.named_elsewhere


def offline_is_due(change: Change, cadence: Cadence) -> bool:
    """The offline titler cannot fail, so it has nothing to try again."""
    before, after = change.before, change.after
    match cadence:
        case "first-prompt":
            return False
        case "first-reply":
            # A reply that comes with its prompt has gone into the fallback already.
            replied = before.first_prompt is not None and before.first_reply != after.first_reply
            return replied and not after.settled
        case "all-prompts":
            return has_later_prompt(change)
        case "on-drift":
            return topic_moved(change)


def provider_is_due(change: Change, cadence: Cadence, attempt_running: bool) -> bool:
    session = change.after
    prompted = session.prompts > change.before.prompts
    if not session.interactive:
        return False
    if cadence == "all-prompts":
        return prompted
    if topic_moved(change):
        return True
    if attempt_running or session.settled or session.failures >= MAX_FAILURES:
        return False
    if cadence == "first-reply":
        replied = any(event.type == events.REPLY for event in change.events)
        return replied and session.first_reply is not None
    return prompted


def is_taken(change: Change, timeout_ms: int) -> bool:
    """Whether the log shows a model call under way. One past its deadline died with its daemon."""
    call = change.before.open_call
    return call is not None and abs(change.now - call.time) < timeout_ms


def topic_moved(change: Change) -> bool:
    return any(event.type == events.TOPIC for event in change.events)


def has_later_prompt(change: Change) -> bool:
    """Whether the change brings a prompt other than the first."""
    first = change.after.first_prompt
    return first is not None and any(
        event.type == events.PROMPT and event.seq > first for event in change.events
    )
