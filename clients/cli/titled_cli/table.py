"""Lays sessions out in columns, for `ls` and the picker alike."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from titled_cli import describe, sessions
from titled_cli.connection import Json
from titled_cli.output import safe

GAP = "  "
FORK = "↳ "
MIN_TITLE = 30
MAX_DETAIL = 16
AGE = 5


class Cell(NamedTuple):
    text: str
    style: str | None


def lines(rows: Sequence[Json], width: int, marks: Sequence[str] = ()) -> list[list[Cell]]:
    """Title, project, app and age. `marks` follow the titles, which are cut to make room."""
    details = [
        ([safe(describe.project(row)) for row in rows], "cyan"),
        ([safe(row.get("app", "")) for row in rows], "dim"),
    ]
    room = width - len(GAP) - AGE
    columns = []
    for texts, style in details:
        needed = min(MAX_DETAIL, max(map(cell_len, texts), default=0))
        if needed and room - needed - len(GAP) >= MIN_TITLE:
            room -= needed + len(GAP)
            columns.append([Cell(GAP + fit(text, needed), style) for text in texts])
    return [
        [
            *_title(row, marks[number] if marks else "", room),
            *(column[number] for column in columns),
            Cell(GAP + describe.age(row["activeAt"]).rjust(AGE), "dim"),
        ]
        for number, row in enumerate(rows)
    ]


def fit(text: str, width: int) -> str:
    """Exactly `width` cells."""
    if cell_len(text) > width > 0:
        text = set_cell_size(text, width - 1) + "…"
    return set_cell_size(text, max(width, 0))


def _title(row: Json, mark: str, width: int) -> list[Cell]:
    fork = FORK if "parentSessionId" in row else ""
    mark = f" {safe(mark)}" if mark else ""
    title = fit(safe(sessions.title_of(row)), width - len(fork) - cell_len(mark)).rstrip(" ")
    return [
        Cell(fork, "yellow"),
        Cell(title, None if sessions.kind_of(row) == "user" else "dim"),
        Cell(fit(mark, width - len(fork) - cell_len(title)), "yellow"),
    ]
