"""Learn how rare each word is, and how likely it is to be in a title."""

from collections import Counter, defaultdict
from math import log2
from statistics import mean

from titled.providers.offline import chances
from titled.providers.offline.additions import FRAMES
from titled.providers.offline.choose import prepare
from titled.providers.offline.segment import language_of, words_of
from titled.providers.offline.weights import RAREST, Model
from training import fitting, labels
from training.corpus import Chat
from training.lessons import EACH_FOLD_THEN_NONE, Lesson

_FEWEST_SOURCES = 3
_PENALTY = 7.0
# How far a word's target follows the real title, where there are labelled ones too.
_REAL = 0.6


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
        if len(sources[stem]) >= _FEWEST_SOURCES and len(stem) < 20 and _is_wording(stem)
    }


def _is_wording(stem: str) -> bool:
    return stem.replace(" ", "").replace("'", "").replace("-", "").isalpha()


def _framing(language: str) -> list[str]:
    """Every word that a frame can add to a title in `language`."""
    frames = FRAMES.get(language, {}).values()
    return sorted({text for pairs in frames for pair in pairs for text in pair if text})


def _target(text: str, lesson: Lesson) -> float:
    """How much of a word the lesson's titles have."""
    parts = set(labels.word_digests(lesson.key, text))
    real, *good = [
        len(parts.intersection(t)) / (len(parts) or 1) for t in (lesson.real, *lesson.good)
    ]
    trust = 1 if not good else _REAL if lesson.real else 0
    return trust * real + (1 - trust) * mean(good or [0])


def learn(lessons: list[Lesson]) -> list[Model]:
    """Models of a word's chance of being in the title: one without each fold, then one of all."""
    design = fitting.Design()
    targets, owners = [], []
    for lesson in lessons:
        clauses, context = prepare(lesson.prompt, lesson.reply)
        examples = [
            (word.text, chances.shared_features(clause, context) + row)
            for clause in clauses
            for word, row in zip(clause.words, chances.features(clause, context), strict=True)
        ]
        if lesson.kind == "chat":
            examples += [
                (w, chances.added_features(w, context)) for w in _framing(context.language)
            ]
        for text, row in examples:
            # Copies of the features soak up the habits of other kinds, and are then thrown away.
            copies = [] if lesson.kind == "chat" else [("other", *feature) for feature in row]
            design.add([*row, *copies, *[("other", "later")] * (not lesson.real)])
            targets.append(_target(text, lesson))
            owners.append(lesson)
    models = []
    for left_out in EACH_FOLD_THEN_NONE:
        loss = fitting.logistic(targets, [lesson.share(left_out) for lesson in owners])
        weights = design.fit(loss, _PENALTY)
        models.append(fitting.rounded({k: v for k, v in weights.items() if k[0] != "other"}, 0.06))
    return models
