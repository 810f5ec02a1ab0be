"""Values to frames and back, and error objects to exceptions."""

import json
from functools import cache
from typing import Any

import msgspec
from msgspec import Raw, Struct

from titled.protocol import errors
from titled.protocol.errors import RequestFailed, RpcError
from titled.protocol.framing import MAX_FRAME_BYTES, frame
from titled.protocol.methods import TO_SERVER

CANCEL = "$/cancelRequest"
NULL = Raw(b"null")


class Failure(Struct):
    code: int
    message: str
    data: Any = None

    def exception(self) -> RpcError:
        return errors.from_wire(self.code, self.message, self.data)


class Incoming(Struct):
    id: int | str | None = None
    method: str | None = None
    params: Raw = NULL
    result: Raw = NULL
    error: Failure | None = None


Answer = Raw | Exception

read = msgspec.json.Decoder(Incoming).decode


def pack(**message: Any) -> bytes:
    message["jsonrpc"] = "2.0"
    try:
        body = msgspec.json.encode(message)
    except UnicodeEncodeError:
        # msgspec refuses a lone surrogate. json escapes it, and the daemon drops it.
        body = json.dumps(msgspec.to_builtins(message), allow_nan=False).encode()
    if len(body) > MAX_FRAME_BYTES:  # the daemon would hang up, on every other call too
        raise RequestFailed("too_large", f"a request may take at most {MAX_FRAME_BYTES} bytes")
    return frame(body)


def result_of(method: str, answer: Answer) -> Any:
    if isinstance(answer, Exception):
        raise answer
    return _decoder(method).decode(answer)


@cache
def _decoder(method: str) -> "msgspec.json.Decoder[Any]":
    return msgspec.json.Decoder(TO_SERVER[method].result if method in TO_SERVER else Any)
