"""Learn when a conversation has changed subject, from chats spliced to other people's."""

import random
from collections import Counter

import numpy as np

from titled.providers.offline import drift
from titled.providers.offline.weights import Feature, Model
from training import fitting
from training.corpus import FOLDS, Chat

_SPLICES = 4
_FEWEST = 10
_PENALTY = 30.0
# The share of real chats with three or more prompts that may be retitled.
_CHURN = 0.25


def _follow_ups(chat: Chat) -> list[list[Feature]]:
    """The features of each later prompt that names a subject."""
    return [
        drift.features(chat.prompts[: at + 1], [chat.reply])
        for at in range(1, len(chat.prompts))
        if drift.gist_of(chat.prompts[at]).names_subject
    ]


def _pivots(chat: Chat, chats: list[Chat], dice: random.Random) -> list[list[Feature]]:
    """The features of other people's prompts, put at random points of `chat`."""
    rows = []
    for other in dice.sample(chats, _SPLICES):
        if other.source != chat.source or chat.pooled:
            topic = chat.prompts[: dice.randint(1, len(chat.prompts))]
            rows.append(drift.features([*topic, other.prompts[0]], [chat.reply]))
            if other.prompts[1:] and drift.gist_of(other.prompts[1]).names_subject:
                rows.append(drift.features([*topic, *other.prompts[:2]], [chat.reply]))
    return rows


def learn(chats: list[Chat]) -> Model:
    """Weights whose sum passes zero for a new subject, and for about `_CHURN` of unseen chats."""
    chats = [chat for chat in chats if chat.kind == "chat"]
    dice = random.Random(0)
    stays = [_follow_ups(chat) for chat in chats]
    examples = [
        (row, 0.0, chat.fold) for chat, rows in zip(chats, stays, strict=True) for row in rows
    ]
    examples += [(row, 1.0, chat.fold) for chat in chats for row in _pivots(chat, chats, dice)]
    counts = Counter(feature for row, _, _ in examples for feature in row)
    design = fitting.Design()
    for row, _, _ in examples:
        design.add([feature for feature in row if counts[feature] >= _FEWEST])
    targets = [target for _, target, _ in examples]
    models = []
    for left_out in range(FOLDS + 1):
        shares = [(fold != left_out) / (1 + target) for _, target, fold in examples]
        models.append(design.fit(fitting.logistic(targets, shares), _PENALTY))
    peaks = [
        max([drift.merit(models[chat.fold], row) for row in rows], default=-99.0)
        for chat, rows in zip(chats, stays, strict=True)
        if len(chat.prompts) > 2
    ]
    models[-1][("always",)] -= float(np.quantile(peaks, 1 - _CHURN, method="lower"))
    return fitting.rounded(models[-1], 0.02)
