"""Tell a bare greeting from a prompt that has a topic."""


def is_greeting(text: str) -> bool:
    """Whether `text` is a greeting or small talk and nothing more."""
    return text.strip(" !.?").lower() in ("hello", "hi", "hey", "thanks", "test", "你好")
