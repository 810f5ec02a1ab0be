"""Qwen Code shows its last `custom_title` record, which is a link in the session's chain."""

import os
import socket
import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

from titled_cli.agents.routes.appending import AppendingRoute
from titled_cli.agents.routes.base import javascript_time
from titled_cli.output import Failure
from titled_cli.readers import qwen_code
from titled_cli.readers.fields import at, string
from titled_cli.readers.source import Source, lines_of, neighbour_json

MAX_UTF16_UNITS = 200


class QwenCode(AppendingRoute):
    reader = qwen_code

    def __init__(self, paths: Sequence[str]) -> None:
        super().__init__(paths)
        # Our records bear a time before their ledger entries, so a later one is a person's.
        self._started = javascript_time(time.time())

    def obstacle(self, session_id: str, title: str) -> str | None:
        if len(title.encode("utf-16-le", "replace")) > 2 * MAX_UTF16_UNITS:
            return f"Qwen Code takes at most {MAX_UTF16_UNITS} characters"
        # It would write its own title again as it exits.
        return "the session is open in Qwen Code" if self._is_open(session_id) else None

    def write(self, session_id: str, title: str, by_user: bool) -> None:
        with open(self.paths[session_id], "rb") as file:
            records = Source("", 0).parse(lines_of(file))
            links = (record for record in records if string(record, "uuid"))
            if (first := next(links, None)) is None:
                raise Failure(f"{file.name} has no records")
            last = deque([first], maxlen=1)
            last.extend(links)
        record = {
            "uuid": str(uuid4()),
            "parentUuid": last[0]["uuid"],
            "sessionId": session_id,
            "timestamp": self._started,
            "type": "system",
            "subtype": "custom_title",
            "cwd": first.get("cwd"),
            "version": first.get("version"),
            "systemPayload": {"customTitle": title, "titleSource": "manual" if by_user else "auto"},
        }
        self.append(session_id, record)

    def _is_open(self, session_id: str) -> bool:
        """The file stays after Qwen Code exits, so its process must be alive too."""
        runtime = neighbour_json(
            str(Path(self.paths[session_id]).parent), f"{session_id}.runtime.json"
        )
        pid = at(runtime, "pid")
        if (
            not isinstance(pid, int)
            or pid <= 0
            or at(runtime, "hostname") not in (None, socket.gethostname())
        ):
            return False
        if os.name == "nt":
            return True  # where the check below would end the process
        try:
            os.kill(pid, 0)
        except (OSError, OverflowError):
            return False
        return True
