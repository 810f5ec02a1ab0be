"""Settle what each Chinese word is from its neighbours."""

import re

from titled.providers.offline.words import Word

_RULES = [
    # A modal or question word leads up to the ask, unless a subject stands before it.
    (re.compile(r"(?<=[Nu])m|(?<=[Nu]f)m"), "f"),
    (re.compile(r"m|(?<![Nu])w|w(?![fl]*[VApnN])"), "l"),
    # 帮我 may stand between 把's object and its verb.
    (re.compile(r"(B[Necuf]+)l"), r"\1f"),
    # A verb is a noun after 的, and so is one that opens an object.
    (re.compile(r"(?<=e)V(?![Nf]*e)|(?<=[BA])V(?=N)"), "N"),
    # 的 and 给 do nothing at the edge of a clause.
    (re.compile(r"(?<![NVEAubn])e|e(?!f*[NVnbEA])|(?<=[Ne])p(?=V(?:[^Ne]|$))"), "f"),
]


def retag(words: list[Word]) -> str:
    """The tag of each word in its place."""
    tags = "".join([word.tag for word in words]).replace("K", "N")
    for rule, tag in _RULES:
        tags = rule.sub(tag, tags)
    # A title writes "React 组件" for "React 的组件".
    return "".join(
        [
            "f"
            if tag == "e" and words[at - 1].form != "han" and words[at + 1].form == "han"
            else tag
            for at, tag in enumerate(tags)
        ]
    )
