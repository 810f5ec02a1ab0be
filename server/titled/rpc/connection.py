"""One client: its lifecycle, its settings, and the route of each method."""

import asyncio
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import cattrs
import msgspec
from lsprotocol import types as lsp
from pygls.server import JsonRPCServer

from titled import __version__, config
from titled.engine import appending, providing, sessions, titles, upkeep
from titled.engine.caller import Caller
from titled.engine.engine import Engine
from titled.protocol import errors, methods
from titled.protocol import params as p
from titled.protocol.data import Snapshot
from titled.protocol.errors import RequestFailed, RpcError
from titled.protocol.framing import BadFrame, FrameTooLarge
from titled.rpc import messages
from titled.rpc.channel import Channel
from titled.rpc.client_provider import RemoteProvider
from titled.rpc.deferring import read_params
from titled.rpc.overrides import FastProtocol

if TYPE_CHECKING:
    from titled.rpc.daemon import Daemon

ENGINE_METHODS: dict[str, Callable[[Engine, Caller, Any], Any]] = {
    "sessionTitle/get": titles.get,
    "sessionTitle/rename": titles.rename,
    "sessionTitle/refresh": titles.refresh,
    "sessionTitle/undo": titles.undo,
    "sessionTitle/history": titles.history,
    "sessionTitle/suggest": titles.suggest,
    "sessionTitle/watch": titles.watch,
    "sessionTitle/prompt": providing.lend_prompt,
    "sessionTitle/readReply": providing.read_reply,
    "sessionTitle/recordResult": providing.record_result,
    "sessionTitle/recordSync": providing.record_sync,
    "session/append": appending.append,
    "session/import": appending.import_session,
    "session/restore": upkeep.restore,
    "session/open": sessions.open_session,
    "session/close": sessions.close,
    "session/delete": sessions.delete,
    "session/events": sessions.read_events,
    "session/list": sessions.list_sessions,
    "session/projects": sessions.list_projects,
    "store/usage": upkeep.usage,
}
# A write is never cancelled: it is answered as usual, which LSP allows.
CANCELLABLE = frozenset({"sessionTitle/refresh", "session/list", "store/usage", "store/rebuild"})
# These wait for the client, so they must not keep its answers from being read.
WAIT_FOR_CLIENT = frozenset({"sessionTitle/refresh", "sessionTitle/unregister"})
BEFORE_INITIALIZE = frozenset({lsp.INITIALIZE, lsp.EXIT, "server/caller", "server/stop"})
MAX_RECORD_BYTES = 16 * 1024 * 1024


class Connection:
    def __init__(self, daemon: "Daemon", environ: Mapping[str, str] | None) -> None:
        """Without `environ`, the client must send its own in `server/caller`."""
        self._daemon = daemon
        self._environ = environ
        self._caller: Caller | None = None
        self._provider: RemoteProvider | None = None
        self._unanswered: dict[asyncio.Future[Any], str] = {}
        self._leaving: asyncio.Task[None] | None = None
        self.exit_code = 0
        self.channel = Channel(self._on_frame, self._on_bad_frame)

        protocol = JsonRPCServer(FastProtocol, cattrs.BaseConverter).protocol  # type: ignore[arg-type]
        assert isinstance(protocol, FastProtocol)
        protocol.send, protocol.admit, protocol.warn = self.channel.send, self._admit, self._warn
        protocol.cancellable = CANCELLABLE
        self._protocol = protocol
        self._route(lsp.INITIALIZE, self._initialize, p.InitializeParams)
        self._route(lsp.EXIT, self._exit, Any)
        self._route("server/caller", self._take_environ)
        self._route("server/stop", lambda _: daemon.stop())

    async def serve(self) -> None:
        """Until the input ends; every request that was read is answered first."""
        await self.channel.ended.wait()
        await self._leave()
        await self.channel.close()

    def _route(self, method: str, handler: Callable[[Any], Any], params: Any = None) -> None:
        params = params or methods.TO_SERVER[method].params
        self._protocol.fm.add_builtin_feature(method, lambda raw: handler(read_params(params, raw)))

    def _admit(self, method: str) -> None:
        if self._leaving and method != lsp.EXIT:
            raise RpcError(errors.INVALID_REQUEST, "the connection has been shut down")
        if self._caller is None and method not in BEFORE_INITIALIZE:
            raise RpcError(errors.NOT_INITIALIZED, "send `initialize` first")

    def _on_frame(self, body: bytearray) -> asyncio.Future[Any] | None:
        if (started := self._protocol.receive(body)) is None:
            return None
        method, future = started
        if method != lsp.SHUTDOWN:
            self._unanswered[future] = method
            future.add_done_callback(self._unanswered.pop)
        return None if method in WAIT_FOR_CLIENT else future

    def _on_bad_frame(self, error: BadFrame) -> None:
        self.exit_code = 1
        if isinstance(error, FrameTooLarge):
            self._protocol.fail(None, RequestFailed("too_large", str(error)))
        else:
            self._protocol.fail(None, RpcError(errors.PARSE_ERROR, str(error)))

    def _take_environ(self, params: p.CallerParams) -> None:
        if self._environ is not None:
            raise RpcError(errors.INVALID_REQUEST, "this connection has its environment already")
        self._environ = params.environ

    def _initialize(self, params: p.InitializeParams) -> dict[str, Any]:
        if self._caller:
            raise RpcError(errors.INVALID_REQUEST, "`initialize` may be sent only once")
        if self._environ is None:
            raise RpcError(errors.INVALID_REQUEST, "send `server/caller` before `initialize`")
        engine = self._daemon.engine
        settings, report = config.load(self._environ, params.initialization_options or {})
        model = self._daemon.model_slot(settings, self._environ)
        caller = self._caller = Caller(settings, model, self._announce, self._warn)
        engine.join(caller)

        for method, handler in ENGINE_METHODS.items():
            self._route(method, partial(handler, engine, caller))
        self._route("sessionTitle/register", partial(self._register, caller))
        self._route("sessionTitle/unregister", partial(self._unregister, caller))
        self._route("sessionTitle/recordRequest", partial(self._record, caller), msgspec.Raw)
        self._route("store/rebuild", partial(self._rebuild, caller))
        self._route("server/status", lambda _: self._daemon.status())
        self._route("server/settings", lambda _: report)
        self._route(lsp.INITIALIZED, lambda _: None, Any)
        self._route(lsp.SHUTDOWN, lambda _: self._leave(), Any)
        return {
            "capabilities": {"experimental": {"sessionTitle": {"version": methods.VERSION}}},
            "serverInfo": lsp.ServerInfo("titled", __version__),
        }

    def _exit(self, _: object) -> None:
        self.exit_code = 0 if self._leaving else 1
        self.channel.ended.set()

    def _leave(self) -> asyncio.Task[None]:
        if self._leaving is None:
            left = None
            if self._caller:
                left = self._daemon.engine.leave(self._caller, self._daemon.resident)
            self._leaving = asyncio.create_task(self._answer_the_rest(left))
        return self._leaving

    async def _answer_the_rest(self, left: asyncio.Task[None] | None) -> None:
        if left:
            await left
        await asyncio.sleep(0)  # cancelled calls tell the client first
        if self._provider:
            self._provider.abandon()
        for future, method in self._unanswered.items():
            if method == "store/rebuild":
                future.cancel()
        if self._unanswered:
            await asyncio.wait(self._unanswered)

    def _register(self, caller: Caller, params: p.RegisterParams) -> None:
        provider = RemoteProvider(params.id, self._protocol, caller.settings.timeout_ms)
        providing.register(caller, provider, params.automatic)
        self._provider = provider

    def _unregister(self, caller: Caller, params: p.UnregisterParams) -> asyncio.Task[None] | None:
        if caller.registered and self._provider and self._provider.id == params.id:
            return providing.unregister(self._daemon.engine, caller, self._provider)
        return None

    def _record(self, caller: Caller, raw: msgspec.Raw) -> asyncio.Task[p.Recorded]:
        if len(raw) > MAX_RECORD_BYTES:
            raise RequestFailed("too_large", f"a record may take at most {MAX_RECORD_BYTES} bytes")
        params = read_params(p.RecordRequestParams, raw)
        fields = read_params(dict, raw)
        return providing.record_request(self._daemon.engine, caller, params, fields)

    def _rebuild(self, caller: Caller, params: p.RebuildParams) -> asyncio.Task[p.Rebuilt]:
        def progress(**value: Any) -> None:
            if params.work_done_token is not None:
                self._protocol.notify(
                    lsp.PROGRESS, lsp.ProgressParams(params.work_done_token, value)
                )

        progress(kind="begin", title="Rebuilding")
        task = upkeep.rebuild(
            self._daemon.engine, caller, lambda n: progress(kind="report", message=f"{n} sessions")
        )
        task.add_done_callback(lambda _: progress(kind="end"))
        return task

    def _announce(self, session_id: str, title: Snapshot | None) -> None:
        self._protocol.notify(methods.DID_CHANGE, p.TitleChange(session_id, title))

    def _warn(self, message: str) -> None:
        warning = lsp.LogMessageParams(lsp.MessageType.Warning, messages.safe_text(message))
        self._protocol.notify(lsp.WINDOW_LOG_MESSAGE, warning)
