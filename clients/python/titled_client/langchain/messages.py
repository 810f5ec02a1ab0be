"""LangChain's messages as titled's. What counts as visible text is left to the daemon."""

from collections.abc import Iterable
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from titled.protocol.data import Message


def dialogue(messages: Iterable[BaseMessage]) -> list[Message]:
    return [said for message in messages if (said := _said(message)) and said.content]


def _said(message: BaseMessage) -> Message | None:
    extra = message.additional_kwargs
    content = _with_text(message.content)
    if isinstance(message, HumanMessage):
        # DeerFlow hides the answer to a clarification card, though a person gave it.
        match extra.get("human_input_response"):
            case {"value": str(answer)}:
                return Message("user", answer, message.id or None)
        if isinstance(typed := extra.get("original_user_content"), str):
            content = typed
    elif not isinstance(message, AIMessage):
        return None
    is_summary = message.name == "summary" or extra.get("lc_source") == "summarization"
    if is_summary or extra.get("hide_from_ui") or extra.get("dynamic_context_reminder"):
        return None
    role = "user" if isinstance(message, HumanMessage) else "assistant"
    return Message(role, content, message.id or None)


def _with_text(content: str | list[Any]) -> str | list[Any]:
    """Leaves out images and files, which may take megabytes."""
    if isinstance(content, str):
        return content
    return [block for block in content if isinstance(block, str) or "text" in block]
