"""Settle what each English word is from its neighbours, and put it in headline form.

Beyond the tags in `words.py`, F is a finite verb and Q the auxiliary that opens a question.
"""

import re

from titled.providers.offline.weights import RAREST
from titled.providers.offline.words import Word, word_of

_NOUNISH = "NKJUZ"
_OBJECT = "dDrk"
_FINITE = "bhymxXS"
_ROLE = re.compile("pd[^V,il]*")
# After a subject these are verbs like any other, and not a way to lead up to the ask.
_PLAIN_VERBS = ("need", "want", "see", "know", "got", "says", "seem", "seems", "getting", "having")
_STATES = ("exist", "have", "contain", "belong", "support")
_DOUBLES = re.compile(r"^[^aeiou]*[aeiou][^aeiouwxy]$|(?:mit|gin|cur|fer|set|run|bug|mat|rol)$")


def retag(words: list[Word], verbatim: bool) -> list[str]:
    """The tag of each word in its place. Unless `verbatim`, "does not close" becomes "not closing"."""
    raw = "".join([word.tag for word in words]) + "||"
    tags: list[str] = []
    before = "|"
    # Whether the clause has had its verb, and whether a question's auxiliary still awaits one.
    has_verb = inverted = asks = causes = False
    for at, word in enumerate(words):
        tag, after = word.tag, raw[at + 1]
        if tag == "N" and after in "dD" and before in "|tml" and word.key.isalpha():
            tag = "V" if word.rarity == RAREST else tag  # unknown, but placed like a verb
        if tag in "Npto" or tag != word.tag:
            has_verb |= tag == "V"
            tags.append(before := tag)
            continue
        if after in "fa":
            after = raw[at + 2]
        if tag == "d" and word.key in ("these", "those") and after not in _NOUNISH + "GE":
            tag = "r"
        elif tag == "c" and at and tags[-1] in "df" and before in "dV":
            # The modifier before it was dropped, as in "a simple and clean page".
            tag = "f" if raw[at - 1] == "d" or after == "J" else tag
        elif tag == "d" and before == "N" and _has_finite(raw[at + 1 :].lstrip("J")):
            tag = ","  # left out of "when I save a file the editor freezes"
        elif tag in "Jdfk":
            is_noun = tag == "J" and before in "dJ" and after in "|po" and len(word.key) > 8
            tag = "N" if is_noun else tag
        elif (
            ((tag == "," or word.key == "but") and _is_between_modifiers(raw, at))
            or (word.key == "so" and after == "J")
            or (word.key == "only" and before in "tlmi")
        ):
            tag = "f"
        elif word.key in ("get", "receive", "run into") and before == "i":
            tag = "l"
        elif tag in "UV":
            plural = words[at - 1].key.endswith("s")
            tag = _base_form(
                word,
                before,
                after,
                (inverted and not has_verb) or (causes and word.tag == "V"),
                plural,
                raw[at + 1 :],
            )
        elif tag in "ZS":
            tag = _s_form(tag, before, after, has_verb, raw[at + 1 :])
        elif tag in "GE":
            tag = _participle(tag, before, after)
        elif tag in _FINITE:
            tag = "Q" if asks and not has_verb else _auxiliary(tag, before, after, verbatim)
            tag = "l" if tag == "Q" and before == "|" and at and raw[at - 1] in "f|" else tag
            is_needed = inverted or "w" in tags[-6:]
            if (tag == "f" and is_needed) or (tag == "n" and words[at + 1].key in _STATES):
                tag = "m"
            inverted |= tag == "Q" and word.tag != "b" and not word.key.startswith(("is", "are"))
            if tag == "n":
                words[at] = word_of("not", "en")
                _make_gerund(words, at + 1)
        elif tag in "DT":
            points = after in _NOUNISH + "GE" and (tag == "D" or before not in "NJ,")
            tag = "d" if points and word.key != "which" else "T" if before in "N," else "r"
            if word.key in ("which", "who") and before in "|l":
                tag = "w"
        elif tag == "l" and before in "Np" and word.key in _PLAIN_VERBS:
            tag = "G" if word.key.endswith("ing") else "F"
        elif word.key == "never" and before in "|,s":
            tag = "R"
        elif tag == "K" or (tag == "l" and before in "dJ" and " " not in word.key):
            tag = "N"
        tags.append(tag)
        if tag in "|,lsiWT":
            has_verb = inverted = asks = causes = False
        has_verb |= tag in "VFb"
        causes |= word.key == "make"
        asks = (asks and tag != "Q") or (tag == "w" and word.key not in ("why", "how", "where"))
        if tag not in "fa":
            before = tag
    # "As a biographer" is who is to answer, not what about.
    role = _ROLE.match("".join(tags)) if words and words[0].key == "as" else None
    return ["f"] * role.end() + tags[role.end() :] if role else tags


def _is_between_modifiers(raw: str, at: int) -> bool:
    """Whether a comma stands as in "a small, fast app", where either side may have been dropped."""
    return at > 1 and raw[at - 1] in "Jdf" and raw[at + 1] in "Jf" and raw[at + 2] in _NOUNISH


def _make_gerund(words: list[Word], at: int) -> None:
    while at < len(words) and words[at].tag in "fa":
        at += 1
    if at < len(words) and words[at].tag in "UV" and " " not in words[at].key:
        verb = words[at].key
        if _DOUBLES.search(verb):
            verb += verb[-1]
        words[at] = word_of(f"{verb if verb[-2:] == 'ee' else verb.removesuffix('e')}ing", "en")


def _base_form(word: Word, before: str, after: str, awaited: bool, plural: bool, rest: str) -> str:
    """Whether a word like "build" is the verb or a noun."""
    if before in "dJop" or (word.form != "lower" and before in "NVG"):
        return "N"
    if word.tag == "V":
        if before == "V" and after in "NK":
            return "N"
        if before != "N" or awaited:
            return "V"
        # After a singular noun, a bare verb opens an order or belongs to a name like "git fetch".
        return "F" if plural else "V" if after in _OBJECT + "Ja" else "N"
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
