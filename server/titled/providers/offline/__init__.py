"""Titles made without a model or a network."""

from collections.abc import Sequence

from titled.protocol.data import GenerateResult, Turn
from titled.protocol.settings import Settings


def compose(prompts: Sequence[Turn], replies: Sequence[Turn], settings: Settings) -> GenerateResult:
    """Title a conversation by the opening of its first prompt."""
    words = prompts[0].text.replace("[redacted]", "").split()[: settings.max_words]
    title = " ".join(words).rstrip(".,?!:") or "Untitled"
    return GenerateResult(title[0].upper() + title[1:], [prompts[0].seq])


def has_drifted(topic: Sequence[Turn], replies: Sequence[Turn], title: str) -> bool:
    """Whether the last prompt of `topic` has moved to another subject."""
    new = {word for word in topic[-1].text.lower().split() if len(word) > 4}
    earlier = " ".join(turn.text for turn in [*topic[:-1], *replies]).lower()
    return len(new) > 2 and not any(word in earlier for word in new)
