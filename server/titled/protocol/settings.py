"""The settings of one connection, which are also the shape of `initializationOptions`."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from titled.protocol.data import Cadence, Name, Style


class ModelSettings(Struct, rename="camel", forbid_unknown_fields=True, frozen=True):
    """The built-in model provider. It is off until `baseUrl` and a model are named."""

    name: Name | None = None
    base_url: Name | None = None
    endpoint: Name | None = None
    api_key_env: Name | None = None
    follow_route: bool = False
    output: Literal["text", "tool", "json_schema"] = "text"
    prompt_template: Annotated[str, Meta(min_length=1, max_length=20_000)] | None = None
    max_tokens: Annotated[int, Meta(ge=1, le=1_000_000)] | None = None
    extra_body: dict[str, Any] = {}
    concurrency: Annotated[int, Meta(ge=1, le=1000)] = 4


class Settings(Struct, rename="camel", forbid_unknown_fields=True, frozen=True):
    """How titles are made."""

    enabled: bool = True
    automatic: Cadence = "first-prompt"
    max_words: Annotated[int, Meta(ge=1, le=20)] = 7
    max_chars: Annotated[int, Meta(ge=10, le=200)] = 60
    max_bytes: Annotated[int, Meta(ge=16, le=65_536)] = 1024
    style: Style = "sentence"
    language: Name | None = None
    timeout_ms: Annotated[int, Meta(ge=1, le=3_600_000)] = 30_000
    model: ModelSettings = ModelSettings()
