"""Words, and what is known about each before its neighbours are looked at.

A word's tag is one letter, so the grammar of a clause is a string that patterns can match.
The lists in `data/words` give most tags, each under a line that describes it. The rest:

    N noun, or any unknown word      G an -ing form        E a past form
    S finite verb                    Z plural noun or finite verb
    a adverb                         , comma               | anything that a title cannot cross
"""

import re
from functools import cache, lru_cache

from msgspec import Struct

from titled.providers.offline.weights import DATA, RAREST, WEIGHTS
from titled.text.wordlists import read_sections

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# Sections that mark a word without being its tag.
_MARKS = "A!+=-~*@><&?%"
_LONGEST_WORD = 50
_PARTS = re.compile(r"[^\W_]+")
_ENDING = re.compile(r"(?<=..)(?:ie[sd]|y)$|(?<=...)(?:ings?|ed|es|e|(?<![su])s)$")
_SCOPED = re.compile(r"@\w[\w/-]+")
_CODE = re.compile(r"[=\[\]{}<>|\\^~*\"`]|^\W*$|^[0-9a-f-]{16,}$")


class Word(Struct, frozen=True, gc=False):
    """`name` stands for the word in features: its stem if that is a known one, else its form."""

    text: str
    key: str
    tag: str
    stem: str
    name: str
    form: str
    rarity: int
    size: int


class Lexicon:
    """One language's word lists."""

    def __init__(self, language: str) -> None:
        sections = read_sections(DATA / "words" / f"{language}.txt")
        self.language = language
        self.marked = {mark: frozenset(map(str.lower, sections.get(mark, ()))) for mark in _MARKS}
        self.spellings = {name.lower(): name for mark in "=@" for name in sections.get(mark, ())}
        self.tags = {
            entry: tag
            for tag, entries in sections.items()
            if tag not in _MARKS
            for entry in entries
        }
        if language == "zh":
            self.tags.update(dict.fromkeys(sections["A"], "A"))
        # The lengths of the entries that two words (or, without spaces, one letter) open.
        lengths: dict[str, set[int]] = {}
        for entry in self.tags:
            parts = entry if is_unspaced(entry) else entry.split()
            if len(parts) > 1 or is_unspaced(entry):
                opening = entry[0] if is_unspaced(entry) else f"{parts[0]} {parts[1]}"
                lengths.setdefault(opening, set()).add(len(parts))
        self.lengths = {first: sorted(found, reverse=True) for first, found in lengths.items()}


@cache
def lexicon(language: str) -> Lexicon:
    """The word lists of `language`, read on first use."""
    return Lexicon(language)


def is_unspaced(text: str) -> bool:
    """Whether `text` opens in a script that puts no spaces between words."""
    first = text[0]
    return "\u3040" <= first <= "\u9fff" or "\u0e00" <= first <= "\u0e7f"


def stem_of(key: str) -> str:
    """What the forms of an English word begin with: "updat" for update, updates and updating."""
    stem = key.removesuffix("'s")
    if stem[-1:] in "sdeyg" and (ending := _ENDING.search(stem, max(len(stem) - 4, 2))):
        stem = stem[: ending.start()]
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] and stem[-1].isalpha() else stem


@lru_cache(maxsize=6000)
def word_of(token: str, language: str) -> Word:
    """The word that `token` is. A quoted token is a name, whatever it spells."""
    quoted = len(token) > 2 and token[0] in "`\"“'‘「" and token[-1] in "`\"”'’」"
    text = token if token.isalpha() else _unwrapped(token, quoted)
    key = text.lower().replace("’", "'")
    form = "quoted" if quoted else "platform" if key in lexicon("en").marked["@"] else _form(text)
    tag = _tag(text, key, form, lexicon(language))
    stem = stem_of(key)
    rarity = WEIGHTS.rarity.get(stem, RAREST)
    name = form if rarity == RAREST else stem
    size = len(text) if form == "han" else text.isalpha() or len(_PARTS.findall(text))
    return Word(text, key, tag, stem, name, form, rarity, size)


def _unwrapped(token: str, quoted: bool) -> str:
    text = token[1:-1].strip() if quoted else token.strip("*'‘’")
    # A quoted "@scope/package/module" is named by its package, and any other path by its end.
    return "/".join(text.split("/")[:2]) if quoted and _SCOPED.fullmatch(text) else _plain(text)


def _tag(text: str, key: str, form: str, known: Lexicon) -> str:
    if not text or (len(text) > _LONGEST_WORD and form != "han"):
        return "|"
    if form == "quoted":
        return "N" if _PARTS.search(text) else "|"
    if key in known.tags and not (form == "upper" and key in ("us", "it", "who", "am")):
        return known.tags[key]
    if text.isalpha():
        return _inflected(key, known.tags) if known.language == "en" and form != "name" else "N"
    if "/" in key and all(known.tags.get(part, "N") in "UV" for part in key.split("/")):
        return "U"
    if text in (",", "，"):
        return ","
    is_markup = "<" in text[:-2] and text[-1] == ">"
    return "|" if not is_markup and _CODE.search(key) else "N"


def _plain(token: str) -> str:
    """A mention without its sign, a tag without its attributes, and a path without its folders."""
    if token.startswith(("#file:", "#folder:", "#sym:")):
        token = token.partition(":")[2]
    elif token.startswith(("@", "#")) and token[1:2].isalpha() and token.count("/") != 1:
        token = token[1:]
    if token.startswith("<") and token.endswith(">") and "=" in token:
        return f"{token.split()[0]}>"
    if " " in token or token.startswith("<"):
        return token
    parts = [part for part in re.split(r"[/\\]", token) if part]
    is_path = len(parts) > 2 or "\\" in token or token.endswith("/") or token[:1] in "/~."
    if parts and (is_path or "." in parts[-1]):
        if len(parts) > 2 and all(part.isupper() or part.isdigit() for part in parts):
            return token
        return re.sub(r"(?:[:-]\d+)+$|#L\d.*", "", parts[-1].lstrip("@"))
    return token


def _form(text: str) -> str:
    if not text:
        return "other"
    if not text.isascii() and is_unspaced(text):
        return "han"
    if text.isalpha():
        if text.islower():
            return "lower"
        return "capital" if text.istitle() else "upper" if text.isupper() else "name"
    if text[0].isdigit():
        return "number"
    if "." in text:
        return "file"
    return "joined" if text.replace("-", "").replace(" ", "").replace("'", "").isalpha() else "name"


def base_form(key: str, tags: dict[str, str]) -> str:
    """The listed word that `key` is the -s form of, or else `key`."""
    if key.endswith("s"):
        for base in (key[:-1], key.removesuffix("es"), key.removesuffix("ies") + "y"):
            if base in tags and base != key:
                return base
    return key


def _inflected(key: str, tags: dict[str, str]) -> str:
    """The tag of an English word that is on no list."""
    if key.endswith("s"):
        verb = tags.get(base_form(key, tags))
        return "S" if verb == "V" else "Z" if verb == "U" else "N"
    if len(key) < 4:
        return "N"
    if key.endswith("ing"):
        return "G"
    if key.endswith("ed"):
        return "E"
    if key.endswith("ly"):
        return "a"
    return (
        "J"
        if key.endswith(("able", "ible", "ful", "less", "ous", "ical", "ional")) and len(key) > 8
        else "N"
    )
