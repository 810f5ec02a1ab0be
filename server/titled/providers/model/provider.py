"""A title from the configured model. Each HTTP attempt is logged, sent, then accounted for."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress

import anyio
import msgspec

from titled.protocol.data import GenerateResult, Route
from titled.protocol.errors import RequestFailed
from titled.protocol.settings import Settings
from titled.providers.base import Call, Provider, Trigger
from titled.providers.model.dialect import Dialect
from titled.providers.model.endpoints import Fields
from titled.providers.model.excerpt import excerpt
from titled.providers.model.link import Link
from titled.providers.model.prompt import Prompt, build_prompt
from titled.providers.model.reply import read_title, spent_on_thinking, thinks
from titled.providers.model.responses import Completion, Fault
from titled.providers.model.target import Target, target_of

_MAX_ATTEMPTS = 6
# Local servers are given words such as "ollama" for a key, and those may be in a title.
_SHORTEST_REAL_KEY = 12


class Models:
    """One for each daemon: holds what outlives a connection."""

    def __init__(self) -> None:
        self._links: dict[Target, Link] = {}
        self._slots: dict[tuple[str, int], anyio.Semaphore] = {}

    def provider(self, settings: Settings, environ: Mapping[str, str]) -> Provider | None:
        """None until the user has named both an endpoint and a model."""
        model = settings.model
        if not (model.base_url and (model.name or model.follow_route)):
            return None
        target = target_of(model, environ)
        link = self._links.setdefault(target, Link(target))
        slots = self._slots.setdefault(
            (target.base_url, model.concurrency), anyio.Semaphore(model.concurrency)
        )
        return ModelProvider(settings, link, slots)

    async def aclose(self) -> None:
        for link in list(self._links.values()):
            await link.aclose()


class ModelProvider:
    id = "model"

    def __init__(self, settings: Settings, link: Link, slots: anyio.Semaphore) -> None:
        self._settings = settings
        self._link = link
        self._slots = slots

    def accepts(self, route: Route | None, trigger: Trigger) -> bool:
        return self._model(route) is not None and not self._paused(trigger)

    async def generate(self, call: Call) -> GenerateResult:
        model = self._model(call.request.route)
        if model is None:
            raise RequestFailed("no_model", "model.name is unset, and the session has no route")
        self._link.target.require_key()
        async with self._slots:
            # A pause may have begun while this call was waiting for a slot.
            if seconds := self._paused(call.trigger):
                raise RequestFailed(
                    "model_error",
                    f"calls to {self._link.target.address} are paused for {math.ceil(seconds)} s",
                )
            return await self._ask(call, model, build_prompt(excerpt(call), self._settings))

    def _model(self, route: Route | None) -> str | None:
        # A provider without a name exists only under `model.followRoute`.
        return self._settings.model.name or (route.model if route else None)

    def _paused(self, trigger: Trigger) -> float:
        return 0 if trigger == "refresh" else self._link.pause.remaining(time.monotonic())

    async def _ask(self, call: Call, model: str, prompt: Prompt) -> GenerateResult:
        link, settings = self._link, self._settings.model
        dialect = known = link.dialect(model, settings)
        for _ in range(_MAX_ATTEMPTS):
            route = Route(dialect.endpoint.name, model)
            answer, outcome = await self._attempt(call, route, prompt, dialect)
            if isinstance(answer, Fault):
                retry = dialect.after(answer)
            else:
                # Only what has led to a completion is remembered, so a misread error does no harm.
                proven = dialect.after_thinking() if thinks(answer) else dialect
                retry = proven.with_room() if spent_on_thinking(answer, dialect.cap) else None
                if (retry or proven) != known:
                    link.remember(model, settings, retry or proven)
                if settings.endpoint is None:
                    link.recognise(answer)
            if isinstance(outcome, str):
                return GenerateResult(outcome, prompt.seqs, route)
            failure = outcome
            if retry is None:
                break
            dialect = retry
        if isinstance(answer, Fault):
            link.pause.failed(answer, call.request.session_id, time.monotonic())
        raise failure

    async def _attempt(
        self, call: Call, route: Route, prompt: Prompt, dialect: Dialect
    ) -> tuple[Completion | Fault, str | RequestFailed]:
        """One HTTP request: what came back, and the title in it or why there is none."""
        link = self._link
        transport = await link.transport()
        deadline = anyio.current_effective_deadline()
        system, messages, parameters = dialect.compose(prompt)
        opening = [{"role": "system", "content": system}] if system else []
        request = {
            "titleProvider": self.id,
            "messageSeqs": prompt.seqs,
            "route": msgspec.to_builtins(route),
            "system": system,
            "messages": messages,
            "maxTokens": dialect.cap,
            **parameters,
        }
        # Shielded, or a cancellation could leave a request in the log without its result.
        with anyio.CancelScope(shield=True):
            seq = await call.audit("session/title-llm-request", request)
        sent = time.monotonic()
        result: Fields = {"requestSeq": seq, "outcome": "model_error"}
        try:
            await anyio.lowlevel.checkpoint_if_cancelled()
            body = {"model": route.model, "messages": opening + messages, **parameters}
            answer = await transport.send(body)
            if isinstance(answer, Completion):
                link.pause.answered(sent)
                result |= {"usage": answer.usage} if answer.usage else {}
            outcome = self._read(answer, prompt, dialect.cap)
            result["outcome"] = "ok" if isinstance(outcome, str) else outcome.reason
            return answer, outcome
        except anyio.get_cancelled_exc_class():
            result["outcome"] = "timeout" if anyio.current_time() >= deadline else "cancelled"
            if result["outcome"] == "timeout":
                link.pause.failed(Fault(0, "timeout"), call.request.session_id, time.monotonic())
            raise
        finally:
            result["durationMs"] = round((time.monotonic() - sent) * 1000)
            # The session may be gone by now. A store that has failed will also refuse the title.
            with anyio.CancelScope(shield=True), suppress(RequestFailed):
                await call.audit("session/title-llm-result", result)

    def _read(self, answer: Completion | Fault, prompt: Prompt, cap: int) -> str | RequestFailed:
        if isinstance(answer, Fault):
            return RequestFailed("model_error", self._link.explain(answer))
        try:
            title = read_title(answer, prompt, cap)
        except RequestFailed as failure:
            return failure
        key = self._link.target.key
        if len(key) >= _SHORTEST_REAL_KEY and key in title:
            return RequestFailed("invalid_result", "the model's reply holds the API key")
        return title
