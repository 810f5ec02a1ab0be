"""Shortlist the phrases that a title may be built on."""

from operator import itemgetter

from msgspec import Struct

from titled.protocol.settings import Settings
from titled.providers.offline import grammar
from titled.providers.offline.clauses import Clause
from titled.providers.offline.merit import merits
from titled.providers.offline.pastes import POINTS
from titled.providers.offline.spans import is_always_weighed
from titled.providers.offline.words import Word

_SHORTLIST, _RESERVED = 6, 2
_HOPELESS = 3.5  # log odds behind the best phrase


class Phrase(Struct, gc=False):
    """The words of a clause from `start` to `end`. Its `merit` got it on the shortlist."""

    clause: Clause
    start: int
    end: int
    merit: float
    words: list[Word]
    tags: str
    form: grammar.Form
    shape: str  # of its form, unless it opens a paste's point


def shortlist(clauses: list[Clause], settings: Settings) -> list[Phrase]:
    """The best phrases that fit, best first, then the best of each clause that is owed a place."""
    rated = sorted(merits(clauses, settings.max_words), key=itemgetter(0), reverse=True)
    owed = {id(clause) for clause in clauses if is_always_weighed(clause)}
    found: list[Phrase] = []
    for merit, clause, start, end in rated:
        is_hopeless = found and clause.sentence.kind == "en" and merit < found[0].merit - _HOPELESS
        has_room = len(found) < _SHORTLIST and not is_hopeless
        if not has_room and (not owed or len(found) == _SHORTLIST + _RESERVED):
            break
        if has_room or id(clause) in owed:
            phrase = _phrase(clause, start, end, merit)
            if _is_sound(phrase) and _fits(phrase, settings):
                found.append(phrase)
                owed.discard(id(clause))
    return found


def _phrase(clause: Clause, start: int, end: int, merit: float) -> Phrase:
    sentence, tags = clause.sentence, clause.tags[start:end]
    # An English clause that stops at "need" or "want" has not ended.
    runs_on = clause.closer == "l" and sentence.language == "en"
    after = clause.tags[end : end + 1] or ("l" if runs_on else "$")
    form = grammar.form_of(sentence.language, tags, after)
    shape = sentence.zone if sentence.zone in POINTS and not start else form.shape
    return Phrase(clause, start, end, merit, clause.words[start:end], tags, form, shape)


def _is_sound(phrase: Phrase) -> bool:
    """Only English has examples enough to learn when a flaw is bearable."""
    return "N" in phrase.tags and (phrase.clause.sentence.language == "en" or not phrase.form.flaw)


def _fits(phrase: Phrase, settings: Settings) -> bool:
    gap = "" if phrase.clause.sentence.language in ("zh", "ja") else " "
    text = gap.join([word.text for word in phrase.words])
    return len(text) <= settings.max_chars and text.count(" ") < settings.max_words
