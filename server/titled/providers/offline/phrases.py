"""Find the whole phrases of a clause."""

from itertools import accumulate

from msgspec import Struct

from titled.providers.offline import grammar
from titled.providers.offline.clauses import Clause
from titled.providers.offline.words import lexicon

POINTS = ("error", "exception", "code", "link")
_MOST_UNSPACED_WORDS = 12
_MOST_TOKENS = 22
_IDLE = 0.15


class Phrase(Struct, gc=False):
    """The words of a clause from `start` to `end`.

    They make `size` tokens, of which `hits` are expected to be in a person's title.
    """

    clause: Clause
    start: int
    end: int
    shape: str
    pattern: str
    hits: float
    size: int

    @property
    def tags(self) -> str:
        """The tags of the phrase's words."""
        return self.clause.tags[self.start : self.end]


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


def phrases_of(clause: Clause, most_words: int) -> list[Phrase]:
    """Every whole phrase of `clause` that is short enough."""
    language, zone = clause.sentence.language, clause.sentence.zone
    words, tags = clause.words, f"^{clause.tags}$"
    starts, ends = [], []
    for at in range(len(words) + 1):
        opens, closes = grammar.edge(language, tags[at : at + 2])
        if at < len(words) and clause.determiners[at] and tags[at] == "N":
            opens, closes = True, False
        if opens:
            starts.append(at)
        if closes:
            ends.append(at)
    if zone in POINTS:
        starts = [0]
        ends = sorted({*ends, 1}) if zone == "exception" else ends
    sizes = [0, *accumulate([word.size for word in words])]
    hits = [0.0, *accumulate([w.size * c for w, c in zip(words, clause.chances, strict=True)])]
    longest = _MOST_UNSPACED_WORDS if language in ("zh", "ja") else most_words
    found = []
    for start in starts:
        for end in ends:
            size = sizes[end] - sizes[start]
            if start < end <= start + longest and size <= _MOST_TOKENS:
                shape, pattern = grammar.shape(language, tags[start + 1 : end + 1], tags[end + 1])
                if zone in POINTS:
                    shape, pattern = zone, ""
                if shape:
                    gained = hits[end] - hits[start]
                    found.append(Phrase(clause, start, end, shape, pattern, gained, size))
    return found
