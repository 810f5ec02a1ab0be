"""Words that may go around a phrase. Each way keeps to a pattern that people use in titles."""

import re
from collections.abc import Iterator
from operator import itemgetter

from msgspec import Struct

from titled.providers.offline.chances import Context, added_chance
from titled.providers.offline.clauses import Clause
from titled.providers.offline.pastes import POINTS
from titled.providers.offline.phrases import Phrase
from titled.providers.offline.weights import Feature
from titled.providers.offline.words import Word, lexicon, word_of

# The words put before and after a phrase of each shape when the prompt is about trouble.
FRAMES = {
    "en": {
        "thing": [("fix", ""), ("", "issue"), ("", "error")],
        "claim": [("fix", "")],
        "exception": [("fix", "")],
        "error": [("fix", "error")],
    },
    "zh": {
        "thing": [("修复", "问题"), ("", "问题")],
        "claim": [("修复", "问题"), ("", "问题")],
        "exception": [("修复", "")],
        "error": [("修复", "错误")],
    },
}
_PLACE = re.compile("p[JN]{0,2}N(?![NJoFbm])")
_NAMES = ("platform", "name", "upper", "file")
_LIKELY = 0.25
_LINK_CHANCE = 0.25
_EXTENDED = 4
_FRAMED = 2


class Addition(Struct, gc=False):
    """Words for both sides of a phrase, with how many of their tokens are expected in a title."""

    phrase: Phrase
    before: list[Word]
    after: list[Word]
    hits: float
    features: list[Feature]


def additions(phrases: list[Phrase], clauses: list[Clause], context: Context) -> list[Addition]:
    """The ways to extend the best of `phrases`."""
    found = [*_lent_verb(phrases, clauses, context.language)]
    if context.trouble:
        found += _frames(phrases, context)
    if context.language == "en":
        bases = [phrase for phrase in phrases if _is_open(phrase)][:_EXTENDED]
        found += [*_places(bases, clauses), *_name(bases, clauses)] if bases else []
    return found


def _is_open(phrase: Phrase) -> bool:
    """Whether a phrase is sound, and has room for more."""
    is_sound = phrase.tags[-1] == "N" and not phrase.form.flaw and phrase.shape != "question"
    return is_sound and len(phrase.tags) < 6


def _frames(phrases: list[Phrase], context: Context) -> Iterator[Addition]:
    """Name trouble as people do: "Fix login not working", "Sidebar issue"."""
    language = context.language
    frames, signs = FRAMES.get(language, {}), lexicon(language).marked["!"]
    framed = [p for p in phrases if p.shape in frames and p.words[0].key not in ("fix", "修复")]
    for phrase in framed[:_FRAMED]:
        says_so = any(word.key in signs or word.key.endswith("error") for word in phrase.words)
        outline = phrase.form.outline
        for opening, closing in frames[phrase.shape]:
            is_troubled_thing = phrase.clause.sentence.trouble and outline == "N"
            if closing and (says_so or not (opening or language == "zh" or is_troubled_thing)):
                continue
            before, after = [
                [word_of(text, language)] if text else [] for text in (opening, closing)
            ]
            hits = sum([word.size * added_chance(word.key, context) for word in before + after])
            features: list[Feature] = [
                ("frame", opening, closing, phrase.shape, says_so, phrase.clause.sentence.trouble),
                ("frame around", opening, closing, outline),
            ]
            yield Addition(phrase, before, after, hits, features)


def _lent_verb(phrases: list[Phrase], clauses: list[Clause], language: str) -> Iterator[Addition]:
    """Give an ask like "review this" or "rewrite it in Rust" the object that stands elsewhere."""
    verbs = lexicon(language).marked["&"]
    for clause in clauses:
        if clause.words[0].key not in verbs or clause.intent in ("role", "tells"):
            continue
        vague = 1
        while vague < len(clause.words) and clause.words[vague].tag in "KrDTe":
            vague += 1
        rest = clause.tags[vague:]
        if not rest or (vague > 1 and rest in ("pN", "tN")):
            verb, after = clause.words[:1], clause.words[vague:]
            hits = verb[0].size * clause.chances[0] + sum(clause.chances[vague:])
            for phrase in phrases:
                is_thing = not phrase.form.outline.strip("Npoec") or phrase.shape == "error"
                if is_thing and phrase.clause is not clause and phrase.words[0].key not in verbs:
                    features: list[Feature] = [("lent verb", phrase.shape), ("lent", verb[0].name)]
                    yield Addition(phrase, verb, after, hits, features)
            return


def _places(bases: list[Phrase], clauses: list[Clause]) -> Iterator[Addition]:
    """Add "on the admin page" from later in the clause, or from another of the sentence."""
    sentences = {id(base.clause.sentence) for base in bases}
    found = [
        (max(clause.chances[place.start() + 1 : place.end()]), clause, *place.span())
        for clause in clauses
        if id(clause.sentence) in sentences and clause.sentence.zone not in POINTS
        for place in _PLACE.finditer(clause.tags)
    ]
    for chance, clause, start, end in sorted(found, key=itemgetter(0))[-2:]:
        words = clause.words[start:end]
        hits = sum([w.size * c for w, c in zip(words, clause.chances[start:end], strict=True)])
        for base in bases if chance > _LIKELY else ():
            is_own = base.clause is clause
            is_near = base.end < start if is_own else base.clause.sentence is clause.sentence
            if is_near and _is_new(words, base):
                way = clause.tags[base.end] if is_own else base.clause.index < clause.index
                features: list[Feature] = [
                    ("place", way, words[0].name),
                    ("place after", base.form.outline, is_own),
                    ("place of", words[-1].form, words[-1].tag == "K", clause.tags[end : end + 1]),
                    ("place cut from", clause.tags[start - 1 : start], is_own),
                ]
                yield Addition(base, [], words, hits, features)


def _name(bases: list[Phrase], clauses: list[Clause]) -> Iterator[Addition]:
    """Add the likeliest name: "Sort list in Python", "Django login form"."""
    found = [
        (chance, word, clause)
        for clause in clauses
        if clause.sentence.zone not in POINTS
        for word, chance in zip(clause.words, clause.chances, strict=True)
        if word.form in _NAMES and word.tag == "N" and chance > _LIKELY
    ]
    for base in bases:
        new = [name for name in found if _is_new([name[1]], base)]
        if not new:
            continue
        chance, word, clause = max(new, key=itemgetter(0))
        hits = word.size * chance
        is_whole = clause.tags[clause.words.index(word) + 1 :][:1] != "N"
        named = any(own.form in _NAMES for own in base.words)
        is_mention = word.form == "file" and len(clause.words) == 1
        if is_whole and (word.form == "platform" or is_mention):
            features: list[Feature] = [("in a name", word.form, named), ("in", base.form.outline)]
            yield Addition(base, [], [word_of("in", "en"), word], hits + _LINK_CHANCE, features)
        opens_with_noun = base.tags[0] == "N" and base.words[0].tag != "K"
        if opens_with_noun and base.shape == "thing" and word.form != "file" and not named:
            features = [
                ("name first", word.form, base.words[0].form, is_whole),
                ("name before", base.form.outline),
            ]
            yield Addition(base, [word], [], hits, features)


def _is_new(words: list[Word], phrase: Phrase) -> bool:
    return {word.stem for word in phrase.words}.isdisjoint([word.stem for word in words])
