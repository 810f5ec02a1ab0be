"""How likely each phrase is to be the title, or most of it, in log odds."""

from bisect import bisect
from functools import cache
from itertools import accumulate

from titled.providers.offline.chances import STEPS
from titled.providers.offline.clauses import Clause
from titled.providers.offline.spans import LONGEST, longest, spans
from titled.providers.offline.weights import WEIGHTS, Feature, total, totals, weights


def standing(clause: Clause) -> list[Feature]:
    """The features that all phrases of a clause share."""
    sentence = clause.sentence
    return [
        ("sentence", sentence.zone, STEPS[sentence.index], sentence.last),
        ("clause", clause.intent, STEPS[clause.index], sentence.ending),
        ("under", sentence.under, sentence.trouble),
    ]


def openings(clause: Clause, starts: list[int]) -> list[tuple[Feature, ...]]:
    """The features of each place where a phrase can start."""
    kind, words, chances = clause.sentence.kind, clause.words, clause.chances
    tags = f"{clause.opener}{clause.tags}$"
    return [
        (
            ("opens", kind, not at, tags[at : at + 3]),
            ("opens with", words[at].name),
            ("first chance", tags[at + 1], int(chances[at] * 8), clause.determiners[at] != ""),
            ("chance before", tags[at], int(chances[at - 1] * 6) if at else clause.lead),
        )
        for at in starts
    ]


def closings(clause: Clause, ends: list[int]) -> list[tuple[Feature, ...]]:
    """The features of each place where a phrase can end."""
    kind, words, chances = clause.sentence.kind, clause.words, [*clause.chances, 0.0, 0.0]
    tags = f"{clause.tags}${clause.closer}"
    return [
        (
            ("closes", kind, tags[at - 1 : at + 2]),
            ("closes with", words[at - 1].name),
            ("last chance", tags[at - 1], int(chances[at - 1] * 8)),
            ("chance after", tags[at], int((chances[at] + chances[at + 1]) * 5)),
        )
        for at in ends
    ]


def inside(clause: Clause) -> list[Feature]:
    """For each word, the feature that it gives to any phrase it is in."""
    kind = clause.sentence.kind
    pairs = zip(clause.tags, clause.chances, strict=True)
    return [("holds", kind, tag, int(chance * 10)) for tag, chance in pairs]


def lengths(kind: str, first: str) -> list[Feature]:
    """The feature of each length that a phrase can have, given its first tag."""
    return [("length", kind, first, length) for length in range(LONGEST + 1)]


@cache
def weights_of_lengths(kind: str, first: str) -> list[float]:
    """What each of `lengths` weighs."""
    return [WEIGHTS.phrase.get(feature, 0.0) for feature in lengths(kind, first)]


def merits(clauses: list[Clause], most_words: int) -> list[tuple[float, Clause, int, int]]:
    """Each phrase's merit, clause, start and end. A merit is a sum, so phrases share its terms."""
    model = WEIGHTS.phrase
    found = []
    for clause, starts, ends in spans(clauses):
        held = [0.0, *accumulate(weights(model, inside(clause)))]
        shared, most = total(model, standing(clause)), longest(clause, most_words)
        closed = [*zip(ends, totals(model, closings(clause, ends)), strict=True)]
        for start, opening in zip(starts, totals(model, openings(clause, starts)), strict=True):
            opened = shared + opening - held[start]
            by_length = weights_of_lengths(clause.sentence.kind, clause.tags[start])
            for end, closing in closed[bisect(ends, start) : bisect(ends, start + most)]:
                merit = opened + held[end] + closing + by_length[end - start]
                found.append((merit, clause, start, end))
    return found
