"""The dialogue that gets logged, out of a message as its host has it."""

from typing import Any, Literal

from titled.protocol.data import Message
from titled.text.controls import shows, without_controls
from titled.text.masking import mask
from titled.text.wrappers import REFERENCED_FILES, is_command, prompt_within, reply_within

Speaker = Literal["user", "assistant"]

MAX_LENGTH = 16_000
ELISION = "\n[…]\n"
_LONGEST_SECRET = 8_000  # an 8,192-bit RSA key takes 6,400
_SPEAKERS: dict[str, Speaker] = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "model": "assistant",
}
_TEXT_BLOCKS = (None, "text", "input_text", "output_text")


def visible(message: Message) -> tuple[Speaker, str] | None:
    """Who spoke and what they said, with credentials masked; None if this is not dialogue."""
    speaker = _SPEAKERS.get(message.role.strip().lower())
    content = message.content
    if speaker is None or message.synthetic or not content:
        return None
    unwrap = prompt_within if speaker == "user" else reply_within
    if isinstance(content, str):
        text = unwrap(without_controls(content).strip())
    else:
        blocks = (unwrap(without_controls(block).strip()) for block in _texts(content))
        text = "\n".join(filter(None, blocks))
    if not shows(text) or (speaker == "user" and is_command(text)):
        return None
    return speaker, masked_head_and_tail(text)


def _texts(content: list[Any] | dict[str, Any]) -> list[str]:
    texts = []
    for block in [content] if isinstance(content, dict) else content:
        text = _text_of(block) if isinstance(block, dict) else block
        if isinstance(text, str):
            if text.strip() == REFERENCED_FILES:
                break
            texts.append(text)
    return texts


def _text_of(block: dict[str, Any]) -> object:
    if block.get("type") not in _TEXT_BLOCKS or block.get("thought") or block.get("synthetic"):
        return None
    text = block.get("text")
    return text.get("value") if isinstance(text, dict) else text


def masked_head_and_tail(text: str) -> str:
    half = (MAX_LENGTH - len(ELISION)) // 2
    window = half + _LONGEST_SECRET
    if len(text) > 2 * window:
        # Half a secret cannot be recognised, so what lies near each cut is dropped after masking.
        head, tail = mask(text[:window]), mask(text[-window:])
        return head[:-_LONGEST_SECRET][:half] + ELISION + tail[_LONGEST_SECRET:][-half:]
    text = mask(text)
    return text if len(text) <= MAX_LENGTH else text[:half] + ELISION + text[-half:]
