"""What a client sends of a LangChain message, given the flags that DeerFlow and LangChain set."""

from typing import Any


def spoken(content: Any, name: object, additional_kwargs: object) -> Any:
    """What was really said: `content`, what a person typed in its place, or None."""
    flags = additional_kwargs if isinstance(additional_kwargs, dict) else {}
    # The answer to a clarification card is hidden, though a person gave it.
    match flags.get("human_input_response"):
        case {"value": str(answer)}:
            return answer
    is_summary = name == "summary" or flags.get("lc_source") == "summarization"
    if is_summary or flags.get("hide_from_ui") or flags.get("dynamic_context_reminder"):
        return None
    typed = flags.get("original_user_content")
    return typed if isinstance(typed, str | list) else content
