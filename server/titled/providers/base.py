"""What the engine asks of a provider, whether it is the configured model or lives in a client."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from titled.protocol.data import Cadence, GenerateParams, GenerateResult, Route

Trigger = Cadence | Literal["refresh"]
AuditType = Literal["session/title-llm-request", "session/title-llm-result"]


@dataclass(frozen=True)
class Call:
    """One attempt at a title."""

    request: GenerateParams
    trigger: Trigger
    audit: Callable[[AuditType, dict[str, Any]], Awaitable[int]]
    """Commits an event to the session's log and gives its seq, or raises RequestFailed."""
    topic_seq: int
    """The prompt that opened the present topic: the first, unless the conversation drifted."""


class Provider(Protocol):
    id: str

    def accepts(self, route: Route | None, trigger: Trigger) -> bool:
        """Whether to start a call now. A refusal is not a failed attempt."""

    async def generate(self, call: Call) -> GenerateResult:
        """Raises RequestFailed. The engine cancels it when superseded or past the deadline."""
