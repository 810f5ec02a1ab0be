"""Each of the daemon's methods, declared once for both clients.

A call takes the fields of its params record as arguments. `AsyncClient` gives a coroutine of the
result and `Client` the result itself, and a type checker sees both.
"""

from collections.abc import Callable, Coroutine, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Self, TypeVar, overload

from msgspec import to_builtins

from titled.protocol import params as p
from titled.protocol.data import Message, Route, Snapshot
from titled.protocol.errors import InvalidParams

if TYPE_CHECKING:
    from titled_client.blocking import Client
    from titled_client.core import AsyncClient

P = ParamSpec("P")
R = TypeVar("R")

HostMessages = Sequence[Message | Mapping[str, Any]]


class Call(Generic[P, R]):
    def __init__(self, method: str, params: Callable[P, object], gives: "Gives[R]") -> None:
        self.method, self.params, self.gives = method, params, gives

    @overload
    def __get__(self, client: None, owner: type) -> Self: ...
    @overload
    def __get__(
        self, client: "AsyncClient", owner: type
    ) -> Callable[P, Coroutine[Any, Any, R]]: ...
    @overload
    def __get__(self, client: "Client", owner: type) -> Callable[P, R]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        def call(*args: P.args, **fields: P.kwargs) -> Any:
            try:
                params = self.params(*args, **fields)
            except UnicodeEncodeError as error:
                raise InvalidParams("`sessionId` holds a lone surrogate") from error
            except ValueError as error:
                raise InvalidParams(str(error)) from error
            return client.request(self.method, params)

        call.__wrapped__ = self.params  # type: ignore[attr-defined]  # for inspect.signature
        return self if client is None else call


class Gives(Generic[R]):
    """Names a result's type, which may be a union and so cannot be passed as an argument."""

    def to(self, method: str, params: Callable[P, object]) -> Call[P, R]:
        return Call(method, params, self)


def _append(session_id: str, messages: HostMessages, route: Route | None = None) -> p.AppendParams:
    return p.AppendParams(session_id, list(messages), route)  # type: ignore[arg-type]


def _suggest(messages: HostMessages) -> p.SuggestParams:
    return p.SuggestParams(list(messages))  # type: ignore[arg-type]


def _record_request(
    session_id: str,
    title_provider: str,
    messages: list[Any],
    message_seqs: list[int] | None = None,
    route: Route | None = None,
    system: str | None = None,
    max_tokens: int | None = None,
    parameters: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """`parameters` is whatever else the model is sent."""
    known = p.RecordRequestParams(
        session_id, title_provider, messages, message_seqs, route, system, max_tokens
    )
    return {**(parameters or {}), **to_builtins(known)}


class Calls:
    get = Gives[Snapshot | None]().to("sessionTitle/get", p.SessionParams)
    rename = Gives[Snapshot]().to("sessionTitle/rename", p.RenameParams)
    refresh = Gives[Snapshot | None]().to("sessionTitle/refresh", p.RefreshParams)
    undo = Gives[Snapshot]().to("sessionTitle/undo", p.SessionParams)
    history = Gives[p.History]().to("sessionTitle/history", p.SessionParams)
    suggest = Gives[p.Suggestion]().to("sessionTitle/suggest", _suggest)
    watch = Gives[None]().to("sessionTitle/watch", p.NoParams)

    unregister = Gives[None]().to("sessionTitle/unregister", p.UnregisterParams)
    prompt = Gives[p.ModelPrompt]().to("sessionTitle/prompt", p.PromptParams)
    read_reply = Gives[p.Suggestion]().to("sessionTitle/readReply", p.ReadReplyParams)
    record_request = Gives[p.Recorded]().to("sessionTitle/recordRequest", _record_request)
    record_result = Gives[p.Recorded]().to("sessionTitle/recordResult", p.RecordResultParams)
    record_sync = Gives[p.Recorded]().to("sessionTitle/recordSync", p.RecordSyncParams)

    append = Gives[p.Appended]().to("session/append", _append)
    import_session = Gives[p.Appended]().to("session/import", p.ImportParams)
    restore_session = Gives[p.Restored]().to("session/restore", p.RestoreParams)
    open_session = Gives[Snapshot | None]().to("session/open", p.OpenParams)
    close_session = Gives[None]().to("session/close", p.SessionParams)
    delete_session = Gives[None]().to("session/delete", p.SessionParams)
    events = Gives[p.Events]().to("session/events", p.EventsParams)
    list_sessions = Gives[p.SessionPage]().to("session/list", p.ListParams)
    projects = Gives[p.Projects]().to("session/projects", p.ProjectsParams)

    usage = Gives[p.UsageReport]().to("store/usage", p.NoParams)
    rebuild = Gives[p.Rebuilt]().to("store/rebuild", p.RebuildParams)
    caller = Gives[None]().to("server/caller", p.CallerParams)
    status = Gives[p.Status]().to("server/status", p.NoParams)
    settings = Gives[p.SettingsReport]().to("server/settings", p.NoParams)
    stop_server = Gives[None]().to("server/stop", p.NoParams)
