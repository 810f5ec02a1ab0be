"""Search tokens: what is indexed for a document and what is looked for in it."""

import re
import unicodedata

_ASCII = bytes(code if chr(code).isalnum() and code < 128 else 32 for code in range(256)).lower()
# Letters whose stroke or ligature Unicode does not decompose.
_PLAIN = dict(zip("øłđðħıŧƀɨ", "olddhitbi", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"}
# Marks that people leave out when they type. In other scripts a mark makes a different word.
_ACCENTS = (
    (0x0300, 0x036F),
    (0x0591, 0x05C7),  # Hebrew points
    (0x0610, 0x061A),  # Arabic vowels
    (0x064B, 0x065F),
    (0x0670, 0x0670),
    (0x1AB0, 0x1AFF),
    (0x1DC0, 0x1DFF),
    (0x20D0, 0x20FF),
    (0xFE00, 0xFE2F),  # variation selectors
    (0xE0100, 0xE01EF),
)
_UNSPACED = (
    (0x0E00, 0x109F),  # Thai, Lao, Tibetan, Myanmar
    (0x1100, 0x11FF),  # Hangul letters
    (0x1780, 0x17FF),  # Khmer
    (0x2E80, 0xA4CF),  # kana, Han, Yi
    (0xAC00, 0xD7FF),  # Hangul syllables
    (0xF900, 0xFAFF),
    (0x20000, 0x3FFFF),
)
_WITHIN_WORDS = "\u00ad\u0640\u200c\u200d\u2060"  # soft hyphen, Arabic stretch, joiners


def _among(char: str, ranges: tuple[tuple[int, int], ...]) -> bool:
    return any(first <= ord(char) <= last for first, last in ranges)


def _fold(char: str) -> str:
    kind = unicodedata.category(char)[0]
    if kind not in "LNM":
        return " "
    return "" if kind == "M" and _among(char, _ACCENTS) else _PLAIN.get(char, char)


class _Folding(dict[int, str]):
    """A `str.translate` table, filled as characters are met. Tabs fence unspaced characters."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        if char in _WITHIN_WORDS:
            folded = ""
        elif _fold(char) == " ":
            folded = " "
        elif _among(char, _UNSPACED):
            folded = f"\t{char}\t"
        else:
            folded = "".join(map(_fold, unicodedata.normalize("NFKD", char.casefold())))
        self[code] = folded
        return folded


_FOLDING = _Folding()


def _folded(text: str) -> str:
    if text.isascii():
        return text.encode().translate(_ASCII).decode()
    # In pieces, because normalising a long run of combining marks takes quadratic time.
    pieces = re.findall(r"(?s).{1,500}[^ ]{0,500}", text.replace("™", " "))
    return "".join(unicodedata.normalize("NFKC", piece) for piece in pieces).translate(_FOLDING)


def words(text: str) -> list[str]:
    """Tokens without case or accents. Each character of an unspaced script is its own token."""
    return _folded(text).split()


def phrases(query: str) -> list[str]:
    """Needles that must all match: one a word, and one a run of unspaced characters."""
    runs = _folded(query).replace("\t\t", "\0").split()
    return list(dict.fromkeys(run.replace("\0", " ") for run in runs))
