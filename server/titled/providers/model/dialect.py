"""Build a request in the form that one endpoint and model take, and learn from their refusals."""

import re
from dataclasses import dataclass, replace
from typing import Self

from titled.protocol.settings import ModelSettings
from titled.providers.model.endpoints import GENERIC, LIKELY_SWITCHES, Endpoint, Fields
from titled.providers.model.prompt import Prompt
from titled.providers.model.responses import Fault

ROOM_TO_THINK = 4096
_SMALL_CAP = 96

_SCHEMA = {
    "type": "object",
    "properties": {"title": {"type": "string"}},
    "required": ["title"],
    "additionalProperties": False,
}
_FUNCTION = {"name": "set_title", "description": "Set the title.", "parameters": _SCHEMA}
_TOOLS = {"tools": [{"type": "function", "function": _FUNCTION}]}
_CALL_IT = "Call set_title with the title."
_AS_JSON = 'Reply with a JSON object whose only key is "title".'

# Each form of output: what it adds to the instructions, and to the request.
FORMS: dict[str, tuple[str, Fields]] = {
    "named_tool": (
        _CALL_IT,
        {**_TOOLS, "tool_choice": {"type": "function", "function": {"name": "set_title"}}},
    ),
    "required_tool": (_CALL_IT, {**_TOOLS, "tool_choice": "required"}),
    "offered_tool": (_CALL_IT, _TOOLS),
    "json_schema": (
        _AS_JSON,
        {
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "title", "strict": True, "schema": _SCHEMA},
            }
        },
    ),
    "json_object": (_AS_JSON, {"response_format": {"type": "json_object"}}),
    "text": ("Reply with the title only.", {}),
}
_FORMS_FOR = {
    "tool": ("named_tool", "required_tool", "offered_tool", "text"),
    "json_schema": ("json_schema", "json_object", "text"),
    "text": ("text",),
}

# Dropped when refused. The rest of `model.extraBody` may restrict where a prompt goes or is kept.
_TUNING = {
    *("temperature", "top_p", "top_k", "min_p", "seed", "stop", "verbosity"),
    *("frequency_penalty", "presence_penalty", "repetition_penalty"),
    *("reasoning", "reasoning_effort", "thinking", "enable_thinking", "chat_template_kwargs"),
}
_ABOUT_FORM = re.compile(r"tool|function|response.format|json.?(schema|object|mode)|structured")
_ABOUT_THINKING = re.compile(r"think|reasoning")
_ABOUT_SYSTEM = re.compile(r"system (role|message|prompt)|'system'|developer instruction|alternate")
_UNKNOWN_FIELD = re.compile(
    r"unrecognized|unknown (name|field|param)|extra.(forbidden|inputs)|unsupported.parameter"
)
_UNSPECIFIC = re.compile(r"invalid (argument|request|param)")
_TOO_LARGE = re.compile(r"too large|context length|less than|at most|range of|exceed")
_WANTS_NO_THINKING = re.compile(r"enable_thinking.{0,30}false")
_WANTS_STREAM = re.compile(
    r"only supports? stream|enable the stream|stream.{0,20}must be.{0,10}true"
)


@dataclass(frozen=True)
class Dialect:
    """Each tuple holds the ways that are left to say one thing. The first is in use."""

    endpoint: Endpoint
    cap_fields: tuple[str, ...]
    cap: int
    cap_is_settled: bool
    switches: tuple[Fields, ...]
    forms: tuple[str, ...]
    extra: Fields
    system_role: bool = True
    stream: bool = False
    seen_thinking: bool = False

    @classmethod
    def first(cls, endpoint: Endpoint, model: str, settings: ModelSettings) -> Self:
        extra = settings.extra_body
        own_switch = any(_ABOUT_THINKING.search(f"{name} {extra[name]}") for name in extra)
        leave_alone = own_switch or model.startswith(endpoint.plain_models)
        return cls(
            endpoint,
            endpoint.cap_fields,
            cap=settings.max_tokens or endpoint.cap,
            cap_is_settled=settings.max_tokens is not None,
            switches=() if leave_alone else endpoint.thinking_off,
            forms=tuple(form for form in _FORMS_FOR[settings.output] if form not in endpoint.lacks),
            extra=endpoint.sampling | extra,
            seen_thinking=own_switch,
        )

    def compose(self, prompt: Prompt) -> tuple[str, list[Fields], Fields]:
        """The system message ("" for none), the other messages, and every other parameter."""
        instruction, form = FORMS[self.forms[0]]
        system, user = f"{prompt.system} {instruction}", prompt.user
        if not self.system_role:
            system, user = "", f"{system}\n\n{user}"
        parameters = {self.cap_fields[0]: self.cap, **self._switch, **form, **self.extra}
        if self.stream:
            parameters |= {"stream": True, "stream_options": {"include_usage": True}}
        return system, [{"role": "user", "content": user}], parameters

    @property
    def _switch(self) -> Fields:
        return self.switches[0] if self.switches else {}

    def after_thinking(self) -> Self:
        """The model thought although it was not asked to: try to stop that."""
        if self.seen_thinking or self.switches or self.endpoint is not GENERIC:
            return self
        return replace(self, switches=LIKELY_SWITCHES, seen_thinking=True)

    def with_room(self) -> Self | None:
        """Thinking used up the cap."""
        if self.cap_is_settled:
            return None
        return replace(self, cap=ROOM_TO_THINK, cap_is_settled=True)

    def after(self, fault: Fault) -> Self | None:
        """What to try next, if the endpoint objects to something that can be said another way."""
        # 500: older llama.cpp builds refuse a parameter with it.
        if fault.status not in (200, 400, 404, 422, 500, 501):
            return None
        # `param` goes first, since a message may also name the parameter to use instead.
        complaint = fault.details.lower()
        named = self._avoid(fault.param.lower(), complaint) or self._avoid(complaint, complaint)
        if named or not self.switches:
            return named
        if self.endpoint is GENERIC and fault.status in (400, 422):
            return replace(self, switches=())  # they were a guess
        return replace(self, switches=self.switches[1:]) if _UNSPECIFIC.search(complaint) else None

    def _avoid(self, culprit: str, complaint: str) -> Self | None:
        if _names(culprit, self.cap_fields[0]):
            if _TOO_LARGE.search(complaint):
                smaller = replace(self, cap=max(self.cap // 4, _SMALL_CAP), cap_is_settled=True)
                return smaller if smaller.cap < self.cap else None
            return replace(self, cap_fields=self.cap_fields[1:]) if self.cap_fields[1:] else None
        if _WANTS_STREAM.search(culprit) and not self.stream:
            return replace(self, stream=True)
        if _WANTS_NO_THINKING.search(culprit) and "enable_thinking" not in self._switch:
            return replace(self, switches=({"enable_thinking": False},), seen_thinking=True)
        if _ABOUT_FORM.search(culprit) and self.forms[1:]:
            no_tools = "tool" in self.forms[0] and "choice" not in complaint
            return replace(self, forms=self.forms[-1:] if no_tools else self.forms[1:])
        if named := [name for name in self._switch if _names(culprit, name)]:
            # Another value is worth a try, unless the field itself is unknown.
            unknown = set(named) if _UNKNOWN_FIELD.search(complaint) else set()
            return replace(self, switches=tuple(s for s in self.switches[1:] if not unknown & {*s}))
        if named := [name for name in self.extra if name in _TUNING and _names(culprit, name)]:
            kept = {name: value for name, value in self.extra.items() if name != named[0]}
            return replace(self, extra=kept)
        if _ABOUT_THINKING.search(culprit) and self.switches:
            return replace(self, switches=self.switches[1:])
        if _ABOUT_SYSTEM.search(culprit) and self.system_role:
            return replace(self, system_role=False)
        return None


def _names(text: str, field: str) -> bool:
    return re.search(rf"\b{re.escape(field.lower())}\b", text) is not None
