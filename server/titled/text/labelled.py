"""Credentials known by their label: `API_KEY=…`, `"token": "…"`, `--password …`, "密码是…".

The label alone proves little, as code and prose use the same words. So each value is judged too.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from titled.text.shaped import Span

# For each needle, the labels that start with it. Patterns that open with a literal scan fastest.
_PASSWORDS = {
    "pass": r"pass(?:[ _-]?(?:word|phrase)|wd|wort|code|e(?<=de.passe)|(?<![a-z]pass))",
    "pw": r"pw(?:d|(?<![a-z]pw))",
}
_KEYS = {
    "secret": r"secret(?:[_-]?value)?",
    "token": r"token",
    "key": r"key(?:_base)?",
    "credential": r"credentials?",
    "auth": r"auth",
    "sig": r"sig(?<=[?&-]sig)(?:nature)?",
}
_LABELS = _PASSWORDS | _KEYS
_ASCII_NEEDLES = [*_LABELS, "senha"]
_OTHER_PASSWORDS = ("密码", "密碼", "口令", "パスワード", "비밀번호", "пароль", "contraseña")
_OTHER_KEYS = ("密钥", "秘钥", "密鑰", "金鑰", "令牌", "トークン", "토큰")
_BY_RAREST_CHARACTER = [(max(needle), needle) for needle in _OTHER_PASSWORDS + _OTHER_KEYS]

_BARE = r"""[^\s"`<\u2e80-\ud7ff\uff00-\uffef]"""
# Judging a bounded sample of each value keeps a megabyte of labels linear.
_SAMPLE = 200
_LINK_AND_VALUE = rf"""(?P<link> (?:_?\d{{1,2}})?
    (?: (?P<assign> (?:\\?["'`]|\*\*)?\]?[ \t]{{0,40}}+
                    (?::[ ]?(?:str|string)[ ]?=|:=|=>|[:：](?!:)|=(?!=))(?:\*\*[ ])?[ \t]{{0,40}}+
                    (?:\n[ \t]{{0,40}}+(?=[^\s:=]{{1,200}}+=*+(?:\n|\Z)))? )
      | (?P<says> (?:[ ](?:for|of|on)(?:[ ][^\s]{{1,40}}){{1,3}}?)?
                  [ ](?:is|was|to|ist|es|est|é)(?:[ ](?:now|still|just|set[ ]to))?:?[ ]++
                | [ ]?(?:就?是|[设改]置?[为成]|为|為|は|는|은)[:： ]{{0,2}} )
      | (?P<tag> > )
      | (?P<space> [ ] | (?<=[^\x00-\x7f]) ) ) )
    (?= (?P<quote>\\?["'`])(?P<quoted>(?:[^\n\\]|\\.){{1,{_SAMPLE}}}?)(?P=quote)
      | [“「‘](?P<curly>[^\n”」’]{{1,{_SAMPLE}}})[”」’]
      | (?!''|"")["']?(?P<bare>{_BARE}{{1,{_SAMPLE}}}+) )"""

_SECRET_KEY_KINDS = (
    *("api", "access", "secret", "private", "auth", "account", "license", "licence", "master"),
    *("signing", "encryption", "subscription", "app", "client", "service", "role", "admin"),
)
_NOT_SECRET_TOKEN_KINDS = ("page", "next", "eos", "bos", "pad", "unk", "cancellation", "unexpected")
_ORDINARY = frozenset(
    """a an the my your our their his her its this that these those it not no yes none null nil
    true false undefined str string text int number bool boolean any bytes char varchar optional
    in on at for of to as by from with and or but too so very also always never now still just
    only ok okay fine good bad wrong right correct incorrect valid invalid empty blank weak strong
    long short longer shorter same different new old secure insecure safe unsafe plain plaintext
    hidden shown known unknown lost stolen forgotten broken written given taken sent set reset
    kept read lock gone here there what where how why when which mandatory necessary unnecessary
    simple complex easy hard random public private sensitive case temporary default present absent
    await async function lambda value input field form data see use work login log be something
    anything nothing enough below above clear unique important expire change match continue
    access connect unlock open falsch richtig abgelaufen incorrecta correcta inválida""".split()  # noqa: SIM905
)
_ORDINARY_ENDINGS = ("ed", "ing", "ly", "ble", "ful", "less", "ive", "ous", "ion", "ent", "al")
_NO_SECRET = r"""(?ix)
    \$[{(] | \$[a-z_]+$ | \$env: | [{<] | %[s(] | %\w+%$ | \#\{        # a variable to expand
  | \[redacted\] | (?:[\w-]{0,12}[-_])?[*x•.…_-]{3,}$ | (?:your|insert|enter|replace)[ _-][a-z _-]+$
  | \(?[~.]?/\w+/ | https?:// | --?[a-z]+[a-z-](?:=|$)                    # a path, a link, a flag
  | (?:sha|md|aes|rsa|[hre]s|base|utf|argon|pbkdf|oauth|ed|v)-?\d[\d.]*(?:id|-?[a-z]{3})?$
  | 2fa\b | \d+-(?:\d\d?|bit|digits?|char\w*)$"""
_CODE = r"""(?x) [!&*@]?(?:
    [a-z_$][A-Za-z_$]*+[(\[]
  | [A-Za-z_$][\w$]*+(?:[(\[](?:$|["'$]|[A-Za-z_.]*+[)\]][.;,)]*$)|\.\w+\()
  | [A-Za-z_$]++(?:(?:[?!]?\.|->|::)[A-Za-z_$]\w*+)++(?:!?$|[(\[])
  | \w+(?:\.\w+)+[(\[] | [(\[](?:[A-Za-z'"\])]|$) )"""
# A variable that is named for what it holds.
_VARIABLE = r"""(?x) (?:
    (?:[a-z]++\d{0,2}_)*+(?:pass(?:word|wd)?|pwd?|token|key|hash)$
  | (?:[A-Za-z]++\d{0,2}_)++(?i:pass(?:word|wd)?|secret|token|key)$
  | [a-z]+\d{0,2}(?:[A-Z][a-z]+)*(?:Pass(?:word)?|Pwd|Secret|Token|Key|Hash)$
  | (?:password|token)(?:_[a-z]+|[A-Z][a-z]+)$ )"""


class _Candidate(NamedTuple):
    """A label and the value after it, with a little of the text on either side."""

    before: str
    label: str
    link: re.Match[str]
    value: str
    after: str

    @property
    def is_flag(self) -> bool:
        return self.before.endswith("-") and self.before.rpartition(" ")[2].startswith("--")

    @property
    def is_literal(self) -> bool:
        """Whether the syntax says that the value is data, not a word or a variable."""
        if not self.link["bare"] or self.link["tag"] or self.is_flag:
            return True
        in_url = re.search(r"[?&]\w*$", self.before)
        return self.link["assign"] == "=" and bool(self.label.isupper() or in_url)

    @property
    def is_variable(self) -> bool:
        may_be = self.link["assign"] and not self.is_literal
        return bool(may_be and re.match(_VARIABLE, self.value))


def find(text: str, lowered: str) -> list[Span]:
    """Where such credentials are. `lowered` is `text` in lower case, with the same offsets."""
    needles = _ASCII_NEEDLES
    if not text.isascii():
        # One character is found much faster than a word, and most texts lack these scripts.
        needles = needles + [needle for char, needle in _BY_RAREST_CHARACTER if char in lowered]
    spans: list[Span] = []
    for needle in needles:
        if needle in lowered:
            spans += _values_of(needle, text, lowered)
    return spans


@cache
def _pattern(needle: str) -> re.Pattern[str]:
    return re.compile(_LABELS.get(needle, needle) + _LINK_AND_VALUE, re.VERBOSE)


def _values_of(needle: str, text: str, lowered: str) -> Iterator[Span]:
    is_secret = _is_key if needle in _KEYS or needle in _OTHER_KEYS else _is_password
    pattern, position = _pattern(needle), 0
    while found := pattern.search(lowered, position):
        position = found.end()
        start, end = found.span(next(name for name in ("quoted", "curly", "bare") if found[name]))
        value = _bare_value(text[start:end]) if found["bare"] else text[start:end]
        if len(value) < 3 or value.lower() in _ORDINARY or re.match(_NO_SECRET, value):
            continue
        end = start + len(value)
        before = text[max(0, found.start() - 40) : found.start()]
        label = text[found.start() : found.start("link")]
        if found["tag"] and not (text.startswith("</", end) and not before.endswith("/")):
            continue
        candidate = _Candidate(before, label, found, value, text[end : end + 8])
        if not candidate.is_variable and is_secret(candidate):
            if found["bare"] and len(found["bare"]) == _SAMPLE and end > found.end("bare") - 8:
                end = _run_end(text, end)
            position = end
            yield start, end


def _run_end(text: str, start: int) -> int:
    run = re.compile(rf"{_BARE}+(?<!')").match(text, start)
    return run.end() if run else start


def _bare_value(run: str) -> str:
    """The value that starts an unquoted run of characters, or "" if the run is code."""
    value = re.split(r"[&;,](?=[\w .-]{1,40}=)|\\n|'(?!\w)", run, maxsplit=1)[0]
    value = value.rstrip(".,;:?)]}\\")
    return "" if re.match(_CODE, value) or re.match(_CODE, run) else value


def _is_password(candidate: _Candidate) -> bool:
    before, label, link, value, after = candidate
    # "pass" is also a verb.
    unsure = label.lower() == "pass" and not before.endswith(("_", "-", '"'))
    if (link["space"] is not None and not candidate.is_flag) or (unsure and link["assign"] != "="):
        return _looks_random(value, 6) and bool(link["assign"] or not unsure)
    if candidate.is_literal:
        return " " not in value or not re.search("(?i)password|required|must|enter", value)
    if link["link"].endswith(" to ") and not re.search("(?i)chang|set|updat", before + link[0]):
        return False
    if not re.fullmatch(r"[^\W\d]+(?:-[^\W\d]+)*", value):
        return any(map(str.isalnum, value))
    if link["assign"] == "=" or label.isupper() or not value[1:].islower():
        return True
    # A plain word is a password if it ends its clause and does not describe one.
    ends_clause = re.match(r"[.,;!]?(?:\n|$)|[.,;] | and | but | please|[^\x00-\x7f]", after)
    return bool(ends_clause) and not value.endswith(_ORDINARY_ENDINGS)


def _is_key(candidate: _Candidate) -> bool:
    before, label, link, value, _ = candidate
    kind = before.lower().rstrip(" _-")
    if " " in value or kind.endswith(_NOT_SECRET_TOKEN_KINDS):
        return False
    # Most keys open a dictionary, not a door.
    if label.lower() == "key" and not kind.endswith(_SECRET_KEY_KINDS):
        named = before.endswith(("?", "&")) or (label.isupper() and before.endswith("_"))
        return _looks_random(value, 16 if named or link["says"] else 32)
    if link["assign"] is None and not candidate.is_literal:
        return _looks_random(value, 8 if link["says"] else 16)
    if _looks_random(value, 6):
        return True
    names_a_method = label.lower().startswith(("auth", "credential"))
    assigned = link["assign"] is not None or candidate.is_flag
    return assigned and candidate.is_literal and len(value) >= 8 and not names_a_method


def _looks_random(value: str, length: int) -> bool:
    if len(value) < length or not value.isascii():
        return False
    if re.search(r"\d", value):
        return True
    if value.isalpha() and (value.islower() or value.isupper()):
        return len(value) >= max(length + 8, 16)  # longer than ordinary words
    return len(value) >= 20 and sum(map(str.isupper, value)) * 3 > len(value) and "_" not in value
