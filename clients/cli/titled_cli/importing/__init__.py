"""`titled import`: finds session files, reads what has changed, and sends it to the daemon."""

import os

from titled.protocol.locations import MEMORY, data_folder, store_location


def catch_up_in_background(store: str | None = None) -> None:
    """Repeats this store's earlier imports in a detached process. `store` is `--store`'s value.

    It does nothing before a first import, and the process leaves at once if another is importing.
    """
    location = store_location(store, os.environ)
    if location == MEMORY or not os.path.exists(notes_path(location)):
        return
    import subprocess

    from titled_cli.resident import TITLED

    subprocess.Popen(
        [*TITLED, "import", "--catch-up"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"TITLED_STORE": location},
        start_new_session=True,
    )


def notes_path(store: str, suffix: str = "imports") -> str:
    """Where this machine keeps its own notes about a store."""
    if "://" not in store:
        return store if store == MEMORY else f"{store}.{suffix}"
    import hashlib

    # A URL may hold a password.
    name = hashlib.sha256(store.encode()).hexdigest()[:16]
    return os.path.join(data_folder(os.environ), f"{name}.{suffix}")
