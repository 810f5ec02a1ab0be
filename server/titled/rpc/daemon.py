"""The process: one store and engine, and the connections that share them."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

from titled import __version__
from titled.engine.caller import Slot
from titled.engine.engine import Engine
from titled.protocol.errors import RequestFailed
from titled.protocol.params import Status
from titled.protocol.settings import ModelSettings, Settings
from titled.rpc.connection import Connection
from titled.store import open_store

if TYPE_CHECKING:
    from titled.providers.model import Models


class Daemon:
    def __init__(self, engine: Engine | RequestFailed, resident: bool) -> None:
        """A store that would not open is reported to each client, in answer to `initialize`."""
        self._engine = engine
        self._models: Models | None = None
        self.resident = resident
        self.connections: set[Connection] = set()
        self.stopping = asyncio.Event()

    @property
    def engine(self) -> Engine:
        if isinstance(self._engine, RequestFailed):
            raise self._engine
        return self._engine

    @property
    def is_usable(self) -> bool:
        return isinstance(self._engine, Engine)

    @property
    def running_calls(self) -> int:
        return len(self.engine.workshop) if self.is_usable else 0

    def stop(self) -> None:
        self.stopping.set()
        for connection in self.connections:
            connection.channel.ended.set()

    def status(self) -> Status:
        return Status(
            __version__,
            os.getpid(),
            self.engine.store.location,
            self.engine.store.id,
            self.resident,
            len(self.connections),
            self.running_calls,
        )

    def model_slot(self, settings: Settings, environ: Mapping[str, str]) -> Slot | None:
        if settings.model == ModelSettings():
            return None
        from titled.providers import model

        model.check(settings.model)
        self._models = self._models or model.Models()
        provider = self._models.provider(settings, environ)
        return Slot(provider, settings.automatic) if provider else None

    async def close(self) -> None:
        if self.is_usable:
            await self.engine.close()
        if self._models:
            await self._models.aclose()


@asynccontextmanager
async def running(store: str, resident: bool) -> AsyncIterator[Daemon]:
    try:
        daemon = Daemon(Engine(await open_store(store)), resident)
    except RequestFailed as error:
        daemon = Daemon(error, resident)
    with suppress(NotImplementedError):  # on Windows
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, daemon.stop)
    try:
        yield daemon
    finally:
        await daemon.close()
