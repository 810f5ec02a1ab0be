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
from harness.waiting import eventually, expect_gone, is_running

__all__ = [
    "DEADLINE",
    "TITLED",
    "Daemon",
    "RpcFailure",
    "assistant",
    "clean_environ",
    "eventually",
    "expect_gone",
    "frame",
    "is_running",
    "refused",
    "require_host",
    "user",
]
