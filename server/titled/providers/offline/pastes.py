"""Part what a person wrote from what they pasted."""

import re

from msgspec import Struct

from titled.providers.offline import points
from titled.text.masking import MASK

ERRORS = ("error", "exception")
POINTS = (*ERRORS, "code", "link", "excerpt")
_LONGEST_LINE = 600
_MOST_LINES = 120
_FENCE = re.compile(r"```.*?(?:```|\Z)|^~~~.*?(?:^~~~|\Z)|<!--.*?(?:-->|\Z)", re.S | re.M)
_SECTION = re.compile(r"^<(role|rules|task|goal|instructions?)>([^<]{1,2000})</\1>", re.M)
_LINK = re.compile(r"!?\[([^\[\]\n]{0,80})\]\([^()\s]{1,300}\)")
_URL = re.compile(
    rf"@?\b([a-z][a-z+]{{1,15}})://((?:{re.escape(MASK)}|[!#-&*-;=?-Z_a-z~])*[\w/])", re.A
)
_MASKED = re.compile(rf"(?: (?:to|is|as|with|=)|[:=])? ?{re.escape(MASK)}")
_BULLET = re.compile(r"#{1,6} |[-*•>] +(?:\[.\] )?|\d{1,2}(?:\.\d)*[.)、] ?(?!\d)")
_MACHINE_LINE = re.compile(
    # Stack traces
    r"at \S+ ?\(|at \S+:\d|File \"|Traceback \(|Exception in thread|Caused by:|goroutine \d"
    r"|E {3}|\S+:\d+:|[\w.]+\(\)$"
    # Shells and logs
    r"|[$%❯>] ?[a-z.]|(?:PS )?[A-Z]:\\\S{0,200}>|[\w.-]+@[^$%#]{1,200}[$%#] "
    r"|export [A-Z_]{3}|exit status|\[?\d+[-:/](?:\d\d|[A-Z][a-z]{2})[-:/]\d"
    r"|\[(?:[a-z\d]\w*|INFO|WARN\w*|ERROR|DEBUG|TRACE|FATAL)\]"
    r"|npm (?:ERR|WARN|err)|(?:FAIL|PASS|ERROR|WARN|INFO|DEBUG)\b|[▲✓✔○⠋]"
    r"|(?:GET|POST|PUT|DELETE) /\S* \d"
    # Diffs, trees and lone paths
    r"|diff --git|index \w+\.\.|@@|\+\+\+|---|[+|│├└]|[\w.@/\\-]+[./]\w+:?$"
    # Code
    r"|//|/\*|#include|#define|#!|@\w+(?:\(|$)|package [\w.]+$|return \S+$"
    r"|import [\w.]+(?: as \w+)?$|import .* from ['\"]|from \S+ import "
    r"|(?:async )?(?:def|class|func|fn|function) \w+ ?[(:<{]|(?:const|let|var) \w+ ?[=:]"
    r"|(?:if|elif|for|while|with|except|try|else)\b(?:[^_(=]*[_(=].*)?:$"
    r"|(?:SELECT|FROM|WHERE|INSERT|CREATE TABLE|RUN|COPY) |[\w.\[\]-]+ ?[+:]?= |\"[\w-]+\":"
    r"|[\w-]+ ?: ?\S+,$",
    re.A,
)
_SIGNS = re.compile(r"[{}\[\]<>=;|$(:](?<!\W\()(?<![^\"]:)")
_PROSE = re.compile(r" (?:the|to|a|is|in|of|and|for|this|it|my|I|you|with|on|not) |[^\0-\xff]{2}")
_PROSE_HEAD = re.compile(r"(?:[^\W\d_][\w',]* ){2,}[\w']+ ?[:?.](?= |$)|(?:(?=\w)[^\0-\xff]){4,}")
_PROSE_TAIL = re.compile(r"[};] ([^\0-\xff]{2}[^{};]*)$")


class Line(Struct, gc=False):
    """A line to look for a title in.

    Its `zone` is prose, heading, item, amid (it looks like prose, but stands in a paste), reply,
    or one of `POINTS`.
    """

    text: str
    zone: str


def read(text: str) -> tuple[list[Line], list[Line]]:
    """The lines that a person wrote, and the points of whatever they pasted."""
    pasted: list[str] = []
    links: list[Line] = []

    def set_aside(fence: re.Match[str]) -> str:
        pasted.append(fence[0])
        return "\n"

    def name_link(url: re.Match[str]) -> str:
        if not url[1].startswith("http"):
            return url[1]
        links.append(Line(points.name_of_link(url[2].replace(MASK, "")), "link"))
        # An issue reads well inside a sentence. Any other link only breaks it.
        return links[-1].text if "#" in links[-1].text else " | "

    prose = _FENCE.sub(set_aside, text) if "```" in text or "~~~" in text or "<!" in text else text
    if "</" in prose:
        prose = _SECTION.sub(r"\1: \2", prose)
    if "](" in prose:
        prose = _LINK.sub(r"\1", prose)
    if "://" in prose:
        prose = _URL.sub(name_link, prose)
    if MASK in prose:
        prose = _MASKED.sub(" ", prose)
    lines = _written_lines(_rows(prose), pasted)
    return lines, _points(text, "\n".join(pasted)) + links[:2]


def _rows(prose: str) -> list[str]:
    rows = [row for row in prose.splitlines() if row.strip()]
    # A question in Chinese, say, may follow the last line of a paste without a break.
    if rows and not rows[-1].isascii() and (tail := _PROSE_TAIL.search(rows[-1][-300:])):
        rows[-1:] = [rows[-1].removesuffix(tail[1]), tail[1]]
    del rows[_MOST_LINES // 2 : -_MOST_LINES // 2]
    return rows


def _written_lines(rows: list[str], pasted: list[str]) -> list[Line]:
    """The rows that a person wrote. The others are added to `pasted`."""
    lines: list[Line] = []
    pastes_at: list[int] = []  # how many written lines stand before each pasted row
    for row in rows:
        line, is_indented = _line(row), row[0] in " \t"
        in_paste = pastes_at[-1:] == [len(lines)]
        if not line.text:
            continue
        if _is_pasted(line.text, is_indented and line.zone == "prose"):
            pasted.append(line.text)
            if not is_indented and (head := _PROSE_HEAD.match(line.text)):
                lines.append(Line(head[0], "prose"))
            pastes_at.append(len(lines))
        elif lines and not in_paste and _is_wrapped(lines[-1].text, line):
            lines[-1].text += f" {line.text}"
        else:
            lines.append(line)
            if in_paste and is_indented:
                pastes_at.append(len(lines))
    for line in lines[pastes_at[0] : pastes_at[-1]] if pastes_at else ():
        if line.text[-1] != "?" and len(_PROSE.findall(line.text)) < 3:
            line.zone = "amid"
    return lines


def _line(row: str) -> Line:
    """A row without its Markdown, and without its middle if it is very long."""
    text = row.strip()
    if len(text) > 2 * _LONGEST_LINE:
        head, tail = text[:_LONGEST_LINE], text[-_LONGEST_LINE:]
        text = f"{head.rpartition(' ')[0] or head}. {tail.partition('. ')[2]}"
    bullet = _BULLET.match(text)
    text = text[bullet.end() if bullet else 0 :].strip(" |")
    if (text[:1] == "*" and text[-1] in "*:") or (bullet and bullet[0][0] == "#"):
        return Line(text.strip("*: "), "heading")
    return Line(text, "item" if bullet else "prose")


def _is_pasted(text: str, is_indented: bool) -> bool:
    if _MACHINE_LINE.match(text) or points.opens_with_error(text):
        return True
    signs = len(_SIGNS.findall(text))
    if not signs:
        return False
    prose = len(_PROSE.findall(text))
    is_dense = signs > max(1, 2 * prose + text.count(" ") / 3)
    return is_indented or is_dense or (text[-1] in ";{}" and prose < 3)


def _is_wrapped(before: str, line: Line) -> bool:
    runs_on = line.zone == "prose" and line.text[0].islower() and before[-1].isalpha()
    return runs_on and 55 < len(before) < 400


def _points(text: str, paste: str) -> list[Line]:
    name, message = points.error_of(text, paste)
    error = _URL.sub(" | ", f"{name} {message}").replace(MASK, " | ").strip()
    code = points.subject_of_code(paste) if paste else ""
    found = [Line(error, "exception" if name else "error"), Line(code, "code")]
    named = [point for point in found if point.text]
    excerpt = "" if named or not paste else points.excerpt_of(paste.replace(MASK, " | "))
    return [Line(excerpt, "excerpt")] if excerpt else named
