"""Choose the part of a conversation that a model sees, and cut it to a budget."""

import re
from dataclasses import dataclass
from typing import Literal

from titled.protocol.data import Turn
from titled.providers.base import Call

# Budgets are in UTF-8 bytes, which track tokens across scripts far better than characters do.
BUDGET = 1000
WINDOW = 20
_FRAME = 12  # the role and quotes around each message
_SHORTEST = 32  # less than this says nothing
_FADE = 0.7  # a message's weight beside the next from the same speaker
_REPLY_WEIGHT = 0.5
_GAP = " … "
_CODE_BODY = re.compile(r"(```[^`]{120})(?:[^`]|`(?!``))++(?=```)")


@dataclass(frozen=True)
class Line:
    seq: int
    role: Literal["User", "Assistant"]
    text: str


def excerpt(call: Call) -> list[Line]:
    """At least one prompt, oldest first, each message on one line."""
    return _within_budget(_select(call))


def excerpt_of_latest(prompts: list[Turn], replies: list[Turn]) -> list[Line]:
    """What a refresh would show."""
    return _within_budget(_latest(prompts, replies))


def _within_budget(lines: list[Line]) -> list[Line]:
    # Far more than can be kept, so that the work does not grow with the message.
    texts = [" ".join(_clip(line.text, 16 * BUDGET).split()) for line in lines]
    shares = _share([len(text.encode()) + _FRAME for text in texts], _weights(lines))
    kept = []
    for line, text, share in zip(lines, texts, shares, strict=True):
        room = share - _FRAME
        if len(text.encode()) > room:
            if room < _SHORTEST and line.role == "Assistant":
                continue
            # Pasted code gives way before the words around it.
            text = _clip(_CODE_BODY.sub(rf"\1{_GAP}", text), max(room, _SHORTEST))
        kept.append(Line(line.seq, line.role, text))
    return kept


def _select(call: Call) -> list[Line]:
    prompts, replies = call.request.messages, call.request.replies
    if call.trigger not in ("refresh", "all-prompts"):
        prompts = [turn for turn in prompts if turn.seq >= call.topic_seq] or prompts
        replies = [turn for turn in replies if turn.seq > prompts[0].seq]
    if call.trigger == "first-prompt":
        return _merge(prompts[:1], [])
    if call.trigger == "first-reply" and replies:
        before = [turn for turn in prompts if turn.seq < replies[0].seq]
        return _merge(before[: WINDOW - 1], replies[:1])
    return _latest(prompts, replies)


def _latest(prompts: list[Turn], replies: list[Turn]) -> list[Line]:
    latest = _merge(prompts[-WINDOW:], replies[-WINDOW:])[-WINDOW:]
    if all(line.role == "Assistant" for line in latest):
        latest[:1] = _merge(prompts[-1:], [])
    return latest


def _merge(prompts: list[Turn], replies: list[Turn]) -> list[Line]:
    lines = [Line(turn.seq, "User", turn.text) for turn in prompts]
    lines += [Line(turn.seq, "Assistant", turn.text) for turn in replies]
    return sorted(lines, key=lambda line: line.seq)


def _weights(lines: list[Line]) -> list[float]:
    upcoming = {"User": 1.0, "Assistant": _REPLY_WEIGHT}
    weights = []
    for line in reversed(lines):
        weights.append(upcoming[line.role])
        upcoming[line.role] *= _FADE
    return weights[::-1]


def _share(sizes: list[int], weights: list[float]) -> list[int]:
    """Split the budget by weight. What a short message leaves over goes to the others."""
    shares = [0] * len(sizes)
    room, weight = BUDGET, sum(weights)
    for index in sorted(range(len(sizes)), key=lambda index: sizes[index] / weights[index]):
        shares[index] = min(sizes[index], round(room * weights[index] / weight))
        room -= shares[index]
        weight -= weights[index]
    return shares


def _clip(text: str, size: int) -> str:
    """The head and the tail: after a long paste, the question comes last."""
    raw = text.encode()
    if len(raw) <= size:
        return text
    tail = size // 3 if size > 4 * _SHORTEST else 0
    ends = raw[: size - tail - len(_GAP.encode())], raw[len(raw) - tail :]
    return _GAP.join(end.decode(errors="ignore").strip() for end in ends).strip()
