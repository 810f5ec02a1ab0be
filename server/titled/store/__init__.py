"""Durable logs and their projections, behind one interface."""

from titled.protocol.errors import RequestFailed
from titled.protocol.locations import is_postgres
from titled.store.base import Store


async def open_store(location: str) -> Store:
    if is_postgres(location):
        try:
            from titled.store.postgres import PostgresStore
        except ImportError as error:
            raise RequestFailed(
                "store_error", "a PostgreSQL store needs titled's `postgres` extra installed"
            ) from error
        return await PostgresStore.open(location)
    if "://" in location:
        raise RequestFailed("store_error", "a store is a path, :memory: or a postgresql:// URL")

    from titled.store.sqlite import SqliteStore

    return await SqliteStore.open(location)
