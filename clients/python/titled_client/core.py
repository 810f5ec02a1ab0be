"""The asyncio client, on which the blocking one is built."""

import asyncio
import inspect
import itertools
import os
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, Self, Unpack

import msgspec

from titled.protocol import errors, methods
from titled.protocol.data import Cadence, GenerateResult
from titled.protocol.params import InitializeParams, RegisterParams, TitleChange
from titled_client import provider, wire
from titled_client.calls import Calls
from titled_client.process import DaemonError, Options, Process, check_options, log
from titled_client.provider import Provider

START_SECONDS = 30
CALLBACK_SECONDS = 1  # how long closing waits for callbacks and cancelled providers

Listener = Callable[[TitleChange], object]


class AsyncClient(Calls):
    """Use it in `async with`, or between `start` and `close`, on one event loop."""

    def __init__(self, **options: Unpack[Options]) -> None:
        check_options(options)
        self._options = options
        self._process: Process | None = None
        self._unusable: str | None = "the client has not been started"
        self._ids = itertools.count(1)
        self._waiting: dict[int | str, Callable[[wire.Answer], None]] = {}
        self._provider: Provider | None = None
        self._generating: dict[int | str, asyncio.Task[GenerateResult]] = {}
        self._listeners: list[Listener] = []
        self._changes: deque[TitleChange] = deque()
        self._telling: asyncio.Task[None] | None = None
        self._closing: asyncio.Task[None] | None = None

    @property
    def connected(self) -> bool:
        return self._unusable is None

    async def start(self) -> Self:
        if self._process or self._closing:
            raise RuntimeError("a client starts once; make a new one")
        process = Process(self._on_frame, self._on_end)
        seconds = self._options.get("start_timeout", START_SECONDS)
        self._unusable = None
        try:
            await process.start(self._options)
            self._process = process
            async with asyncio.timeout(seconds):
                await self._initialize()
        except BaseException as error:
            self._unusable = self._unusable or "the daemon did not start"
            if self._process:
                process.abort(self._unusable)
                await self.close()
            if isinstance(error, TimeoutError):
                raise DaemonError(f"the daemon did not answer within {seconds} s") from None
            raise
        return self

    async def close(self) -> None:
        """Lets writes that were sent finish, cancels titles under way and stops the process."""
        self._closing = self._closing or asyncio.create_task(self._close())
        await asyncio.shield(self._closing)

    async def __aenter__(self) -> Self:
        return await self.start()

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def request(self, method: str, params: object = None) -> Any:
        """Any method by its name. Cancelling the task cancels the request."""
        answer: asyncio.Future[wire.Answer] = asyncio.get_running_loop().create_future()
        id, data = self._prepare(method, params)
        self._send(id, data, partial(_settle, answer))
        try:
            return wire.result_of(method, await answer)
        except asyncio.CancelledError:
            self._cancel(id)
            raise

    async def register(
        self, function: Provider, automatic: Cadence = "first-prompt", id: str = "python"
    ) -> None:
        """Makes `function` title the sessions that this client appends to or refreshes."""
        await self.request("sessionTitle/register", RegisterParams(id, automatic))
        self._provider = function

    def on_change(self, listener: Listener) -> Callable[[], None]:
        """Listeners hear of one change at a time, in order. Call the result to stop listening."""
        self._listeners.append(listener)
        return partial(self._listeners.remove, listener)

    async def _initialize(self) -> None:
        settings = dict(self._options.get("settings") or {})
        params = msgspec.to_builtins(InitializeParams(settings))
        result = await self.request(
            "initialize", params | {"processId": os.getpid(), "capabilities": {}}
        )
        match result:
            case {"capabilities": {"experimental": {"sessionTitle": {"version": methods.VERSION}}}}:
                self._write(method="initialized", params={})
            case _:
                raise DaemonError(f"the command does not speak titled's protocol {methods.VERSION}")

    async def _close(self) -> None:
        self._write(id=next(self._ids), method="shutdown")
        self._write(method="exit")
        self._unusable = "the client is closed"
        if self._process:
            await self._process.stop()
        if tasks := [task for task in (self._telling, *self._generating.values()) if task]:
            await asyncio.wait(tasks, timeout=CALLBACK_SECONDS)
        self._changes.clear()

    def _prepare(self, method: str, params: object) -> tuple[int, bytes]:
        """Any thread may call this and `_try_send`."""
        id = next(self._ids)
        return id, wire.pack(id=id, method=method, params={} if params is None else params)

    def _try_send(self, id: int, data: bytes, settle: Callable[[wire.Answer], None]) -> bool:
        if self._unusable or not self._process:
            return False
        self._waiting[id] = settle
        return self._process.try_write(data)

    def _send(self, id: int, data: bytes, settle: Callable[[wire.Answer], None]) -> None:
        if self._unusable or not self._process:
            settle(DaemonError(self._unusable or "the client is still starting"))
        else:
            self._waiting[id] = settle
            self._process.write(data)

    def _cancel(self, id: int) -> None:
        if self._waiting.pop(id, None):
            self._write(method=wire.CANCEL, params={"id": id})

    def _write(self, **message: Any) -> None:
        if self._process:
            self._process.write(wire.pack(**message))

    def _on_end(self, reason: str) -> None:
        self._unusable = self._unusable or reason
        while self._waiting:
            self._waiting.popitem()[1](DaemonError(reason))
        for task in self._generating.values():
            task.cancel()

    def _on_frame(self, body: bytearray) -> None:
        message = wire.read(body)
        if message.id is None:
            self._on_notification(message)
        elif message.method is None:
            if settle := self._waiting.pop(message.id, None):
                settle(message.error.exception() if message.error else message.result)
        elif message.method == methods.GENERATE:
            task = self._generating[message.id] = asyncio.create_task(self._generate(message))
            task.add_done_callback(partial(self._on_generated, message.id))
        else:
            error = wire.Failure(errors.METHOD_NOT_FOUND, f"unknown method {message.method}")
            self._write(id=message.id, error=error)

    def _on_notification(self, message: wire.Incoming) -> None:
        if message.error and self._process:
            # No id says which call this answers, and that call must not wait for ever.
            self._process.abort(f"the daemon could not read a request: {message.error.message}")
        elif message.method == methods.DID_CHANGE and self._listeners:
            self._changes.append(msgspec.json.decode(message.params, type=TitleChange))
            if self._telling is None or self._telling.done():
                self._telling = asyncio.create_task(self._tell_listeners())
        elif message.method == wire.CANCEL:
            if task := self._generating.get(msgspec.json.decode(message.params)["id"]):
                task.cancel()
        elif message.method == "window/logMessage":
            log.warning("%s", msgspec.json.decode(message.params)["message"])

    async def _tell_listeners(self) -> None:
        while self._changes:
            change = self._changes.popleft()
            for listener in list(self._listeners):
                try:
                    if inspect.isawaitable(result := listener(change)):
                        await result
                except Exception:
                    log.exception("a change listener failed")

    async def _generate(self, message: wire.Incoming) -> GenerateResult:
        if self._provider is None:
            raise LookupError("no function is registered")
        return await provider.generate(self._provider, message.params)

    def _on_generated(self, id: int | str, task: asyncio.Task[GenerateResult]) -> None:
        del self._generating[id]
        try:
            self._write(id=id, result=task.result())
        except (Exception, asyncio.CancelledError) as error:
            self._write(id=id, error=provider.error_object(error))


def _settle(future: asyncio.Future[wire.Answer], answer: wire.Answer) -> None:
    if not future.done():
        future.set_result(answer)
