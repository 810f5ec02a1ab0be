"""How likely each word of a conversation is to be in its title."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from msgspec import Struct

from titled.providers.offline.clauses import Clause
from titled.providers.offline.weights import RAREST, WEIGHTS, Feature, chance, total, totals
from titled.providers.offline.words import Word

_READ = 2000
_REQUEST = re.compile("V[^r]*$|[Bp]N.*[VA]")
_CONTENT = "NJVGEFA"
# A count on a scale that is fine near zero and coarse far from it.
STEPS = [0, 1, 2, 3, 3, 4, 4, 5, 5, 5] + [6] * 10 + [7] * 20 + [8] * 40 + [9] * _READ


class Context(Struct, gc=False):
    """What holds for a whole prompt. The texts are in lower case, to look words up in."""

    prompt: str
    reply: str
    language: str
    length: int
    trouble: bool
    nouns: int  # how many the person wrote
    last_request: tuple[int, int]  # its clause's place
    said: Counter[str]  # the stems of the clauses
    asked: set[str]  # the stems of the requests and questions
    rivals: list[int]  # for each rarity, about how many nouns are at least as rare


def context_of(prompt: str, reply: str, clauses: list[Clause], language: str) -> Context:
    """The context of a prompt whose clauses are `clauses`."""
    words = [word for clause in clauses for word in clause.words]
    asks = [c for c in clauses if c.intent == "asks" or c.sentence.ending == "?"]
    requests = [
        c.place for c in clauses if c.intent in ("asks", "orders") and _REQUEST.match(c.tags)
    ]
    rarities = [*{word.stem: word.rarity for word in words if word.tag in "NUZ"}.values()]
    as_rare = accumulate(map(rarities.count, range(RAREST, -1, -1)))
    return Context(
        prompt[:_READ].lower(),
        reply[:_READ].lower(),
        language,
        length=STEPS[len(words)],
        trouble=any(c.sentence.trouble for c in clauses if c.sentence.index < 3),
        nouns=sum([c.tags.count("N") for c in clauses if c.sentence.zone in ("prose", "item")]),
        last_request=max(requests, default=(0, 0)),
        said=Counter([word.stem for word in words]),
        asked={word.stem for clause in asks for word in clause.words},
        rivals=[STEPS[count] for count in as_rare][::-1],
    )


def features(clause: Clause, context: Context) -> Iterator[list[Feature]]:
    """The features of each word of a clause, apart from those that they all share."""
    prompt, asked = context.prompt, context.asked
    from_reply, is_long = clause.sentence.zone == "reply", context.length > 5
    tags, before = f"^{clause.tags}$", clause.lead
    for at, word in enumerate(clause.words):
        tag, stem = tags[at + 1], word.stem
        if tag in _CONTENT:
            count, said = prompt.count(stem), context.said.get(stem, 0)
            row: list[Feature] = [
                ("word", word.name),
                ("form", word.form, word.tag, tag, clause.determiners[at] != ""),
                ("before", before),
                ("first at", STEPS[prompt.find(stem) // 16], from_reply),
                ("last at", STEPS[(len(prompt) - prompt.rfind(stem)) // 16], is_long),
                ("said", STEPS[said], count > said, stem in asked, not asked),
                ("count", STEPS[count], word.rarity, from_reply),
                ("rivals", context.rivals[word.rarity], tag),
            ]
            yield row + _echo(word, context.reply, from_reply) if context.reply else row
        else:
            yield [("small", word.name), ("small", tags[at : at + 3])]
        before = word.name


def shared_features(clause: Clause, context: Context) -> list[Feature]:
    """The features that all words of a clause have."""
    sentence = clause.sentence
    return [
        ("length", sentence.zone, context.length, bool(context.reply)),
        ("sentence", sentence.zone, STEPS[sentence.index], sentence.last),
        ("words", STEPS[len(clause.words)], clause.closer),
        ("ending", sentence.ending, sentence.under),
        ("lead", clause.lead),
        ("intent", clause.intent, not context.asked),
        ("language", sentence.language == context.language, sentence.language == "zh"),
    ]


def _echo(word: Word, reply: str, from_reply: bool) -> list[Feature]:
    """How early and how often the reply uses a word."""
    stem = f" {word.stem}" if len(word.stem) < 3 and word.form != "han" else word.stem
    first = reply.find(stem)
    if first < 0:
        return [("no echo", word.rarity, len(reply) // 500)]
    return [
        ("echo", STEPS[first // 25], word.tag == "N", from_reply),
        ("echoes", STEPS[reply.count(stem)], word.rarity // 2, len(reply) // 1000),
    ]


def added_features(text: str, context: Context) -> list[Feature]:
    """The features of a word that the titler adds by itself, such as "fix"."""
    return [
        ("added", text, context.trouble),
        ("added and said", text, text in context.prompt),
        ("added and echoed", text, text in context.reply[:400], bool(context.reply)),
    ]


def added_chance(text: str, context: Context) -> float:
    """The chance of a word that the titler adds by itself."""
    return chance(total(WEIGHTS.word, added_features(text, context)))


def rate(clauses: list[Clause], context: Context) -> None:
    """Fill in the `chances` of each clause."""
    model = WEIGHTS.word
    for clause in clauses:
        base = total(model, shared_features(clause, context))
        clause.chances = [chance(base + own) for own in totals(model, features(clause, context))]
