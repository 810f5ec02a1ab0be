"""What the proxy keeps of one session while the editor has it open."""

from titled_cli.connection import Json
from titled_cli.readers.fields import string

_ROLES = {"user_message_chunk": "user", "agent_message_chunk": "assistant"}
DIALOGUE_UPDATES = (*_ROLES, "tool_call")


class Conversation:
    def __init__(self, session_id: str, cwd: str) -> None:
        self.id, self.cwd = session_id, cwd
        self.title: Json | None = None
        self.shown: str | None = None  # what the editor was last told, by us or by the agent
        self.is_replaying = False
        self.has_answered = False
        self._messages: list[tuple[str, list[str]]] = []
        self._speaking: tuple[str, str] | None = None

    def hear(self, update: Json) -> None:
        """Chunks join into the messages that the agent's own transcript will have."""
        role, text = _ROLES.get(update["sessionUpdate"]), string(update, "content", "text")
        if role is None:
            self._speaking = None
        elif text and (role == "assistant" or self.is_replaying):  # live prompts come as requests
            if self._speaking != (speaking := (role, string(update, "messageId"))):
                self._speaking = speaking
                self._messages.append((role, []))
            self._messages[-1][1].append(text)

    def take_messages(self) -> list[Json]:
        heard, self._messages, self._speaking = self._messages, [], None
        # A prompt's chunks are its blocks, some of which may be context that the agent added.
        return [early(role, parts if role == "user" else "".join(parts)) for role, parts in heard]


def early(role: str, content: str | list[str]) -> Json:
    return {"role": role, "content": content, "early": True}
