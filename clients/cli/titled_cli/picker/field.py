"""One line of text being typed.

Textual's Input takes letters and bound keys from different queues, so keys typed ahead can swap
places, and Enter would then resume the wrong session.
"""

from rich.cells import cell_len
from rich.text import Text

from titled_cli.output import safe

MAX_LENGTH = 4096  # well over any title


class Field:
    def __init__(self, text: str, is_selected: bool = False) -> None:
        """Typing replaces text that `is_selected`; moving the cursor keeps it."""
        self._before, self._after = text, ""
        self._is_selected = is_selected

    @property
    def text(self) -> str:
        return self._before + self._after

    def insert(self, text: str) -> None:
        if self._is_selected:
            self._before, self._is_selected = "", False
        self._before += safe(text[: max(0, MAX_LENGTH - len(self.text))])

    def press(self, key: str) -> None:
        before, after = self._before, self._after
        match key:
            case "left" | "ctrl+b":
                before, after = before[:-1], before[-1:] + after
            case "right" | "ctrl+f":
                before, after = before + after[:1], after[1:]
            case "home" | "ctrl+a":
                before, after = "", self.text
            case "end" | "ctrl+e":
                before, after = self.text, ""
            case "backspace" | "delete" if self._is_selected:
                before = ""
            case "backspace":
                before = before[:-1]
            case "delete" | "ctrl+d":
                after = after[1:]
            case "ctrl+w":
                before = "".join(before.rstrip().rpartition(" ")[:2])
            case "ctrl+u":
                before = ""
            case "ctrl+k":
                after = ""
            case _:
                return
        self._before, self._after, self._is_selected = before, after, False

    def drawn(self, width: int) -> Text:
        """Scrolled so that the cursor is within `width` cells."""
        before = safe(self._before[-max(width, 1) :])
        while before and cell_len(before) > width - 2:
            before = before[1:]
        after = safe(self._after) + " "
        style = "reverse" if self._is_selected else ""
        line = Text.assemble((before, style), (after[0], "reverse"), after[1:])
        line.truncate(width)
        return line
