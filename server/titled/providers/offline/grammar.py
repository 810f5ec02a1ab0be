"""Which runs of a clause's words read as a whole phrase, judged by their tags alone."""

import re
from functools import cache, lru_cache

from msgspec import Struct

_NOUN_PHRASE = re.compile("[JN]*N")


class Grammar(Struct, frozen=True):
    """Patterns over tags. "^" and "$" stand for the edges of the clause.

    `opens` matches the tags on both sides of a phrase's start, and `closes` of its end.
    `broken` finds what spoils a phrase (followed by "/" and the next tag); `shapes` names it.
    """

    opens: str
    closes: str
    broken: str
    shapes: str


_ENGLISH = Grammar(
    opens=r"[\^tcaw:]V|TF|(?<=T)mV|NV|[\^poWcb:]G|[^NJ;a][NJ]|JN|\^[wQEnm]|[VN]w",
    closes=r"N[^NJuar]|N[a]|[JEGFVuar][$]|[JuaE][pWc]|r[pWc]|G[pWc]|F[Wc]|[ur]t",
    broken=(
        r"[TWw][^VFGEbmQ]*/|^w?Q[^VGEJ]*/[^$]"  # a clause is opened, and its verb never comes
        r"|^[^wQ].*Q"  # a question without its question word
        # What looks like an object is the subject of the next verb.
        r"|(?:.[VGct]|^[VG].*p|^[VFG])[JN]*N/[Fbmn]"
        r"|^(?=[JN])[^QtmT;]*[JN]c?V"  # an object, and then the next order
        r"|[pto]N/o"  # "in the style", without of what
        r"|[^bnTmQ]E/[pc]|^[VG].*NE/|^V.*NG/p"  # "the data generated", without by what
        r"|[tm][VG]/[^$]|pG/[^$]|cVr?/|Tm?[FV]/"  # a last verb without its object
        r"|[pc](?:J+|E)/"  # an adjective without its noun
        r"|;[^c]*/[^$]"  # half a list
    ),
    shapes=(
        r"(?P<question>[wQ])|(?P<claim>[JNG][^TWVw]*[Fbmn]|[nm])|(?P<action>[VF])"
        r"|(?P<doing>G)|(?P<done>E)|(?P<thing>[JN])"
    ),
)
_CHINESE = Grammar(
    opens=r"[^npV][VA]|[^N]N|.B|[\^cw]p|\^[nE]",
    closes=r"N[$VAcpBnbw:u]|[VE][$c]|u[$]",
    broken=r"[Bpw][^VAEne]*/|^[Bp][^VAEn]*/|B[^VAE]*/|^N+e?N*c?V/c|[VA].*/[unb]|^[^A]*u/",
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
    patterns = (f"(?={grammar.opens})", f"(?={grammar.closes})", grammar.broken, grammar.shapes)
    return [re.compile(pattern) for pattern in patterns]


def edges(language: str, tags: str) -> tuple[list[int], list[int]]:
    """Before which words a phrase can open, and close. `tags` are between "^" and "$"."""
    opens, closes, _, _ = _patterns(language)
    return [m.start() for m in opens.finditer(tags)], [m.start() for m in closes.finditer(tags)]


@lru_cache(maxsize=3000)
def shape(language: str, before: str, tags: str, after: str) -> tuple[str, str]:
    """What kind of phrase `tags` make between two others, if any, and its outline."""
    _, _, broken, shapes = _patterns(language)
    found = None if "N" not in tags or broken.search(f"{tags}/{after}") else shapes.match(tags)
    kind, pattern = (found and found.lastgroup) or "", _NOUN_PHRASE.sub("N", tags)
    return "" if _is_severed(before, kind, pattern) else kind, pattern


def _is_severed(before: str, kind: str, pattern: str) -> bool:
    """Whether a noun would be cut from what governs it, and joined to a verb not its own."""
    if kind == "claim":
        return before in "Vpot" or (before == "Q" and not pattern.startswith("Nn"))
    return kind == "thing" and before in "po" and pattern.startswith(("NtV", "Nc"))
