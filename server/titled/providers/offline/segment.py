"""Cut a sentence into words, in whichever language it is."""

import re
from functools import cache
from itertools import pairwise

from titled.providers.offline.words import UNSPACED, Lexicon, Word, is_unspaced, lexicon, word_of

_LATIN_LANGUAGES = ("es", "pt", "fr", "de", "it")
_SCRIPTS = {
    "ja": "[\u3040-\u30ff]",
    "ko": "[\uac00-\ud7af]",
    "zh": "[\u4e00-\u9fff]",
    "th": "[\u0e00-\u0e7f]",
    "ru": "[\u0400-\u04ff]",
    "fa": "[\u0600-\u06ff]",
}
_SURELY_ENGLISH = {"the", "to", "and", "with", "this", "that", "how", "what", "my", "of", "is"}
_FINAL_PARTICLES = "吗嗎吧呢啊"
_BREAKS = r",;!?()\"“”…，；：！？。、（）「」【】《》¿¡«»،؟—"


@cache
def _tokens(unspaced: bool) -> re.Pattern[str]:
    """Short quotations, markup tags, calls, words, and single signs."""
    run, stop = (f"[{UNSPACED}]+|", _BREAKS + UNSPACED) if unspaced else ("", _BREAKS)
    return re.compile(
        r" ?([A-Za-z]++(?= )|:{3,}|[A-Z]\w{1,30}<\w{1,20}>|`[^`]{1,60}`"
        r"|(?:[\"“「]|(?<!\w)['‘](?=\w))[^\s\"“”」]{1,30}?(?: [^\s\"“”]{1,20}?){0,3}?"
        r"(?:[\"”」]|['’](?!\w))|<\w{1,20}>[^<\s]{1,20}</\w{1,20}>"
        r"|</?\w[\w.-]{0,30}(?: [\w-]+=[^<>]{1,60})? ?/?>|(?:[A-Z]\.){2,}|\$?\d{1,3}(?:,\d{3})+\b|"
        rf"{run}[^\s{stop}<`]*[^\s{stop}<`.:](?:\(\))?|\S)"
    )


@cache
def _script(language: str) -> re.Pattern[str]:
    return re.compile(_SCRIPTS[language])


def language_of(text: str) -> str:
    """The language whose lists suit `text` best. Languages without lists come out as English."""
    if not text.isascii() and max(text) >= "\u0400":
        for language in _SCRIPTS:
            if len(_script(language).findall(text)) > 1 + len(text) // 100:
                return language
    keys = text[:400].lower().split()
    if text.isascii() and not _SURELY_ENGLISH.isdisjoint(keys):
        return "en"
    best, most = "en", _function_words(keys, "en")
    if most * 4 < len(keys) or not text.isascii():
        for language in _LATIN_LANGUAGES:
            count = _function_words(keys, language) - text.isascii() * 0.5
            if count > max(most, 0.5):
                best, most = language, count
    return best


def _function_words(keys: list[str], language: str) -> float:
    tags = lexicon(language).tags
    found = [tags.get(key.strip(",.!?¿¡"), "N") for key in keys]
    return len(found) - found.count("N")


def words_of(sentence: str, language: str) -> list[Word]:
    """The words of `sentence`. A listed phrase is one word."""
    known = lexicon(language)
    unspaced = language in ("zh", "ja", "th")
    tokens = _tokens(unspaced).findall(sentence)
    if unspaced:
        tokens = [piece for token in tokens for piece in _split_run(token, known)]
        return [word_of(token, language) for token in tokens]
    if language == "ko":
        tokens = [without_ending(token, known, "-") for token in tokens]
    words = [word_of(token, language) for token in tokens]
    keys = [word.key for word in words]
    openings = [
        at for at, pair in enumerate(map(" ".join, pairwise(keys))) if pair in known.lengths
    ]
    joined, done = [], 0
    for at in openings:
        for length in known.lengths[f"{keys[at]} {keys[at + 1]}"]:
            if at >= done and " ".join(keys[at : at + length]) in known.tags:
                joined += [*words[done:at], word_of(" ".join(tokens[at : at + length]), language)]
                done = at + length
    return joined + words[done:]


def without_ending(token: str, known: Lexicon, mark: str) -> str:
    """`token` less its longest ending in the section `mark`, if two letters are left."""
    if token not in known.tags:
        for cut in range(2, len(token)):
            if token[cut:] in known.marked[mark]:
                return token[:cut]
    return token


def _split_run(run: str, known: Lexicon) -> list[str]:
    """Cut unspaced text at listed words, longest first. What lies between them stays whole."""
    if not is_unspaced(run):
        return [run]
    pieces: list[str] = []
    start = at = 0
    while at < len(run):
        length = _listed_length(run, at, known)
        if length:
            pieces += [run[start:at], run[at : at + length]]
            start = at + length
        at += length or 1
    pieces = [piece for piece in [*pieces, run[start:]] if piece]
    return _mend(pieces, known) if known.language == "zh" else pieces


def _listed_length(run: str, at: int, known: Lexicon) -> int:
    for length in known.lengths.get(run[at], ()):
        entry = run[at : at + length]
        if len(entry) == length and entry in known.tags:
            if known.language == "ja" and _is_inside_word(run, at, at + length, known):
                continue
            return length
    return 0


def _is_inside_word(run: str, start: int, end: int, known: Lexicon) -> bool:
    """Whether kana that spell a Japanese particle are only part of a longer word."""
    entry = run[start:end]
    if entry == "を" or end == len(run) or (len(entry) > 2 and known.tags[entry] != "p"):
        return False
    if known.tags[entry] == "f":
        return not _is_hiragana(entry) or _is_hiragana(run[start - 1 : start])
    return _is_hiragana(run[end]) and not _listed_length(run, end, known)


def _is_hiragana(text: str) -> bool:
    return "\u3040" <= text[:1] <= "\u309f"


def _mend(pieces: list[str], known: Lexicon) -> list[str]:
    """Chinese words are seldom one letter, so a lone unknown one belongs to its neighbour."""
    mended: list[str] = []
    for piece in pieces:
        last = mended[-1] if mended else ""
        lone = len(piece) == len(last) == 1 and (piece in known.tags) != (last in known.tags)
        if (
            lone
            and piece not in _FINAL_PARTICLES
            and not {known.tags.get(piece), known.tags.get(last)} & {"e", "i", "B"}
        ):
            mended[-1] += piece
        else:
            mended.append(piece)
    return mended
