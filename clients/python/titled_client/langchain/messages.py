"""LangChain's messages as titled's. What counts as visible text is left to the daemon."""

from collections.abc import Iterable
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from titled.protocol.data import Message
from titled.protocol.deerflow import spoken


def dialogue(messages: Iterable[BaseMessage]) -> list[Message]:
    return [said for message in messages if (said := _said(message)) and said.content]


def _said(message: BaseMessage) -> Message | None:
    content = spoken(message.content, message.name, message.additional_kwargs)
    if not content or not isinstance(message, HumanMessage | AIMessage):
        return None
    role = "user" if isinstance(message, HumanMessage) else "assistant"
    return Message(role, _with_text(content), message.id or None)


def _with_text(content: str | list[Any]) -> str | list[Any]:
    """Leaves out images and files, which may take megabytes."""
    if isinstance(content, str):
        return content
    return [block for block in content if isinstance(block, str) or "text" in block]
