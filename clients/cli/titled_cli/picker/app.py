"""The picker's screen and keys. The daemon answers in milliseconds, so each key just calls it."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.widgets import Static

from titled_cli import launching, output
from titled_cli.connection import Json
from titled_cli.picker import views
from titled_cli.picker.browser import Browser
from titled_cli.picker.field import Field

RELOAD_SECONDS = 1


class Pane(Static):
    def on_resize(self) -> None:
        assert isinstance(self.app, Picker)
        self.app.draw()


class Picker(App[Json], inherit_bindings=False):
    """Exits with the chosen row. If it `resumes`, only a row that can be resumed is taken."""

    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    CSS = """
    Screen { padding: 0 1; overflow: hidden; }
    #search { height: 2; border-bottom: solid ansi_bright_black; }
    #rows { height: 1fr; }
    #preview { height: 40%; max-height: 11; padding: 0 2; border-top: solid ansi_bright_black; }
    #status { height: 2; padding: 0 2; content-align-vertical: bottom; }
    """

    def __init__(self, browser: Browser, resumes: bool) -> None:
        super().__init__()
        self.theme = "ansi-dark"  # the terminal's own colours
        self._browser = browser
        self._resumes = resumes
        self._search = Field(browser.query)
        self._new_name: Field | None = None
        self._problem: str | None = None
        self._top = 0
        self._panes = {name: Pane(id=name) for name in ("search", "rows", "preview", "status")}

    def compose(self) -> ComposeResult:
        yield from self._panes.values()

    def on_mount(self) -> None:
        self.set_interval(RELOAD_SECONDS, self._reload)

    def on_key(self, event: events.Key) -> None:
        if self.return_code is not None:
            return
        with self._changing():
            if event.key == "ctrl+c":
                self.exit()
            elif event.is_printable and event.character:
                (self._new_name or self._search).insert(event.character)
            elif self._new_name:
                self._press_in_name(event.key, self._new_name)
            else:
                self._press_in_list(event.key)

    def on_paste(self, event: events.Paste) -> None:
        with self._changing():
            (self._new_name or self._search).insert(event.text)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self._panes["rows"]:
            self._move_by_mouse(self._top + event.y - self._browser.index)

    def on_mouse_scroll_down(self) -> None:
        self._move_by_mouse(1)

    def on_mouse_scroll_up(self) -> None:
        self._move_by_mouse(-1)

    def draw(self) -> None:
        browser = self._browser
        width, height = self._panes["rows"].size
        last_page = max(0, len(browser.rows) - height)
        self._top = min(max(self._top, browser.index - height + 1), browser.index, last_page)
        preview = None
        with self._reporting():
            preview = browser.preview()
        texts = {
            "search": views.search(browser, self._search, width, is_active=not self._new_name),
            "rows": views.listing(browser, self._top, width, height, self._new_name),
            "preview": views.preview(preview),
            "status": self._status(),
        }
        for name, text in texts.items():
            self._panes[name].update(text, layout=False)

    def _press_in_list(self, key: str) -> None:
        browser, page = self._browser, self._panes["rows"].size.height
        steps = {"up": -1, "ctrl+p": -1, "down": 1, "ctrl+n": 1, "pageup": -page, "pagedown": page}
        row = browser.selected
        if key in steps:
            browser.move(steps[key])
        elif key == "escape":
            self.exit()
        elif key == "enter" and row:
            if self._resumes:
                launching.program(launching.plan(row))
            self.exit(row)
        elif key in ("ctrl+r", "f2") and row:
            self._new_name = Field(row["title"]["title"] if row["title"] else "", is_selected=True)
        elif key == "ctrl+z":
            browser.undo()
        else:
            self._search.press(key)

    def _press_in_name(self, key: str, name: Field) -> None:
        if key == "enter":
            self._browser.rename(name.text)
        if key in ("enter", "escape"):
            self._new_name = None
        else:
            name.press(key)

    def _move_by_mouse(self, steps: int) -> None:
        if not self._new_name:
            with self._changing():
                self._browser.move(steps)

    def _reload(self) -> None:
        with self._reporting():
            if self._new_name or not self._browser.reload():
                return
        self.draw()

    @contextmanager
    def _changing(self) -> Iterator[None]:
        self._problem = None
        with self._reporting():
            yield
        with self._reporting():
            if self._search.text != self._browser.query:
                self._browser.search(self._search.text)
        self.draw()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except output.EXPECTED as error:
            self._problem = output.explain(error)

    def _status(self) -> Text:
        if self._problem:
            return Text(output.safe(self._problem), "red")
        if self._new_name:
            return views.keys(("Enter", "save"), ("Esc", "cancel"))
        choose = ("Enter", "resume" if self._resumes else "choose")
        return views.keys(choose, ("Ctrl-R", "rename"), ("Ctrl-Z", "undo"), ("Esc", "quit"))
