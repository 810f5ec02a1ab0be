"""Find the whole phrases of a clause."""

import re
from bisect import bisect

from msgspec import Struct, structs

from titled.providers.offline import grammar
from titled.providers.offline.clauses import Clause
from titled.providers.offline.pastes import POINTS
from titled.providers.offline.words import lexicon

_MOST_UNSPACED_WORDS = 12
_MOST_TOKENS = 22
# What a long clause can lose from its middle: "the icon [on the home page] is not centred", and
# "add a button [and its logic] to export orders".
_MIDDLE = re.compile(r"[JN]*N((?:[po][JN]*N)+)[Fbmn]|t?V[JN]*N(c[JN]*N)[tp]")
_IDLE = 0.1
# A phrase that opens or closes its clause reads better, so it is shortlisted more easily.
_HEAD_START = 0.025


class Phrase(Struct, gc=False):
    """The words of a clause from `start` to `end`.

    They make `size` tokens, of which `hits` are expected to be in a person's title. `pattern` is
    `tags` with each noun phrase as one N, and `promise` orders phrases for the shortlist.
    """

    clause: Clause
    start: int
    end: int
    tags: str
    shape: str
    pattern: str
    hits: float
    size: int
    promise: float
    # Whether a longer phrase of the clause would fit that ends, or starts, where this one does.
    widens_left: bool = False
    widens_right: bool = False


def drop_idle_modifiers(clause: Clause) -> None:
    """Remove the adjectives and adverbs that a person would hardly put in a title."""
    if clause.sentence.language != "en" or clause.sentence.zone in POINTS:
        return
    if "J" not in clause.tags and "a" not in clause.tags:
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


def without_middle(clause: Clause) -> Clause | None:
    """A copy of an English clause less what stands between its two main parts, if anything does."""
    found = _MIDDLE.match(clause.tags) if clause.sentence.language == "en" else None
    if found is None:
        return None
    start, end = found.span(found.lastindex or 0)
    return structs.replace(
        clause,
        words=clause.words[:start] + clause.words[end:],
        tags=clause.tags[:start] + clause.tags[end:],
        determiners=clause.determiners[:start] + clause.determiners[end:],
        chances=clause.chances[:start] + clause.chances[end:],
    )


def phrases_of(clause: Clause, most_words: int, usual_size: int) -> list[Phrase]:
    """Every whole phrase of `clause` that is short enough."""
    language, zone = clause.sentence.language, clause.sentence.zone
    tags = f"^{clause.tags}$"
    starts, ends = _edges(clause, tags)
    sizes, hits = [0], [0.0]
    for word, chance in zip(clause.words, clause.chances, strict=True):
        sizes.append(sizes[-1] + word.size)
        hits.append(hits[-1] + word.size * chance)
    longest = _MOST_UNSPACED_WORDS if language in ("zh", "ja") else most_words
    found: list[Phrase] = []
    reached = set()
    for start in starts:
        for end in ends[bisect(ends, start) : bisect(ends, start + longest)]:
            inner, size = tags[start + 1 : end + 1], sizes[end] - sizes[start]
            shape, pattern = grammar.shape(language, tags[start], inner, tags[end + 1])
            if zone in POINTS:
                shape, pattern = zone, ""
            if shape and (size <= _MOST_TOKENS or language == "th"):
                if found and found[-1].start == start:
                    found[-1].widens_right = True
                gained = hits[end] - hits[start]
                whole = (start == 0) + (end == len(clause.tags)) / 2
                promise = gained / (size + usual_size) + _HEAD_START * whole
                found.append(
                    Phrase(
                        clause,
                        start,
                        end,
                        inner,
                        shape,
                        pattern,
                        gained,
                        size,
                        promise,
                        end in reached,
                    )
                )
                reached.add(end)
    return found


def _edges(clause: Clause, tags: str) -> tuple[list[int], list[int]]:
    """Where a phrase can start, and where one can end."""
    zone = clause.sentence.zone
    starts, ends = grammar.edges(clause.sentence.language, tags)
    if zone in POINTS:
        whole = len(clause.words) if clause.tags[-1] not in "ptocm" else 1
        return [0], sorted({*ends, whole, 1 if zone == "exception" else whole})
    if "JN" in tags:
        vital = lexicon("en").marked["*"]
        starts = [at for at in starts if tags[at] != "J" or clause.words[at - 1].key not in vital]
    return starts, ends
