"""JSON documents as streams of records, so that an export of any size takes little memory.

The standard decoder is used because streaming parsers refuse the lone surrogates that
JavaScript hosts write, and would lose the rest of an export to one cut emoji.
"""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

from titled_cli.readers.source import MAX_RECORD_BYTES, Unreadable

_CHUNK = 1024 * 1024
_LONGEST_LITERAL = 16
_NOT_SPACE = re.compile(r"[^ \t\r\n]")


def records_in(file: io.BufferedReader) -> Iterator[dict[str, Any]]:
    """The items of a top-level array, or the top-level objects. An inner array is `messages`."""
    text = _Text(io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4])))
    try:
        while first := text.peek():
            for value in text.items() if first == "[" else [text.value()]:
                if isinstance(value, dict | list):
                    yield value if isinstance(value, dict) else {"messages": value}
    except UnicodeError as error:
        raise Unreadable("not UTF-8 text") from error
    except RecursionError as error:
        raise Unreadable("JSON nested too deeply") from error


class _Text:
    """A window that slides over a text file."""

    def __init__(self, file: io.TextIOWrapper) -> None:
        self._file = file
        self._window = ""
        self._position = 0
        self._lines_before = 0

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while not (found := _NOT_SPACE.search(self._window, self._position)):
            self._position = len(self._window)
            if not self._read_more():
                return ""
        self._position = found.start()
        return found[0]

    def items(self) -> Iterator[Any]:
        self._position += 1
        while self.peek() != "]":
            yield self.value()
            if self.peek() not in (",", "]"):
                raise self._invalid("Expecting ',' or ']'", self._position)
            self._position += self.peek() == ","
        self._position += 1

    def value(self) -> Any:
        while True:
            try:
                value, self._position = json.JSONDecoder().raw_decode(self._window, self._position)
                return value
            except json.JSONDecodeError as error:
                at_edge = error.pos > len(self._window) - _LONGEST_LITERAL
                cut_off = at_edge or error.msg.startswith("Unterminated string")
                if not (cut_off and self._read_more()):
                    raise self._invalid(error.msg, error.pos) from None

    def _read_more(self) -> bool:
        unread = self._window[self._position :]
        if len(unread) >= MAX_RECORD_BYTES:
            raise Unreadable(f"a record is longer than {MAX_RECORD_BYTES >> 20} MiB")
        # Doubling keeps the repeated decoding of a large record linear.
        more = self._file.read(max(_CHUNK, len(unread)))
        if more:
            self._lines_before += self._window.count("\n", 0, self._position)
            self._window, self._position = unread + more, 0
        return bool(more)

    def _invalid(self, cause: str, position: int) -> Unreadable:
        line = self._lines_before + self._window.count("\n", 0, position) + 1
        return Unreadable(f"invalid JSON at line {line}: {cause.removesuffix(' starting at')}")
