"""Shortlist the titles that a conversation could have, and describe each to the ranker."""

from titled.providers.offline import extensions
from titled.providers.offline.chances import Context, step
from titled.providers.offline.clauses import Clause
from titled.providers.offline.extensions import Candidate
from titled.providers.offline.phrases import POINTS, Phrase, drop_idle_modifiers, phrases_of
from titled.providers.offline.words import Word, lexicon

_SHORTLIST = 9
# A phrase that opens or closes its clause reads better, so it gets on the list more easily.
_HEAD_START = 0.025
# How many tokens a title usually has; a Chinese, Japanese or Korean letter counts as one.
_USUAL_SIZE = {"zh": 10, "ja": 11, "ko": 8}


def candidates(clauses: list[Clause], context: Context, most_words: int) -> list[Candidate]:
    """The likeliest phrases and the points of pastes, alone and extended."""
    usual = _USUAL_SIZE.get(context.language, 5)
    phrases: list[Phrase] = []
    for clause in clauses:
        drop_idle_modifiers(clause)
        phrases += phrases_of(clause, most_words)

    def promise(phrase: Phrase) -> float:
        edges = (phrase.start == 0) + (phrase.end == len(phrase.clause.tags)) / 2
        return phrase.hits / (phrase.size + usual) + _HEAD_START * edges

    phrases.sort(key=promise, reverse=True)
    points = [phrase for phrase in phrases[_SHORTLIST:] if phrase.shape in POINTS]
    found = [_alone(phrase) for phrase in phrases[:_SHORTLIST] + points[:2]]
    found += extensions.extend(found, phrases, clauses, context, most_words)
    subject = _likeliest_subject(clauses)
    for candidate in found:
        candidate.overlap = 2 * candidate.hits / (candidate.size + usual)
        candidate.features += _of_wording(candidate, subject, context.language)
    return found


def _likeliest_subject(clauses: list[Clause]) -> str:
    nouns = [
        (chance, word.stem)
        for clause in clauses
        for word, tag, chance in zip(clause.words, clause.tags, clause.chances, strict=True)
        if tag == "N" and word.tag != "K"
    ]
    return max(nouns)[1] if nouns else ""


def _alone(phrase: Phrase) -> Candidate:
    clause, start, end = phrase.clause, phrase.start, phrase.end
    sentence = clause.sentence
    words, tags = clause.words[start:end], clause.tags[start:end]
    language = sentence.language if sentence.language in ("en", "zh") else "other"
    shape = f"{language} {phrase.shape}"
    is_cut = end < len(clause.tags)
    before = clause.tags[start - 1] if start else f"^{clause.opener}"
    after = clause.tags[end] if is_cut else f"${clause.closer}"
    features = [
        f"shape {shape} {start == 0} {is_cut}",
        f"opens {shape} {before}",
        f"closes {shape} {after}",
        f"last {language} {tags[-1]} {words[-1].tag == 'K'} {is_cut}",
        f"zone {sentence.zone} {sentence.under}",
        f"sentence {step(sentence.index)} {step(clause.index)}",
        f"pattern {language} {phrase.pattern}",
    ]
    if clause.in_role:
        features.append("in a role")
    if clause.opener == "l" and start == 0:
        features.append(f"lead {clause.lead}")
    if "r" in tags:
        features.append("has a stand-in")
    if phrase.shape == "action":
        features.append(f"verb {words[0].name}")
    if is_cut:
        features.append(f"cut before {clause.words[end].name if after in 'pcWT' else after}")
        if _lacks_complement(words, tags, sentence.language):
            features.append("lacks a complement")
    hits = phrase.hits
    stems = [word.stem for word in words]
    if len(set(stems)) < len(stems):
        for at, word in enumerate(words):
            if word.stem in stems[:at]:
                hits -= word.size * clause.chances[start + at]
                features.append(f"repeats {tags[at] == 'N'}")
    return Candidate(words, phrase, hits, phrase.size, features)


def _lacks_complement(words: list[Word], tags: str, language: str) -> bool:
    """Whether a phrase stops at "convert the file" or "between this", say."""
    needs_more = lexicon(language).marked["A"]
    last = max(map(tags.rfind, "VFGp"))
    rest = tags[last + 1 :]
    return last >= 0 and words[last].key in needs_more and not rest.strip("NJo")


def _of_wording(candidate: Candidate, subject: str, language: str) -> list[str]:
    words = candidate.words
    skipped = words[0].tag in "UG" and candidate.phrase.shape != "thing"
    subjects = [word.stem for word in words[skipped:] if word.tag in "NUZGE"]
    length = f"letters {candidate.size // 3}" if language in _USUAL_SIZE else f"words {len(words)}"
    return [length, f"subjects {min(len(subjects), 3)}", f"on topic {subject in subjects}"]
