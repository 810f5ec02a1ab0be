"""Write a title's words out as text."""

from titled.providers.offline.candidates import Candidate
from titled.providers.offline.phrases import Phrase
from titled.providers.offline.segment import without_ending
from titled.providers.offline.words import Word, base_form, is_unspaced, lexicon, word_of

_KEPT_DETERMINERS = ("a", "an", "the", "my", "our")
_TRAILING = " .,:;!?-–—/&"


def write(candidate: Candidate, most_words: int) -> str:
    """The text of a candidate."""
    phrase, words = candidate.phrase, candidate.words
    clause = phrase.clause
    language = clause.sentence.language
    # A common word that opened its clause has a capital for that reason alone.
    opener = clause.words[0] if clause.words[0].form == "capital" else None
    texts = [words[0].text]
    texts += [
        w.key if w.tag == "p" or (w is opener and (w.rarity < 4 or w.tag != "N")) else w.text
        for w in words[1:]
    ]
    if phrase.shape == "action" and phrase.tags[0] == "F":
        # "Code that converts dates" becomes "Convert dates".
        texts[0] = base_form(texts[0], lexicon("en").tags)
    if phrase.shape == "exception" and phrase.end > 1:
        texts[words.index(phrase.words[0])] += ":"
    if phrase.shape == "question" and words is phrase.words:
        texts = _with_articles(texts, phrase, most_words)
    if language == "ko":
        texts[-1] = without_ending(texts[-1], lexicon("ko"), "~")
    return finish(texts, words[0], language)


def _with_articles(texts: list[str], phrase: Phrase, most_words: int) -> list[str]:
    """A question reads oddly without its articles, so it keeps them if they fit."""
    articles = phrase.clause.determiners[phrase.start : phrase.end]
    full = [
        f"{article} {text}" if article in _KEPT_DETERMINERS else text
        for article, text in zip(articles, texts, strict=True)
    ]
    return full if sum(text.count(" ") + 1 for text in full) <= most_words else texts


def join(texts: list[str], language: str) -> str:
    """Words with spaces between them where their script has any."""
    title = texts[0]
    for text in texts[1:]:
        runs_on = is_unspaced(title[-1]) + is_unspaced(text)
        tight = text in ",:，、：" or title[-1] in "，、：" or runs_on > (language != "ja")
        title += text if tight else f" {text}"
    return title


def finish(texts: list[str], first: Word, language: str) -> str:
    """Words as a title, with a capital unless the first is a name."""
    title = join(texts, language)
    if language != "zh" and first.form != "quoted":
        title = _opening(word_of(texts[0], language)) + title.removeprefix(texts[0])
    return title.rstrip(_TRAILING) or title


def _opening(word: Word) -> str:
    """A word as it opens a title. An identifier stays as it is."""
    if not word.text.islower():
        return word.text
    spelling = lexicon("en").spellings.get(word.key)
    head, _, rest = word.key.partition("-")
    is_compound = "-" not in rest and word_of(head, "en").form == "lower" and len(head) < 7
    is_plain = word.form == "lower" or (word.form == "joined" and (not rest or is_compound))
    return spelling or (word.text[0].upper() + word.text[1:] if is_plain else word.text)
