"""What commands print: errors, JSON, colour, questions, and users' text made harmless."""

import os
import sys
from typing import Any

from titled.protocol.errors import RequestFailed, RpcError

# What could drive a terminal or reorder a line.
_UNSAFE = [
    *range(0x20),
    *range(0x7F, 0xA0),
    *range(0x2028, 0x202F),
    *range(0x2066, 0x206A),
    *range(0xDC80, 0xDD00),  # bytes of an argument or a path that are not UTF-8
]
_AS_ONE_LINE = dict.fromkeys(_UNSAFE, "\ufffd") | dict.fromkeys(b"\t\n\r", " ")
_AS_LINES = {code: shown for code, shown in _AS_ONE_LINE.items() if chr(code) not in "\t\n"}
_AS_JSON = {code: f"\\u{code:04x}" for code in _UNSAFE}

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_NEXT_STEPS = {
    "session_not_found": "`titled ls` lists the sessions",
    "no_model": "set model.name and model.baseUrl, then check them with `titled doctor`",
    "model_error": "`titled doctor` checks the model",
    "timeout": "`titled doctor` checks the model, and the setting timeoutMs allows more time",
    "superseded": "`titled log` shows what came first",
}


class Failure(Exception):
    """Ends a command with this message, which should say what to do next."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


class Misuse(Failure):
    """Arguments that do not go together."""

    def __init__(self, message: str) -> None:
        super().__init__(message, status=2)


# What a command explains in one line; anything else is a fault of ours.
EXPECTED = (Failure, RpcError, OSError)


def safe(text: str, lines: bool = False) -> str:
    """Text that a terminal will only show: on one line, unless `lines`."""
    return text.translate(_AS_LINES if lines else _AS_ONE_LINE)


def explain(error: Exception) -> str:
    if isinstance(error, RequestFailed) and error.reason in _NEXT_STEPS:
        return f"{error}; {_NEXT_STEPS[error.reason]}"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def warn(message: str) -> None:
    note(f"titled: {message}")


def note(message: str) -> None:
    """For the person, not for a pipe."""
    print(safe(message, lines=True), file=sys.stderr)


def print_json(value: object) -> None:
    import json

    text = json.dumps(value, ensure_ascii=False)
    print(text if text.isprintable() else text.translate(_AS_JSON))


def print_title(snapshot: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(snapshot)
    else:
        print(safe(snapshot["title"]))


def has_colour() -> bool:
    return sys.stdout.isatty() and not os.getenv("NO_COLOR") and os.getenv("TERM") != "dumb"


def styled(text: str, style: str | None) -> str:
    """`text` is made safe, and coloured if standard output takes colour."""
    text = safe(text)
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if style and has_colour() else text


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def confirm(question: str, yes: bool) -> None:
    """Returns only if the person agrees, or has already with `--yes`."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise Failure(f"{question} There is no terminal to ask on; add --yes to go ahead")
    print(f"{safe(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise Failure("nothing was changed")
