"""Error codes and reasons, and the one exception that carries them on both sides of the wire."""

from typing import Literal

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
NOT_INITIALIZED = -32002
CANCELLED = -32800
REQUEST_FAILED = -32803

Reason = Literal[
    "session_not_found",
    "session_exists",
    "title_invalid",
    "title_too_long",
    "nothing_to_undo",
    "provider_exists",
    "superseded",
    "no_model",
    "empty_result",
    "invalid_result",
    "provider_error",
    "model_error",
    "timeout",
    "too_large",
    "store_error",
]


class RpcError(Exception):
    """A request that was answered with an error."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class RequestFailed(RpcError):
    """A well-formed request that could not be carried out."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(REQUEST_FAILED, message)
        self.reason = reason


class InvalidParams(RpcError):
    """A bad parameter or setting, which the message names."""

    def __init__(self, message: str) -> None:
        super().__init__(INVALID_PARAMS, message)


def from_wire(code: int, message: str, data: object = None) -> RpcError:
    """The exception for a JSON-RPC error object."""
    if isinstance(data, dict) and "reason" in data:
        return RequestFailed(data["reason"], message)
    return InvalidParams(message) if code == INVALID_PARAMS else RpcError(code, message)
