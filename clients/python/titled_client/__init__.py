"""The Python client of titled: `AsyncClient` for asyncio, and `Client`, which blocks."""

from titled.protocol.data import GenerateResult, HostTitle, Message, Route, Snapshot
from titled.protocol.errors import InvalidParams, RequestFailed, RpcError
from titled.protocol.params import TitleChange, TokenUsage
from titled_client.blocking import Client
from titled_client.core import AsyncClient
from titled_client.process import DaemonError
from titled_client.provider import Provider, TitleRequest

__all__ = [
    "AsyncClient",
    "Client",
    "DaemonError",
    "GenerateResult",
    "HostTitle",
    "InvalidParams",
    "Message",
    "Provider",
    "RequestFailed",
    "Route",
    "RpcError",
    "Snapshot",
    "TitleChange",
    "TitleRequest",
    "TokenUsage",
]
