"""The hosts that run command hooks, and how they differ."""

import os
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

START, END = "SessionStart", "SessionEnd"


class Host(NamedTuple):
    app: str
    program: str
    prompt_event: str = "UserPromptSubmit"
    reply_event: str = "Stop"
    settings_name: str = "settings.json"
    headless_arguments: tuple[str, ...] = ("-p", "--prompt")
    next_step: str = "Sessions that start from now on are titled."

    @property
    def events(self) -> tuple[str, ...]:
        return START, self.prompt_event, self.reply_event, END

    def reader(self) -> ModuleType:
        return import_module(f"titled_cli.readers.{self.app.replace('-', '_')}")

    def settings_file(self) -> str:
        return os.path.join(self.reader().own_folder(os.environ), self.settings_name)


CLAUDE = Host("claude-code", "claude")
CODEX = Host(
    "codex",
    "codex",
    settings_name="hooks.json",
    headless_arguments=("exec", "e", "review"),
    next_step="Codex runs a new hook only once you trust it: start `codex` and approve the hooks.",
)
QWEN = Host("qwen-code", "qwen")
GEMINI = Host("gemini-cli", "gemini", "BeforeAgent", "AfterAgent")

HOSTS = {host.app: host for host in (CLAUDE, CODEX, QWEN, GEMINI)}
