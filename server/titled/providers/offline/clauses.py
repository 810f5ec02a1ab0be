"""Turn a message into clauses: runs of words that a title may be cut from."""

import re

from msgspec import Struct

from titled.providers.offline import chinese, english, pastes
from titled.providers.offline.pastes import Line
from titled.providers.offline.segment import language_of, words_of
from titled.providers.offline.words import Word, lexicon
from titled.text.greetings import is_greeting

_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)(?<!\b[A-Z]\.)\s+|(?<=[。！？؟।])"
)
_ASIDE = re.compile(r"(?<!\w)\([^()]{0,200}\)|（[^（）]{0,100}）")
_ASK_LABEL = re.compile(
    r"(?i)(?:my |your |the )?(?:task|goal|request|question|objective|任务|需求)s?[:：]?"
)
_ASIDE_LABEL = re.compile(
    r"(?i)(?:role|persona|profile|rules|constraints|(?:output )?format|角色|规则)[:：]?"
)
_MENTIONS = re.compile(r"(?:[@#][\w.]\S* +)+(?=[A-Za-z])(?!(?:is|are|has|and|should|does|file)\b)")
# Replies exported from a web page have lost the breaks between their paragraphs.
_RUN_ON = re.compile(r"\*\*|(?<=[a-z][.:])(?=[A-Z][a-z]* )")
_COMMA = re.compile("[,，、]")
# Commas stay in a title only between the short items of a list.
_LIST = re.compile(r"(?<=[NV])(?:,d?[JNV]{1,3})+,?c|(?<=N)(?:,N{1,2}){2,}(?=\|?$)")
# "Phase 2: clean up" stays whole.
_LABEL = re.compile(r"[JNV]{1,2}N\|")
_BARRIERS = "|,lsiR"
_OPENING_SENTENCES, _CLOSING_SENTENCES = 5, 2
_LONGEST_SENTENCE = 60


class Sentence(Struct, gc=False):
    """Where a sentence stands. `under` is the last word of the heading or label above it."""

    zone: str
    language: str
    index: int
    last: bool
    ending: str
    under: str
    trouble: bool = False


class Clause(Struct, gc=False):
    """The words that a title keeps, with their tags and the determiner dropped before each.

    `opener` and `closer` are the tags that bound the clause; `lead` is the opener's word.
    """

    sentence: Sentence
    index: int
    words: list[Word]
    tags: str
    determiners: list[str]
    opener: str
    closer: str
    lead: str
    in_role: bool
    chances: list[float] = []


def of_prompt(text: str) -> tuple[list[Clause], str]:
    """The clauses of a prompt and of its pastes' points, and the prompt's language."""
    lines, points = pastes.read(text)
    language = _language(lines)
    clauses = _of_lines(lines, language, _OPENING_SENTENCES, _CLOSING_SENTENCES)
    for point in points:
        tongue = "en" if point.text.isascii() else language_of(point.text)
        sentence = Sentence(point.zone, tongue, 0, False, "", "")
        first = _SENTENCE_END.split(point.text, 1)[0]
        clauses += _of_sentence(_words(first, tongue), sentence)[:1]
    return clauses, language


def of_reply(text: str) -> list[Clause]:
    """The clauses of a reply's opening, where an assistant says what it is about to do."""
    opening = _RUN_ON.sub("\n", text[:600])
    lines = [Line(line.text, "reply") for line in pastes.read(opening)[0]]
    return _of_lines(lines, _language(lines), 2, 0)


def _language(lines: list[Line]) -> str:
    return language_of(" ".join([line.text[:300] for line in lines[:6] + lines[6:][-2:]]))


def _of_lines(lines: list[Line], language: str, opening: int, closing: int) -> list[Clause]:
    found: list[tuple[str, str, str]] = []
    label = ""
    for line in lines:
        if line.zone == "heading" or line.text[-1:] in (":", "："):
            label = line.text
            if _ASK_LABEL.fullmatch(label) or _ASIDE_LABEL.fullmatch(label):
                continue
        for text in _SENTENCE_END.split(line.text):
            if text and not is_greeting(text):
                found.append((text, line.zone, "" if text == label else label))
    clauses: list[Clause] = []
    for index, (text, zone, label) in enumerate(found):
        asked = _ASK_LABEL.fullmatch(label) and (index < 3 or found[index - 3][2] != label)
        if index < opening or index >= len(found) - closing or asked:
            # In a Chinese prompt, say, a sentence wholly in ASCII is most likely English.
            tongue = "en" if language in _OTHER_SCRIPTS and text.isascii() else language
            name = (
                "ask" if asked else "aside" if _ASIDE_LABEL.fullmatch(label) else label and "other"
            )
            ending = text[-1] if text[-1] in "?:" else ""
            sentence = Sentence(zone, tongue, index, index == len(found) - 1, ending, name)
            clauses += _of_sentence(_words(_after_small_talk(text), tongue), sentence)
    return clauses


_OTHER_SCRIPTS = ("zh", "ja", "ko", "th", "ru", "fa")


def _after_small_talk(text: str) -> str:
    while (comma := _COMMA.search(text, 0, 60)) and is_greeting(text[: comma.start()]):
        text = text[comma.end() :].lstrip()
    return text


def _words(text: str, language: str) -> list[Word]:
    if text.isupper() and text.count(" ") > 2:
        text = text.lower()
    if "(" in text or "（" in text:
        text = _ASIDE.sub(" ", text)
    if mentions := _MENTIONS.match(text):
        text = mentions[0].replace(" ", " | ") + text[mentions.end() :]
    words = words_of(text, language)
    return words[:_LONGEST_SENTENCE]


def _of_sentence(words: list[Word], sentence: Sentence) -> list[Clause]:
    is_english = sentence.language == "en"
    is_error = sentence.zone in ("error", "exception")
    if is_english:
        tags = "".join(english.retag(words, verbatim=is_error))
    elif sentence.language == "zh":
        tags = chinese.retag(words)
    else:
        tags = "".join([word.tag for word in words]).replace("K", "N")
    if words[2:] and (label := _LABEL.match(tags)) and words[label.end() - 1].key in (":", "："):
        tags = f"{'N' * (label.end() - 1)}:{tags[label.end() :]}"
    signs = lexicon(sentence.language).marked["!"]
    sentence.trouble = (
        is_error or "nG" in tags or not signs.isdisjoint([word.key for word in words])
    )
    if "," in tags:
        tags = _LIST.sub(lambda items: items[0].replace(",c", "fc").replace(",", ";"), tags)
    dropped = "" if is_error else "fkd" if is_english else "f"
    clauses: list[Clause] = []
    kept: list[int] = []
    opener, lead, in_role = "^", "", False
    for at, tag in enumerate(tags + "$"):
        if tag in dropped:
            continue
        if tag not in _BARRIERS and tag != "$":
            kept.append(at)
            continue
        if kept:
            clauses.append(
                Clause(
                    sentence,
                    len(clauses),
                    [words[index] for index in kept],
                    "".join([tags[index] for index in kept]),
                    [words[i - 1].key if i and tags[i - 1] == "d" else "" for i in kept],
                    opener,
                    tag if words[at:] and tags[at:].strip("|f") else "$",
                    lead,
                    in_role,
                )
            )
            in_role = in_role and tag not in ",l|"
            kept = []
        if tag != "$":
            opener, lead = tag, words[at].name
            in_role |= tag == "R"
    return clauses
