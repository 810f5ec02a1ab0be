"""Draws the list and the preview. Users' text goes in as plain `Text`, never as markup."""

from collections import defaultdict
from itertools import pairwise
from os.path import commonprefix

from rich.text import Text

from titled_cli import describe, output, sessions, table
from titled_cli.connection import Json
from titled_cli.picker.browser import Browser, Preview
from titled_cli.picker.field import Field

PROMPT = "> "
POINTER = "▌ "
MARK_LENGTH = 8
MESSAGE_LENGTH = 280


def search(browser: Browser, field: Field, width: int, is_active: bool) -> Text:
    count = f" {len(browser.rows):,}{'+' * browser.has_more}"
    room = max(1, width - len(PROMPT) - len(count))
    line = field.drawn(room) if is_active else Text(output.safe(field.text))
    if not field.text:
        line.append("Search titles and first prompts", "dim")
    line.truncate(room, pad=True)
    return Text.assemble((PROMPT, "bold green"), line, (count, "dim"))


def listing(browser: Browser, top: int, width: int, height: int, new_name: Field | None) -> Text:
    """Only the rows in view, however many are loaded."""
    if not browser.rows:
        return Text("  " + describe.empty_list(browser.is_filtered), "dim")
    rows = browser.rows[top : top + height]
    namesakes = _marks(browser.rows)
    marks = [namesakes.get(row["sessionId"], "") for row in rows]
    lines = []
    for index, cells in enumerate(table.lines(rows, width - len(POINTER), marks), top):
        line = Text.assemble(*((text, style or "") for text, style in cells))
        if index == browser.index:
            line = new_name.drawn(width - len(POINTER)) if new_name else line
            lines.append(Text.assemble((POINTER, "green"), line, style="bold"))
        else:
            lines.append(Text.assemble(" " * len(POINTER), line))
    return Text("\n", no_wrap=True).join(lines)


def preview(shown: Preview | None) -> Text:
    if shown is None:
        return Text()
    row = shown.row
    facts = [f"named by {describe.source(row['title']['source'])}"] if row["title"] else []
    facts += [output.count(row["prompts"], "prompt"), describe.moment(row["activeAt"])[:-3]]
    place = [row.get("app"), describe.folder(row.get("cwd", "")), row["sessionId"]]
    lines = [
        Text(output.safe(sessions.title_of(row)), "bold"),
        *(Text(output.safe(" · ".join(filter(None, part))), "dim") for part in (facts, place)),
    ]
    if "parentSessionId" in row:
        parent = sessions.title_of(shown.parent) if shown.parent else row["parentSessionId"]
        lines.append(Text(output.safe(f"{table.FORK}fork of {parent}"), "yellow"))
    lines.append(Text())
    for heading, text in shown.messages:
        lines.append(
            Text.assemble((f"{heading}: ", "cyan"), describe.excerpt(text, MESSAGE_LENGTH))
        )
    return Text("\n").join(lines)


def keys(*hints: tuple[str, str]) -> Text:
    return Text("   ").join(
        Text.assemble((key, "bold"), (f" {does}", "dim")) for key, does in hints
    )


def _marks(rows: list[Json]) -> dict[str, str]:
    """For sessions that share a title, the part of the id in which they differ."""
    by_title = defaultdict(list)
    for row in rows:
        by_title[sessions.title_of(row)].append(row["sessionId"])
    marks: dict[str, str] = {}
    for ids in by_title.values():
        if len(ids) > 1:
            shared = max(len(commonprefix(two)) for two in pairwise(sorted(ids)))  # noqa: RUF071
            end = max(MARK_LENGTH, shared + 1)
            start = 0 if end <= 2 * MARK_LENGTH else end - MARK_LENGTH
            marks |= {id: "…" * bool(start) + id[start:end] for id in ids}
    return marks
