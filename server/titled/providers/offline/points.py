"""Name the point of a paste: its error, what its code defines, or where its link leads."""

import re

# These are left for `re` to compile on first use, since most prompts have no paste.
_ERROR = (
    r"(?m)(?:(?<![a-z] )(?:[Ee]rror|[Ff]atal|panic)(?: ?\[?[A-Z]+\d+\]?)?[:\]]"
    r"|(?:ERROR|FATAL|ERR!)[:\] ]|panicked at \S+"
    r"|\b(?P<name>[A-Z]\w{1,60}(?:Error|Exception))(?:\]?:|\]?$|\)))"
    r"[\s×]{0,8}(?:runtime error: )?(?!at )(?P<message>.{0,160})"
)
_WORDY = r"[\w'\"`]\S* \S+ \S"
_ERROR_HINTS = ("rror", "ERR", "xception", "atal", "FATAL", "panic")
_COMPLAINT = (
    r"[Cc]annot |[Cc]an't |[Cc]ould not |[Ff]ailed to |[Uu]nable to |(?:is|does) not [a-z]"
    r"|not found|No such |[Pp]ermission denied|[Cc]onnection refused|Segmentation fault"
    r"|timed out|不能|无法"
)
_QUOTED_ERROR = r"error:?\s{1,4}```\w*\s{1,4}([A-Z][a-z]+ .{5,160})"
_DEFINITION = (
    r"\b(class|def|function|func|fn|interface|struct|TABLE|const(?= \w+ = (?:async )?\())"
    r" (?!main\b|__)([A-Za-z_]\w{2,39})(?= ?[(:<{=]| extends| implements)"
)
_CHANGED_FILE = r"(?m)^(?:\+\+\+|diff --git \S+) (?:\S*/)?([\w.-]+)"
_TABLE = r"(?s)\b(?:SELECT|select)\b.{1,300}?\b(?:FROM|from) (\w+)"
_SENTENCE = (
    r"(?m)(?:(?<![\w-])[A-Z]|(?<=: ))[a-z]+(?: [A-Za-z][\w'-]*){3}[^\n<>{}]{0,120}"
    r"|^[^\n\"=/]{0,40}[\u4e00-\u9fff]{4}.{0,80}"
)
_METHOD = r"\b(?:public|private|protected) [\w<>\[\] ]{1,60} (?!main\b)(\w{3,40})\("
_TRACKED = r"/([\w.-]+)(?:/-)?/(issues|pull|merge_requests|discussions)/(\d+)"
_TICKET = r"[A-Z]{2,10}-\d{1,7}"
_TRACKED_KINDS = {"issues": "issue", "pull": "PR", "merge_requests": "MR"}


def _hints_at_error(text: str) -> bool:
    """Much quicker than the pattern."""
    return any(map(text.__contains__, _ERROR_HINTS))


def opens_with_error(line: str) -> bool:
    """Whether a line is a program's complaint, and not a person's sentence about one."""
    found = re.search(_ERROR, line[:120]) if _hints_at_error(line) else None
    return found is not None and line.count(" ", 0, found.start()) < 4


def error_of(text: str, paste: str) -> tuple[str, str]:
    """The name and message of the error that best explains `text`. Either may be empty."""
    found = list(re.finditer(_ERROR, text)) if _hints_at_error(text) else []
    named = [error for error in found if error["name"]]
    if telling := named or [error for error in found if re.match(_WORDY, error["message"])]:
        # Python prints the error that ended the program last.
        error = telling[-1 if "Traceback (" in text else 0]
        inner = re.search(_ERROR, error["message"])
        name, message = (inner if inner and inner["name"] else error).groups("")
        return name, message
    if complaint := paste and re.search(_COMPLAINT, paste):
        start = max(paste.rfind(mark, 0, complaint.start()) for mark in "\n:]") + 1
        return "", paste[start : start + 300].partition("\n")[0]
    quoted = re.search(_QUOTED_ERROR, text) if paste else None
    return "", quoted[1] if quoted else ""


def subject_of_code(paste: str) -> str:
    """The file that a diff changes, or the first thing that code defines or queries."""
    if changed := re.search(_CHANGED_FILE, paste):
        return f"`{changed[1]}` diff"
    if defined := re.search(_DEFINITION, paste):
        is_type = defined[1] in ("class", "interface", "struct", "TABLE")
        return f"`{defined[2]}` {defined[1].lower() if is_type else 'function'}"
    if method := re.search(_METHOD, paste):
        return f"`{method[1]}` method"
    table = re.search(_TABLE, paste)
    return f"SQL query on `{table[1]}`" if table else ""


def excerpt_of(paste: str) -> str:
    """The first words of a paste that read as a sentence."""
    found = re.search(_SENTENCE, paste[:600])
    return found[0] if found else ""


def name_of_link(address: str) -> str:
    """An issue by repository and number, a repository by name, and a page by its slug or site."""
    if tracked := re.search(_TRACKED, address):
        return f"`{tracked[1]}` {_TRACKED_KINDS.get(tracked[2], 'discussion')} #{tracked[3]}"
    host, *path = re.split("[?#]", address)[0].strip("/").split("/")
    site = host.rpartition("@")[2].removeprefix("www.")
    if site in ("github.com", "gitlab.com") and len(path) > 1:
        if len(path) > 4 and path[2] == "blob":
            return f"`{path[-1]}` in `{path[1]}`"
        return f"`{path[1].removesuffix('.git')}` repository"
    page = path[-1].partition(".")[0] if path else ""
    if re.fullmatch(_TICKET, page):
        return f"`{page}` ticket"
    # A part in mixed case is an id.
    slug = [
        part for part in re.split("[-_]", page) if part.isalpha() and part[1:] == part[1:].lower()
    ]
    if len(slug) > 1:
        return " ".join(slug[:12])
    return f"{slug[0]} on `{site}`" if slug else f"`{site}` page"
