"""Ways to make a title of more than one phrase. Each keeps to a pattern that people use."""

from msgspec import Struct

from titled.providers.offline.chances import Context, added_features
from titled.providers.offline.clauses import Clause
from titled.providers.offline.pastes import POINTS
from titled.providers.offline.phrases import Phrase
from titled.providers.offline.weights import WEIGHTS, Feature, chance, total
from titled.providers.offline.words import Word, lexicon, word_of

_EXTENDED = 3
_SETTINGS = ("in", "with", "using", "for", "on")
_COMPLEMENTS = ("pN", "tN", "uN")
_HEADING_CHANCE = 0.3
_LINK_CHANCE = 0.2
# The words put before and after a phrase of each shape when the prompt is about trouble.
_FRAMES = {
    "en": {
        "thing": [("fix", ""), ("", "issue"), ("fix", "error")],
        "claim": [("fix", "")],
        "exception": [("fix", "")],
        "error": [("fix", "error")],
    },
    "zh": {
        "thing": [("修复", "问题"), ("", "问题")],
        "claim": [("修复", "问题"), ("", "问题")],
        "exception": [("修复", "")],
        "error": [("修复", "错误")],
    },
}


class Candidate(Struct, gc=False):
    """A title built on `phrase`. `overlap` is its expected token F1 with a person's title."""

    words: list[Word]
    phrase: Phrase
    hits: float
    size: int
    features: list[Feature]
    overlap: float = 0.0
    heading: int = 0  # how many of the words stand before a colon

    @property
    def subjects(self) -> int:
        """How many of the words could tell this session from another."""
        if self.phrase.shape in POINTS:
            return len(self.words)
        own_first = self.phrase.clause.words[self.phrase.start]
        is_noun = self.heading or (self.phrase.shape == "thing" and self.words[0] is own_first)
        is_verb = self.words[0].tag != "N" and not is_noun
        return sum([w.tag in "NUZGE" and w.form != "platform" for w in self.words[is_verb:]])


def extend(
    found: list[Candidate],
    phrases: list[Phrase],
    clauses: list[Clause],
    context: Context,
    most_words: int,
) -> list[Candidate]:
    """Longer titles made from the first of `found`. `phrases` are all there are, best first."""
    short = [base for base in found if len(base.words) < most_words or context.language != "en"]
    bases = [base for i, base in enumerate(short) if i < _EXTENDED or base.phrase.shape in POINTS]
    longer = _with_verb(bases, clauses, context.language)
    if context.trouble:
        longer += _framed(bases, context)
    if context.language == "en":
        longer += _with_setting(bases, phrases) + _with_referent(phrases)
        longer += _under_heading(bases, phrases)
        return [candidate for candidate in longer if len(candidate.words) <= most_words]
    return longer + _verb_first(bases)


def _verb_first(bases: list[Candidate]) -> list[Candidate]:
    """Turn the Chinese 把代码补全 into 补全代码."""
    return [
        Candidate(
            [base.words[-1], *base.words[1:-1]],
            base.phrase,
            base.hits,
            base.size - 1,
            [*base.features, ("verb first",)],
        )
        for base in bases
        if base.phrase.tags[0] == "B" and base.phrase.tags[1:].lstrip("Neuc") == "V"
    ]


def _around(
    base: Candidate, before: list[Word], after: list[Word], hits: float, how: Feature
) -> Candidate:
    size = base.size + sum([word.size for word in before + after])
    words = before + base.words + after
    return Candidate(words, base.phrase, base.hits + hits, size, [*base.features, how])


def _with_setting(bases: list[Candidate], phrases: list[Phrase]) -> list[Candidate]:
    """Add "in Python" from anywhere, or "for the admin page" from later in the same clause."""
    settings = [
        phrase
        for phrase in phrases
        if phrase.pattern == "N"
        and phrase.clause.tags[phrase.end : phrase.end + 1] not in ("o", "F", "b", "m", "G", "t")
        and phrase.clause.words[phrase.end - 1].tag != "K"
        and phrase.clause.intent != "role"
        and (_is_platform(phrase) or _own_link(phrase))
    ][:3]
    found = []
    for base in bases:
        phrase = base.phrase
        if phrase.tags[-1] != "N" or phrase.shape in ("question", "code", "link"):
            continue
        stems = {word.stem for word in base.words}
        for setting in settings:
            words = setting.clause.words[setting.start : setting.end]
            own, is_platform = _own_link(setting), _is_platform(setting)
            link = own or word_of("in", "en")
            skipped = phrase.clause.tags[phrase.end : setting.start - 1]
            follows = setting.clause is phrase.clause and _is_aside(skipped)
            leads = _is_whole_clause(setting) and setting.clause.sentence is phrase.clause.sentence
            if is_platform and any(word.form == "platform" for word in base.words):
                continue
            if (is_platform or follows or leads) and stems.isdisjoint([w.stem for w in words]):
                how = ("setting", is_platform, bool(own), follows)
                hits = setting.hits + _LINK_CHANCE
                if link.stem not in stems:
                    found.append(_around(base, [], [link, *words], hits, how))
                is_bare = phrase.pattern == "N" and base.words[0].form == "lower"
                if is_bare and is_platform and words[0].form == "platform":
                    found.append(_around(base, words, [], setting.hits, ("platform first",)))
                break
    return found


def _is_aside(tags: str) -> bool:
    """Whether words can be left out without what follows them seeming to belong elsewhere."""
    return bool(tags) and not tags.strip("NJpoE")


def _is_whole_clause(setting: Phrase) -> bool:
    return setting.start == 1 and setting.end == len(setting.clause.tags)


def _is_platform(phrase: Phrase) -> bool:
    word = phrase.clause.words[phrase.start]
    is_mention = word.form == "file" and len(phrase.clause.words) == 1 and word.key[0] != "."
    is_mention = is_mention and phrase.clause.index == phrase.clause.sentence.index == 0
    return phrase.end - phrase.start == 1 and (word.form == "platform" or is_mention)


def _own_link(phrase: Phrase) -> Word | None:
    """The "in" or "with" that a noun phrase follows."""
    link = phrase.clause.words[phrase.start - 1]
    return link if phrase.start and link.key in _SETTINGS else None


def _with_verb(bases: list[Candidate], clauses: list[Clause], language: str) -> list[Candidate]:
    """Give an ask like "review this" or "rewrite it in Rust" the object that stands elsewhere."""
    verbs = lexicon(language).marked["&"]
    for clause in clauses:
        if clause.words[0].key not in verbs or clause.intent in ("role", "tells"):
            continue
        vague = 1
        while vague < len(clause.words) and clause.words[vague].tag in "KrDTe":
            vague += 1
        rest = clause.tags[vague:]
        if not rest or (vague > 1 and rest in ("pN", "tN")):
            verb, after = clause.words[:1], clause.words[vague:]
            hits = verb[0].size * clause.chances[0] + sum(clause.chances[vague:])
            return [
                _around(base, verb, after, hits, ("borrowed verb", base.phrase.shape))
                for base in bases
                if base.phrase.shape in ("thing", *POINTS)
                and base.phrase.clause is not clause
                and not base.phrase.pattern.strip("Npoec")
            ]
    return []


def _under_heading(bases: list[Candidate], phrases: list[Phrase]) -> list[Candidate]:
    """Put the subject before a phrase that lacks it: "Meal planner: show guest count"."""
    things = [phrase for phrase in phrases if phrase.pattern == "N" and _can_head(phrase)][:3]
    found = []
    for base in bases:
        phrase = base.phrase
        is_ask = phrase.tags[0] == "V" and phrase.clause.intent in ("asks", "orders")
        if not is_ask and phrase.shape != "claim":
            continue
        stems = {word.stem for word in base.words}
        for thing in things:
            words = thing.clause.words[thing.start : thing.end]
            is_earlier = (thing.clause.place, thing.end) < (phrase.clause.place, phrase.start)
            link = _own_link(thing)
            is_place = link is not None and link.key in ("in", "on") and not phrase.widens_right
            if (is_earlier or is_place) and stems.isdisjoint([w.stem for w in words]):
                found.append(_around(base, words, [], thing.hits, ("heading",)))
                found[-1].heading = len(words)
                break
    return found


def _can_head(thing: Phrase) -> bool:
    clause = thing.clause
    first, last = clause.words[thing.start], clause.words[thing.end - 1]
    return (
        1 < thing.end - thing.start < 4
        and thing.hits > _HEADING_CHANCE * thing.size
        and last.tag != "K"
        and (first.tag == "N" or bool(clause.determiners[thing.start]))
        and clause.intent != "role"
        and clause.sentence.zone != "amid"
        and clause.sentence.under != "aside"
    )


def _with_referent(phrases: list[Phrase]) -> list[Candidate]:
    """Say what "it" is in "sort it by name": the likeliest thing in an earlier clause."""
    action = next(
        (p for p in phrases if p.tags[:2] == "Vr" and p.pattern[2:] in _COMPLEMENTS), None
    )
    if action is None or action.clause.words[action.start + 1].key not in ("it", "them", "this"):
        return []
    for thing in phrases:
        if thing.pattern == "N" and thing.clause.place < action.clause.place:
            verb, _, *rest = action.clause.words[action.start : action.end]
            noun = thing.clause.words[thing.start : thing.end]
            size = action.size + thing.size - 1
            features: list[Feature] = [("referent",), ("intent", action.clause.intent, "action")]
            return [
                Candidate([verb, *noun, *rest], action, action.hits + thing.hits, size, features)
            ]
    return []


def frame_words(language: str) -> list[Word]:
    """Every word that a frame can add to a title in `language`."""
    frames = _FRAMES.get(language, {}).values()
    texts = {text for pairs in frames for pair in pairs for text in pair if text}
    return [word_of(text, language) for text in sorted(texts)]


def _framed(bases: list[Candidate], context: Context) -> list[Candidate]:
    """Name trouble as people do: "Fix login not working", "Sidebar issue"."""
    language = context.language
    signs = lexicon(language).marked["!"]
    hits = {
        word.key: word.size * chance(total(WEIGHTS.word, added_features(word, context)))
        for word in frame_words(language)
    }
    found = []
    for base in bases:
        phrase = base.phrase
        says_so = any(word.key in signs or word.key.endswith("error") for word in base.words)
        for opening, closing in _FRAMES.get(language, {}).get(phrase.shape, ()):
            if _takes_frame(base, closing, says_so, context):
                before = [word_of(opening, language)] if opening else []
                after = [word_of(closing, language)] if closing else []
                gained = hits.get(opening, 0) + hits.get(closing, 0)
                how = ("frame", opening, closing, phrase.shape, says_so)
                found.append(_around(base, before, after, gained, how))
    return found


def _takes_frame(base: Candidate, closing: str, says_so: bool, context: Context) -> bool:
    phrase = base.phrase
    if base.words[0].key in ("fix", "修复") or (closing and base.words[-1].tag == "K"):
        return False
    if context.language == "zh":
        is_fault = phrase.shape != "claim" or "n" in phrase.tags or "E" in phrase.tags
        return is_fault and not any(word.key in ("问题", "修复") for word in base.words)
    if phrase.shape == "claim":
        return "NnG" in phrase.tags
    if phrase.shape == "thing" and not (
        phrase.clause.sentence.trouble and phrase.pattern in ("N", "NpN")
    ):
        return False
    if closing == "error" and phrase.shape == "thing" and closing not in context.prompt:
        return False
    return not closing or (not says_so and (phrase.pattern == "N" or phrase.shape == "error"))
