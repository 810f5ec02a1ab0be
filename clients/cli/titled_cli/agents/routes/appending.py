"""Hosts whose title is a record at the end of the transcript."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from titled_cli.agents.routes.base import Route
from titled_cli.connection import Json


class AppendingRoute(Route):
    def locate(self, paths: Sequence[str]) -> dict[str, str]:
        """Of two copies of a session, the one that was last used."""
        return {Path(path).stem: path for path in sorted(paths, key=os.path.getmtime)}

    def append(self, session_id: str, *records: Json) -> None:
        # Compact, since the hosts find titles by searching for the text.
        lines = [json.dumps(one, ensure_ascii=False, separators=(",", ":")) for one in records]
        data = "".join(f"{line}\n" for line in lines).encode(errors="backslashreplace")
        path = self.paths[session_id]
        with open(os.open(path, os.O_RDWR | os.O_APPEND), "r+b", buffering=0) as file:
            before = os.fstat(file.fileno())
            file.seek(max(0, before.st_size - 1))
            if file.read(1) not in (b"\n", b""):
                data = b"\n" + data  # a crash tore the last line
            if file.write(data) != len(data):
                raise OSError(f"only a part of the title could be written to {path}")
        # Pickers sort by this time, and a sync must not shuffle them.
        if os.path.getsize(path) == before.st_size + len(data):
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
