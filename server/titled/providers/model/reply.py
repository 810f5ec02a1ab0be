"""The title in a completion, in whichever form it came, or the reason that there is none."""

import re

from titled.protocol.errors import RequestFailed
from titled.providers.model import judge, markup, structured
from titled.providers.model.prompt import Prompt
from titled.providers.model.reasoning import has_reasoning, without_reasoning
from titled.providers.model.responses import Completion
from titled.text.masking import MASK, mask
from titled.text.titles import normalise

# Past these, it is no title with a remark attached, and not worth searching.
_LONGEST_THINKING = 200_000
_LONGEST_REPLY = 4000
_LONGEST_LINE = 400
_OUT_OF_TOKENS = ("length", "max_tokens", "model_length")
_STOPPED = ("content_filter", "safety", "refusal", "sensitive", "recitation")
_BROKEN = ("error", "abort", "interrupted", "insufficient_system_resource")
_FENCED = re.compile(r"(?s)(```|~~~)(?:json|yaml|text|txt|plaintext|markdown|md)?[ \t]*\n(.*?)\1")
_ASSENT = re.compile(r"(?i)(?:(?:sure|okay|certainly|of course|here you go|here it is|好的)\W*)+")
_ASIDE = re.compile(
    r"(?i)[*_\s]*(?:\(|(?:note|explanation|reason\w*|why|user|human|assistant|or|alternative\w*)\b"
    r"|let me know|(?:i )?hope|(?:this|it) (?:is|captures|summari|reflects|describes|covers))"
)


def read_title(completion: Completion, prompt: Prompt, cap: int) -> str:
    """Raises RequestFailed. Its message never quotes the reply."""
    if completion.refusal or completion.finish_reason in _STOPPED:
        raise _unusable("was a refusal, or was stopped by a content filter")
    if spent_on_thinking(completion, cap):
        raise _unusable(
            f"was all thinking, for {cap} tokens: raise model.maxTokens or change model"
        )
    if _out_of_tokens(completion, cap) or completion.finish_reason in _BROKEN:
        raise _unusable("was cut off")
    said = prompt.said()
    line = _line(_unwrap(_answer(completion, said)), said)
    if len(line) > _LONGEST_LINE:
        raise _unusable("is far too long")
    # Twice: markup can hide a credential, and a label can be all that gives one away.
    line = _without_credentials(markup.undress(_without_credentials(line), said))
    title = normalise(markup.without_final_punctuation(line, said))
    if not title:
        raise RequestFailed("empty_result", "the model's reply holds no title")
    if reason := judge.objection(line, prompt):
        raise _unusable(reason)
    return title


def thinks(completion: Completion) -> bool:
    hidden = not completion.content.strip() and completion.finish_reason in _OUT_OF_TOKENS
    return hidden or bool(completion.reasoning.strip()) or has_reasoning(completion.content)


def spent_on_thinking(completion: Completion, cap: int) -> bool:
    return _out_of_tokens(completion, cap) and thinks(completion)


def _out_of_tokens(completion: Completion, cap: int) -> bool:
    # One server says "stop" when it has hit the cap.
    return completion.finish_reason in _OUT_OF_TOKENS or completion.usage.get("outputTokens") == cap


def _unusable(reason: str) -> RequestFailed:
    return RequestFailed("invalid_result", f"the model's reply {reason}")


def _without_credentials(line: str) -> str:
    masked = mask(line)
    if MASK in masked and sum(len(judge.words(w)) for w in masked.split() if MASK not in w) < 3:
        raise _unusable("is little more than a credential")
    return " ".join(masked.replace(MASK, " ").split())


def _answer(completion: Completion, said: str) -> str:
    for name, arguments in completion.calls:
        if title := structured.from_call(name, arguments):
            return title
    if completion.calls:
        raise _unusable("is a function call without a title")
    if len(completion.content) > _LONGEST_THINKING:
        raise _unusable("is far too long")
    # A server may apply the schema to the reasoning. Prose from there is never a title.
    if not completion.content.strip() and completion.reasoning.lstrip().startswith("{"):
        return structured.from_whole_json(completion.reasoning) or ""
    return without_reasoning(completion.content, said)


def _unwrap(text: str) -> str:
    """Take off fences, JSON and tags, which models nest."""
    if len(text) > _LONGEST_REPLY:
        raise _unusable("is far too long")
    text = text.strip()
    for _ in range(4):
        if fenced := _FENCED.match(text):
            inner: str | None = fenced[2]
        elif re.search(r"```(?!json|xml|tool)\w", text):
            break  # a program, whose own "title" is not ours
        else:
            inner = structured.from_whole_json(text)
            inner = structured.from_json(text) if inner is None else inner
            inner = structured.from_tags(text) if inner is None else inner
        if inner is None:
            break
        text = inner.strip()
    return text


def _line(text: str, said: str) -> str:
    """The line that is meant as the title."""
    lines = [normalise(line) for line in text.splitlines()]
    lines = [line for line in lines if line and not re.fullmatch(r"[-=*_]{3,}|```", line)]
    labelled = [
        index
        for index, line in enumerate(lines)
        if (label := markup.LABEL.match(line)) and markup.MENTIONS_TITLE.search(label[0])
    ]
    if labelled and not re.search(r"```\w", text):
        start = next(
            (index for index in labelled if "final" in lines[index][:12].lower()), labelled[0]
        )
        return next(
            (line for line in lines[start:] if markup.undress(line[:_LONGEST_LINE], said)), ""
        )
    if len(lines) < 2:
        return "".join(lines)
    first, *rest = lines
    introduces = first.rstrip("*").endswith((":", "：")) or len(judge.words(first)) == 1
    if introduces and markup.MENTIONS_TITLE.search(first):
        return rest[0]
    if _ASSENT.fullmatch(first) and len(rest) == 1 and _are_alternatives(rest, said):
        return rest[0]
    if "```" not in text and (_is_aside(rest, text) or _are_alternatives(lines, said)):
        return first
    raise _unusable("answers the conversation instead of naming it")


def _is_aside(rest: list[str], text: str) -> bool:
    """Whether the lines after the first are about the title, and not the rest of an answer."""
    if _ASIDE.match(rest[0]) or markup.MENTIONS_TITLE.search(rest[0]):
        return True
    opening, gap, _ = text.strip().partition("\n\n")
    stands_alone = bool(gap) and "\n" not in opening and not opening.endswith((".", "!", ",", "。"))
    return stands_alone and len(rest) == 1 and len(rest[0]) < 250


def _are_alternatives(lines: list[str], said: str) -> bool:
    short = all(len(line.split()) <= 10 and line[-1] not in ".,:;。" for line in lines)
    return short and judge.grounded(" ".join(lines), said) >= 0.5
