"""Refuse `model.*` settings that cannot work, without repeating values that may be secret."""

import json
import re
from string import Formatter
from urllib.parse import parse_qsl, urlsplit

from titled.protocol.errors import InvalidParams
from titled.protocol.settings import ModelSettings
from titled.providers.model.endpoints import ENDPOINTS, Fields
from titled.text.masking import mask

_PLACEHOLDERS = ("conversation", "user_msg", "assistant_msg", "max_words")
_USE_KEY_ENV = "put the key in a variable and name that in model.apiKeyEnv"
_SECRET_NAME = re.compile(r"(?i)(key|token|secret|password|authorization|^auth|^sig|^code)$")
# Fields that decide what is sent and to which model, or that the audit event uses for itself.
_RESERVED = {
    "model": "use model.name",
    "messages": "use model.promptTemplate",
    "system": "use model.promptTemplate",
    "max_tokens": "use model.maxTokens",
    "max_completion_tokens": "use model.maxTokens",
    "maxTokens": "use model.maxTokens",
    "tools": "use model.output",
    "tool_choice": "use model.output",
    "response_format": "use model.output",
    "stream": "a reply is streamed only where the endpoint insists",
    "route": "the audit log uses that name",
    "messageSeqs": "the audit log uses that name",
    "titleProvider": "the audit log uses that name",
}


def check(settings: ModelSettings) -> None:
    """Raises InvalidParams, naming the setting."""
    if settings.base_url is not None:
        _check_url(settings.base_url.strip())
    if settings.endpoint is not None and settings.endpoint.lower() not in ENDPOINTS:
        raise InvalidParams(f"model.endpoint must be one of {', '.join(ENDPOINTS)}")
    variable = settings.api_key_env
    if variable is not None and (not variable.isidentifier() or mask(variable) != variable):
        raise InvalidParams("model.apiKeyEnv must be the name of a variable, not the key itself")
    if settings.prompt_template is not None:
        _check_template(settings.prompt_template)
    _check_extra_body(settings.extra_body)


def _check_url(text: str) -> None:
    try:
        url = urlsplit(text)
        valid = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        valid = False
    if not valid or " " in text or not text.isprintable():
        raise InvalidParams(
            "model.baseUrl must be an http:// or https:// URL, such as http://localhost:11434/v1"
        )
    if "@" in url.netloc or any(_SECRET_NAME.search(name) for name, _ in parse_qsl(url.query)):
        raise InvalidParams(f"model.baseUrl must not hold a credential: {_USE_KEY_ENV}")


def _check_template(template: str) -> None:
    hint = "the placeholders are {" + "}, {".join(_PLACEHOLDERS) + "}; double a literal brace"
    try:
        fields = [part[1:] for part in Formatter().parse(template) if part[1] is not None]
    except ValueError:
        raise InvalidParams(f"model.promptTemplate has an unmatched brace: {hint}") from None
    if mask(template) != template:
        raise InvalidParams("model.promptTemplate holds a credential, and every prompt is logged")
    for name, spec, conversion in fields:
        if name not in _PLACEHOLDERS:
            raise InvalidParams(f"model.promptTemplate cannot fill {{{name!s:.40}}}: {hint}")
        if spec or conversion:
            raise InvalidParams(f"model.promptTemplate allows no format after {name}: {hint}")
    if not any(name in ("conversation", "user_msg") for name, _, _ in fields):
        raise InvalidParams("model.promptTemplate needs {conversation} or {user_msg}")


def _check_extra_body(extra: Fields) -> None:
    for name, advice in _RESERVED.items():
        if name in extra:
            raise InvalidParams(f"model.extraBody cannot set {name}: {advice}")
    try:
        text = json.dumps(extra, allow_nan=False)
    except (TypeError, ValueError):
        raise InvalidParams("model.extraBody must hold only what JSON can") from None
    if mask(text) != text:
        raise InvalidParams(f"model.extraBody is logged, so it cannot hold a key: {_USE_KEY_ENV}")
