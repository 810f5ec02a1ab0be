"""Which runs of a clause's words read as a whole phrase, judged by their tags alone."""

import re
from functools import cache, lru_cache

from msgspec import Struct

_NOUN_PHRASE = re.compile("[JN]*N")


class Grammar(Struct, frozen=True):
    """Patterns over tags. "^" and "$" stand for the edges of the clause, "d" for a determiner.

    `opens` matches the tags on both sides of a phrase's start, and `closes` of its end.
    `broken` finds what spoils a phrase (followed by "/" and the next tag); `shapes` names it.
    """

    opens: str
    closes: str
    broken: str
    shapes: str


_ENGLISH = Grammar(
    opens=r"[\^tcaw:]V|[\^poWcb:]G|[^NJ;a][NJ]|dN|dJ|JN|\^[wQEnm]|[VN]w",
    closes=r"N[^NJua]|N[a]|[JEGFVuar][$]|[JuarE][pWc]|G[pWc]|F[Wc]|[ur]t",
    broken=(
        r"[TWw][^VFGEbmQ]*/"  # a clause is opened, and its verb never comes
        r"|^w?Q[^VGEJ]*/[^$]"
        r"|.[VGpct][JN]*N/[Fbmn]"  # what looks like an object is the next verb's subject
        r"|^[VG][JN]*N/[Fbmn]"
        r"|;[^c]*/"  # half a list
        r"|[tm][VG]/[^$]|[pc][JE]/"
        r"|^[JN][^QtcmT;]*[JN]c?V"
    ),
    shapes=(
        r"(?P<question>[wQ])|(?P<claim>[JNG][^TWVw]*[Fbmn]|[nm])|(?P<action>V)"
        r"|(?P<doing>G)|(?P<done>E)|(?P<thing>[JN])"
    ),
)
_CHINESE = Grammar(
    opens=r"[^npV][VA]|[^N]N|.B|[\^cw]p|\^[nE]",
    closes=r"N[$VAcpBnbw:u]|[VE][$c]",
    broken=r"[Bpw][^VAEn]*/|^N+e?N*c?V/c|[VA].*/[unb]",
    shapes=r"(?P<action>[VA]|[Bp].*[VA])|(?P<claim>.*[nbEAB])|(?P<thing>.)",
)
# Japanese and Korean put the verb last, so a phrase may begin at any word.
_VERB_LAST = Grammar(
    opens=r"[\^po]N", closes=r"N[$p]", broken=r"p.*/p|pN+o?/[^$]", shapes=r"(?P<phrase>.)"
)
_KOREAN = Grammar(opens=r".N", closes=r"N.", broken=r"(?!)", shapes=r"(?P<phrase>.)")
_OTHER = Grammar(opens=r"\^[Nn]|[dp]N", closes=r"N[$po]", broken=r"(?!)", shapes=r"(?P<phrase>.)")
_GRAMMARS = {"en": _ENGLISH, "zh": _CHINESE, "ja": _VERB_LAST, "ko": _KOREAN}


@cache
def _patterns(language: str) -> list[re.Pattern[str]]:
    grammar = _GRAMMARS.get(language, _OTHER)
    return list(map(re.compile, (grammar.opens, grammar.closes, grammar.broken, grammar.shapes)))


@cache
def edge(language: str, pair: str) -> tuple[bool, bool]:
    """Whether a phrase can open, and whether one can close, between two tags."""
    opens, closes, _, _ = _patterns(language)
    return bool(opens.fullmatch(pair)), bool(closes.fullmatch(pair))


@lru_cache(maxsize=4096)
def shape(language: str, tags: str, after: str) -> tuple[str, str]:
    """What kind of phrase `tags` make before the tag `after`, if any, and its outline."""
    _, _, broken, shapes = _patterns(language)
    found = None if "N" not in tags or broken.search(f"{tags}/{after}") else shapes.match(tags)
    return (found and found.lastgroup) or "", _NOUN_PHRASE.sub("N", tags)
