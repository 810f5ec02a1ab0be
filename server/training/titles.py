"""Learn which words belong in a title, then which candidate title to pick."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import log2

from titled.providers.offline import chances
from titled.providers.offline.candidates import candidates
from titled.providers.offline.choose import prepare
from titled.providers.offline.extensions import frame_words
from titled.providers.offline.segment import language_of, words_of
from titled.providers.offline.weights import RAREST, WEIGHTS
from titled.providers.offline.words import Word
from training import fitting
from training.corpus import FOLDS, Chat, overlap, stems

FEWEST_SOURCES = 3
# Issues and questions are titled by other habits than chats, so they count for less.
_OTHER_KINDS = 0.25
_WORD_PENALTY, _TITLE_PENALTY, _SHARPNESS = 20.0, 1500.0, 25.0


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


def learn_words(chats: list[Chat]) -> list[dict[str, float]]:
    """Models of each word's chance of being in the title: one without each fold, then one of all."""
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
            examples = [(word, row + [f"\0{name}" for name in row]) for word, row in examples]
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
        models.append(fitting.rounded({k: v for k, v in weights.items() if k[0] != "\0"}, 0.01))
    return models


def learn_choice(chats: list[Chat], word_models: list[dict[str, float]]) -> dict[str, float]:
    """The weights that rank candidates. Each chat is rated by a word model that never saw it."""
    rows, sizes, offsets, gains, shares = [], [], [], [], []
    for chat, reply, importance in _lessons([chat for chat in chats if chat.kind == "chat"]):
        WEIGHTS.word = word_models[chat.fold]
        clauses, context = prepare(chat.prompts[0], reply)
        chances.rate(clauses, context)
        if found := candidates(clauses, context, 7):
            title = stems(chat.title)
            sizes.append(len(found))
            shares.append(importance)
            for candidate in found:
                rows.append(candidate.features)
                offsets.append(candidate.overlap)
                gains.append(overlap(stems(" ".join(w.text for w in candidate.words)), title))
    loss = fitting.regret(sizes, offsets, gains, shares, _SHARPNESS)
    return fitting.rounded(fitting.Design(rows, fewest=20).fit(loss, _TITLE_PENALTY), 0.001)
