"""Tell a bare greeting from a prompt that has a topic."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

from titled.text.wordlists import read_sections

_LONGEST = 120
_PLACEHOLDER = re.compile(r"\[(?:Image|Pasted text) #\d+[^\]]*\]")
_SCRIPTS_WITHOUT_SPACES = "\u0e00"  # Thai, and the East Asian scripts after it


def is_greeting(text: str) -> bool:
    """Whether `text` has no topic: it is small talk, a nudge like "continue", or only signs."""
    if len(text) > _LONGEST:
        return False
    phrases, openings, letters = _small_talk()
    text = _PLACEHOLDER.sub("", text) if "[" in text else text
    # Most prompts are ruled out by their longest word.
    longest = max(text.lower().split(), key=len, default="").strip(".,!?")
    if longest.isascii() and longest.isalpha() and _squeeze(longest) not in letters:
        return False
    pieces = _pieces(text)
    # For each place that whole phrases can reach: whether one of them was a greeting.
    reached = {0: False}
    for start in range(len(pieces)):
        if start not in reached:
            continue
        phrase = ""
        for end, piece in enumerate(pieces[start:], start + 1):
            phrase += piece
            if phrase in phrases:
                reached[end] = reached.get(end, False) or reached[start] or phrases[phrase]
            if phrase not in openings:
                break
    return reached.get(len(pieces), False) or not pieces


@cache
def _small_talk() -> tuple[dict[str, bool], set[str], str]:
    """Each phrase with whether it greets by itself, every way one can open, and all as one text."""
    phrases: dict[str, bool] = {}
    openings: set[str] = set()
    sections = read_sections(Path(__file__).parent / "data" / "greetings.txt")
    for section in "ag":
        for entry in sections[section]:
            phrase = ""
            for piece in _pieces(entry):
                phrase += piece
                openings.add(phrase)
            phrases[phrase] = section == "g"
    return phrases, openings, " ".join(filter(str.isascii, phrases))


def _pieces(text: str) -> list[str]:
    """Words without case, accents or punctuation; single letters where spaces are not used."""
    pieces: list[str] = []
    for word in unicodedata.normalize("NFKD", text.lower()).translate(_FOLDED).split():
        pieces += _squeeze(word) if word >= _SCRIPTS_WITHOUT_SPACES else [_squeeze(word)]
    return pieces


@lru_cache(2048)
def _squeeze(word: str) -> str:
    """Spell "heyyy" and "hey" alike."""
    return "".join([letter for letter, _ in groupby(word)])


class _Folding(dict[int, str]):
    """A `str.translate` table that keeps letters and digits, and parts words at the rest."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        silent = char in "'’" or unicodedata.category(char).startswith("M")
        return self.setdefault(code, char if char.isalnum() else "" if silent else " ")


_FOLDED = _Folding()
