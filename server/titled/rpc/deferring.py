"""Reads params. Decoding stops all other work, so a large request's messages are read on use."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import msgspec
from msgspec import Raw

from titled.protocol.data import Message
from titled.protocol.errors import InvalidParams
from titled.protocol.params import AppendParams, ImportParams, SuggestParams
from titled.rpc import messages

LARGE_BYTES = 1024 * 1024


class _Append(AppendParams):
    messages: list[Raw]  # type: ignore[assignment]


class _Import(ImportParams):
    messages: list[Raw] = []  # type: ignore[assignment]


class _Suggest(SuggestParams):
    messages: list[Raw]  # type: ignore[assignment]


_DEFERRED = {AppendParams: _Append, ImportParams: _Import, SuggestParams: _Suggest}
_decoder = cache(msgspec.json.Decoder)


class _Messages:
    def __init__(self, unread: list[Raw]) -> None:
        self._unread = unread

    def __len__(self) -> int:
        return len(self._unread)

    def __iter__(self) -> Iterator[Message]:
        for index, raw in enumerate(self._unread):
            try:
                yield messages.decode(_decoder(Message), raw)
            except messages.UNREADABLE as error:
                raise InvalidParams(f"invalid params: `$.messages[{index}]`: {error}") from error


def read_params(type: Any, raw: Raw) -> Any:
    if len(raw) < LARGE_BYTES or type not in _DEFERRED:
        return messages.read_params(_decoder(type), raw)
    params = messages.read_params(_decoder(_DEFERRED[type]), raw)
    params.messages = _Messages(params.messages)
    return params
