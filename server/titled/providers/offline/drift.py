"""Judge whether a prompt leaves the subject of the prompts before it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from math import inf

from msgspec import Struct

from titled.providers.offline import pastes
from titled.providers.offline.chances import STEPS
from titled.providers.offline.segment import language_of, words_of
from titled.providers.offline.weights import WEIGHTS, Feature, Model, total
from titled.providers.offline.words import Word, lexicon
from titled.text.masking import MASK

_STANDS_ALONE = ("stands alone",)
_OPENING = 500
_RECALLED = 2000
_RECALLED_REPLIES = 3
_PASTE = re.compile(r"```|\n\s+at |Traceback|Error\b|[;{}]\n")
_LEAD_INS = ("now", "next", "ok", "okay", "thanks", "great", "let's")
_PLACES = ("repo", "repository", "project", "app", "codebase")
_SUBJECT_TAGS = "NUVZSGEJ"


class Gist(Struct, frozen=True, gc=False):
    """What a prompt is about: its stems, each weighed by rarity, and the manner of its wording."""

    terms: dict[str, int]
    manner: list[Feature]
    language: str
    is_paste: bool
    is_bare_error: bool
    leans_back: bool
    turns_away: bool

    @property
    def names_subject(self) -> bool:
        """Whether the prompt could open a topic, as "continue" or a pasted error cannot."""
        return len(self.terms) > 1 and not self.is_bare_error


@lru_cache(maxsize=64)
def _gist(opening: str) -> Gist:
    language = language_of(opening)
    known = lexicon(language)
    words = words_of(opening, language)
    terms = {
        term: word.rarity
        for word in words
        if word.tag in _SUBJECT_TAGS and word.key not in known.marked["+"]
        for term in _terms(word)
    }
    # "Now" and "thanks" lead into a new subject as often as into a follow-up.
    said = [word for word in words[:40] if word.tag not in "|," and word.key not in _LEAD_INS]
    small = {word.name for word in said if word.tag != "N"}
    manner: list[Feature] = [("opens", word.name) for word in said[:1]]
    manner += [("says", name) for name in sorted(small)]
    paste = _PASTE.search(opening)
    lowered = opening[:100].lower()
    turns_away = any(sign in lowered for sign in known.marked[">"])
    is_paste = paste is not None and paste.start() < 200
    leans_back = any(
        word.key in known.marked["<"] and after.key not in _PLACES
        for word, after in zip(said, [*said[1:], *said[-1:]], strict=True)
    )
    return Gist(terms, manner, language, is_paste, _is_bare_error(opening), leans_back, turns_away)


def _is_bare_error(opening: str) -> bool:
    """Whether a prompt is an error with hardly a word of the person's own."""
    lines, points = pastes.read(opening)
    written = sum([len(line.text) for line in lines if line.zone != "amid"])
    return written < 50 and any(point.zone in pastes.ERRORS for point in points)


def _terms(word: Word) -> list[str]:
    if word.form == "han":
        return [word.text[at : at + 2] for at in range(len(word.text) - 1)]
    if word.form == "number":
        return []
    # The ending of a long word may differ where its subject does not.
    return [
        part[:7] for part in re.split(r"[\W_]+", word.stem) if len(part) > 2 or word.form == "upper"
    ]


def gist_of(prompt: str) -> Gist:
    """The gist of a prompt's opening."""
    return _gist(prompt[:_OPENING].replace(MASK, " "))


def _shared(terms: dict[str, int], text: str) -> int:
    """The share of the weight of `terms` that `text` has too, in eighths."""
    found = sum([weight * weight for term, weight in terms.items() if term in text])
    whole = sum([weight * weight for weight in terms.values()])
    return -(-8 * found // (whole or 1))


def features(topic: Sequence[str], replies: Sequence[str]) -> list[Feature]:
    """How the last prompt of `topic` stands to what came before it."""
    new, last, first = gist_of(topic[-1]), gist_of(topic[-2]), gist_of(topic[0])
    *older, previous, text = [prompt[:_RECALLED].lower() for prompt in topic]
    answers = [*replies[:1], *replies[1:][-_RECALLED_REPLIES:]]
    answered = " ".join([reply[: 2 * _RECALLED] for reply in answers]).lower()
    asked = " ".join([*older, previous])
    said = f"{asked} {answered}"
    rare = [term in said for term, weight in new.terms.items() if weight > 2]
    levels = {
        "terms": STEPS[len(new.terms)],
        "in prompts": _shared(new.terms, asked),
        "in all": _shared(new.terms, said),
        "said": STEPS[len(said) // 500],
        "recalls first": _shared(first.terms, text),
        "recalls last": _shared(last.terms, text),
        "rare and old": STEPS[sum(rare)],
        "rare and new": STEPS[len(rare) - sum(rare)],
        "prompts": STEPS[min(len(topic), 9)],
    }
    if older and len(last.terms) > 2:
        # A turn that went unnoticed shows when the next prompt stays away from the old subject too.
        before = " ".join([*older, answers[0][: 2 * _RECALLED].lower() if answers else ""])
        levels["both away"] = 8 - max(_shared(last.terms, before), _shared(new.terms, before))
    enough = len(rare) > (1 if new.language in ("en", "zh") else 2)
    is_fresh = enough and not any(rare) and levels["in prompts"] < 2
    return [
        _STANDS_ALONE if is_fresh and not (new.leans_back or new.is_paste) else ("leans back",),
        ("always",),
        # Each level passed is a feature, so that near levels get near sums.
        *[(name, passed) for name, level in levels.items() for passed in range(level)],
        ("same language", new.language in (first.language, last.language)),
        ("paste", new.is_paste),
        *new.manner,
    ]


def has_moved(topic: Sequence[str], replies: Sequence[str]) -> bool:
    """Whether the last prompt of `topic` opens another subject."""
    new = gist_of(topic[-1])
    return new.names_subject and (
        new.turns_away or merit(WEIGHTS.drift, features(topic, replies)) > 0
    )


def is_aside(opening: str, prompt: str, answer: str) -> bool:
    """Whether a `prompt` that seemed new belongs to the subject of `opening` after all."""
    old, new, said = gist_of(opening), gist_of(prompt), answer[:_RECALLED].lower()
    # A short follow-up in another language shares no words, but that says nothing of its subject.
    is_translated = new.leans_back and new.language != old.language and len(new.terms) < 10
    return is_translated or _shared(old.terms, said) > max(2, _shared(new.terms, said))


def merit(model: Model, found: list[Feature]) -> float:
    """Above zero for a new subject. A whole request that shares nothing always is one."""
    return inf if _STANDS_ALONE in found else total(model, found)
