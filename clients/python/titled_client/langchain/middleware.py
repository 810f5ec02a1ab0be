"""The hook into `create_agent`, and its settings."""

import asyncio
import inspect
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import cache, partial
from typing import Any, Unpack

import msgspec
from langchain.agents.middleware import AgentMiddleware
from langchain.chat_models import init_chat_model
from langgraph.config import get_config
from langgraph.runtime import Runtime

from titled.protocol.settings import Settings
from titled_client.langchain import link
from titled_client.langchain.model import ChatModel
from titled_client.langchain.state import TitleState, Update, reconcile, suggest
from titled_client.process import Options, check_options, log

_model_named = cache(init_chat_model)


class TitleMiddleware(AgentMiddleware[TitleState, Any]):
    """Keeps `title` in the state. A step waits at most `wait` seconds, and never for a model.

    `on_title(thread_id, title)` hears of each new title as it is made, during a run or after it.
    """

    state_schema = TitleState

    def __init__(
        self,
        *,
        enabled: bool = True,
        max_words: int = 6,
        max_chars: int = 60,
        model_name: str | None = None,
        prompt_template: str | None = None,
        model: ChatModel | None = None,
        on_title: Callable[[str, str], object] | None = None,
        wait: float = 5,
        **options: Unpack[Options],
    ) -> None:
        check_options(options)
        if isinstance(model, str):
            model, model_name = None, model
        options["settings"] = _settings(
            options.get("settings") or {},
            {"maxWords": max_words, "maxChars": max_chars},
            {"name": model_name if model is None else None, "promptTemplate": prompt_template},
        )
        source: link.ModelSource = "object" if model is not None else "name" if model_name else None
        self._link = partial(link.shared, options, source)
        self._model = lambda: _model_named(model_name) if model is None else model
        self._enabled = enabled
        self._on_title = on_title
        self._wait = wait
        if enabled:
            self._link().warm_up()

    def after_model(self, state: TitleState, runtime: Runtime[Any]) -> Update:
        if (job := self._start(state, None)) is None:
            return None
        try:
            return job.result(self._wait)
        except TimeoutError:
            self._stop_waiting()
            return None

    async def aafter_model(self, state: TitleState, runtime: Runtime[Any]) -> Update:
        if (job := self._start(state, asyncio.get_running_loop())) is None:
            return None
        try:
            return await asyncio.wait_for(asyncio.wrap_future(job), self._wait)
        except TimeoutError:
            self._stop_waiting()
            return None

    def close(self) -> None:
        """Stops the daemon, which otherwise ends with the process. A later run starts another."""
        self._link().close()

    def _start(
        self, state: TitleState, loop: asyncio.AbstractEventLoop | None
    ) -> Future[Update] | None:
        """Starts the update, and gives it if it is worth waiting for."""
        if not self._enabled:
            return None
        thread_id, daemon = _thread_id(), self._link()
        if thread_id is None:
            job = partial(suggest, state=state)
        else:
            job = partial(reconcile, thread_id=thread_id, state=state)
        stalled = daemon.stalled
        started = daemon.submit(job, thread_id, link.Owner(self._model, partial(self._tell, loop)))
        return None if stalled else started

    def _stop_waiting(self) -> None:
        self._link().stalled = True
        log.warning("no answer from titled in %s s; the title follows on a later step", self._wait)

    def _tell(self, loop: asyncio.AbstractEventLoop | None, thread_id: str, title: str) -> None:
        """An async callback runs on the agent's loop, where its sockets are."""
        if not (self._on_title and inspect.iscoroutine(call := self._on_title(thread_id, title))):
            return
        if loop and loop.is_running():
            asyncio.run_coroutine_threadsafe(call, loop).add_done_callback(_report)
        else:
            asyncio.run(call)


def _report(call: Future[Any]) -> None:
    if not call.cancelled() and (error := call.exception()):
        log.error("on_title failed", exc_info=error)


def _thread_id() -> str | None:
    try:
        thread_id = get_config().get("configurable", {}).get("thread_id")
    except RuntimeError:  # called outside a graph
        return None
    return None if thread_id in (None, "") else str(thread_id)


def _settings(
    further: Mapping[str, Any], sizes: dict[str, int], model: dict[str, str | None]
) -> dict[str, Any]:
    """Raises ValueError now, rather than leaving every thread untitled later."""
    given = {name: value for name, value in model.items() if value}
    settings = {**sizes, **further, "model": {**given, **further.get("model", {})}}
    try:
        msgspec.convert(settings, Settings)
    except msgspec.ValidationError as error:
        raise ValueError(f"invalid title settings: {error}") from None
    return settings
