"""Claude Code shows its last `custom-title` record or, without one, its last `ai-title`."""

import time

from titled_cli.agents.routes.appending import AppendingRoute
from titled_cli.agents.transcripts import claude_sidecar
from titled_cli.connection import Json
from titled_cli.readers import claude_code


class ClaudeCode(AppendingRoute):
    reader = claude_code

    def write(self, session_id: str, title: str, by_user: bool) -> None:
        """An `ai-title` where it will show, as that cannot hide a `/rename` of the same moment."""
        is_custom = by_user or self._has_custom_title(session_id)
        self.append(session_id, (_custom if is_custom else _automatic)(session_id, title))

    def restore(self, session_id: str, title: str, by_user: bool) -> None:
        if by_user or claude_sidecar(self.paths[session_id], {"title": title}):
            self.append(session_id, _custom(session_id, title))
        else:
            cleared = [_custom(session_id, "")] if self._has_custom_title(session_id) else []
            self.append(session_id, *cleared, _automatic(session_id, title))

    def _has_custom_title(self, session_id: str) -> bool:
        shown = self.shown(session_id, thorough=True)
        return bool(shown and (shown["byUser"] or claude_sidecar(self.paths[session_id], shown)))


def _custom(session_id: str, title: str) -> Json:
    return {"type": "custom-title", "customTitle": title, **_signed(session_id)}


def _automatic(session_id: str, title: str) -> Json:
    return {"type": "ai-title", "aiTitle": title, **_signed(session_id)}


def _signed(session_id: str) -> Json:
    """A rename through the SDK has no time. Ours shows that one below it came after the sync."""
    return {"sessionId": session_id, claude_code.SYNCED_AT: int(time.time() * 1000) + 1}
