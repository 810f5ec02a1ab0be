"""Where a phrase can open and close, and what kind it is, judged by its words' tags alone."""

import re
from functools import cache, lru_cache

from msgspec import Struct

_NOUN_PHRASE = re.compile("[JN]*N")


class Grammar(Struct, frozen=True):
    """Patterns over tags. "^" and "$" stand for the edges of the clause.

    `opens` matches the tags on both sides of a phrase's start, and `closes` of its end.
    `flaws` names what may spoil a phrase (followed by "/" and the next tag), and `shapes` its kind.
    """

    opens: str
    closes: str
    flaws: str = "(?!)"
    shapes: str = "(?P<phrase>)"


_ENGLISH = Grammar(
    opens=r".[VFGNJw]|\^[QmaEn]",
    closes=r"[NJEGFVuar].",
    flaws=(
        r"(?P<clause_without_verb>[TWw][^VFGEbmQ]*/|^w?Q[^VGEJ]*/[^$])"
        r"|(?P<question_without_opening>^[^wQ].*Q)"
        r"|(?P<subject_as_object>(?:.[VGct]|^[VG].*p|^[VFG])[JNc]*N/[Fbmn])"
        r"|(?P<object_and_next_order>^(?=[JN])[^QtmT;]*[JN]c?V)"
        r"|(?P<of_what>N/o)"
        r"|(?P<done_by_what>[^bnTmQ]E/[pc]|^[VG].*NE/|^V.*NG/p)"
        r"|(?P<verb_without_object>[tm][VG]/[^$]|pG/[^$]|cVr?/|Tm?[FV]/)"
        r"|(?P<adjective_without_noun>[pc](?:J+|E)/|J/[JN])"
        r"|(?P<half_a_list>;[^c]*/[^$])"
    ),
    shapes=(
        r"(?P<question>[wQ])|(?P<claim>[JNG][^TWVw]*[Fbmn]|[nm])|(?P<action>a?[VF])"
        r"|(?P<doing>G)|(?P<done>E)|(?P<thing>)"
    ),
)
_CHINESE = Grammar(
    opens=r"[^npV][VA]|[^N]N|.B|[\^cw]p|\^[nE]",
    closes=r"N[$VAcpBnbw:u]|[VE][$c]|u[$]",
    flaws=(
        r"(?P<clause_without_verb>[Bpw][^VAEne]*/|^[Bp][^VAEn]*/|B[^VAE]*/)"
        r"|(?P<object_and_next_order>^N+e?N*c?V/c)"
        r"|(?P<subject_as_object>[VA].*/[unb])"
        r"|(?P<place_alone>^[^A]*u/)"
    ),
    shapes=r"(?P<action>[VA]|[Bp].*[VA])|(?P<claim>.*[nbEAB])|(?P<thing>)",
)
# Japanese and Korean put the verb last, so a phrase may begin at any word.
_VERB_LAST = Grammar(
    opens=r"[\^po]N", closes=r"N[$p]", flaws=r"(?P<half_a_clause>p.*/p|pN+o?/[^$])"
)
_KOREAN = Grammar(opens=r".N", closes=r"N.")
_OTHER = Grammar(opens=r"\^[Nn]|[dp]N", closes=r"N(?:[$po]|n\$)")
_GRAMMARS = {"en": _ENGLISH, "zh": _CHINESE, "ja": _VERB_LAST, "ko": _KOREAN}


class Form(Struct, frozen=True, gc=False):
    """`outline` is a phrase's tags with each noun phrase as one N. `flaw` may be empty."""

    shape: str
    outline: str
    flaw: str


@cache
def _patterns(language: str) -> list[re.Pattern[str]]:
    grammar = _GRAMMARS.get(language, _OTHER)
    patterns = (f"(?={grammar.opens})", f"(?={grammar.closes})", grammar.flaws, grammar.shapes)
    return [re.compile(pattern) for pattern in patterns]


@lru_cache(maxsize=1000)
def edges(language: str, tags: str) -> tuple[list[int], list[int]]:
    """Before which words of a clause a phrase can open, and close."""
    opens, closes, _, _ = _patterns(language)
    tags = f"^{tags}$"
    return [m.start() for m in opens.finditer(tags)], [m.start() for m in closes.finditer(tags)]


@lru_cache(maxsize=3000)
def form_of(language: str, tags: str, after: str) -> Form:
    """The form of a phrase whose next tag is `after`."""
    _, _, flaws, shapes = _patterns(language)
    shape, flaw = shapes.match(tags), flaws.search(f"{tags}/{after}")
    outline = _NOUN_PHRASE.sub("N", tags)
    return Form((shape and shape.lastgroup) or "", outline, (flaw and flaw.lastgroup) or "")
