"""The store that daemons on many machines share."""

from titled.store.postgres.store import PostgresStore

__all__ = ["PostgresStore"]
