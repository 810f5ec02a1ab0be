"""Pick the sentences of a message that may hold its ask, and cut them into words."""

import re
from itertools import islice, pairwise

from msgspec import Struct

from titled.providers.offline import pastes
from titled.providers.offline.pastes import POINTS, Line
from titled.providers.offline.segment import language_of, words_of
from titled.providers.offline.words import Word, lexicon, word_of
from titled.text.greetings import is_greeting

_END = re.compile(
    r"[.!?。！？؟।](?:(?<![.!?])|(?=\s)(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)(?<!\b[A-Z]\.))"
)
_BRACKETED = re.compile(r"(?<!\w)\([^()]{0,200}\)|（[^（）]{0,100}）")
_LABEL = re.compile(
    r"(?:my |your |the )?(?:(?P<ask>task|goal|request|question|objective|requirement|instruction"
    r"|任务|需求)|role|persona|profile|rule|constraint|(?:output )?format|角色|规则)"
    r"s?(?:[:：] *|$)",
    re.I,
)
# Files and commands named before the sentence proper.
_MENTIONS = re.compile(
    r"(?:[@#/][\w.]\S* +)+(?=[A-Za-z@#])(?!(?:is|are|has|and|should|does|file|the|this|my|an?)\b)"
)
# A reply that was saved from a web page has lost the breaks between its paragraphs.
_RUN_ON = re.compile(r"\*\*|(?<=[a-z][.:])(?=[A-Z][a-z]* )")
# Signs that a sentence in the middle of a prompt holds its ask.
_CUE = re.compile(
    r"^(?:Please|How|Add|Create|Make|Implement|Fix|Write|Remove|Update|Give)\b|帮我|我希望|我想"
    r"|\b(?:[Ii]|[Ww]e)(?: want| need| would like|'d like)|[Cc]an you"
)
# In tags: a verb that opens its sentence or follows a lead, and then three nouns.
_REQUEST = re.compile("(?:[f,]*|[fim,]*l[filtk]*)[VU](?:[^N|s]*N){3}")
_COMMA = re.compile("[,，、]")
_OTHER_SCRIPTS = ("zh", "ja", "ko", "th", "ru", "fa")
_OPENING, _UNDER_ASK, _CUED, _OF_REPLY = 3, 3, 3, 3
_MOST_WORDS = 60
# These languages have examples enough to learn their own habits from.
_LEARNED = ("en", "zh", "ja")


class Sentence(Struct, gc=False):
    """`under` is the kind of heading above it: ask ("Task"), aside ("Rules"), other, or none."""

    words: list[Word]
    zone: str
    language: str
    index: int = 0
    last: bool = False
    ending: str = ""
    under: str = ""
    trouble: bool = False
    # Which habits of wording it has: those of a learned language, of a paste's point, or others.
    kind: str = ""

    def __post_init__(self) -> None:
        is_learned = self.language in _LEARNED
        self.kind = "point" if self.zone in POINTS else self.language if is_learned else "other"


def of_prompt(text: str) -> tuple[list[Sentence], str]:
    """A prompt's likeliest sentences and its pastes' points, and the prompt's language."""
    lines, points = pastes.read(text)
    language = _language(lines)
    found = _split(lines)
    sentences = [_sentence(found, 0, language)] if found else []
    is_plain = bool(found) and _is_plain_request(sentences[0])
    sentences += [_sentence(found, at, language) for at in _further(found, is_plain)]
    for point in points:
        tongue = "en" if point.text.isascii() else language_of(point.text)
        sentences.append(Sentence(_words(_sentences_of(point.text)[0], tongue), point.zone, tongue))
    return sentences, language


def of_reply(text: str) -> list[Sentence]:
    """The opening of a reply, where an assistant says what it is about to do."""
    lines = [Line(line.text, "reply") for line in pastes.read(_RUN_ON.sub("\n", text[:600]))[0]]
    found, language = _split(lines), _language(lines)
    return [_sentence(found, at, language) for at in range(len(found))[:_OF_REPLY]]


def after_small_talk(text: str) -> str:
    """`text` without the greetings that commas set off at its start."""
    while (comma := _COMMA.search(text, 0, 60)) and is_greeting(text[: comma.start()]):
        text = text[comma.end() :].lstrip()
    return text


def _is_plain_request(sentence: Sentence) -> bool:
    """Whether a sentence says what to do, and to what, so that others can only add detail."""
    words = sentence.words
    if sentence.kind != "en" or not _REQUEST.match("".join([word.tag for word in words])):
        return False
    return lexicon("en").marked["%"].isdisjoint([word.key for word in words[:5]])


def _further(found: list[tuple[str, str, str]], after_request: bool) -> list[int]:
    """Which sentences after the first are worth reading."""
    rest = range(1, len(found))
    asked = [at for at in rest if found[at][2] == "ask"]
    always = [] if after_request else [*rest[: _OPENING - 1], *rest[-1:]]
    cued = (at for at in rest if at not in always and _has_cue(found[at][0]))
    return sorted({*always, *asked[:_UNDER_ASK], *asked[-1:], *islice(cued, _CUED)})


def _has_cue(sentence: str) -> bool:
    return sentence[-1] in "?？" or _CUE.search(sentence, 0, 40) is not None


def _language(lines: list[Line]) -> str:
    return language_of(" ".join([line.text[:300] for line in lines[:6] + lines[6:][-2:]]))


def _split(lines: list[Line]) -> list[tuple[str, str, str]]:
    """Each sentence that is more than small talk, with its zone and what it stands under."""
    found = []
    under = ""
    for line in lines:
        rest = line.text
        if label := _LABEL.match(rest):
            under, rest = "ask" if label["ask"] else "aside", rest[label.end() :]
        is_heading = not label and (line.zone == "heading" or rest[-1] in ":：")
        texts = [text for text in _sentences_of(rest) if text and not is_greeting(text)]
        found += [(text, line.zone, "" if is_heading else under) for text in texts]
        # "Role: editor" ends with its line.
        under = "other" if is_heading else "" if label and rest else under
    return found


def _sentences_of(line: str) -> list[str]:
    ends = [end.end() for end in _END.finditer(line)]
    return [line[start:end].strip() for start, end in pairwise([0, *ends, len(line)])]


def _sentence(found: list[tuple[str, str, str]], at: int, language: str) -> Sentence:
    text, zone, under = found[at]
    # In a Chinese prompt, say, a sentence wholly in ASCII is most likely English.
    tongue = "en" if language in _OTHER_SCRIPTS and text.isascii() else language
    words = _words(after_small_talk(text), tongue)
    ending = text[-1] if text[-1] in "?:" else ""
    return Sentence(words, zone, tongue, min(at, 99), at == len(found) - 1, ending, under)


def _words(text: str, language: str) -> list[Word]:
    if text.isupper() and text.count(" ") > 2:
        text = text.lower()
    if "(" in text or "（" in text:
        text = _BRACKETED.sub(" ", text)
    if mentions := _MENTIONS.match(text):
        text = mentions[0].replace(" ", " | ") + text[mentions.end() :]
    words = words_of(text.replace("...", " | "), language)[:_MOST_WORDS]
    if words[1:] and words[0].form == "file" and words[1].tag == "V":
        words.insert(1, word_of("|", language))
    # A listed word that is typed twice is a slip.
    return [w for at, w in enumerate(words) if w.tag == "N" or not at or w.key != words[at - 1].key]
