"""Turn a message into clauses: runs of words that a title may be cut from."""

import re

from msgspec import Struct

from titled.providers.offline import chinese, english, pastes
from titled.providers.offline.pastes import Line
from titled.providers.offline.segment import language_of, words_of
from titled.providers.offline.words import Word, lexicon, word_of
from titled.text.greetings import is_greeting

ERRORS = ("error", "exception")
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)(?<!\b[A-Z]\.)\s+|(?<=[。！？؟।])"
)
_ASIDE = re.compile(r"(?<!\w)\([^()]{0,200}\)|（[^（）]{0,100}）")
_ASK_LABEL = re.compile(
    r"(?i)(?:my |your |the )?(?:task|goal|request|question|objective|requirement|instruction|任务|需求)s?[:：]?"
)
_ASIDE_LABEL = re.compile(
    r"(?i)(?:role|persona|profile|rules|constraints|(?:output )?format|角色|规则)[:：]?"
)
_MENTIONS = re.compile(
    r"(?:[@#/][\w.]\S* +)+(?=[A-Za-z@#])(?!(?:is|are|has|and|should|does|file|the|this|my|an?)\b)"
)
# Replies exported from a web page have lost the breaks between their paragraphs.
_RUN_ON = re.compile(r"\*\*|(?<=[a-z][.:])(?=[A-Z][a-z]* )")
_COMMA = re.compile("[,，、]")
# Commas stay in a title only between the short items of a list.
_LIST = re.compile(r"(?<=[NV])(?:,d?[JNV]{1,3})+,?c|(?<=N)(?:,N{1,2}){2,}(?=\|?$)")
# "Phase 2: clean up" stays whole.
_LABEL = re.compile(r"[JNV]{1,2}N\|")
_OPENING_ARTICLE = re.compile(r"(?<![Npond])d")
_RUN = re.compile(r"[^|,lsiR]+")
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
    intent: str
    chances: list[float] = []

    @property
    def place(self) -> tuple[int, int]:
        """Orders the clauses of a message."""
        return self.sentence.index, self.index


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
            clauses += _of_sentence(_words(after_small_talk(text), tongue), sentence)
    return clauses


_OTHER_SCRIPTS = ("zh", "ja", "ko", "th", "ru", "fa")


def after_small_talk(text: str) -> str:
    """`text` without the greetings that commas set off at its start."""
    while (comma := _COMMA.search(text, 0, 60)) and is_greeting(text[: comma.start()]):
        text = text[comma.end() :].lstrip()
    return text


def _words(text: str, language: str) -> list[Word]:
    if text.isupper() and text.count(" ") > 2:
        text = text.lower()
    text = text.replace("...", " | ")
    if "(" in text or "（" in text:
        text = _ASIDE.sub(" ", text)
    if mentions := _MENTIONS.match(text):
        text = mentions[0].replace(" ", " | ") + text[mentions.end() :]
    words = words_of(text, language)
    if words[1:] and words[0].form == "file" and words[1].tag == "V" and language == "en":
        words.insert(1, word_of("|", language))
    # A word typed twice is a slip.
    return [
        w
        for w, last in zip(words, [None, *words[:_LONGEST_SENTENCE]], strict=False)
        if w is not last or w.tag == "N"
    ]


def _tags(words: list[Word], sentence: Sentence) -> str:
    """The tag of each word in its place."""
    if sentence.zone in ("link", "code"):
        return "N" * len(words)
    if sentence.language == "en":
        tags = "".join(english.retag(words, verbatim=sentence.zone in ERRORS))
    elif sentence.language == "zh":
        tags = chinese.retag(words)
    else:
        tags = _OPENING_ARTICLE.sub("f", "".join([word.tag for word in words]).replace("K", "N"))
    if words[2:] and (label := _LABEL.match(tags)) and words[label.end() - 1].key in (":", "："):
        tags = f"{'N' * (label.end() - 1)}:{tags[label.end() :]}"
    if "," in tags:
        tags = _LIST.sub(lambda items: items[0].replace(",c", "fc").replace(",", ";"), tags)
    return tags


def _of_sentence(words: list[Word], sentence: Sentence) -> list[Clause]:
    tags = _tags(words, sentence)
    marked = lexicon(sentence.language).marked
    is_error = sentence.zone in ERRORS
    is_fault = "nG" in tags or not marked["!"].isdisjoint([word.key for word in words])
    sentence.trouble = is_error or is_fault
    dropped = "" if is_error else "fkd" if sentence.language == "en" else "f"
    clauses: list[Clause] = []
    done = 0
    for run in _RUN.finditer(tags):
        start, end = run.span()
        kept = [at for at in range(start, end) if tags[at] not in dropped]
        if not tags[start:end].strip("fkdtcp"):
            continue
        clauses.append(
            Clause(
                sentence,
                len(clauses),
                words=[words[at] for at in kept],
                tags="".join([tags[at] for at in kept]),
                determiners=[words[at - 1].key if tags[at - 1 : at] == "d" else "" for at in kept],
                opener=tags[start - 1] if start else "^",
                closer=tags[end] if tags[end:].strip("|f") else "$",
                lead=words[start - 1].name if start else "",
                intent=_intent(words[done : kept[0] + 1], tags[done : kept[0] + 1], marked),
            )
        )
        done = end
    return clauses


def _intent(words: list[Word], tags: str, marked: dict[str, frozenset[str]]) -> str:
    """What a clause is for, going by its first word and those that lead up to it."""
    if "R" in tags:
        return "role"
    if words[-1].key in marked["%"]:
        return "prepares"
    leads = [word.key for word, tag in zip(words, tags, strict=True) if tag == "l"]
    if not marked["?"].issuperset(leads):
        return "asks"
    if "i" in tags or leads:
        return "tells"
    return "orders" if tags[-1] in "VwQB" else "states"
