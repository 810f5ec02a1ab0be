"""When each sync wrote to which host, kept beside the store.

The sessions' logs say so too, but a sync must still count as the latest once they are erased.
"""

import os
from collections.abc import Container
from contextlib import suppress

from titled_cli.importing import notes_path


class Runs:
    def __init__(self, store: str, store_id: str) -> None:
        self._path, self._store_id = notes_path(store, "syncs"), store_id
        self._entries: set[tuple[str, ...]] = set()
        with suppress(FileNotFoundError), open(self._path, errors="replace") as file:
            self._entries = {tuple(line.rstrip().split(" ", 2)) for line in file}

    def of(self, apps: Container[str]) -> set[str]:
        ours = (entry for entry in self._entries if entry[0] == self._store_id and entry[2:])
        return {run for _, app, run in ours if app in apps}

    def add(self, run: str, app: str) -> None:
        if (entry := (self._store_id, app, run)) not in self._entries:
            os.makedirs(os.path.dirname(self._path), 0o700, exist_ok=True)
            with open(
                os.open(self._path, os.O_CREAT | os.O_WRONLY | os.O_APPEND, 0o600), "w"
            ) as file:
                print(*entry, file=file)
            self._entries.add(entry)
