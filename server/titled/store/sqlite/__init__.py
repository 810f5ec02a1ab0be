"""The embedded store."""

from titled.store.sqlite.store import SqliteStore

__all__ = ["SqliteStore"]
