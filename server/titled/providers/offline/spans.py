"""Where the phrases that are worth rating can start and end."""

from collections.abc import Iterator

from titled.providers.offline import grammar
from titled.providers.offline.clauses import Clause
from titled.providers.offline.pastes import POINTS
from titled.providers.offline.words import lexicon

LONGEST = 12
_LONG_NAME = 5  # the name of a link stays whole unless it has this many words
# The least chance of a clause's best word, and of a phrase's edge, as a share of the best of all.
_CLAUSE, _EDGE = 0.4, 0.17
_IDLE = 0.12


def spans(clauses: list[Clause]) -> Iterator[tuple[Clause, list[int], list[int]]]:
    """The clauses worth a look, each with the places where a phrase can start, and can end."""
    best = max([max(clause.chances) for clause in clauses], default=0.0)
    for clause in clauses:
        sentence = clause.sentence
        if sentence.zone in ("link", "code"):
            ends = [at for at, word in enumerate(clause.words, 1) if word.tag not in "dptoc"]
            yield clause, [0], ends[-1:] if len(ends) < _LONG_NAME else ends[_LONG_NAME - 2 :]
        elif sentence.language != "en":
            yield clause, *grammar.edges(sentence.language, clause.tags)
        elif max(clause.chances) > best * _CLAUSE or is_always_weighed(clause):
            _drop_idle_modifiers(clause)
            yield clause, *_english_edges(clause, best * _EDGE)


def is_always_weighed(clause: Clause) -> bool:
    """A paste's point and a request may win with unlikely words."""
    return clause.sentence.zone in POINTS or clause.intent == "asks"


def longest(clause: Clause, most_words: int) -> int:
    """The most words that a phrase of `clause` may have."""
    return LONGEST if clause.sentence.language in ("zh", "ja") else min(most_words, LONGEST)


def _drop_idle_modifiers(clause: Clause) -> None:
    """Remove the adjectives and adverbs that a person would hardly put in a title."""
    if clause.sentence.zone in POINTS or ("J" not in clause.tags and "a" not in clause.tags):
        return
    vital = lexicon("en").marked["*"]
    for at in range(len(clause.tags) - 2, -1, -1):
        tags = clause.tags
        modifies = tags[at : at + 2] in ("JN", "JJ", "aV", "aF", "aJ", "aE", "aG")
        if modifies and clause.chances[at] < _IDLE and clause.words[at].key not in vital:
            if tags[at - 1 : at] in ("c", ";") or clause.words[at - 1].key in vital:
                continue
            clause.tags = tags[:at] + tags[at + 1 :]
            del clause.words[at], clause.chances[at], clause.determiners[at + 1]


def _english_edges(clause: Clause, floor: float) -> tuple[list[int], list[int]]:
    words, chances, vital = clause.words, clause.chances, lexicon("en").marked["*"]
    starts, ends = grammar.edges("en", clause.tags)
    return (
        [at for at in starts if not at or (chances[at] > floor and words[at - 1].key not in vital)],
        [at for at in ends if at == len(words) or (chances[at - 1] > floor and _parts(clause, at))],
    )


def _parts(clause: Clause, at: int) -> bool:
    """Whether a cut leaves sense, as in "Stripe [account]" but not "nursing [job]"."""
    words = clause.words
    is_compound = clause.tags[at - 1 : at + 1] == "NN"
    return not is_compound or words[at].tag == "K" or words[at - 1].form != "lower"
