"""The prompts to learn titles from, each with what is known of its title."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from titled.protocol.settings import Settings
from titled.providers.offline import chances
from titled.providers.offline.chances import Context
from titled.providers.offline.choose import prepare
from titled.providers.offline.clauses import Clause
from titled.providers.offline.weights import WEIGHTS, Model
from training import labels
from training.corpus import FOLDS, Chat, overlap

LIMITS = Settings()
EACH_FOLD_THEN_NONE = range(FOLDS + 1)
_STEEPNESS = 6
# What each grade is worth. Being kept at all matters most.
_WORTH = (0.0, 0.7, 1.0)
# Issues and questions are written by other habits than chats, so they count for less.
_IMPORTANCE = {"question": 0.5, "issue": 0.25}


@dataclass(frozen=True)
class Lesson:
    """`real` is the title that the chat had, if this prompt opened it. `good` are labelled ones.

    Both are in word digests, which `key` makes.
    """

    key: str
    kind: str
    fold: int
    importance: float
    prompt: str
    reply: str
    real: set[str]
    good: list[list[str]]

    def share(self, left_out: int) -> float:
        """How much it counts for a model that leaves out a fold. Fold `FOLDS` is empty."""
        return self.importance * (self.fold != left_out)

    def likeness(self, title: str) -> float:
        """From 0 to 1. It falls steeply as `title` strays from the nearest good one."""
        runs = _runs(labels.word_digests(self.key, title))
        return max([overlap(runs, _runs(label)) for label in self.good]) ** _STEEPNESS

    def worth(self, title: str) -> float | None:
        """From 0 to 1, if `title` was graded."""
        grade = labels.grades(self.key).get(labels.title_digest(self.key, title))
        return None if grade is None else _WORTH[grade]

    def rated(self, word_models: list[Model]) -> tuple[list[Clause], Context]:
        """Its clauses, with chances from a word model that never saw it."""
        WEIGHTS.word = word_models[self.fold]
        clauses, context = prepare(self.prompt, self.reply)
        chances.rate(clauses, context)
        return clauses, context


def _runs(words: list[str]) -> set[str]:
    """Words and pairs of neighbours, so that order counts."""
    return {*words, *map(" ".join, pairwise(["^", *words, "$"]))}


def lessons_of(chats: list[Chat]) -> Iterator[Lesson]:
    """Each first prompt, without its reply and with it, and each later one that has labels."""
    sizes = Counter(chat.source for chat in chats)
    for chat in chats:
        # No source may dominate.
        importance = _IMPORTANCE.get(chat.kind, min(1.0, (200 / sizes[chat.source]) ** 0.25))
        for at, prompt in enumerate(chat.prompts):
            key = labels.prompt_key(chat.id, at)
            real = set() if at else set(labels.word_digests(key, chat.title))
            is_answered = chat.reply and chat.kind == "chat" and not at
            for reply in ["", chat.reply] if is_answered else [""]:
                good = labels.titles(key, bool(reply))
                if real or good:
                    yield Lesson(key, chat.kind, chat.fold, importance, prompt, reply, real, good)
