"""Credentials known by their label: `API_KEY=…`, `"token": "…"`, `--password …`, "密码是…".

The label alone proves little, as code and prose use the same words. So each value is judged too.
"""

import re
from functools import cache

from titled.text.shaped import Span

# For each needle, the labels that start with it. Patterns that open with a literal scan fastest.
_PASSWORDS = {
    "pass": r"pass(?:[ _-]?(?:word|phrase)|wd|wort|code|e(?<=de.passe)|(?<![a-z]pass))",
    "pwd": r"pwd",
}
_FOREIGN_PASSWORDS = "密码|密碼|口令|パスワード|비밀번호|пароль|contraseña|senha|kennwort"
_KEYS = {
    "secret": r"secret(?:[_-]?(?:id|value))?",
    "token": r"token",
    "key": r"key(?:_base)?",
    "credential": r"credentials?",
    "auth": r"auth",
    "sig": r"sig(?<=[?&-]sig)(?:nature)?",
}
_FOREIGN_KEYS = "密钥|秘钥|密鑰|金鑰|令牌|トークン|토큰"
_LABELS = _PASSWORDS | _KEYS | {word: word for word in _FOREIGN_PASSWORDS.split("|")}
_LABELS |= {word: word for word in _FOREIGN_KEYS.split("|")}
_ASCII_NEEDLES = [needle for needle in _LABELS if needle.isascii()]

_LINK_AND_VALUE = r"""(?:_?\d{1,2})?
    (?: (?P<assign> (?:\\?["'`]|\*\*)?\]?[ \t]{0,40}+
                    (?::[ ]?(?:str|string)[ ]?=|:=|=>|[:：](?!:)|=(?!=))(?:\*\*[ ])?[ \t]{0,40}+
                    (?:\n[ \t]{0,40}+(?=[^\s:]{1,200}+(?:\n|\Z)))? )
      | (?P<says> (?:[ ](?:for|of|on)(?:[ ][^\s]{1,40}){1,3}?)?
                  [ ](?:is|was|to|ist|es|est|é)(?:[ ](?:now|still|just|set[ ]to))?:?[ ]++
                | [ ]?(?:就?是|[设改]置?[为成]|为|為|は|는|은)[:： ]{0,2} )
      | (?P<tag> > )
      | (?P<space> [ ] | (?<=[^\x00-\x7f]) ) )
    (?= (?P<quote>\\?["'`])(?P<quoted>(?:[^\n\\]|\\.){1,1024}?)(?P=quote)
      | [“「‘](?P<curly>[^\n”」’]{1,200})[”」’]
      | ["']?(?P<bare>[^\s"'`<\u2e80-\ud7ff\uff00-\uffef]++) )"""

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
_PLACEHOLDER = r"""(?ix) \$[{(]|\$[a-z_]+$|\$env:|\{|<|%[s(]|%\w+%$|\#\{|\[redacted\]|[~.]?/\w+/
    | (?:[\w-]{0,12}[-_])?[*x•.…_-]{3,}$ | (?:your|insert|enter|replace)[ _-][a-z _-]+$ | https?://"""
_CODE = r"""(?x) [!&*@:-]?(?: [A-Za-z_$][\w$]*+(?:(?:[?!]?\.|->|::)[A-Za-z_$][\w$]*+)*+[(\[]
    | [A-Za-z_$]++(?:(?:[?!]?\.|->|::)[A-Za-z_$]\w*+)++!?$ | [(\[] )"""
_VARIABLE = r"(?i)[a-z_]*(?:pass|pwd|pw$|secret|token|key|cred|auth|hash)[a-z_]*$"


def find(text: str, lowered: str) -> list[Span]:
    """Where such credentials are. `lowered` is `text` in lower case, with the same offsets."""
    spans = []
    for needle in _ASCII_NEEDLES if text.isascii() else _LABELS:
        if needle in lowered:
            pattern, position = _pattern(needle), 0
            while found := pattern.search(lowered, position):
                span = _secret(text, found, needle not in _KEYS and needle not in _FOREIGN_KEYS)
                position = span[1] if span else found.end()
                if span:
                    spans.append(span)
    return spans


@cache
def _pattern(needle: str) -> re.Pattern[str]:
    return re.compile(_LABELS[needle] + _LINK_AND_VALUE, re.VERBOSE)


def _secret(text: str, found: re.Match[str], password: bool) -> Span | None:
    group = "quoted" if found["quoted"] else "curly" if found["curly"] else "bare"
    start, end = found.span(group)
    value = text[start:end]
    before = text[max(0, found.start() - 40) : found.start()]
    if group == "bare":
        value = re.split(r"[&;,](?=[\w .-]{1,40}=)|\\n", value, maxsplit=1)[0]
        value = value.rstrip(".,;:?)]}\\")
        if re.match(_CODE, value):
            return None
    if len(value) < 3 or re.match(_PLACEHOLDER, value):
        return None
    after = text[start + len(value) : start + len(value) + 8]
    judge = _is_password if password else _is_key
    return (start, start + len(value)) if judge(value, found, before, after) else None


def _is_password(value: str, found: re.Match[str], before: str, after: str) -> bool:
    quoted, flag = not found["bare"], _is_flag(before)
    if value.lower() in _ORDINARY:
        return False
    if found["space"] is not None and not flag:
        return _looks_random(value, 6) and not found[0].startswith(("pass ", "pwd"))
    if found["tag"]:
        return after.startswith("</")
    if found[0].startswith(("pass ", "pass:")) and not before.endswith(("_", "-")):
        return not found["says"] and _looks_random(value, 6)
    if quoted:
        return " " not in value or not re.search("(?i)password|required|must|enter", value)
    if not re.fullmatch(r"[^\W\d]+(?:-[^\W\d]+)*", value):
        return not value.startswith("-") and any(map(str.isalnum, value))
    if flag or (found["assign"] == "=" and before[-2:].isupper()):
        return True
    if re.match(_VARIABLE, value):
        return False
    if found["assign"] == "=":
        return True
    ends_clause = re.match(r"[.,;!]?(?:\n|$)|[.,;] | and | but |[^\x00-\x7f]", after)
    is_word = value.islower() and value.endswith(_ORDINARY_ENDINGS)
    return bool(ends_clause) and not is_word and not found[0].endswith("to ")


def _is_key(value: str, found: re.Match[str], before: str, after: str) -> bool:
    kind = before.lower().rstrip(" _-")
    if " " in value or kind.endswith(_NOT_SECRET_TOKEN_KINDS):
        return False
    in_url = before.endswith(("?", "&"))
    if found[0].startswith("key") and not kind.endswith(_SECRET_KEY_KINDS):
        named = in_url or (before.endswith("_") and before[-4:].isupper())
        return _looks_random(value, 16 if named else 32) and (named or not value.islower())
    if found["assign"] is None and not _is_flag(before):
        return _looks_random(value, 16 if found["space"] is not None else 8)
    if _looks_random(value, 6):
        return True
    literal = not found["bare"] or in_url or _is_flag(before) or before[-4:].isupper()
    return (
        literal
        and not found[0].startswith(("auth", "credential"))
        and len(value) >= 8
        and value.lower() not in _ORDINARY
    )


def _is_flag(before: str) -> bool:
    return before.endswith("-") and before.rpartition(" ")[2].startswith("--")


def _looks_random(value: str, length: int) -> bool:
    if len(value) < length or not value.isascii():
        return False
    if re.search(r"\d", value):
        return True
    return len(value) >= 20 and sum(map(str.isupper, value)) * 3 > len(value) and "_" not in value
