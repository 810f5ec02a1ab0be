"""Turn sentences into clauses: runs of words that a title may be cut from."""

import re

from msgspec import Struct

from titled.providers.offline import chinese, english
from titled.providers.offline.pastes import ERRORS, POINTS
from titled.providers.offline.sentences import Sentence
from titled.providers.offline.words import Word, lexicon

# Commas stay in a title only between the short items of a list.
_LIST = re.compile(r"(?<=[NVJ])(?:,d?[JNVE]{1,3})+,?c|(?<=N)(?:,N{1,2}){2,}(?=\|?$)")
# "Phase 2: clean up" stays whole.
_LABEL = re.compile(r"[JNV]{1,2}N\|")
_OPENING_ARTICLE = re.compile(r"(?<![Npond])d")
_RUN = re.compile(r"[^|,lsiR]+")


class Clause(Struct, gc=False):
    """The words that a title keeps, with their tags and the determiner dropped before each.

    `opener` and `closer` are the tags that bound the clause; `lead` is the opener's word.
    """

    sentence: Sentence
    index: int
    words: list[Word]
    tags: str
    determiners: list[str]
    opener: str
    closer: str
    lead: str
    intent: str
    chances: list[float] = []

    @property
    def place(self) -> tuple[int, int]:
        """Orders the clauses of a message."""
        return self.sentence.index, self.index


def clauses_of(sentences: list[Sentence]) -> list[Clause]:
    """The clauses of `sentences`. Of a paste's point, only the first is wanted."""
    return [
        clause
        for sentence in sentences
        for clause in _of_sentence(sentence)[: 1 if sentence.zone in POINTS else None]
    ]


def _tags(sentence: Sentence) -> str:
    """The tag of each word in its place."""
    words = sentence.words
    if sentence.zone in ("link", "code"):
        return "N" * len(words)
    if sentence.language == "en":
        tags = english.retag(words, verbatim=sentence.zone in ERRORS)
    elif sentence.language == "zh":
        tags = chinese.retag(words)
    else:
        tags = _OPENING_ARTICLE.sub("f", "".join([word.tag for word in words]).replace("K", "N"))
    if words[2:] and (label := _LABEL.match(tags)) and words[label.end() - 1].key in (":", "："):
        tags = f"{'N' * (label.end() - 1)}:{tags[label.end() :]}"
    if "," in tags:
        tags = _LIST.sub(lambda items: items[0].replace(",c", "fc").replace(",", ";"), tags)
    return tags


def _of_sentence(sentence: Sentence) -> list[Clause]:
    words, tags = sentence.words, _tags(sentence)
    marked = lexicon(sentence.language).marked
    is_error = sentence.zone in ERRORS
    is_fault = "nG" in tags or not marked["!"].isdisjoint([word.key for word in words])
    sentence.trouble = is_error or is_fault
    dropped = "" if is_error else "fkd" if sentence.language == "en" else "f"
    clauses: list[Clause] = []
    done = 0
    for run in _RUN.finditer(tags):
        start, end = run.span()
        if not run[0].strip("fkdtcp"):
            continue
        kept = [at for at in range(start, end) if tags[at] not in dropped]
        leading, done = slice(done, kept[0] + 1), end
        # Only a noun makes a title, but a verb like "review" can be lent to one.
        if not ("N" in run[0] or is_error or words[kept[0]].key in marked["&"]):
            continue
        clauses.append(
            Clause(
                sentence,
                len(clauses),
                words=[words[at] for at in kept],
                tags="".join([tags[at] for at in kept]),
                determiners=[words[at - 1].key if tags[at - 1 : at] == "d" else "" for at in kept],
                opener=tags[start - 1] if start else "^",
                closer=tags[end] if tags[end:].strip("|f") else "$",
                lead=words[start - 1].name if start else "",
                intent=_intent(words[leading], tags[leading], marked),
            )
        )
    return clauses


def _intent(words: list[Word], tags: str, marked: dict[str, frozenset[str]]) -> str:
    """What a clause is for, going by its first word and those that lead up to it."""
    if "R" in tags:
        return "role"
    leads = [word.key for word, tag in zip(words, tags, strict=True) if tag == "l"]
    if not marked["%"].isdisjoint([words[-1].key, *leads[-1:]]):
        return "prepares"
    if not marked["?"].issuperset(leads):
        return "asks"
    if "i" in tags or leads:
        return "tells"
    return "orders" if tags[-1] in "VwQB" else "states"
