"""How OpenAI-compatible endpoints differ, as data. A new endpoint is one more entry."""

from dataclasses import dataclass, field
from typing import Any

Fields = dict[str, Any]

_EFFORT_NONE: Fields = {"reasoning_effort": "none"}
_EFFORT_LOW: Fields = {"reasoning_effort": "low"}
_EFFORTS: tuple[Fields, ...] = (_EFFORT_NONE, {"reasoning_effort": "minimal"}, _EFFORT_LOW)
_THINKING_DISABLED: Fields = {"thinking": {"type": "disabled"}}
# Chat templates disagree on the variable's name, and ignore the one that they do not use.
_TEMPLATE_SWITCH: Fields = {"chat_template_kwargs": {"enable_thinking": False, "thinking": False}}
# Local servers sample at about 0.8 unless told, which makes a small model wander.
_STEADY: Fields = {"temperature": 0.2}


@dataclass(frozen=True)
class Endpoint:
    """Where to start with one kind of server. Whatever it then refuses is given up."""

    name: str
    hosts: tuple[str, ...] = ()
    """Patterns for `fnmatch`."""
    port: int | None = None
    """The port that a self-hosted server listens on by default."""
    signature: str | None = None
    """Its `Server` header or `system_fingerprint`, which gives it away on any other port."""
    key_env: str | None = None
    """The vendor's own variable, read only for HTTPS to one of `hosts`."""
    key_header: str = "Authorization"
    cap_fields: tuple[str, ...] = ("max_tokens", "max_completion_tokens")
    cap: int = 512
    thinking_off: tuple[Fields, ...] = ()
    """Ways to stop or shorten thinking, best first."""
    plain_models: tuple[str, ...] = ()
    """Prefixes of models that never think, and would refuse the switch."""
    sampling: Fields = field(default_factory=dict)
    lacks: tuple[str, ...] = ()
    """Forms of output (see `dialect.FORMS`) that it refuses or silently ignores."""


GENERIC = Endpoint("generic")
# An unknown server gets no switch until it is seen to think. These are the most widely read.
LIKELY_SWITCHES = (_EFFORT_NONE | _TEMPLATE_SWITCH, _EFFORT_NONE, _TEMPLATE_SWITCH)

ENDPOINTS = {
    endpoint.name: endpoint
    for endpoint in (
        Endpoint(
            "openai",
            hosts=("api.openai.com", "*.api.openai.com"),
            key_env="OPENAI_API_KEY",
            cap_fields=("max_completion_tokens", "max_tokens"),
            thinking_off=_EFFORTS,
            plain_models=("gpt-3", "gpt-4", "chatgpt-4"),
        ),
        # No `key_env`: these hosts belong to Azure's customers, and a key to just one of them.
        Endpoint(
            "azure",
            hosts=(
                "*.openai.azure.com",
                "*.cognitiveservices.azure.com",
                "*.services.ai.azure.com",
            ),
            key_header="api-key",
            thinking_off=_EFFORTS,
            plain_models=("gpt-3", "gpt-4"),
        ),
        Endpoint(
            "anthropic",
            hosts=("api.anthropic.com",),
            key_env="ANTHROPIC_API_KEY",
            thinking_off=(_THINKING_DISABLED,),
            lacks=("json_object",),
        ),
        Endpoint(
            "gemini",
            hosts=("generativelanguage.googleapis.com",),
            key_env="GEMINI_API_KEY",
            thinking_off=_EFFORTS,
        ),
        Endpoint(
            "deepseek",
            hosts=("api.deepseek.com",),
            key_env="DEEPSEEK_API_KEY",
            thinking_off=(_THINKING_DISABLED,),
            lacks=("json_schema",),
        ),
        Endpoint(
            "dashscope",
            hosts=(
                "dashscope.aliyuncs.com",
                "dashscope-intl.aliyuncs.com",
                "dashscope-us.aliyuncs.com",
            ),
            key_env="DASHSCOPE_API_KEY",
            thinking_off=({"enable_thinking": False},),
        ),
        Endpoint(
            "openrouter",
            hosts=("openrouter.ai",),
            key_env="OPENROUTER_API_KEY",
            thinking_off=({"reasoning": {"enabled": False}}, {"reasoning": {"effort": "low"}}),
        ),
        Endpoint(
            "ollama",
            port=11434,
            signature="fp_ollama",
            thinking_off=(_EFFORT_NONE, _EFFORT_LOW),
            sampling=_STEADY,
            lacks=("named_tool", "required_tool"),
        ),
        Endpoint(
            "llama.cpp",
            port=8080,
            signature="llama.cpp",
            # Often on a CPU, where a model that rambles to 512 tokens holds the only slot.
            cap=96,
            thinking_off=(_TEMPLATE_SWITCH,),
            sampling=_STEADY,
            lacks=("named_tool",),
        ),
        Endpoint("vllm", port=8000, thinking_off=(_TEMPLATE_SWITCH,), sampling=_STEADY),
        # No switch is known to work, so there is room to think instead.
        Endpoint(
            "lmstudio", port=1234, cap=2048, sampling=_STEADY, lacks=("named_tool", "json_object")
        ),
        GENERIC,
    )
}
