"""Read an HTTP response as a completion or as a fault, in any of the shapes that endpoints use."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from typing import Any


@dataclass(frozen=True)
class Fault:
    """Why there is no completion. Its texts are the endpoint's, and may hold a credential."""

    status: int
    """0 where there was no response."""
    message: str
    details: str = ""
    param: str = ""
    retry_after: float | None = None
    unreachable: bool = False


@dataclass(frozen=True)
class Completion:
    content: str = ""
    reasoning: str = ""
    refusal: str = ""
    calls: list[tuple[str, Any]] = field(default_factory=list)
    """The name and arguments of each function called."""
    finish_reason: str = ""
    usage: dict[str, int] = field(default_factory=dict)
    signatures: tuple[str, ...] = ()
    """What the server calls itself."""


def read_response(status: int, headers: Mapping[str, str], body: bytes) -> Completion | Fault:
    text = body.decode("utf-8-sig", errors="replace").strip()
    try:
        data = _join_stream(text) if text.startswith(("data:", ":")) else json.loads(text)
    except (ValueError, RecursionError):
        data = None
    data = _record(data)
    choice = _record(data.get("choices"))
    error = data.get("error") or choice.get("error")
    if status < 300 and not error and isinstance(choice.get("message"), dict):
        return _completion(data, choice, headers)
    return _fault(status, headers, error or data, text)


def _record(value: Any) -> dict[str, Any]:
    """`value` as an object. Of an array, such as Gemini's error, the first."""
    if isinstance(value, list) and value:
        value = value[0]
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    if isinstance(value, list):
        parts = [part for part in value if isinstance(part, dict) and not part.get("thought")]
        texts = [p.get("text") for p in parts if p.get("type", "text") in ("text", "output_text")]
        return "".join(text for text in texts if isinstance(text, str))
    return value if isinstance(value, str) else ""


def _functions(message: dict[str, Any]) -> list[dict[str, Any]]:
    calls = message.get("tool_calls")
    found = [_record(call).get("function") for call in calls] if isinstance(calls, list) else []
    return [_record(function) for function in [*found, message.get("function_call")] if function]


def _completion(
    data: dict[str, Any], choice: dict[str, Any], headers: Mapping[str, str]
) -> Completion:
    message, usage = choice["message"], _record(data.get("usage"))
    counts = {
        "inputTokens": usage.get("prompt_tokens"),
        "outputTokens": usage.get("completion_tokens"),
    }
    return Completion(
        content=_text(message.get("content")),
        reasoning=_text(message.get("reasoning_content") or message.get("reasoning")),
        refusal=_text(message.get("refusal")),
        calls=[(_text(f.get("name")), f.get("arguments")) for f in _functions(message)],
        finish_reason=_text(choice.get("finish_reason")).lower(),
        usage={name: n for name, n in counts.items() if type(n) is int and 0 <= n < 2**32},
        signatures=(headers.get("server", ""), _text(data.get("system_fingerprint"))),
    )


def _join_stream(text: str) -> dict[str, Any]:
    """Server-sent chunks as the one completion that they spell."""
    pieces: dict[str, list[str]] = {"content": [], "reasoning_content": [], "reasoning": []}
    functions, usage, finish_reason = [], None, "interrupted"
    for payload in re.findall(r"(?m)^data: ?(\{.*)", text):
        chunk = json.loads(payload)
        if chunk.get("error"):
            return {"error": chunk["error"]}
        choice = _record(chunk.get("choices"))
        delta = _record(choice.get("delta"))
        for name, parts in pieces.items():
            parts.append(_text(delta.get(name)))
        functions += _functions(delta)
        usage = chunk.get("usage") or usage
        finish_reason = choice.get("finish_reason") or finish_reason
    message: dict[str, Any] = {name: "".join(parts) for name, parts in pieces.items()}
    if functions:
        message["function_call"] = {
            key: "".join(_text(part.get(key)) for part in functions)
            for key in ("name", "arguments")
        }
    return {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}


def _fault(status: int, headers: Mapping[str, str], error: Any, text: str) -> Fault:
    fields = _record(error)
    code = str(fields.get("code"))
    if status < 300 and re.fullmatch("[45][0-9][0-9]", code):
        status = int(code)
    message = _text(error) or _text(fields.get("message")) or _text(fields.get("detail"))
    if not message:
        plain = status >= 300 and not text.startswith("<")
        message = text if plain else "the reply is not a chat completion"
    # A gateway puts the complaint of the service behind it in `metadata`.
    details = f"{message[:2000]} {_text(_record(fields.get('metadata')).get('raw'))[:2000]}"
    return Fault(status, message, details, _text(fields.get("param")), _wait(headers, text))


def _wait(headers: Mapping[str, str], text: str) -> float | None:
    """The seconds that the endpoint asks to be left alone for."""
    header = headers.get("retry-after", "")
    if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", header):
        return float(header)
    if (date := parsedate_tz(header)) and 1970 < date[0] < 9999:
        return max(mktime_tz(date) - time.time(), 0)
    in_body = re.search(r'"retryDelay":\s*"([0-9]{1,12}(?:\.[0-9]+)?)s"', text)
    return float(in_body[1]) if in_body else None
