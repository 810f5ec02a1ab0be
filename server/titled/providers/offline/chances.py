"""How likely each word of a conversation is to be in its title."""

from collections.abc import Iterator

from msgspec import Struct

from titled.providers.offline.clauses import Clause
from titled.providers.offline.weights import WEIGHTS, Feature, chance, total
from titled.providers.offline.words import Word

_READ = 2000
_CONTENT = "NJVGEFA"
# A count on a scale that is fine near zero and coarse far from it.
STEPS = [0, 1, 2, 3, 3, 4, 4, 5, 5, 5] + [6] * 10 + [7] * 20 + [8] * 40 + [9] * _READ


class Context(Struct, gc=False):
    """A prompt and what followed it, in lower case, to look words up in."""

    prompt: str
    reply: str
    language: str
    length: int
    trouble: bool


def context_of(prompt: str, reply: str, clauses: list[Clause], language: str) -> Context:
    """The context of a prompt whose clauses are `clauses`."""
    length = STEPS[sum([len(clause.words) for clause in clauses])]
    trouble = any(clause.sentence.trouble for clause in clauses if clause.sentence.index < 3)
    return Context(prompt[:_READ].lower(), reply[:_READ].lower(), language, length, trouble)


def features(
    clauses: list[Clause], context: Context
) -> Iterator[tuple[list[Feature], list[list[Feature]]]]:
    """For each clause, the features that its words share, and those of each word."""
    position = things = verbs = 0
    from_reply = False
    asks = any(clause.intent == "asks" and clause.sentence.zone != "reply" for clause in clauses)
    for clause in clauses:
        if clause.sentence.zone == "reply" and not from_reply:
            from_reply, position, things, verbs = True, 0, 0, 0
        tags = f"^{clause.tags}$"
        names = [clause.lead, *[word.name for word in clause.words], ""]
        rows: list[list[Feature]] = []
        governor = ""
        for at, word in enumerate(clause.words):
            tag = tags[at + 1]
            position += 1
            if tag in _CONTENT:
                is_verb = tag in "VG"
                verbs += is_verb
                things += tag in "NJ" and tags[at] not in "NJ"
                row: list[Feature] = [
                    *word.features,
                    ("tags", tags[at : at + 3]),
                    ("before", names[at]),
                    ("after", names[at + 2]),
                    ("governor", governor),
                    ("position", STEPS[position], tag, from_reply),
                    ("phrases", STEPS[verbs if is_verb else things], tag, from_reply),
                    ("crowd", context.length, tag, word.form == "lower"),
                    ("count", STEPS[context.prompt.count(word.stem)], word.rarity, from_reply),
                ]
                rows.append(row + _echo(word, context.reply, from_reply) if context.reply else row)
            else:
                rows.append([("small", word.name), ("small", tags[at : at + 3])])
            if tag in "VGpA":
                governor = word.name
        yield [*_shared(clause, context), ("intent", clause.intent, asks, position < 12)], rows


def _shared(clause: Clause, context: Context) -> list[Feature]:
    sentence = clause.sentence
    return [
        ("length", sentence.zone, context.length, bool(context.reply)),
        ("sentence", sentence.zone, STEPS[sentence.index], sentence.last),
        ("clause", STEPS[clause.index], sentence.index == 0),
        ("words", STEPS[len(clause.words)], clause.closer),
        ("ending", sentence.ending, sentence.under),
        ("lead", clause.lead),
        ("opens", clause.opener, clause.tags[0], clause.intent),
        ("first", clause.words[0].name),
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


def added_features(word: Word, context: Context) -> list[Feature]:
    """The features of a word that the titler adds by itself, such as "Fix"."""
    return [
        ("added", word.key, context.trouble),
        ("added and said", word.key, word.stem in context.prompt),
        ("added and echoed", word.key, word.stem in context.reply[:400], bool(context.reply)),
    ]


def rate(clauses: list[Clause], context: Context) -> None:
    """Fill in the `chances` of each clause."""
    model = WEIGHTS.word
    for clause, (shared, rows) in zip(clauses, features(clauses, context), strict=True):
        base = total(model, shared)
        clause.chances = [chance(base + total(model, row)) for row in rows]
