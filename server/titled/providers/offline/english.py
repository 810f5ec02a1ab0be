"""Settle what each English word is from its neighbours, and put it in headline form.

Beyond the tags in `words.py`, F is a finite verb and Q the auxiliary that opens a question.
"""

import re
from collections.abc import Callable

from titled.providers.offline.words import Word, word_of

_NOUNISH = "NKJUZ"
_OBJECT = "dDrk"
_FINITE = "bhymxXS"
# "A note that will be shown" is "a note shown".
_RELATIVE = re.compile("Tm?b(?=[EG])")
_ROLE = re.compile("pd[^V,il]*")
# After a subject these are verbs like any other, and not a way to lead up to the ask.
_PLAIN_VERBS = ("need", "want", "see", "know", "got", "says", "seem", "seems", "getting", "having")
_PLAIN_MODALS = ("have to", "going to", "able to", "be able to")
# What follows these at the start of a sentence is the thing not wanted.
_REJECTIONS = ("instead of", "rather than")
_WITHOUT_GERUND = ("exist", "have", "contain", "belong", "support")
_DOUBLES = re.compile(r"^[^aeiou]*[aeiou][^aeiouwxy]$|(?:mit|gin|cur|fer|set|run|bug|mat|rol)$")


class _Reading:
    """A pass over a sentence. `before` and `after` are the tags around the word at `at`."""

    def __init__(self, words: list[Word], verbatim: bool) -> None:
        self.words = words
        self.verbatim = verbatim
        self.raw = "".join([word.tag for word in words]) + "||"
        self.tags = ""
        self.at = 0
        self.before = self.after = "|"
        self.start_clause()

    def start_clause(self) -> None:
        self.has_verb = False
        self.asks = False  # after "which", until its auxiliary
        self.inverted = False  # after the "does" of "does it work"
        self.causes = False  # after the "make" of "make it look better"

    def run(self) -> str:
        for at, word in enumerate(self.words):
            tag, after = word.tag, self.raw[at + 1]
            if word.key in _REJECTIONS and self.before in "|s":
                tag = "R"
            if tag in "ptoR" or (tag == "N" and after not in "dD"):
                self.tags += tag
                self.before = tag
                continue
            self.at, self.after = at, self.raw[at + 2] if after in "fa" else after
            if tag in _RULES:
                tag = _RULES[tag](self, word)
            self.tags += tag
            if tag in "|,lsiWT":
                self.start_clause()
            elif tag in "VFb":
                self.has_verb = True
                self.causes |= word.key == "make"
            elif tag in "wQ":
                self.asks = tag == "w" and word.key not in ("why", "how", "where")
            if tag not in "fa":
                self.before = tag
        return self.tags

    def finite_follows(self) -> bool:
        """Whether a finite verb comes after the noun phrase that is next."""
        return self.raw[self.at + 1 :].lstrip("NKUZJf")[0] in _FINITE

    def unknown(self, word: Word) -> str:
        is_placed_like_a_verb = self.before in "|tmlir" and word.key.isalpha()
        return "V" if is_placed_like_a_verb and word.rarity > 3 else "N"

    def determiner(self, word: Word) -> str:
        if word.key in ("these", "those") and self.after not in _NOUNISH + "GE":
            return "r"
        # "When I save a file the editor freezes" has left out its comma.
        return "," if self.before == "N" and self.finite_follows() else "d"

    def pointer(self, word: Word) -> str:
        """Words like "this", "that" and "which"."""
        if word.key in ("which", "who") and self.before in "|l":
            return "w"
        if self.before == "Q" and self.raw[self.at + 2] in "dD":  # "Does this bend the rules?"
            return "r"
        points = self.after in _NOUNISH + "GE" and (word.tag == "D" or self.before not in "NJ,")
        return "d" if points and word.key != "which" else "T" if self.before in "N," else "r"

    def adjective(self, word: Word) -> str:
        if word.key == "only" and self.before in "tlmi":
            return "f"
        return "N" if self.before in "dJ" and self.after in "|po" and len(word.key) > 8 else "J"

    def joint(self, word: Word) -> str:
        """A comma or conjunction. In "a small, fast app" it joins only what a title may drop."""
        left, right = self.raw[self.at - 1], self.raw[self.at + 1 : self.at + 3]
        if word.tag == "c":
            is_idle = left == "d" or (left == "f" and self.before == "V" and self.after == "J")
        elif word.key in (",", "but"):
            is_idle = self.at > 1 and left in "Jdf" and right[0] in "Jf" and right[1] in _NOUNISH
        else:
            is_idle = word.key == "so" and self.after == "J"
        return "f" if is_idle else word.tag

    def lead(self, word: Word) -> str:
        if self.before in "NTm" and word.key in _PLAIN_MODALS:
            return "m"
        if self.before in "Nr" and self.inverted and not self.has_verb:
            return "V"
        if self.before in "NpT" and word.key in _PLAIN_VERBS:
            return "G" if word.key.endswith("ing") else "F"
        is_noun = self.before in "dJ" or (word.key == "help" and self.before in "VFG")
        return "N" if is_noun and " " not in word.key else "l"

    def negation(self, word: Word) -> str:
        return "R" if word.key == "never" and self.before in "|,s" else "n"

    def verb(self, word: Word) -> str:
        """A word like "create", which is seldom a noun."""
        if word.key in ("get", "receive") and self.before == "i":
            return "l"
        if " " in word.key:
            return "V"
        if self.is_in_noun_phrase(word) or (self.before == "V" and self.after in "NK"):
            return "N"
        if self.before != "N" or self.causes or (self.inverted and not self.has_verb):
            return "V"
        if self.words[self.at - 1].key.endswith("s"):
            return "F"
        # After a singular noun, a bare verb opens an order or belongs to a name like "git fetch".
        return "V" if self.after in _OBJECT + "Ja" else "N"

    def is_in_noun_phrase(self, word: Word) -> bool:
        return self.before in "dJop" or (word.form != "lower" and self.before in "NVG")

    def verb_or_noun(self, word: Word) -> str:
        """A word like "build"."""
        before, after = self.before, self.after
        if self.is_in_noun_phrase(word):
            return "N"
        if before in "NrE":
            if self.inverted and not self.has_verb and after not in "UV":
                return "V"
            return "F" if after in _OBJECT and before != "E" else "N"
        if after in _FINITE or after == "o" or before in "VGFbhQw":
            return "N"
        if before in "c,":
            return "V" if after in _OBJECT + "Ju" or (before == "," and after in _NOUNISH) else "N"
        is_subject = before in "|sW" and after not in _OBJECT + "J" and self.finite_follows()
        return "N" if is_subject else "V"

    def verb_or_plural(self, word: Word) -> str:
        """A word like "builds"."""
        before, after = self.before, self.after
        if before not in "NrTicw" or after in _FINITE or after == "o":
            return "N"
        if before in "Tir" or after in _OBJECT or word.tag == "S":
            return "F"
        if after in "|,p" and self.tags.rstrip("dJN")[-1:] == "w" and before == "N":
            return "F"  # "how the cache works"
        later = self.raw[self.at + 1 :].partition("|")[0]
        is_verb = not self.has_verb and before == "N" and after in "NKJUuW"
        return "F" if is_verb and not any(finite in later for finite in _FINITE) else "N"

    def participle(self, word: Word) -> str:
        """Whether a word like "failing" or "saved" acts as a verb, or only describes a noun."""
        before, after, tag = self.before, self.after, word.tag
        if before in "dJ":
            return "J" if tag == "E" or after in _NOUNISH else "N"
        if after in _NOUNISH and before in ("Vpot" if tag == "E" else "V"):
            return "J"
        ends_compound = before == "N" and after in "|," and self.tags[-2:] == "pN" and self.has_verb
        is_noun = ends_compound or (before == "V" and after not in _OBJECT)
        return "N" if tag == "G" and is_noun else tag

    def auxiliary(self, word: Word) -> str:
        """Be, have, do or a modal. One that a headline leaves out becomes filler."""
        before, after, tag = self.before, self.after, word.tag
        if self.verbatim:
            return "b" if tag == "b" else "m"
        opens = self.at == 0 and after in "dDNKir" and tag in "bym"
        if opens or before == "w" or (self.asks and not self.has_verb):
            self.inverted = tag != "b" and not word.key.startswith(("is", "are"))
            return "Q"
        if before in "il" or (before in "|,sc" and tag != "X"):
            return "R" if tag == "x" and before not in "ic" else "l"
        if tag == "x":
            return self.negated_verb(word)
        if (tag == "b" and after in "GE" and before in "Nr") or (tag in "hy" and after in "Eb"):
            return "m" if self.inverted or before == "t" or "w" in self.tags[-6:] else "f"
        if tag == "y" and before == "t" == after:  # "what to do to get it working"
            return "l"
        if tag in "hy":
            return "V" if before in "tm" else "F"
        return "b" if tag == "b" else "m"

    def negated_verb(self, word: Word) -> str:
        """Rewrites "does not close" as "not closing"."""
        if self.after not in "UVGEJ" or self.before == "T":
            return "m"
        at = self.at + 1 + (self.raw[self.at + 1] in "fa")
        verb = self.words[at].key
        if verb in _WITHOUT_GERUND or " " in verb:
            return "m"
        if self.after in "UV" and word.key.startswith(("do", "did", "wo", "will")):
            stem = verb + verb[-1] if _DOUBLES.search(verb) else re.sub("(?<!e)e$", "", verb)
            self.words[at] = word_of(f"{stem}ing", "en")
        self.words[self.at] = word_of("not", "en")
        return "n"


_RULES: dict[str, Callable[[_Reading, Word], str]] = {
    "N": _Reading.unknown,
    "K": lambda reading, word: "N",
    "d": _Reading.determiner,
    "J": _Reading.adjective,
    "l": _Reading.lead,
    "n": _Reading.negation,
    "V": _Reading.verb,
    "U": _Reading.verb_or_noun,
    **dict.fromkeys("DT", _Reading.pointer),
    **dict.fromkeys(",cs", _Reading.joint),
    **dict.fromkeys("ZS", _Reading.verb_or_plural),
    **dict.fromkeys("GE", _Reading.participle),
    **dict.fromkeys("bhymxX", _Reading.auxiliary),
}


def retag(words: list[Word], verbatim: bool) -> str:
    """The tag of each word in its place. Unless `verbatim`, some of `words` are rewritten."""
    tags = _Reading(words, verbatim).run()
    if "T" in tags:
        tags = _RELATIVE.sub(lambda found: "f" * len(found[0]), tags)
    # "As a biographer" says who is to answer, not what about.
    role = _ROLE.match(tags) if words and words[0].key == "as" else None
    return "f" * role.end() + tags[role.end() :] if role else tags
