"""The daemon behind the middleware. It is shared, as servers build an agent for each request."""

import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Literal, NamedTuple

from titled.protocol.data import GenerateResult
from titled.protocol.errors import RpcError
from titled.protocol.params import TitleChange
from titled_client.blocking import Client
from titled_client.langchain import model
from titled_client.langchain.state import APP, Update
from titled_client.process import Options, log
from titled_client.provider import TitleRequest
from titled_client.threads import in_thread

FROZEN_SECONDS = 30  # a daemon that takes this long over one call is replaced
RETRY_SECONDS = 5
FOLLOWED_THREADS = 2000

# How the middleware was given its model. A name is the daemon's to call if that has an endpoint.
ModelSource = Literal["object", "name"] | None


class Owner(NamedTuple):
    """What the middleware that last ran a thread has to serve it with."""

    model: Callable[[], model.ChatModel]
    announce: Callable[[str, str], None]


class Link:
    def __init__(self, options: Options, source: ModelSource) -> None:
        self._options = options
        self._source = source
        self._client: Client | None = None
        self._enabled = True
        self._retry_at = 0.0
        self._starting = threading.Lock()
        self._owners: OrderedDict[str, Owner] = OrderedDict()
        self._busy: set[str | None] = set()
        self._lock = threading.Lock()
        self.stalled = False  # a wait has run out, and no job has succeeded since

    def submit(
        self, job: Callable[[Client], Update], thread_id: str | None, owner: Owner
    ) -> Future[Update] | None:
        """The future never fails. None while the thread's last job runs, to keep them in order."""
        with self._lock:
            if thread_id is not None:
                if thread_id in self._busy:
                    return None
                self._busy.add(thread_id)
                self._owners[thread_id] = owner
                self._owners.move_to_end(thread_id)
        return in_thread(partial(self._run, job, thread_id))

    def warm_up(self) -> None:
        if self._client is None:
            in_thread(partial(self._run, lambda _: None, None))

    def close(self) -> None:
        with self._starting:
            client, self._client = self._client, None
        if client:
            client.close()

    def _run(self, job: Callable[[Client], Update], thread_id: str | None) -> Update:
        client = None
        try:
            if (client := self._connect()) is None or not self._enabled:
                return None
            self._forget_the_oldest(client)
            update = job(client)
            self.stalled = False
            return update
        except Exception as error:
            expected = isinstance(error, RpcError | OSError)
            log.warning("titles are not updated: %s", error, exc_info=not expected)
            if client and isinstance(error, TimeoutError):
                client.close()
            return None
        finally:
            self._busy.discard(thread_id)

    def _connect(self) -> Client | None:
        """None for a while after a start that failed."""
        with self._starting:
            if self._client and not self._client.connected:
                in_thread(self._client.close)  # a frozen daemon takes seconds to end
                self._client = None
            if self._client is None and time.monotonic() >= self._retry_at:
                try:
                    self._client = self._start()
                except Exception:
                    self._retry_at = time.monotonic() + RETRY_SECONDS
                    raise
            return self._client

    def _start(self) -> Client:
        client = Client(timeout=FROZEN_SECONDS, **self._options)
        try:
            settings = {setting.name: setting.value for setting in client.settings().settings}
            self._enabled = settings["enabled"]
            if self._source == "object" or (self._source and not settings["model.baseUrl"]):
                client.register(partial(self._generate, client), settings["automatic"], APP)
        except BaseException:
            client.close()
            raise
        client.on_change(self._on_change)
        return client

    def _generate(self, client: Client, request: TitleRequest) -> GenerateResult:
        return model.ask(client, self._owners[request.session_id].model(), request)

    def _on_change(self, change: TitleChange) -> None:
        if change.title and (owner := self._owners.get(change.session_id)):
            owner.announce(change.session_id, change.title.title)

    def _forget_the_oldest(self, client: Client) -> None:
        with self._lock:
            if len(self._owners) <= FOLLOWED_THREADS:
                return
            thread_id, _ = self._owners.popitem(last=False)
        client.close_session(thread_id)


_links: dict[tuple[int, str], Link] = {}


def shared(options: Options, source: ModelSource) -> Link:
    """One for each configuration and process: a forked worker cannot use its parent's."""
    key = os.getpid(), repr((options, source))
    return _links.get(key) or _links.setdefault(key, Link(options, source))
