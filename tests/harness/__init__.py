"""Drives the real daemon over pipes. It shares no code with the server or its clients."""

from harness.daemon import (
    DEADLINE,
    TITLED,
    Daemon,
    RpcFailure,
    assistant,
    clean_environ,
    frame,
    refused,
    user,
)
from harness.hosts import require_host

__all__ = [
    "DEADLINE",
    "TITLED",
    "Daemon",
    "RpcFailure",
    "assistant",
    "clean_environ",
    "frame",
    "refused",
    "require_host",
    "user",
]
