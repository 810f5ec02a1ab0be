"""Languages and the scripts that they are written in."""

import re
import unicodedata
from collections import Counter

# Scripts go by the first word of their letters' Unicode names.
_LANGUAGES = {
    "LATIN": "ca Catalan, cs Czech, da Danish, de German, en English, es Spanish, fi Finnish, "
    "fr French, hr Croatian, hu Hungarian, id Indonesian, it Italian, ms Malay, nb Norwegian, "
    "nl Dutch, no Norwegian, pl Polish, pt Portuguese, ro Romanian, sk Slovak, sv Swedish, "
    "sw Swahili, tr Turkish, vi Vietnamese",
    "CYRILLIC": "be Belarusian, bg Bulgarian, mk Macedonian, ru Russian, uk Ukrainian",
    "ARABIC": "ar Arabic, fa Persian, ur Urdu",
    "DEVANAGARI": "hi Hindi, mr Marathi, ne Nepali",
    "BENGALI": "bn Bengali",
    "TAMIL": "ta Tamil",
    "GREEK": "el Greek",
    "HEBREW": "he Hebrew",
    "THAI": "th Thai",
    "CJK": "zh Chinese",
    "CJK KANA": "ja Japanese",
    "HANGUL": "ko Korean",
}
_KNOWN = [
    (*language.split(), scripts)
    for scripts, languages in _LANGUAGES.items()
    for language in languages.split(", ")
]
_SAME_SCRIPT = {"HIRAGANA": "KANA", "KATAKANA": "KANA", "IDEOGRAPHIC": "CJK"}
_LETTERS_PER_WORD = {"CJK": 1.5, "KANA": 3, "HANGUL": 2.5}


def describe(language: str) -> str:
    """`language` as a model best understands it: "pt-BR" becomes "Portuguese (pt-BR)"."""
    tag = re.split("[-_]", language.lower())[0]
    return next((f"{name} ({language})" for code, name, _ in _KNOWN if code == tag), language)


def scripts_of(language: str) -> set[str]:
    """The scripts of a language given by tag or English name; none if it is not known."""
    described = describe(language).lower()
    return next(
        (set(found.split()) for _, name, found in _KNOWN if name.lower() in described), set()
    )


def letters_by_script(text: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for char, count in Counter(unicodedata.normalize("NFKC", text)).items():
        if unicodedata.category(char) in ("Lu", "Ll", "Lo"):
            script = unicodedata.name(char, "CJK").split()[0]
            counts[_SAME_SCRIPT.get(script, script)] += count
    return counts


def words_by_script(text: str) -> dict[str, float]:
    """Roughly how many words each script contributes, whether or not it spaces them."""
    return {
        script: letters / _LETTERS_PER_WORD.get(script, 5)
        for script, letters in letters_by_script(text).items()
    }
