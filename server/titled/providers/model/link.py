"""All that the daemon keeps about one target, and the plain words for its faults."""

from typing import TYPE_CHECKING

import anyio

from titled.protocol.errors import RequestFailed
from titled.protocol.settings import ModelSettings
from titled.providers.model.dialect import Dialect
from titled.providers.model.endpoints import ENDPOINTS, GENERIC, Endpoint
from titled.providers.model.pause import Pause
from titled.providers.model.responses import Completion, Fault
from titled.providers.model.target import Target
from titled.text.titles import normalise

if TYPE_CHECKING:
    from titled.providers.model.transport import Transport

_ADVICE = {
    402: "the account is out of credit",
    403: "the key may not use this model",
    404: "check model.name, and that model.baseUrl ends as the endpoint's guide says, often in /v1",
    429: "the rate limit or quota is used up",
}


class Link:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.endpoint = ENDPOINTS[target.preset]
        self.pause = Pause()
        self._dialects: dict[str, Dialect] = {}
        self._transport: Transport | None = None
        self._opening = anyio.Lock()

    def dialect(self, model: str, settings: ModelSettings) -> Dialect:
        learned = self._dialects.get(_lesson(self.endpoint, model, settings))
        return learned or Dialect.first(self.endpoint, model, settings)

    def remember(self, model: str, settings: ModelSettings, dialect: Dialect) -> None:
        self._dialects[_lesson(dialect.endpoint, model, settings)] = dialect

    def recognise(self, completion: Completion) -> None:
        """A server on an unusual port gets its own preset, once it has said what it is."""
        for endpoint in ENDPOINTS.values():
            if self.endpoint is GENERIC and endpoint.signature in completion.signatures:
                self.endpoint = endpoint

    async def transport(self) -> "Transport":
        async with self._opening:
            if self._transport is None:
                self._transport = await anyio.to_thread.run_sync(
                    _open, self.target, abandon_on_cancel=True
                )
        return self._transport

    def explain(self, fault: Fault) -> str:
        target = self.target
        if fault.status == 401:
            # Not in the endpoint's words, which quote the key in part.
            if target.key:
                return f"{target.address} refused the API key in {target.key_env} (HTTP 401)"
            return f"{target.address} wants an API key (HTTP 401): set model.apiKeyEnv"
        if 300 <= fault.status < 400:
            return f"{target.address} redirects: put the final address in model.baseUrl"
        said = target.scrub(normalise(fault.message[:4000]))[:300]
        if fault.unreachable:
            via = " through the proxy" if target.proxy else ""
            advice = "check model.baseUrl, and that the server is running"
            return f"cannot connect to {target.address}{via} ({said}): {advice}"
        if not fault.status:
            return f"the call to {target.address} failed: {said}"
        hint = f" ({_ADVICE[fault.status]})" if fault.status in _ADVICE else ""
        return f"{target.address} answered HTTP {fault.status}: {said}{hint}"

    async def aclose(self) -> None:
        if self._transport is not None:
            await self._transport.aclose()


def _lesson(endpoint: Endpoint, model: str, settings: ModelSettings) -> str:
    return repr((endpoint.name, model, settings.output, settings.max_tokens, settings.extra_body))


def _open(target: Target) -> "Transport":
    from titled.providers.model.transport import Transport

    try:
        return Transport(target)
    except Exception as error:
        # Only the kind of error: its text may quote a proxy's password.
        raise RequestFailed(
            "model_error",
            f"cannot set up calls to {target.address} ({type(error).__name__}): "
            "check model.baseUrl, the proxy variables and SSL_CERT_FILE",
        ) from None
