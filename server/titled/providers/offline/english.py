"""Settle what each English word is from its neighbours, and put it in headline form.

Beyond the tags in `words.py`, F is a finite verb and Q the auxiliary that opens a question.
"""

import re

from titled.providers.offline.words import Word, word_of

_NOUNISH = "NKJUZ"
_OBJECT = "dDrk"
_FINITE = "bhymxXS"
_DOUBLES = re.compile(r"^[^aeiou]*[aeiou][^aeiouwxy]$|(?:mit|gin|cur|fer|set|run|bug|mat|rol)$")


def retag(words: list[Word], verbatim: bool) -> list[str]:
    """The tag of each word in its place. Unless `verbatim`, "does not close" becomes "not closing"."""
    raw = "".join([word.tag for word in words]) + "||"
    tags: list[str] = []
    before = "|"
    # Whether the clause has had its verb, and whether a question's auxiliary still awaits one.
    has_verb = inverted = False
    for at, word in enumerate(words):
        tag, after = word.tag, raw[at + 1]
        if after in "fa":
            after = raw[at + 2]
        if tag in "NJdfk":
            tag = "N" if tag == "J" and before in "dJ" and after in "|,po" else tag
        elif word.key in ("get", "receive", "run into") and before == "i":
            tag = "l"
        elif tag in "UV":
            tag = _base_form(word, before, after, inverted and not has_verb, raw[at + 1 :])
        elif tag in "ZS":
            tag = _s_form(tag, before, after, has_verb, raw[at + 1 :])
        elif tag in "GE":
            tag = _participle(tag, before, after)
        elif tag in _FINITE:
            tag = _auxiliary(tag, before, after, verbatim)
            inverted |= tag == "Q" and word.tag != "b" and not word.key.startswith(("is", "are"))
            if tag == "n":
                words[at] = word_of("not", "en")
                _make_gerund(words, at + 1)
        elif tag in "DT":
            points = after in _NOUNISH + "GE" and (tag == "D" or before not in "NJ,")
            tag = "d" if points and word.key != "which" else "T" if before in "N," else "r"
            if word.key in ("which", "who") and before in "|l":
                tag = "w"
        elif tag == "K" or (tag == "l" and before in "dJ" and " " not in word.key):
            tag = "N"
        tags.append(tag)
        if tag in "|,lsiWT":
            has_verb = inverted = False
        has_verb |= tag in "VFb"
        if tag not in "fa":
            before = tag
    return tags


def _make_gerund(words: list[Word], at: int) -> None:
    while at < len(words) and words[at].tag in "fa":
        at += 1
    if at < len(words) and words[at].tag in "UV" and " " not in words[at].key:
        verb = words[at].key
        if _DOUBLES.search(verb):
            verb += verb[-1]
        words[at] = word_of(f"{verb if verb[-2:] == 'ee' else verb.removesuffix('e')}ing", "en")


def _base_form(word: Word, before: str, after: str, awaited: bool, rest: str) -> str:
    """Whether a word like "build" is the verb or a noun."""
    if before in "dJop" or (word.form != "lower" and before in "NVG"):
        return "N"
    if word.tag == "V":
        return "F" if before == "N" and not awaited else "V"
    if before in "NrE":
        if awaited and (after not in "UV"):
            return "V"
        return "F" if after in _OBJECT and before != "E" else "N"
    if after in _FINITE or after == "o" or before in "VGFbhQw":
        return "N"
    if before in "c,":
        return "V" if after in _OBJECT + "Ju" or (before == "," and after in _NOUNISH) else "N"
    if before in "|sW" and _has_finite(rest):
        return "V" if after in _OBJECT else "N"
    return "V"


def _has_finite(rest: str) -> bool:
    """Whether a finite verb follows the noun phrase that `rest` opens with."""
    return rest.lstrip("NKUZf")[0] in _FINITE


def _s_form(tag: str, before: str, after: str, has_verb: bool, rest: str) -> str:
    """Whether a word like "builds" is the verb or a plural."""
    if before not in "NrTic" or after in _FINITE or after == "o":
        return "N"
    if before in "Tir" or after in _OBJECT:
        return "F"
    if tag == "S":
        return "F"
    later = rest.partition("|")[0]
    is_verb = not has_verb and before == "N" and after in "NKJUuW"
    return "F" if is_verb and not any(finite in later for finite in _FINITE) else "N"


def _participle(tag: str, before: str, after: str) -> str:
    """Whether a word like "failing" or "saved" acts as a verb, or only describes a noun."""
    if before in "dJ":
        return "J" if tag == "E" or after in _NOUNISH else "N"
    if after in _NOUNISH and before in ("Vpot" if tag == "E" else "V"):
        return "J"
    return "N" if tag == "G" and before == "V" and after not in _OBJECT else tag


def _auxiliary(tag: str, before: str, after: str, verbatim: bool) -> str:
    """The tag of be, have, do or a modal. One that a headline leaves out becomes filler."""
    if verbatim:
        return "m" if tag != "b" else tag
    if before == "w" or (before == "|" and after in "dDNKir" and tag in "bym"):
        return "Q"
    if before in "il" or (before in "|,sc" and tag != "X"):
        return "R" if tag == "x" and before != "i" and before != "c" else "l"
    if tag == "x":
        return "n" if after in "UVGEJ" else "m"
    if tag == "b":
        return "f" if after in "GE" and before in "Nr" else "b"
    if tag in "hy":
        return "f" if after in "Eb" else "V" if before in "tm" else "F"
    return "m"
