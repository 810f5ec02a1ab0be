"""Titles as they are stored: one clean line, and for generated ones, a short one."""

import re
from functools import cache
from pathlib import Path

from titled.protocol.settings import Settings
from titled.text.controls import shows, without_controls
from titled.text.wordlists import read_sections

_DANGLING = " ,;:-–—、，；：/&(["


def normalise(text: str) -> str:
    """One trimmed line without escapes or controls, or "" when nothing would be visible."""
    if text.isprintable():
        if text.isascii():
            return text.strip()
    else:
        text = " ".join(without_controls(text).replace("\t", " ").splitlines())
    return text.strip() if shows(text) else ""


def fit(text: str, settings: Settings) -> str:
    """A generated title in the configured style and size, or "" when nothing would be visible."""
    title = normalise(text)
    gap = " "
    if settings.style == "kebab":
        title, gap = _kebab(title), "-"
    if (
        len(title) <= settings.max_chars
        and title.isascii()
        and len(title) <= settings.max_bytes
        and title.count(gap) < settings.max_words
    ):
        return title
    short = _within_size(_within_words(title, settings.max_words, gap), settings, gap)
    if short == title:
        return title
    short = _without_loose_end(short, gap)
    return short if shows(short) else ""


def _without_loose_end(cut: str, gap: str) -> str:
    """Takes a title that has been cut back to where a phrase can end."""
    opening = cut.rfind(" (")
    if opening > 0 and ")" not in cut[opening:]:
        cut = cut[:opening]
    while True:
        cut = cut.rstrip()
        start, _, last = cut.rpartition(gap)
        if len(cut) > 1 and cut[-1] in _DANGLING:
            cut = cut[:-1]
        elif start and not last.isupper() and last.lower() in _joining_words():
            cut = start
        else:
            return cut


@cache
def _joining_words() -> set[str]:
    sections = read_sections(Path(__file__).parent / "data" / "joining.txt")
    return {word for words in sections.values() for word in words}


def _kebab(title: str) -> str:
    """Lower-case words joined by hyphens. A title without words keeps its symbols."""
    title = title.lower().replace("'", "").replace("’", "")
    if title.isascii():
        return "-".join(re.findall("[a-z0-9]+", title) or title.split())
    import regex

    word = r"[\p{L}\p{N}](?:[\u200c\u200d]?[\p{L}\p{N}\p{M}])*"
    return "-".join(regex.findall(word, title) or title.split())


def _within_words(title: str, limit: int, gap: str) -> str:
    parts = title.split(None if gap == " " else gap, limit)
    if len(parts) <= limit:
        return title
    return title[: -len(parts[-1])].rstrip().rstrip(gap)


def _within_size(title: str, settings: Settings, gap: str) -> str:
    end = _last_fitting_grapheme(title, settings)
    if end == len(title) or title[end] == gap:
        return title[:end]
    boundary = title.rfind(gap, 0, end)
    # Where words are not spaced, the last space may be far back and any grapheme ends a word.
    if end and (_ends_word(title[end - 1]) or _ends_word(title[end])):
        return title[:end]
    for index in range(end - 1, max(boundary, 0), -1):
        if _ends_word(title[index]):
            return title[: index + 1] if title[index + 1].isalnum() else title[:end]
    return title[: boundary if boundary > 0 else end]


def _ends_word(char: str) -> bool:
    return (
        "\u0e00" <= char <= "\u109f"
        or "\u1780" <= char <= "\u17ff"
        or "\u3000" <= char <= "\u9fff"
        or "\U00020000" <= char <= "\U0003ffff"
    )


def _last_fitting_grapheme(title: str, settings: Settings) -> int:
    """The length of the longest run of whole graphemes that keeps to both limits."""
    if title.isascii():
        return min(len(title), settings.max_chars, settings.max_bytes)
    room = len(title[: settings.max_bytes].encode()[: settings.max_bytes].decode(errors="ignore"))
    if room == len(title) <= settings.max_chars:
        return room
    import regex

    end = 0
    for count, grapheme in enumerate(regex.finditer(r"\X", title[: room + 1])):
        if count == settings.max_chars or grapheme.end() > room:
            break
        end = grapheme.end()
    return end
