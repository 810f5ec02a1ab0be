"""Characters that drive a terminal or reorder a line instead of being read."""

import re
import unicodedata
from functools import cache

# Bidi marks (U+200E, U+200F, U+061C) and joiners are spelling in some scripts, so they stay.
_CONTROLS = "\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff"
_ASCII_CONTROLS = bytes([*range(9), *range(11, 32), 127])
# Letters and symbols by category, yet drawn as nothing: Hangul fillers and the blank Braille cell.
_BLANKS = "\u115f\u1160\u3164\uffa0\u2800"


@cache
def _unwanted() -> re.Pattern[str]:
    return re.compile(
        rf"""[{_CONTROLS}] (?:
            (?: (?<=\x1b)\[ | (?<=\x9b) ) [0-?]*+ [ -/]*+ [@-~]        # colours, cursor moves
          | (?: (?<=\x1b)[\]PX^_] | (?<=[\x90\x98\x9d-\x9f]) )         # window titles, links
            (?: [^\x07\x1b\x90\x98\x9c-\x9f]*+ (?: \x07 | \x1b\\ | \x9c )
              | (?<![\x90\x98\x9d-\x9f]) [^\x07\x1b\n]*+ )
          | (?<=\x1b) [ -/]*+ [0-~]                                    # character sets, resets
        )?""",
        re.VERBOSE,
    )


def without_controls(text: str) -> str:
    """Drop escapes and controls. Tabs stay, and every ASCII line break becomes a newline."""
    if text.isascii():
        raw = text.encode()
        if len(raw.translate(None, _ASCII_CONTROLS)) == len(raw):
            return text
    for line_break in ("\r\n", "\r", "\v", "\f", "\x85"):
        if line_break[0] in text:
            text = text.replace(line_break, "\n")
    return _unwanted().sub("", text)


def shows(text: str) -> bool:
    """Whether a reader would see anything."""
    for char in text:
        if "!" <= char <= "~":
            return True
        category = unicodedata.category(char)
        # Cn counts: an emoji newer than this Python's tables is "unassigned".
        if category[0] not in "ZM" and category not in ("Cc", "Cf", "Cs") and char not in _BLANKS:
            return True
    return False
