"""Pick the best title for one prompt."""

from titled.protocol.settings import Settings
from titled.providers.offline import chances, clauses, pastes, wording
from titled.providers.offline.candidates import candidates
from titled.providers.offline.chances import Context
from titled.providers.offline.clauses import Clause
from titled.providers.offline.extensions import Candidate
from titled.providers.offline.segment import language_of, words_of
from titled.providers.offline.weights import WEIGHTS, total
from titled.text.masking import MASK

UNTITLED = "Untitled session"


def prepare(prompt: str, reply: str) -> tuple[list[Clause], Context]:
    """The clauses that a title may come from, and the context that rates their words."""
    found, language = clauses.of_prompt(prompt)
    context = chances.context_of(prompt, reply, found, language)
    if reply:
        found += [c for c in clauses.of_reply(reply) if c.sentence.language == language]
    return found, context


def score(candidate: Candidate) -> float:
    """A candidate's merit, in points of token F1."""
    return candidate.overlap + total(WEIGHTS.title, candidate.features)


def best_title(prompt: str, reply: str, settings: Settings) -> tuple[str, bool]:
    """A title for `prompt`, and whether it names a subject."""
    found, context = prepare(prompt, reply)
    chances.rate(found, context)
    ranked = sorted(candidates(found, context, settings.max_words), key=score, reverse=True)
    for candidate in ranked:
        title = wording.write(candidate, settings.max_words)
        if len(title) <= settings.max_chars and title.count(" ") < settings.max_words:
            return title, candidate.subjects > 0
    return _opening(prompt, settings), False


def _opening(prompt: str, settings: Settings) -> str:
    """The first words of a prompt in which no whole phrase was found."""
    lines = pastes.read(prompt)[0]
    rest = prompt[:2000].replace(MASK, " ").replace("```", " ").splitlines()
    for text in [line.text for line in lines] + rest:
        language = language_of(text)
        words = [word for word in words_of(text[:300], language) if word.tag not in "|,"]
        while words and words[0].tag in "flkRst" and any(w.tag in "NKUVZ" for w in words):
            del words[0]
        words = words[: settings.max_words]
        while len(words) > 1 and words[-1].tag in "fdpotcsbmT":
            del words[-1]
        if words:
            return wording.finish([word.text for word in words], words[0], language)
    return " ".join(prompt[:200].replace(MASK, " ").split()).strip(" .,:;!?`") or UNTITLED
