"""Titles made without a model or a network.

1. `pastes` and `points` part what a person wrote from what they pasted.
2. `sentences`, `segment` and `clauses` cut that into tagged words (`english`, `chinese`).
3. `chances` gives each word a learned chance of being in a person's title.
4. `grammar` and `spans` say where a phrase can be cut, and `phrases` shortlists by learned `merit`.
5. `candidates` scores those, alone and with `additions`, with a learned ranker.
6. `choose` takes the best that fits, and `wording` writes it out.
"""

from collections.abc import Sequence

from titled.protocol.data import GenerateResult, Turn
from titled.protocol.settings import Settings
from titled.providers.offline import drift
from titled.providers.offline.choose import best_title

_TRIED_PROMPTS = 4


def compose(prompts: Sequence[Turn], replies: Sequence[Turn], settings: Settings) -> GenerateResult:
    """Title the latest subject of a conversation, by the first prompt that names it."""
    results = []
    for at in range(_latest_topic(prompts, replies), len(prompts))[:_TRIED_PROMPTS]:
        prompt = prompts[at]
        title, names_subject = best_title(prompt.text, _answer(prompts, replies, at), settings)
        results.append(GenerateResult(title, [prompt.seq]))
        if names_subject:
            return results[-1]
    return results[0]


def has_drifted(topic: Sequence[Turn], replies: Sequence[Turn], title: str) -> bool:
    """Whether the last prompt of `topic` has moved away from the others, and from their `title`."""
    answers = _between(replies, topic[0], topic[-1])
    return drift.has_moved([turn.text for turn in topic], [*answers, title])


def _latest_topic(prompts: Sequence[Turn], replies: Sequence[Turn]) -> int:
    """The index of the prompt that opened the current subject."""
    start = 0
    for end in range(1, len(prompts)):
        if has_drifted(prompts[start : end + 1], replies, "") and not drift.is_aside(
            prompts[start].text, prompts[end].text, _answer(prompts, replies, end)
        ):
            start = end
    return start


def _answer(prompts: Sequence[Turn], replies: Sequence[Turn], at: int) -> str:
    following = prompts[at + 1] if at + 1 < len(prompts) else None
    return "\n".join(_between(replies, prompts[at], following)[:3])


def _between(replies: Sequence[Turn], first: Turn, last: Turn | None) -> list[str]:
    return [
        reply.text
        for reply in replies
        if reply.seq > first.seq and (last is None or reply.seq < last.seq)
    ]
