"""Where we differ from pygls 3.0. Its feature table, requests and cancellation stay its own.

As shipped it takes about 500 us a request, leaves a malformed request unanswered, puts tracebacks
into errors and logs whole messages. tests/rpc/test_pygls.py fails if what we lean on changes.
"""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
from lsprotocol.types import CANCEL_REQUEST
from pygls.protocol import JsonRPCProtocol

from titled.protocol import errors
from titled.protocol.errors import RpcError
from titled.rpc import messages
from titled.rpc.messages import Incoming, MessageId


class _Cancel(msgspec.Struct):
    id: int | str


def _attributes(message: Any) -> dict[str, Any]:
    """pygls's own request and notification classes, which are flat."""
    return {name: getattr(message, name) for name in message.__slots__ if name != "__weakref__"}


_encode = msgspec.json.Encoder(enc_hook=_attributes).encode
_cancel = msgspec.json.Decoder(_Cancel)


class FastProtocol(JsonRPCProtocol):
    """A feature takes raw params, and gives its result or a future of it."""

    send: Callable[[bytes], None]
    admit: Callable[[str], None]
    warn: Callable[[str], None]
    cancellable: frozenset[str] = frozenset()

    def receive(self, body: bytearray) -> tuple[str, asyncio.Future[Any]] | None:
        """Handles a frame. If that takes time, gives the method and its future."""
        try:
            message = messages.read_message(body)
        except RpcError as error:
            self.fail(None, error)
            return None
        if message.method is msgspec.UNSET and self._take_response(message):
            return None
        try:
            result = self._call(message)
        except Exception as error:
            self._conclude(message.id, message.method, error=error)
            return None
        if not isinstance(result, asyncio.Future) and not asyncio.iscoroutine(result):
            self._conclude(message.id, message.method, result)
            return None
        future = asyncio.ensure_future(result)
        if message.method in self.cancellable and isinstance(message.id, int | str):
            self._request_futures[message.id] = future  # type: ignore[assignment]
        future.add_done_callback(partial(self._on_done, message.id, message.method))
        return message.method, future

    def fail(self, id: MessageId, error: BaseException) -> None:
        self._send_data({"jsonrpc": "2.0", "id": id, "error": messages.error_object(error)})

    def _send_data(self, data: Any) -> None:
        self.send(_encode(data))

    def _take_response(self, message: Incoming) -> bool:
        """Tells whether the message is a response, awaited or not."""
        if isinstance(message.id, str) and message.id in self._result_types:
            self._handle_response(message.id, message)  # whole, as an error may have any shape
            return True
        return message.result is not messages.ABSENT or message.error is not None

    def _call(self, message: Incoming) -> Any:
        method = message.method
        if message.jsonrpc != "2.0" or not isinstance(method, str):
            raise RpcError(errors.INVALID_REQUEST, 'a request needs `jsonrpc`: "2.0" and `method`')
        if method == CANCEL_REQUEST:
            id = messages.read_params(_cancel, message.params).id
            if id in self._request_futures and id not in self._result_types:
                self._handle_cancel_notification(id)
            return None
        self.admit(method)
        if (feature := self.fm.builtin_features.get(method)) is None:
            raise RpcError(errors.METHOD_NOT_FOUND, f"unknown method {method[:100]!r}")
        return feature(message.params)

    def _on_done(self, id: Any, method: str, future: asyncio.Future[Any]) -> None:
        if self._request_futures.get(id) is future:  # type: ignore[comparison-overlap]
            del self._request_futures[id]
        if future.cancelled():
            self._conclude(id, method, error=RpcError(errors.CANCELLED, "request cancelled"))
        elif error := future.exception():
            self._conclude(id, method, error=error)
        else:
            self._conclude(id, method, future.result())

    def _conclude(
        self, id: Any, method: Any, result: Any = None, error: BaseException | None = None
    ) -> None:
        if id is not msgspec.UNSET:
            if error is None:
                self._send_data({"jsonrpc": "2.0", "id": id, "result": result})
            else:
                self.fail(id, error)
        elif error is not None and not isinstance(method, str):
            self.fail(None, error)
        elif error is not None and not method.startswith("$/"):
            self.warn(f"{method[:100]}: {messages.error_object(error)['message']}")
