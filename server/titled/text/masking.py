"""Credentials out of text, before anything is logged."""

from typing import Any

from titled.text import labelled, shaped

MASK = "[redacted]"


def mask(text: str) -> str:
    """Replace each credential with `MASK`."""
    # A mask can bring a label next to a value, so look again until nothing is left.
    while (masked := _mask_once(text)) != text:
        text = masked
    return text


def mask_json(value: Any, name: str = "") -> Any:
    """Masks every string in a JSON value."""
    match value:
        case dict():
            return {key: mask_json(item, key) for key, item in value.items()}
        case list():
            return [mask_json(item) for item in value]
        case str():
            # The field's name is what gives away a credential such as {"apiKey": "abc123"}.
            label = f"{name}: "
            return mask(label + value).removeprefix(label)
    return value


def _mask_once(text: str) -> str:
    # U+0130 is the one character that grows when lowered, which would shift every offset.
    lowered = text.replace("İ", "I").replace("\N{NO-BREAK SPACE}", " ").lower()
    spans = shaped.find(text, lowered) + labelled.find(text, lowered)
    if not spans:
        return text
    kept, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            kept.append(text[done:start])
        done = max(done, end)
    return MASK.join([*kept, text[done:]])
