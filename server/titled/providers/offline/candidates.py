"""List the titles that a conversation could have, and score each."""

from msgspec import Struct

from titled.protocol.settings import Settings
from titled.providers.offline.additions import Addition, additions
from titled.providers.offline.chances import STEPS, Context
from titled.providers.offline.clauses import Clause
from titled.providers.offline.pastes import POINTS
from titled.providers.offline.phrases import Phrase, shortlist
from titled.providers.offline.weights import WEIGHTS, Feature, total
from titled.providers.offline.words import Word, lexicon

# The ranker's two measures: the token F1 expected with a person's title, and the phrase's merit.
OVERLAP, MERIT = ("overlap",), ("merit",)
# How many tokens a title usually has; a Chinese, Japanese or Korean letter counts as one.
_USUAL_SIZE = {"zh": 10, "ja": 11, "ko": 8}
_MOST_TOKENS = 22
_LIKELIEST = 4


class Candidate(Struct, gc=False):
    """A title built on `phrase`. It has `size` tokens, and `hits` of them are expected in a title.

    `subjects` counts the words that could tell this session from another.
    """

    phrase: Phrase
    words: list[Word]
    size: int
    hits: float
    subjects: int
    features: list[Feature]
    score: float
    overlap: float = 0.0


def candidates(clauses: list[Clause], context: Context, settings: Settings) -> list[Candidate]:
    """The likeliest phrases, alone and extended."""
    phrases = shortlist(clauses, settings)
    alone = {id(phrase): _alone(phrase, context) for phrase in phrases}
    found = [_extended(alone[id(one.phrase)], one) for one in additions(phrases, clauses, context)]
    is_unspaced = context.language in _USUAL_SIZE
    found = [
        one
        for one in [*alone.values(), *found]
        if (one.size <= _MOST_TOKENS or context.language == "th")
        and (is_unspaced or len(one.words) <= settings.max_words)
    ]
    model, likeliest = WEIGHTS.title, _likeliest_nouns(clauses)
    for one in found:
        stems = [word.stem for word in one.words]
        features: list[Feature] = [
            ("length", is_unspaced, one.size // 3 if is_unspaced else len(stems)),
            ("subjects", min(one.subjects, 4), is_unspaced),
            ("holds", *[stem in stems for stem in likeliest]),
        ]
        one.features += features
        one.overlap = 2 * one.hits / (one.size + _USUAL_SIZE.get(context.language, 5))
        one.score += total(model, features) + model.get(OVERLAP, 0.0) * one.overlap
    return found


def _likeliest_nouns(clauses: list[Clause]) -> list[str]:
    nouns = [
        (chance, word.stem)
        for clause in clauses
        for word, tag, chance in zip(clause.words, clause.tags, clause.chances, strict=True)
        if tag == "N" and word.tag != "K"
    ]
    return list(dict.fromkeys([stem for _, stem in sorted(nouns, reverse=True)]))[:_LIKELIEST]


def _extended(base: Candidate, addition: Addition) -> Candidate:
    added = addition.before + addition.after
    return Candidate(
        base.phrase,
        addition.before + base.words + addition.after,
        base.size + sum([word.size for word in added]),
        base.hits + addition.hits,
        base.subjects + sum([word.tag == "N" for word in added]),
        base.features + addition.features,
        base.score + total(WEIGHTS.title, addition.features),
    )


def _alone(phrase: Phrase, context: Context) -> Candidate:
    features = _features(phrase, context)
    chances = phrase.clause.chances[phrase.start : phrase.end]
    is_point = phrase.shape in POINTS
    size, hits, subjects, stems = 0, 0.0, 0, set()
    for word, tag, chance in zip(phrase.words, phrase.tags, chances, strict=True):
        size += word.size
        if word.stem in stems:
            features.append(("repeats", tag == "N"))
        else:
            hits += word.size * chance
            subjects += is_point or (tag in "NGE" and word.tag != "K" and word.form != "platform")
            stems.add(word.stem)
    score = total(WEIGHTS.title, features) + WEIGHTS.title.get(MERIT, 0.0) * phrase.merit
    return Candidate(phrase, phrase.words, size, hits, subjects, features, score)


def _features(phrase: Phrase, context: Context) -> list[Feature]:
    clause, start, end, words = phrase.clause, phrase.start, phrase.end, phrase.words
    sentence, tags, form, shape = clause.sentence, phrase.tags, phrase.form, phrase.shape
    kind = sentence.kind
    is_cut = end < len(clause.tags)
    before = clause.tags[start - 1] if start else f"^{clause.opener}"
    after = clause.tags[end] if is_cut else f"${clause.closer}"
    features: list[Feature] = [
        ("outline", kind, form.outline),
        ("starts", kind, shape, before),
        ("ends", kind, shape, tags[-1], after),
        ("ending", form.outline[-3:], words[-1].tag == "K", clause.tags[end : end + 2]),
        ("flaw", kind, form.flaw),
        ("intent", clause.intent),
        ("zone", sentence.zone, sentence.under, sentence.ending),
        ("last chance", int(clause.chances[end - 1] * 6), form.outline[-2:]),
    ]
    if start:
        skipped = int(max(clause.chances[:start]) * 5)
        features.append(("skips", skipped, before == "p", clause.tags[0] == "V"))
    if is_cut:
        is_named = kind == "en" and after in "pcWT"
        features.append(("cut before", kind, clause.words[end].name if is_named else after))
        if _lacks_complement(words, tags, sentence.language):
            features.append(("lacks a complement",))
    if shape == "claim":
        features.append(("states", _statement(words, tags, sentence.language), is_cut))
    if "r" in tags:
        features.append(("has a stand-in", tags[-1] == "r"))
    if sentence.zone in POINTS:
        features.append(("point beside", sentence.zone, STEPS[context.nouns // 2]))
    elif clause.place < context.last_request and not sentence.trouble:
        features.append(("before an ask", clause.intent))
    return features


def _statement(words: list[Word], tags: str, language: str) -> str:
    keys = {word.key for word in words}
    is_negated = "n" in tags or any(word.tag in "xX" for word in words)
    if is_negated or not keys.isdisjoint(lexicon(language).marked["!"]):
        return "a fault"
    return "a fact" if keys.isdisjoint(("should", "must", "needs to")) else "a need"


def _lacks_complement(words: list[Word], tags: str, language: str) -> bool:
    """Whether a phrase stops at "convert the file" or "between this", say."""
    head = len(tags.rstrip("NJo")) - 1
    return head >= 0 and words[head].key in lexicon(language).marked["A"]
