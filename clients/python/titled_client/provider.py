"""A function as a title provider."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import msgspec

from titled.protocol import errors
from titled.protocol.data import GenerateParams, GenerateResult
from titled_client.threads import in_thread


class TitleRequest(GenerateParams, dict=True, gc=True):
    """The prompts (`messages`) and `replies` so far, oldest first."""

    def __post_init__(self) -> None:
        # An async provider is cancelled as any task is. A blocking one can only be told.
        self.cancelled = threading.Event()


Title = str | GenerateResult
Provider = Callable[[TitleRequest], Title | Awaitable[Title]]


async def generate(provider: Provider, params: msgspec.Raw) -> GenerateResult:
    request = msgspec.json.decode(params, type=TitleRequest)
    title: Title | Awaitable[Title]
    try:
        if inspect.iscoroutinefunction(provider):
            title = provider(request)
        else:
            title = await asyncio.wrap_future(in_thread(partial(provider, request)))
        if inspect.isawaitable(title):
            title = await title
    except asyncio.CancelledError:
        request.cancelled.set()
        raise
    if isinstance(title, str):
        return GenerateResult(title, [message.seq for message in request.messages])
    if isinstance(title, GenerateResult):
        return title
    kind = type(title).__name__
    raise errors.RequestFailed("invalid_result", f"expected str or GenerateResult, got {kind}")


def error_object(error: BaseException) -> dict[str, Any]:
    if isinstance(error, asyncio.CancelledError):
        return {"code": errors.CANCELLED, "message": "cancelled"}
    if isinstance(error, errors.RequestFailed):
        return {"code": error.code, "message": error.message, "data": {"reason": error.reason}}
    return {"code": errors.INTERNAL_ERROR, "message": f"{type(error).__name__}: {error}"}
