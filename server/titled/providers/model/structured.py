"""Find the title in JSON, a function call or a pair of tags."""

import json
import re
from itertools import islice
from typing import Any

_TITLE_KEY = re.compile(r"(?i)(?:(?:session|conversation|chat|suggested)[_ ]?)?title|标题")
_TITLE_FUNCTION = re.compile(r"(?i)title|rename|^$")
_WRAPPERS = ("arguments", "parameters", "input", "function", "properties", "result", "response")
_OBJECT = re.compile(r"\{\s*[\"']")
# JSON as a model misspells it, or a call written out as code.
_LOOSE = re.compile(
    r"""(?ix) (?: \{ | ^(?=") | set_title\s*\( ) \s* ["'“]? title ["'”]? \s* [:=] \s*
        (?: ["“] (.+?) ["”] | '(.+?)' ) \s* (?: [,})] | $ )
      | set_title\( ["'] (.+?) ["'] \)"""
)
_TAGGED = re.compile(
    r"(?is)<((?:\w+[-_])?title|answer|output|response|result|h1|b|strong)>(.*?)</\1>"
    r"|<parameter(?:=| name=\")title\"?>(.*?)</parameter>"
    r"|<arg_key>title</arg_key>\s*<arg_value>(.*?)</arg_value>"
)
_DECODER = json.JSONDecoder(strict=False)


def from_call(name: str, arguments: Any) -> str | None:
    """None for any other function, such as one that opens an issue with a `title`."""
    if not _TITLE_FUNCTION.search(name):
        return None
    if isinstance(arguments, str):
        return from_json(arguments)
    return _from_value(arguments, depth=0)


def from_json(text: str) -> str | None:
    """The title in the first JSON object that has one, wherever in `text` that is."""
    end, valid = 0, False
    for start in islice(_OBJECT.finditer(text), 20):
        if start.start() < end:
            continue
        try:
            value, end = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            continue
        valid = True
        if (title := _from_value(value, depth=0)) is not None:
            return title
    loose = None if valid else _LOOSE.search(text)
    return loose[loose.lastindex or 0] if loose else None


def from_whole_json(text: str) -> str | None:
    """The title where `text` is JSON and nothing else."""
    try:
        value = _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    return value if isinstance(value, str) else _from_value(value, depth=0)


def from_tags(text: str) -> str | None:
    found = _TAGGED.search(text)
    if found is None:
        return None
    before = text[: found.start()]
    # Tags inside a page or in the middle of a sentence are a subject, not a wrapper.
    if re.search(r"(?i)<(html|head)|```(?!xml)", before) or re.search(r"\w +\Z", before):
        return None
    return None if re.match(r" +\w", text[found.end() :]) else found[found.lastindex or 0]


def _from_value(value: Any, depth: int) -> str | None:
    if not isinstance(value, dict) or depth > 4:
        return None
    if "arguments" in value or "parameters" in value:
        name = value.get("name")
        if isinstance(name, str) and not _TITLE_FUNCTION.search(name):
            return None
    # A schema's own `title` names the schema.
    if "properties" not in value:
        for key, title in value.items():
            if _TITLE_KEY.fullmatch(key) and isinstance(title, str):
                return title
    for key in (*_WRAPPERS, "set_title", "title"):
        inner = value.get(key)
        if key == "arguments" and isinstance(inner, str):
            return from_json(inner)
        if (title := _from_value(inner, depth + 1)) is not None:
            return title
    return None
