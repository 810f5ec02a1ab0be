"""Learn which words belong in a title, then which candidate title to pick."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import log2

from titled.providers.offline import chances, wording
from titled.providers.offline.candidates import candidates
from titled.providers.offline.choose import prepare
from titled.providers.offline.extensions import Candidate, frame_words
from titled.providers.offline.segment import language_of, words_of
from titled.providers.offline.weights import RAREST, WEIGHTS, Model, total
from titled.providers.offline.words import Word
from training import fitting, judgements
from training.corpus import FOLDS, Chat, overlap, stems

FEWEST_SOURCES = 3
# Issues and questions are titled by other habits than chats, so they count for less.
_OTHER_KINDS = 0.25
_MOST_WORDS = 7
_WORD_PENALTY, _CHOICE_PENALTY, _SHARPNESS = 20.0, 8000.0, 25.0
# What picking a title worth keeping counts for, against a whole point of F1.
_READABILITY = 1.5


_SHAPES = ("action", "thing", "claim", "doing", "done", "question", "phrase")
# Faults too rare in the corpus to be learned from it, in points of token F1.
_TASTE: Model = {
    **{("intent", "role", shape): -0.3 for shape in _SHAPES},
    **{("intent", "prepares", shape): -0.04 for shape in _SHAPES},
    **{("intent", "tells", shape): -0.03 for shape in _SHAPES},
    ("intent", "asks", "action"): 0.04,
    **{("misses", count): -0.015 * count for count in range(1, 5)},
    **{("before an ask", intent): -0.06 for intent in ("states", "tells", "prepares")},
    ("cut before", ";"): -0.08,
    ("half a pair",): -0.08,
    ("subjects", 1): -0.04,
    ("subjects", 0): -0.25,
    ("length", False, 1): -0.1,
    ("length", False, 2): -0.04,
    ("length", False, 3): -0.01,
    ("lacks a complement",): -0.1,
    ("has a stand-in",): -0.08,
    ("states", "a fault", False): 0.12,
    ("states", "a fault", True): 0.08,
    ("states", "a need", False): 0.08,
    ("states", "a fact", False): 0.03,
    ("widens", "en question", False, False): 0.03,
    ("pattern", "en", "wQN"): -0.04,
    ("point beside", 0): 0.05,
    ("point is cut", True): -0.06,
    ("opens", "en thing", "p", ""): -0.05,
    ("opens", "other phrase", "p", ""): -0.08,
    ("opens", "other phrase", "o", ""): -0.08,
    ("opens", "other phrase", "d", ""): -0.15,
    ("cut before", "o"): -0.08,
    ("zone", "prose", "aside"): -0.2,
    ("zone", "item", "aside"): -0.2,
}


def rarities(chats: list[Chat]) -> dict[str, int]:
    """How rare each stem is. One that few sources use could identify them, and is left out."""
    sources: dict[str, set[str]] = defaultdict(set)
    counts: Counter[str] = Counter()
    for chat in chats:
        seen = set()
        for text in [chat.title, *chat.prompts, chat.reply]:
            language = language_of(text[:600])
            seen |= {word.stem for word in words_of(text[:1500], language) if word.tag != "|"}
        counts.update(seen)
        for stem in seen:
            sources[stem].add(chat.source)
    return {
        stem: min(RAREST - 1, int(log2(len(chats) / counts[stem]) / 1.7))
        for stem in sorted(counts)
        if len(sources[stem]) >= FEWEST_SOURCES and len(stem) < 20 and _is_wording(stem)
    }


def _is_wording(stem: str) -> bool:
    return stem.replace(" ", "").replace("'", "").replace("-", "").isalpha()


def _lessons(chats: list[Chat]) -> Iterator[tuple[Chat, str, float]]:
    """Each chat without its reply and with it, and how much it counts. No source dominates."""
    sizes = Counter(chat.source for chat in chats)
    for chat in chats:
        if chat.kind == "chat":
            importance = min(1.0, (60 / sizes[chat.source]) ** 0.25)
            yield chat, "", importance
            if chat.reply:
                yield chat, chat.reply, importance
        else:
            yield chat, "", _OTHER_KINDS


def _share_in(word: Word, title: set[str]) -> float:
    parts = stems(word.text)
    return len(parts & title) / (len(parts) or 1)


def learn_words(chats: list[Chat]) -> list[Model]:
    """Models of a word's chance of being in the title: one without each fold, then one of all."""
    rows, targets, shares, folds = [], [], [], []
    for chat, reply, importance in _lessons(chats):
        title = stems(chat.title)
        clauses, context = prepare(chat.prompts[0], reply)
        examples = [
            (word, shared + row)
            for clause, (shared, own) in zip(
                clauses, chances.features(clauses, context), strict=True
            )
            for word, row in zip(clause.words, own, strict=True)
        ]
        if chat.kind == "chat":
            examples += [
                (w, chances.added_features(w, context)) for w in frame_words(context.language)
            ]
        else:
            # Copies of the features soak up the habits of issues, and are then thrown away.
            examples = [
                (word, row + [("issue", *feature) for feature in row]) for word, row in examples
            ]
        for word, row in examples:
            rows.append(row)
            targets.append(_share_in(word, title))
            shares.append(importance)
            folds.append(chat.fold)
    design = fitting.Design(rows, fewest=3)
    models = []
    for left_out in range(FOLDS + 1):
        kept = [share * (fold != left_out) for share, fold in zip(shares, folds, strict=True)]
        weights = design.fit(fitting.logistic(targets, kept), _WORD_PENALTY)
        models.append(fitting.rounded({k: v for k, v in weights.items() if k[0] != "issue"}, 0.03))
    return models


@dataclass(frozen=True)
class Choice:
    """The candidates for one chat. `verdicts` has None for those that were never judged."""

    fold: int
    importance: float
    candidates: list[Candidate]
    gains: list[float]
    verdicts: list[bool | None]


def choices(chats: list[Chat], word_models: list[Model]) -> list[Choice]:
    """The candidates of each chat, rated by a word model that never saw it."""
    found = []
    for chat, reply, importance in _lessons([chat for chat in chats if chat.kind == "chat"]):
        WEIGHTS.word = word_models[chat.fold]
        clauses, context = prepare(chat.prompts[0], reply)
        chances.rate(clauses, context)
        if options := candidates(clauses, context, _MOST_WORDS):
            titles = [wording.write(option, _MOST_WORDS) for option in options]
            gains = [overlap(stems(title), stems(chat.title)) for title in titles]
            verdicts = [judgements.verdicts().get(judgements.key(chat, title)) for title in titles]
            found.append(Choice(chat.fold, importance, options, gains, verdicts))
    return found


def learn_choice(found: list[Choice]) -> Model:
    """The ranker's weights, in points of token F1. It learns to pick titles that were judged
    worth keeping, and among all candidates, those that share most with the real title."""
    groups = [(choice.candidates, choice.gains, choice.importance) for choice in found]
    for choice in found:
        judged = [
            (option, float(verdict))
            for option, verdict in zip(choice.candidates, choice.verdicts, strict=True)
            if verdict is not None
        ]
        if judged:
            groups.append(([option for option, _ in judged], [v for _, v in judged], _READABILITY))
    options = [option for group, _, _ in groups for option in group]
    loss = fitting.regret(
        [len(group) for group, _, _ in groups],
        [option.overlap + total(_TASTE, option.features) for option in options],
        [gain for _, gains, _ in groups for gain in gains],
        [importance for _, _, importance in groups],
        _SHARPNESS,
    )
    design = fitting.Design([option.features for option in options], fewest=10)
    weights = design.fit(loss, _CHOICE_PENALTY)
    weights |= {feature: weights.get(feature, 0) + value for feature, value in _TASTE.items()}
    return fitting.rounded(weights, 0.001)
