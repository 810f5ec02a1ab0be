"""The only module that knows `openai`. Importing it is slow, so that happens in a thread."""

import ssl
from typing import Any
from urllib.parse import parse_qsl

import anyio
import httpx2
import openai

from titled import __version__
from titled.providers.model.endpoints import Fields
from titled.providers.model.responses import Completion, Fault, read_response
from titled.providers.model.target import Target

MAX_REPLY_BYTES = 2 * 2**20
_CONNECT_SECONDS = 10


class _TooLarge(openai.OpenAIError):
    pass


class _BoundedTransport(httpx2.AsyncHTTPTransport):
    """Reads each body up to a limit. `openai` would read all of it, an error's included."""

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        response = await super().handle_async_request(request)
        body = bytearray()
        try:
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise _TooLarge
        finally:
            with anyio.CancelScope(shield=True):
                await response.aclose()
        response.headers.pop("content-encoding", None)
        return httpx2.Response(response.status_code, headers=response.headers, content=bytes(body))


class _Client(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        # In place of those that `openai` fills from the daemon's own OPENAI_* variables.
        return {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": f"titled/{__version__}",
        }


class Transport:
    """Connections to one target. One `send` is one HTTP request: no retry and no redirect."""

    def __init__(self, target: Target) -> None:
        verify: ssl.SSLContext | bool = True
        if target.base_url.startswith("https:") and (target.ca_file or target.ca_folder):
            verify = ssl.create_default_context(cafile=target.ca_file, capath=target.ca_folder)
        transport = _BoundedTransport(
            verify=verify,
            proxy=target.proxy,
            trust_env=False,
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=8),
        )
        self._headers: dict[str, Any] = {"Authorization": openai.omit, **target.headers()}
        self._client = _Client(
            api_key="replaced in each request",
            base_url=target.base_url,
            default_query=dict(parse_qsl(target.query)),
            max_retries=0,
            # The engine keeps the one deadline, which a trickling reply cannot put off.
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=httpx2.AsyncClient(
                transport=transport, trust_env=False, follow_redirects=False
            ),
        )

    async def send(self, body: Fields) -> Completion | Fault:
        try:
            response = await self._client.post(
                "/chat/completions",
                cast_to=httpx2.Response,
                body=body,
                options={"headers": self._headers},
            )
        except openai.APIStatusError as error:
            response = error.response
        except _TooLarge:
            return Fault(0, f"the reply is larger than {MAX_REPLY_BYTES >> 20} MiB")
        except openai.APIConnectionError as error:
            cause = error.__cause__ or error
            dead = isinstance(
                cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError
            )
            return Fault(0, str(cause) or type(cause).__name__, unreachable=dead)
        return read_response(response.status_code, response.headers, response.content)

    async def aclose(self) -> None:
        await self._client.close()
