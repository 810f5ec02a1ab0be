"""Shortlist the titles that a conversation could have, and describe each to the ranker."""

from operator import attrgetter

from titled.providers.offline import extensions
from titled.providers.offline.chances import STEPS, Context
from titled.providers.offline.clauses import Clause
from titled.providers.offline.extensions import Candidate
from titled.providers.offline.pastes import POINTS
from titled.providers.offline.phrases import Phrase, drop_idle_modifiers, phrases_of, without_middle
from titled.providers.offline.weights import Feature
from titled.providers.offline.words import Word, lexicon

_SHORTLIST = 5
# How many tokens a title usually has; a Chinese, Japanese or Korean letter counts as one.
_USUAL_SIZE = {"zh": 10, "ja": 11, "ko": 8}


def candidates(clauses: list[Clause], context: Context, most_words: int) -> list[Candidate]:
    """The likeliest phrases and the points of pastes, alone and extended."""
    usual = _USUAL_SIZE.get(context.language, 5)
    phrases: list[Phrase] = []
    for clause in clauses:
        if "N" in clause.tags or clause.sentence.zone in POINTS:
            drop_idle_modifiers(clause)
            phrases += phrases_of(clause, most_words, usual)
            if len(clause.tags) > most_words and (short := without_middle(clause)):
                longest = [p for p in phrases_of(short, most_words, usual) if not p.widens_right]
                phrases += [p for p in longest[:1] if p.pattern not in ("N", "VN")]
    phrases.sort(key=attrgetter("promise"), reverse=True)
    points = [phrase for phrase in phrases[_SHORTLIST:] if _is_always_weighed(phrase)]
    found = [_alone(phrase, clauses) for phrase in phrases[:_SHORTLIST] + points[:3]]
    asks = [p.clause.place for p in phrases if _is_request(p)]
    for candidate in found:
        clause = candidate.phrase.clause
        is_told = clause.sentence.zone == "prose" and not clause.sentence.trouble
        if is_told and asks and clause.place < max(asks):
            candidate.features.append(("before an ask", clause.intent))
    found += extensions.extend(found, phrases, clauses, context, most_words)
    likeliest = _likeliest_nouns(clauses)
    for candidate in found:
        candidate.overlap = 2 * candidate.hits / (candidate.size + usual)
        length = candidate.size // 3 if context.language in _USUAL_SIZE else len(candidate.words)
        candidate.features += [
            ("length", context.language in _USUAL_SIZE, length),
            ("subjects", min(candidate.subjects, 3)),
            ("misses", len(likeliest.difference([word.stem for word in candidate.words]))),
        ]
    return found


def _likeliest_nouns(clauses: list[Clause]) -> set[str]:
    nouns = [
        (chance, word.stem)
        for clause in clauses
        for word, tag, chance in zip(clause.words, clause.tags, clause.chances, strict=True)
        if tag == "N" and word.tag != "K"
    ]
    return {stem for _, stem in sorted(nouns)[-4:]}


def _is_request(phrase: Phrase) -> bool:
    return phrase.shape == "action" and phrase.clause.intent == "asks" and "r" not in phrase.tags


def _is_always_weighed(phrase: Phrase) -> bool:
    """A paste's point, a prompt's opening and a plain request may win with unlikely words."""
    clause = phrase.clause
    leads = not phrase.widens_left and (clause.place == (0, 0) or clause.intent == "asks")
    return ((leads and phrase.start < 2) or phrase.shape in POINTS) and not phrase.widens_right


def _alone(phrase: Phrase, clauses: list[Clause]) -> Candidate:
    clause, start, end, tags = phrase.clause, phrase.start, phrase.end, phrase.tags
    sentence = clause.sentence
    words = clause.words[start:end]
    language = sentence.language if sentence.language in ("en", "zh") else "other"
    shape = f"{language} {phrase.shape}"
    is_cut = end < len(clause.tags)
    before = clause.tags[start - 1] if start else "^"
    after = clause.tags[end] if is_cut else "$"
    features: list[Feature] = [
        ("opens", shape, before, "" if start else clause.opener),
        ("closes", shape, after, "" if is_cut else clause.closer),
        ("widens", shape, phrase.widens_left, phrase.widens_right),
        ("pattern", language, phrase.pattern),
        ("last", language, tags[-1], words[-1].tag == "K", is_cut),
        ("first chance", tags[0], int(clause.chances[start] * 8)),
        ("last chance", int(clause.chances[end - 1] * 8), phrase.pattern[-2:]),
        ("intent", clause.intent, phrase.shape),
        ("zone", sentence.zone, sentence.under),
        ("sentence", STEPS[sentence.index], STEPS[clause.index]),
    ]
    if phrase.shape == "claim" and not start:
        features.append(("states", _statement(words, tags, sentence.language), is_cut))
    if "r" in tags:
        features.append(("has a stand-in",))
    if is_cut:
        features.append(("cut before", clause.words[end].name if after in "pcWT" else after))
        if _shares_head(clause, end):
            features.append(("half a pair",))
        if _lacks_complement(words, tags, sentence.language):
            features.append(("lacks a complement",))
    if phrase.shape in POINTS:
        features += _of_point(phrase, clauses)
    hits = phrase.hits
    stems = [word.stem for word in words]
    if len(set(stems)) < len(stems):
        for at, word in enumerate(words):
            if word.stem in stems[:at]:
                hits -= word.size * clause.chances[start + at]
                features.append(("repeats", tags[at] == "N"))
    return Candidate(words, phrase, hits, phrase.size, features)


def _statement(words: list[Word], tags: str, language: str) -> str:
    keys = {word.key for word in words}
    is_negated = "n" in tags or any(word.tag in "xX" for word in words)
    if is_negated or not keys.isdisjoint(lexicon(language).marked["!"]):
        return "a fault"
    return "a fact" if keys.isdisjoint(("should", "must", "needs to")) else "a need"


def _shares_head(clause: Clause, end: int) -> bool:
    """Whether a cut falls in the middle of "engine and fuel details"."""
    return clause.tags[end : end + 3] == "cNN" and clause.tags[max(end - 2, 0) : end] != "NN"


def _lacks_complement(words: list[Word], tags: str, language: str) -> bool:
    """Whether a phrase stops at "convert the file" or "between this", say."""
    head = len(tags.rstrip("NJo")) - 1
    return head >= 0 and words[head].key in lexicon(language).marked["A"]


def _of_point(phrase: Phrase, clauses: list[Clause]) -> list[Feature]:
    """A paste speaks for a prompt that says little itself."""
    written = [clause for clause in clauses if clause.sentence.zone in ("prose", "item")]
    nouns = sum([word.tag == "N" for clause in written for word in clause.words])
    return [("point beside", STEPS[nouns // 2]), ("point is cut", phrase.widens_right)]
