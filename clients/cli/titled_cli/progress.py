"""A progress bar on standard error, for work that turns out to be long."""

import sys
import time
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import rich.progress

QUIET_SECONDS = 0.3


class Progress:
    """Shows nothing off a terminal. Lines printed to standard error meanwhile appear above it."""

    def __init__(self, label: str, total: int | None = None) -> None:
        self.label = label
        self.total = total
        self.done = 0
        self._due = time.monotonic() + QUIET_SECONDS if sys.stderr.isatty() else float("inf")
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        if self._bar is None and time.monotonic() >= self._due:
            self._bar = self._show()
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=self.done, total=self.total)

    def _show(self) -> "rich.progress.Progress":
        from rich import console, progress

        bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=sys.stdout.isatty(),
        )
        bar.add_task(self.label, total=self.total, completed=self.done)
        bar.start()
        return bar
