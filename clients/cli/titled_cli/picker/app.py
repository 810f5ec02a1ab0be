"""The picker's screen and keys. The daemon answers in milliseconds, so handlers just call it."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.text import Text
from textual import events, on
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input, Static

from titled.protocol.errors import RpcError
from titled_cli import launching, output
from titled_cli.connection import Json
from titled_cli.picker import views
from titled_cli.picker.browser import Browser

RELOAD_SECONDS = 1


class Sessions(Widget):
    """Draws only the rows in view, however many are loaded."""

    def __init__(self, browser: Browser) -> None:
        super().__init__()
        self._browser = browser
        self._top = 0

    @property
    def top(self) -> int:
        """The first row in view, scrolled just enough to show the selected one."""
        index, height = self._browser.index, max(1, self.size.height)
        last_page = max(0, len(self._browser.rows) - height)
        self._top = min(max(self._top, index - height + 1), index, last_page)
        return self._top

    def render(self) -> Text:
        return views.listing(self._browser, self.top, *self.size)


class Picker(App[Json]):
    """Exits with the chosen row. If it `resumes`, only a row that can be resumed is taken."""

    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    CSS = """
    Screen { layers: rows name; padding: 0 1; }
    #bar { height: 2; border-bottom: solid ansi_bright_black; }
    #prompt { width: 2; color: ansi_green; text-style: bold; }
    #search { width: 1fr; }
    #count { width: auto; text-style: dim; }
    Sessions { height: 1fr; }
    #name { layer: name; display: none; text-style: underline; }
    #preview { height: 40%; max-height: 11; padding: 0 2; border-top: solid ansi_bright_black; }
    #status { height: auto; padding: 1 2 0 2; }
    """
    BINDINGS = [
        Binding("up,ctrl+p", "move(-1)"),
        Binding("down,ctrl+n", "move(1)"),
        Binding("pageup", "page(-1)"),
        Binding("pagedown", "page(1)"),
        Binding("ctrl+r,f2", "rename"),
        Binding("ctrl+z", "undo"),
        Binding("escape", "leave"),
        Binding("ctrl+c", "quit", priority=True),
    ]

    def __init__(self, browser: Browser, resumes: bool) -> None:
        super().__init__()
        self.theme = "ansi-dark"  # the terminal's own colours
        self._browser = browser
        self._resumes = resumes
        self._rows = Sessions(browser)
        self._search_box = Input(
            browser.query,
            placeholder="Search titles and first prompts",
            id="search",
            compact=True,
            select_on_focus=False,
        )
        self._name_box = Input(id="name", compact=True)
        self._search_box.cursor_blink = self._name_box.cursor_blink = False

    def compose(self) -> ComposeResult:
        yield Horizontal(Static(">", id="prompt"), self._search_box, Static(id="count"), id="bar")
        yield self._rows
        yield Static(id="preview")
        yield Static(id="status")
        yield self._name_box

    def on_mount(self) -> None:
        self._draw()
        self.set_interval(RELOAD_SECONDS, self._reload)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """While a name is being typed, the selection stays on the session that will get it."""
        return not self._name_box.display or action in ("leave", "quit")

    @on(Input.Changed, "#search")
    def _search(self) -> None:
        if self._search_box.value != self._browser.query:  # a burst of keys is one search
            with self._changing():
                self._browser.search(self._search_box.value)

    @on(Input.Submitted, "#search")
    def _choose(self) -> None:
        self._search()
        if row := self._browser.selected:
            with self._changing():
                if self._resumes:
                    launching.program(launching.plan(row))
                self.exit(row)

    @on(Input.Submitted, "#name")
    def _rename(self) -> None:
        with self._changing():
            self._browser.rename(self._name_box.value)
            self._stop_renaming()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self._rows and not self._name_box.display:
            self.action_move(self._rows.top + event.y - self._browser.index)

    def on_mouse_scroll_down(self) -> None:
        self.call_next(self.run_action, "move(1)")

    def on_mouse_scroll_up(self) -> None:
        self.call_next(self.run_action, "move(-1)")

    def action_move(self, steps: int) -> None:
        with self._changing():
            self._browser.move(steps)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * self._rows.size.height)

    def action_undo(self) -> None:
        with self._changing():
            self._browser.undo()

    def action_rename(self) -> None:
        if row := self._browser.selected:
            box = self._name_box
            box.value = row["title"]["title"] if row["title"] else ""
            line = self._rows.region.y + self._browser.index - self._rows.top
            box.styles.margin = (line, 0, 0, len(views.POINTER))
            box.display, self._search_box.disabled = True, True
            self.set_focus(box)
            box.select_all()
            self._draw()

    def action_leave(self) -> None:
        if self._name_box.display:
            self._stop_renaming()
            self._draw()
        else:
            self.exit()

    def _stop_renaming(self) -> None:
        self._name_box.display, self._search_box.disabled = False, False
        self.set_focus(self._search_box)

    def _reload(self) -> None:
        with self._reporting():
            if not self._name_box.display and self._browser.reload():
                self._draw()

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._reporting():
            yield
            self._draw()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (output.Failure, RpcError, OSError) as error:
            self._show("#status", Text(output.safe(output.explain(error)), "red"))

    def _draw(self) -> None:
        browser = self._browser
        self._rows.refresh()
        self._show("#count", Text(f"{len(browser.rows):,}{'+' * browser.has_more}"))
        if self._name_box.display:
            hints = views.keys(("Enter", "save"), ("Esc", "cancel"))
        else:
            choose = ("Enter", "resume" if self._resumes else "choose")
            hints = views.keys(choose, ("Ctrl-R", "rename"), ("Ctrl-Z", "undo"), ("Esc", "quit"))
        self._show("#status", hints)
        with self._reporting():
            self._show("#preview", views.preview(browser.preview()))

    def _show(self, selector: str, text: Text) -> None:
        self.query_one(selector, Static).update(text, layout=selector != "#preview")
