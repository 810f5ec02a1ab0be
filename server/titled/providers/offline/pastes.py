"""Part what a person wrote from what they pasted, and name the point of the paste."""

import re

from msgspec import Struct

from titled.text.masking import MASK

_LONGEST_LINE = 600
_MOST_LINES = 120
_FENCE = re.compile(r"```.*?(?:```|\Z)|^~~~.*?(?:^~~~|\Z)|<!--.*?(?:-->|\Z)", re.S | re.M)
_LINK = re.compile(r"!?\[([^\[\]\n]{0,80})\]\([^()\s]{1,300}\)")
_URL = re.compile(r"@?\b([a-z][a-z+]{1,15})://((?:\[redacted\]|[!#-&*-;=?-Z_a-z~])*[\w/])", re.A)
_TRACKED = re.compile(r"/([\w.-]+)(?:/-)?/(issues|pull|merge_requests|discussions)/(\d+)")
_TRACKED_KINDS = {"issues": "issue", "pull": "PR", "merge_requests": "MR"}
_BULLET = re.compile(r"(?:#{1,6} |[-*•>] +(?:\[.\] )?|\d{1,2}[.)、] ?(?!\d))")
_MACHINE_LINE = re.compile(
    r"at \S+ ?\(|at \S+:\d|File \"|Traceback \(|[$%❯>] ?[a-z.]|PS [A-Z]:|\S+@\S+.*[$%#] |//|/\*"
    r"|\[?\d+[-:/]\d\d[-:/]\d|\[\w+\]|npm (?:ERR|WARN|err)|(?:FAIL|PASS|ERROR|WARN|INFO|DEBUG)\b"
    r"|diff --git|index \w+\.\.|@@|\+\+\+|---|[+|│├└]|#include|#define|#!|@\w+(?:\(|$)|\S+:\d+:"
    r"|[\w.@/\\-]+[./]\w*:?$|[▲✓✔○⠋]|E {3}|Exception in thread|Caused by:|goroutine \d|exit status|[\w.]+\(\)$"
    r"|(?:GET|POST|PUT|DELETE) /\S* \d"
    r"|import [\w.]+(?: as \w+)?$|import .* from ['\"]|from \S+ import |package [\w.]+$"
    r"|(?:async )?(?:def|class|func|fn|function) \w+ ?[(:<{]|(?:const|let|var) \w+ ?[=:]"
    r"|(?:if|elif|for|while|with|except|try|else)\b(?:.*[_(=].*)?:$|return \S+$"
    r"|(?:SELECT|FROM|WHERE|INSERT|CREATE TABLE|RUN|COPY) |[\w.\[\]-]+ ?[+:]?= |\"[\w-]+\":"
)
_SIGNS = re.compile(r"[{}\[\]<>=;|$]|\w\(|\":")
_PROSE = re.compile(r" (?:the|to|a|is|in|of|and|for|this|it|my|I|you|with|on|not) |[^\0-\u02ff]{2}")
_PROSE_HEAD = re.compile(r"(?:[^\W\d_][\w',]* ){2,}[\w']+ ?[:?.](?= |$)|[^\0-\u2e7f]{4,}")
_PROSE_TAIL = re.compile(r"[};] ([^\0-\u02ff]{2}[^{};]*)$")
_ERROR = re.compile(
    r"(?:(?<![a-z] )(?:[Ee]rror|[Ff]atal|panic)(?: ?\[?[A-Z]+\d+\]?)?[:\]]|(?:ERROR|FATAL|ERR!)[:\] ]"
    r"|panicked at \S+|\b([A-Z]\w{1,60}(?:Error|Exception))\]?(?::|$))"
    r"[\s×]{0,8}(?:runtime error: )?(?!at )(.{0,160})",
    re.M,
)
_MASKED = re.compile(rf"(?: (?:to|is|as|with|=)|:)? ?{re.escape(MASK)}")
_COMPLAINT = re.compile(
    r"[Cc]annot |[Cc]an't |[Cc]ould not |[Ff]ailed to |[Uu]nable to |(?:is|does) not [a-z]|not found"
    r"|No such |[Pp]ermission denied|[Cc]onnection refused|Segmentation fault|timed out|不能|无法"
)
_QUOTED_ERROR = re.compile(r"error:?\s{1,4}```\w*\s{1,4}([A-Z][a-z]+ .{5,160})")
_ERROR_HINTS = ("rror", "ERR", "xception", "atal", "FATAL", "panic")
_DEFINITION = re.compile(
    r"\b(class|def|function|func|fn|interface|struct|CREATE TABLE|const(?= \w+ = (?:async )?\())"
    r" (?!main\b|__)([A-Za-z_]\w{2,39})(?= ?[(:<{=]| extends| implements)"
)
_DEFINED_KINDS = {"class": "class", "interface": "interface", "struct": "struct"}
_CHANGED_FILE = re.compile(r"^(?:\+\+\+|diff --git \S+) (?:\S*/)?([\w.-]+)", re.M)
_TABLE = re.compile(r"\b(?:SELECT|select)\b.{1,300}?\b(?:FROM|from) (\w+)", re.S)


class Line(Struct, gc=False):
    """A line to look for a title in. `zone` says what it is: prose, heading, item or a point."""

    text: str
    zone: str
    follows_paste: bool = False


def read(text: str) -> tuple[list[Line], list[Line]]:
    """The lines that a person wrote, and the points of whatever they pasted."""
    points: list[Line] = []
    pasted: list[str] = []

    def set_aside(fence: re.Match[str]) -> str:
        pasted.append(fence[0])
        return "\n"

    def name_link(url: re.Match[str]) -> str:
        if not url[1].startswith("http"):
            return url[1]
        name = _name_of_link(url[2].replace(MASK, ""))
        points.append(Line(name, "link"))
        return name if "#" in name else " | "

    prose = _FENCE.sub(set_aside, text) if "```" in text or "~~~" in text or "<!" in text else text
    if "](" in prose:
        prose = _LINK.sub(r"\1", prose)
    if "://" in prose:
        prose = _URL.sub(name_link, prose)
    rows = (_MASKED.sub(" ", prose) if MASK in prose else prose).splitlines()
    # A question may follow the last line of a paste without a break.
    if rows and not rows[-1].isascii() and (tail := _PROSE_TAIL.search(rows[-1][-300:])):
        rows[-1:] = [rows[-1].removesuffix(tail[1]), tail[1]]
    if len(rows) > _MOST_LINES:
        rows[_MOST_LINES // 2 : -_MOST_LINES // 2] = []
    lines: list[Line] = []
    in_paste = False
    for row in filter(str.strip, rows):
        seen = len(pasted)
        line = _written(row, pasted)
        if line and lines and not in_paste and _is_wrapped(lines[-1].text, line):
            lines[-1].text += " " + line.text
        elif line:
            # Logs hold lines that look like prose. They are indented, or have a paste on each side.
            line.zone = "amid" if in_paste and row[0] in " \t" else line.zone
            line.follows_paste = in_paste
            lines.append(line)
        elif len(pasted) > seen and lines and lines[-1].follows_paste and lines[-1].zone == "prose":
            lines[-1].zone = "amid" if lines[-1].text[-1] not in ":?" else "prose"
        in_paste = len(pasted) > seen or (in_paste and not (line and line.zone != "amid"))
    paste = "\n".join(pasted)
    return lines, [
        *_errors(text, paste),
        *(_code_points(text, paste) if paste else ()),
        *points[:2],
    ]


def _written(row: str, pasted: list[str]) -> Line | None:
    """The part of a row that a person wrote. Other rows are added to `pasted`."""
    text = row.strip()
    if len(text) > 2 * _LONGEST_LINE:
        ending = text[-_LONGEST_LINE:].partition(". ")[2]
        text = f"{text[:_LONGEST_LINE].rpartition(' ')[0] or text[:_LONGEST_LINE]}. {ending}"
    bullet = _BULLET.match(text)
    text = text[bullet.end() if bullet else 0 :].strip(" |")
    if not text:
        return None
    signs = len(_SIGNS.findall(text))
    if (
        _MACHINE_LINE.match(text)
        or (
            signs
            and (
                (row[0] in " \t" and not bullet)
                or (text[-1] in ";{}" and len(_PROSE.findall(text)) < 3)
            )
        )
        or (signs > 1 and signs > 2 * len(_PROSE.findall(text)) + text.count(" ") / 3)
        or _opens_with_error(text)
    ):
        pasted.append(text)
        head = _PROSE_HEAD.match(text) if row[0] not in " \t" else None
        return Line(head[0], "prose") if head else None
    if (text[0] == "*" and text[-1] in "*:") or (bullet and bullet[0][0] == "#"):
        return Line(text.strip("*: "), "heading")
    return Line(text, "item" if bullet else "prose")


def _opens_with_error(text: str) -> bool:
    error = ":" in text or "." in text
    found = _ERROR.search(text, 0, 120) if error and _hints_at_error(text) else None
    return found is not None and text.count(" ", 0, found.start()) < 4


def _hints_at_error(text: str) -> bool:
    return any(map(text.__contains__, _ERROR_HINTS))


def _is_wrapped(before: str, line: Line) -> bool:
    return (
        line.zone == "prose"
        and line.text[0].islower()
        and before[-1].isalpha()
        and (55 < len(before) < 400)
    )


def _errors(text: str, paste: str) -> list[Line]:
    """The error that best explains a paste: a named one if there is any, and Python's last."""
    found = list(_ERROR.finditer(text)) if _hints_at_error(text) else []
    named = [error for error in found if error[1]] or [e for e in found if e[2].count(" ") > 1]
    if named:
        error = named[-1 if "Traceback (" in text else 0]
        inner = _ERROR.search(error[2])
        name, message = (inner if inner and inner[1] else error).groups("")
    elif complaint := _COMPLAINT.search(paste):
        start = paste.rfind("\n", 0, complaint.start()) + 1
        name, message = "", paste[start : start + 300].partition("\n")[0]
        message = message[
            max(message.rfind(mark, 0, complaint.start() - start) for mark in ":]") + 1 :
        ]
    elif quoted := _QUOTED_ERROR.search(text):
        name, message = "", quoted[1]
    else:
        return []
    message = _URL.sub(" | ", message).replace(MASK, " | ")
    return [Line(f"{name} {message}".strip(), "exception" if name else "error")]


def _code_points(text: str, paste: str) -> list[Line]:
    if changed := _CHANGED_FILE.search(text):
        return [Line(f"`{changed[1]}` diff", "code")]
    if defined := _DEFINITION.search(paste):
        kind = "table" if "TABLE" in defined[1] else _DEFINED_KINDS.get(defined[1], "function")
        return [Line(f"`{defined[2]}` {kind}", "code")]
    if table := _TABLE.search(paste):
        return [Line(f"SQL query on `{table[1]}`", "code")]
    return []


def _name_of_link(address: str) -> str:
    """An issue by repository and number, a repository by name, and a page by its slug or site."""
    if tracked := _TRACKED.search(address):
        return f"`{tracked[1]}` {_TRACKED_KINDS.get(tracked[2], 'discussion')} #{tracked[3]}"
    host, *path = re.split("[?#]", address)[0].strip("/").split("/")
    site = host.rpartition("@")[2].removeprefix("www.")
    if site in ("github.com", "gitlab.com") and len(path) > 1:
        if len(path) > 4 and path[2] == "blob":
            return f"`{path[-1]}` in `{path[1]}`"
        return f"`{path[1].removesuffix('.git')}` repository"
    slug = (
        [part for part in re.split("[-_]", path[-1].partition(".")[0]) if part.isalpha()]
        if path
        else []
    )
    if len(slug) > 1:
        return " ".join(slug)
    return f"{' '.join(slug)} on `{site}`" if slug else f"`{site}` page"
