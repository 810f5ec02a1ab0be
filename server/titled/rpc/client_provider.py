"""A provider that lives in the client, reached by `sessionTitle/generate`."""

import asyncio
import uuid
from functools import partial
from typing import cast

import msgspec
from lsprotocol.types import CANCEL_REQUEST
from pygls.protocol import JsonRPCProtocol

from titled.protocol.data import GenerateResult, Route
from titled.protocol.errors import Reason, RequestFailed
from titled.protocol.methods import GENERATE
from titled.providers.base import Call, Trigger
from titled.rpc import messages

_result = msgspec.json.Decoder(GenerateResult)


class RemoteProvider:
    def __init__(self, id: str, protocol: JsonRPCProtocol, timeout_ms: int) -> None:
        self.id = id
        self._protocol = protocol
        self._timeout = timeout_ms / 1000
        self._unanswered: set[asyncio.Future[messages.Incoming]] = set()

    def accepts(self, route: Route | None, trigger: Trigger) -> bool:
        return True

    async def generate(self, call: Call) -> GenerateResult:
        id = str(uuid.uuid4())
        answer = self._protocol.send_request_async(GENERATE, call.request, id)
        self._unanswered.add(answer)
        answer.add_done_callback(self._unanswered.discard)
        deadline = asyncio.get_running_loop().time() + self._timeout
        try:
            await asyncio.wait([answer])
        except asyncio.CancelledError:
            if not answer.done():
                self._protocol.notify(CANCEL_REQUEST, {"id": id})
                timer = asyncio.get_running_loop().call_at(deadline, answer.cancel)
                answer.add_done_callback(partial(_stop, timer))
            raise
        if answer.cancelled():
            raise RequestFailed("superseded", "the provider's connection has ended")
        return _read(answer.result())

    async def settled(self) -> None:
        if self._unanswered:
            await asyncio.wait(self._unanswered)

    def abandon(self) -> None:
        """The connection is ending, so no answer is worth waiting for."""
        for answer in self._unanswered:
            answer.cancel()


def _stop(timer: asyncio.TimerHandle, _: object) -> None:
    timer.cancel()


def _gist(message: str) -> str:
    """Leaves out a stack trace: Python's ends with its point, and others begin with theirs."""
    lines = message.strip().splitlines() or [""]
    return lines[-1] if "Traceback (most recent call last)" in message else lines[0]


def _reason(error: object) -> Reason:
    match error:
        case {"data": {"reason": "model_error" | "invalid_result" | "empty_result" as reason}}:
            return cast(Reason, reason)
    return "provider_error"


def _read(response: messages.Incoming) -> GenerateResult:
    if (error := response.error) is not None:
        said = error.get("message") if isinstance(error, dict) else error
        raise RequestFailed(_reason(error), f"the provider failed: {_gist(str(said))}")
    try:
        return messages.decode(_result, response.result)
    except messages.UNREADABLE as problem:
        raise RequestFailed("invalid_result", f"the provider's result: {problem}") from problem
