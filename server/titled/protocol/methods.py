"""The method table: the one source for the server's routes, the schema, the docs and clients."""

from typing import Any, NamedTuple

from titled.protocol import params as p
from titled.protocol.data import GenerateParams, GenerateResult, Snapshot

VERSION = 1


class Method(NamedTuple):
    params: Any
    result: Any


TO_SERVER = {
    "sessionTitle/get": Method(p.SessionParams, Snapshot | None),
    "sessionTitle/rename": Method(p.RenameParams, Snapshot),
    "sessionTitle/refresh": Method(p.RefreshParams, Snapshot | None),
    "sessionTitle/undo": Method(p.SessionParams, Snapshot),
    "sessionTitle/register": Method(p.RegisterParams, None),
    "sessionTitle/unregister": Method(p.UnregisterParams, None),
    "sessionTitle/prompt": Method(p.PromptParams, p.ModelPrompt),
    "sessionTitle/readReply": Method(p.ReadReplyParams, p.Suggestion),
    "sessionTitle/recordRequest": Method(p.RecordRequestParams, p.Recorded),
    "sessionTitle/recordResult": Method(p.RecordResultParams, p.Recorded),
    "sessionTitle/recordSync": Method(p.RecordSyncParams, p.Recorded),
    "sessionTitle/history": Method(p.SessionParams, p.History),
    "sessionTitle/suggest": Method(p.SuggestParams, p.Suggestion),
    "sessionTitle/watch": Method(p.NoParams, None),
    "session/append": Method(p.AppendParams, p.Appended),
    "session/import": Method(p.ImportParams, p.Appended),
    "session/restore": Method(p.RestoreParams, p.Restored),
    "session/open": Method(p.OpenParams, Snapshot | None),
    "session/close": Method(p.SessionParams, None),
    "session/delete": Method(p.SessionParams, None),
    "session/events": Method(p.EventsParams, p.Events),
    "session/list": Method(p.ListParams, p.SessionPage),
    "session/projects": Method(p.ProjectsParams, p.Projects),
    "store/usage": Method(p.NoParams, p.UsageReport),
    "store/rebuild": Method(p.RebuildParams, p.Rebuilt),
    "server/caller": Method(p.CallerParams, None),
    "server/status": Method(p.NoParams, p.Status),
    "server/settings": Method(p.NoParams, p.SettingsReport),
    "server/stop": Method(p.NoParams, None),
}

DID_CHANGE = "sessionTitle/didChange"
GENERATE = "sessionTitle/generate"

TO_CLIENT = {
    DID_CHANGE: Method(p.TitleChange, None),
    GENERATE: Method(GenerateParams, GenerateResult),
}
