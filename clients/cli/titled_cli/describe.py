"""Times, folders and sources in the words and widths that people read."""

import os
import time

from titled_cli.connection import Json
from titled_cli.output import safe

HOUR = 3600
DAY = 24 * HOUR
UNITS = {"y": 365 * DAY, "mo": 30 * DAY, "w": 7 * DAY, "d": DAY, "h": HOUR, "min": 60}


def age(millis: int) -> str:
    seconds = time.time() - millis / 1000
    return next((f"{seconds // n:.0f}{unit}" for unit, n in UNITS.items() if seconds >= n), "now")


def moment(millis: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(millis / 1000))


def folder(path: str) -> str:
    home = os.path.expanduser("~")
    return "~" + path.removeprefix(home) if (path + os.sep).startswith(home + os.sep) else path


def project(row: Json) -> str:
    return os.path.basename(folder(row.get("cwd", "").rstrip("/")))


def source(made_by: Json) -> str:
    """Completes "named by ..."."""
    match made_by:
        case {"kind": "user"}:
            return "you"
        case {"kind": "fallback"}:
            return "the offline titler"
        case {"kind": "imported"}:
            return f"{made_by.get('app', 'its host')} (imported)"
        case {"model": {"model": name}}:
            return f"the model {name}"
    return f"the provider {made_by.get('provider')}"


def excerpt(text: str, length: int) -> str:
    return safe(shortened(" ".join(text[: length * 4].split()), length))


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def empty_list(is_filtered: bool) -> str:
    if is_filtered:
        return "No session matches."
    return "No sessions yet. `titled import` reads those of your agents."
