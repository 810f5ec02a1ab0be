"""Take a model's thinking and chat-template tokens out of its reply.

A marker that the conversation itself mentions may be the topic, so it counts for less.
"""

import re

_NAMES = (
    r"(?:\w+:)?(?:think|thinking|thoughts?|reason|reasoning|reflection|analysis|scratchpad"
    r"|inner_monologue)"
)
_OPENS = re.compile(
    rf"(?i)<{_NAMES}>|\[think\]|◁think▷|<\|(?:begin_of_thought|start_thinking|think)\|>"
    r"|<\|channel>thought|```think(?:ing)?\n"
)
_CLOSES = re.compile(
    rf"(?i)</{_NAMES}>|\[/think\]|◁/think▷|<\|(?:end_of_thought|end_thinking|/think)\|>"
    r"|<channel\|>"
)
# gpt-oss's last channel, also as it reads once a server has dropped the special tokens.
_FINAL_CHANNEL = re.compile(r"<\|channel\|>\s*final.{0,40}?<\|message\|>|assistantfinal")
_TOKEN = re.compile(r"<[|｜][^<>\s]{1,40}[|｜]>|</?s>|<(?:end_of_turn|eos)>|<turn\|>|\[/INST\]")
_SPEAKER = re.compile(r"\A\s*(?:<\|im_start\|>|<start_of_turn>)?(?:assistant|model)\n")


def without_reasoning(content: str, said: str) -> str:
    """What follows the thinking: "" where that never ended."""
    *thinking, text = _FINAL_CHANNEL.split(content)
    if not thinking and text.lstrip().startswith(("<|channel|>", "<|start|>")):
        return ""
    text = _SPEAKER.sub("", _after_thinking(text.strip(), said.lower()))
    # An end-of-turn token ends the reply: what follows is an invented next turn.
    pieces = _TOKEN.sub(lambda token: token[0] if token[0] in said else "\0", text).split("\0")
    return next((piece for piece in pieces if piece.strip()), "")


def has_reasoning(content: str) -> bool:
    return bool(_OPENS.match(content.lstrip())) or content.startswith("<|channel|>")


def _after_thinking(text: str, said: str) -> str:
    def is_topic(marker: re.Match[str]) -> bool:
        name = marker[0].lower().strip("<>[]|/◁▷`\n")
        mentioned = re.search(rf"[<\[|/]{re.escape(name)}|{re.escape(name)} (tag|block)", said)
        around = marker.string[max(marker.start() - 1, 0) : marker.end() + 1]
        return mentioned is not None and "\n" not in around

    if text.startswith("```think"):
        return text[3:].partition("```")[2]
    closes = list(_CLOSES.finditer(text))
    opening = _OPENS.search(text)
    if not closes:
        if opening is None or (is_topic(opening) and _stands_apart(opening)):
            return text
        return text[: opening.start()]
    leading = opening is not None and opening.start() == 0
    if not leading and all(map(is_topic, closes)) and "\n" not in text:
        return text
    # Thinking may quote its own closing tag, and so may a title after it.
    close = next((c for c in reversed(closes) if not is_topic(c)), closes[0])
    before = text[: opening.start()] if opening and opening.start() < close.start() else ""
    after = text[close.end() :].strip()
    if (again := _OPENS.match(after)) and not is_topic(again):
        return ""
    return after or before


def _stands_apart(marker: re.Match[str]) -> bool:
    """Whether it is used as a word, as in "<think> tags leak into titles"."""
    following = marker.string[marker.end() : marker.end() + 2]
    return marker.start() > 0 or (following[:1] == " " and following[1:].islower())
