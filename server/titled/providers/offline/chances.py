"""How likely each word of a conversation is to be in its title."""

from collections.abc import Iterator

from msgspec import Struct

from titled.providers.offline.clauses import Clause
from titled.providers.offline.weights import WEIGHTS, chance, total
from titled.providers.offline.words import Word

_READ = 3000
_CONTENT = "NJVGEFA"
_STEPS = "0123344555" + "6" * 10 + "7" * 20 + "8" * 40 + "9" * _READ


class Context(Struct, gc=False):
    """A prompt and what followed it, in lower case, to look words up in."""

    prompt: str
    reply: str
    language: str
    length: str
    trouble: bool


def step(number: int) -> str:
    """A count on a scale that is fine near zero and coarse far from it."""
    return _STEPS[number]


def context_of(
    prompt: str, reply: str, clauses: list[Clause], language: str, trouble: bool
) -> Context:
    """The context of a prompt whose clauses are `clauses`."""
    length = step(sum([len(clause.words) for clause in clauses]))
    return Context(prompt[:_READ].lower(), reply[:_READ].lower(), language, length, trouble)


def features(
    clauses: list[Clause], context: Context
) -> Iterator[tuple[list[str], list[list[str]]]]:
    """For each clause, the features that its words share, and those of each word."""
    position = things = verbs = 0
    zone = ""
    for clause in clauses:
        sentence, words, tags = clause.sentence, clause.words, f"^{clause.tags}$"
        from_reply = sentence.zone == "reply"
        if from_reply and zone != "reply":
            position = things = verbs = 0
        zone = sentence.zone
        rows = []
        before, governor, links = clause.lead, "", 0
        for at, word in enumerate(words):
            tag = tags[at + 1]
            position += 1
            if tag in _CONTENT:
                things += tag in "NJ" and tags[at] not in "NJ"
                verbs += tag in "VG"
                row = [
                    *word.features,
                    f"tags {tags[at : at + 3]}",
                    f"before {before}",
                    f"after {words[at + 1].name if at + 1 < len(words) else ''}",
                    f"governor {governor}",
                    f"position {_STEPS[position]} {tag} {from_reply}",
                    f"phrases {_STEPS[verbs if tag in 'VG' else things]} {tag} {from_reply}",
                    f"links {links} {tags[1]} {tag}",
                    f"crowd {context.length} {tag} {word.rarity // 2}",
                    f"count {_STEPS[context.prompt.count(word.stem)]} {word.rarity // 2} {from_reply}",
                    f"zone {zone} {word.form} {clause.determiners[at] and 'd'}",
                ]
                rows.append(
                    row + _echo(word, tag, context.reply, from_reply) if context.reply else row
                )
            else:
                links += links < 3
                rows.append([f"small {word.name}", f"small {tags[at : at + 3]}"])
            before = word.name
            if tag in "VGpA":
                governor = before
        yield _shared(clause, context), rows


def _shared(clause: Clause, context: Context) -> list[str]:
    sentence = clause.sentence
    return [
        f"length {sentence.zone} {context.length} {bool(context.reply)}",
        f"sentence {sentence.zone} {_STEPS[sentence.index]} {sentence.last}",
        f"clause {_STEPS[clause.index]} {sentence.index == 0}",
        f"words {_STEPS[len(clause.words)]}",
        f"ending {sentence.ending} {sentence.index == 0}",
        f"under {sentence.under}",
        f"lead {clause.lead}",
        f"opens {clause.opener}{clause.tags[0]}",
        f"closer {clause.closer}",
        f"first {clause.words[0].name}",
        f"role {clause.in_role}",
        f"language {sentence.language == context.language} {sentence.language == 'zh'}",
    ]


def _echo(word: Word, tag: str, reply: str, from_reply: bool) -> list[str]:
    """How early and how often the reply uses a word."""
    stem = f" {word.stem}" if len(word.stem) < 3 and word.form != "han" else word.stem
    first = reply.find(stem)
    where = "never" if first < 0 else _STEPS[first // 25]
    return [
        f"echo {where} {tag == 'N'} {from_reply}",
        f"echoes {_STEPS[reply.count(stem)]} {word.rarity // 2} {len(reply) // 1000}",
    ]


def added_features(word: Word, context: Context) -> list[str]:
    """The features of a word that the titler adds by itself, such as "Fix"."""
    said, echoed = word.stem in context.prompt, word.stem in context.reply[:400]
    return [
        f"added {word.key} {context.trouble}",
        f"added {word.key} said {said}",
        f"added {word.key} echoed {echoed} {bool(context.reply)}",
    ]


def rate(clauses: list[Clause], context: Context) -> None:
    """Fill in the `chances` of each clause."""
    model = WEIGHTS.word
    for clause, (shared, rows) in zip(clauses, features(clauses, context), strict=True):
        base = total(model, shared)
        clause.chances = [chance(base + total(model, row)) for row in rows]
