"""Pick the best title for one prompt."""

from operator import attrgetter

from titled.protocol.settings import Settings
from titled.providers.offline import chances, pastes, sentences, wording
from titled.providers.offline.candidates import candidates
from titled.providers.offline.chances import Context
from titled.providers.offline.clauses import Clause, clauses_of
from titled.providers.offline.segment import language_of, words_of
from titled.providers.offline.words import Word
from titled.text.masking import MASK

UNTITLED = "New conversation"


def prepare(prompt: str, reply: str) -> tuple[list[Clause], Context]:
    """The clauses that a title may come from, and the context that rates their words."""
    written, language = sentences.of_prompt(prompt)
    found = clauses_of(written)
    context = chances.context_of(prompt, reply, found, language)
    if reply:
        found += clauses_of([s for s in sentences.of_reply(reply) if s.language == language])
    return found, context


def best_title(prompt: str, reply: str, settings: Settings) -> tuple[str, bool]:
    """A title for `prompt`, and whether it names a subject."""
    found, context = prepare(prompt, reply)
    chances.rate(found, context)
    options = candidates(found, context, settings)
    for candidate in sorted(options, key=attrgetter("score"), reverse=True):
        title = wording.write(candidate, settings.max_words)
        if len(title) <= settings.max_chars and title.count(" ") < settings.max_words:
            # "Tell me a joke" is a better title than "Joke".
            is_bare = (
                " " not in title and title.isascii() and len(found) == 1 and found[0].opener == "l"
            )
            if is_bare and prompt.count(" ") < settings.max_words:
                break
            return title, candidate.subjects > 0
    return _opening(prompt, settings), False


def _opening(prompt: str, settings: Settings) -> str:
    """The first words of a prompt in which no whole phrase was found."""
    plain = prompt[:2000].replace(MASK, " ").replace("```", " ")
    for text in [line.text for line in pastes.read(prompt)[0]] + plain.splitlines():
        language = language_of(text)
        words = words_of(sentences.after_small_talk(text[:300]), language)
        if title := _first_words([w for w in words if w.tag not in "|,"], language, settings):
            return wording.finish([word.text for word in title], title[0], language)
    return " ".join(plain[:200].split()).strip(" .,:;!?`") or UNTITLED


def _first_words(words: list[Word], language: str, settings: Settings) -> list[Word]:
    """As many of `words` as fit, without filler at the start or a dangling word at the end."""
    start = next((at for at, word in enumerate(words) if word.tag not in "fst"), 0)
    kept: list[Word] = []
    for word in words[start:]:
        text = wording.join([part.text for part in [*kept, word]], language)
        if kept and (len(text) > settings.max_chars or text.count(" ") >= settings.max_words):
            break
        kept.append(word)
    while len(kept) > 1 and kept[-1].tag in "fdpotcsbhymxXnlT":
        kept.pop()
    return kept
