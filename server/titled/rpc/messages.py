"""Bytes to typed values, and exceptions to error objects."""

import json
import logging
from typing import Any, TypeVar

import msgspec
from msgspec import UNSET, Raw, Struct, UnsetType

from titled.protocol import errors
from titled.protocol.errors import InvalidParams, RequestFailed, RpcError
from titled.text.masking import mask
from titled.text.titles import normalise

T = TypeVar("T")
MessageId = int | float | str | None

ABSENT = Raw(b"null")
UNREADABLE = (ValueError, RecursionError, msgspec.DecodeError)
MAX_ERROR_CHARS = 1000

log = logging.getLogger(__name__)


class Incoming(Struct):
    """Any message. Its payload stays raw until the method says what type it has."""

    jsonrpc: Any = None
    id: MessageId | UnsetType = UNSET
    method: Any = UNSET
    params: Raw = ABSENT
    result: Raw = ABSENT
    error: Any = None


_incoming = msgspec.json.Decoder(Incoming)


def read_message(body: bytearray) -> Incoming:
    try:
        return decode(_incoming, body)
    except msgspec.ValidationError as error:
        raise RpcError(errors.INVALID_REQUEST, f"not a JSON-RPC message: {error}") from error
    except UNREADABLE as error:
        raise RpcError(errors.PARSE_ERROR, f"not JSON in UTF-8: {error}") from error


def read_params(decoder: "msgspec.json.Decoder[T]", params: Raw) -> T:
    try:
        # Some client libraries send an empty object as null or as an empty list.
        is_empty = len(params) <= 4 and bytes(params) in (b"null", b"[]")
        return decode(decoder, b"{}" if is_empty else params)
    except UNREADABLE as error:
        raise InvalidParams(f"invalid params: {error}") from error


def decode(decoder: "msgspec.json.Decoder[T]", data: Any) -> T:
    try:
        return decoder.decode(data)
    except msgspec.ValidationError:
        raise
    except msgspec.DecodeError:
        # JavaScript hosts send a lone surrogate when they cut a string, which msgspec refuses.
        text = json.dumps(json.loads(bytes(data).decode()), ensure_ascii=False)
        return decoder.decode(text.encode(errors="ignore"))


def error_object(error: BaseException) -> dict[str, Any]:
    """The one mapping from exceptions to the wire. No traceback or credential gets through."""
    if not isinstance(error, RpcError):
        log.error("internal error", exc_info=error)
        error = RpcError(errors.INTERNAL_ERROR, "internal error; see the daemon's standard error")
    result: dict[str, Any] = {"code": error.code, "message": safe_text(error.message)}
    if isinstance(error, RequestFailed):
        result["data"] = {"reason": error.reason}
    return result


def safe_text(message: str) -> str:
    return mask(normalise(message[: 8 * MAX_ERROR_CHARS]))[:MAX_ERROR_CHARS]
