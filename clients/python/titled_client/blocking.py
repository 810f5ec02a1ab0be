"""The blocking client: an `AsyncClient` on a thread of its own."""

import asyncio
import inspect
import os
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import Context
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Self, Unpack

from titled.protocol.data import Cadence
from titled.protocol.params import TitleChange
from titled_client import wire
from titled_client.calls import Calls
from titled_client.core import AsyncClient, Listener
from titled_client.process import DaemonError, Options
from titled_client.provider import Provider
from titled_client.threads import in_thread


class Client(Calls):
    """Starts the daemon at once. Any number of threads may share it.

    A call that has waited `timeout` seconds is cancelled and raises `TimeoutError`. Async
    providers and listeners run on the client's thread, where they await the calls of `aio`.
    """

    def __init__(self, *, timeout: float | None = None, **options: Unpack[Options]) -> None:
        self.aio = AsyncClient(**options)
        self._timeout = timeout
        self._thread = _LoopThread(self.aio)
        weakref.finalize(self, self._thread.stop)
        try:
            self._thread.started.result()
        except BaseException:
            self.close()
            raise

    @property
    def connected(self) -> bool:
        return self.aio.connected and not self._thread.forked

    def close(self) -> None:
        """Lets writes that were sent finish, cancels titles under way and stops the process."""
        self._thread.stop()
        if not self._thread.forked and self._thread is not threading.current_thread():
            self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def request(self, method: str, params: object = None) -> Any:
        """Any method by its name."""
        self._thread.check_caller()
        # Handing the loop a task and waiting on a Future would double what a call costs.
        answers: SimpleQueue[wire.Answer] = SimpleQueue()
        id, data = self.aio._prepare(method, params)
        if not self.aio._try_send(id, data, answers.put):
            self._thread.hand_over(self.aio._send, id, data, answers.put)
        try:
            answer = answers.get(timeout=self._timeout)
        except BaseException as error:  # Ctrl-C too
            self._thread.call_soon(self.aio._cancel, id)
            if isinstance(error, Empty):
                raise TimeoutError(f"no answer to {method} within {self._timeout} s") from None
            raise
        return wire.result_of(method, answer)

    def register(
        self, function: Provider, automatic: Cadence = "first-prompt", id: str = "python"
    ) -> None:
        """Makes `function` title the sessions that this client appends to or refreshes."""
        tasks: SimpleQueue[asyncio.Task[None]] = SimpleQueue()

        def start() -> None:
            call = asyncio.wait_for(self.aio.register(function, automatic, id), self._timeout)
            asyncio.create_task(call).add_done_callback(tasks.put)

        self._thread.check_caller()
        self._thread.hand_over(start)
        tasks.get().result()

    def on_change(self, listener: Listener) -> Callable[[], None]:
        """Listeners hear of one change at a time, in order. Call the result to stop listening."""

        async def tell(change: TitleChange) -> None:
            result = await asyncio.wrap_future(in_thread(partial(listener, change)))
            if inspect.isawaitable(result):
                await result

        return self.aio.on_change(tell)


class _LoopThread(threading.Thread):
    """Holds no reference to the `Client`, so that one that is dropped stops its daemon."""

    def __init__(self, client: AsyncClient) -> None:
        super().__init__(name="titled", daemon=True)
        self._client = client
        self._pid = os.getpid()
        self._loop = asyncio.new_event_loop()
        self._lock = threading.RLock()  # nothing is handed over after the request to stop
        self._stopping = False
        self._stop_asked = asyncio.Event()
        self.started: Future[object] = Future()
        self.start()

    @property
    def forked(self) -> bool:
        return os.getpid() != self._pid

    def run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve(), context=Context())

    def call_soon(self, callback: Callable[..., object], *args: object) -> bool:
        with self._lock:
            if not self._stopping:
                self._loop.call_soon_threadsafe(callback, *args)
            return not self._stopping

    def check_caller(self) -> None:
        """For a caller that is about to wait: raises wherever that wait would never end."""
        if self.forked:
            raise DaemonError("the client belongs to the parent process; make one after the fork")
        if threading.get_ident() == self.ident and self.is_alive():
            raise RuntimeError("in an async provider or listener, await the calls of `client.aio`")

    def hand_over(self, callback: Callable[..., object], *args: object) -> None:
        if not self.call_soon(callback, *args):
            raise DaemonError("the client is closed")

    def stop(self) -> None:
        if not self.forked:
            with self._lock:
                self.call_soon(self._stop_asked.set)
                self._stopping = True

    async def _serve(self) -> None:
        starting = asyncio.create_task(self._client.start())
        starting.add_done_callback(self._on_started)
        await self._stop_asked.wait()
        starting.cancel()
        await asyncio.wait([starting])
        await self._client.close()

    def _on_started(self, task: asyncio.Task[AsyncClient]) -> None:
        try:
            self.started.set_result(task.result())
        except BaseException as error:
            self.started.set_exception(error)
