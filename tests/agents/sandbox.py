"""A scratch home in which every real host is set up to talk to the mock model."""

import json
import socket
import subprocess
import time
from functools import partial
from pathlib import Path

import harness

HOSTS = Path(__file__).parents[2] / ".hosts/agents"
DEADLINE = 45

CODEX_CONFIG = """\
model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features = {{ daemon_auto_start = false, daemon_updates = false, apps = false, plugins = false }}
projects."{project}".trust_level = "trusted"

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
"""


def is_offline():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


eventually = partial(harness.eventually, step=0.2, seconds=DEADLINE)


class Sandbox:
    def __init__(self, environ, url):
        assert is_offline(), "real hosts run only under tests/agents/run"
        self.environ, self.home = environ, Path(environ["HOME"])
        self.project = self.home / "project"
        self.project.mkdir()
        environ |= {
            "PATH": f"{HOSTS}/node_modules/.bin:{HOSTS}/tools/bin:{environ['PATH']}",
            "TERM": "xterm-256color",
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_AUTH_TOKEN": "dummy",
            "OPENAI_BASE_URL": f"{url}/v1",
            "OPENAI_API_KEY": "dummy",
            "OPENAI_MODEL": "mock-model",
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_MODEL": "gemini-2.5-flash",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        for name in ("TELEMETRY", "AUTOUPDATER", "ERROR_REPORTING"):
            environ[f"DISABLE_{name}"] = "1"
        for name in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"):
            environ[f"OPENCODE_DISABLE_{name}"] = "1"
        self._write_settings(url)

    def _write_settings(self, url):
        trusted = {str(self.project): {"hasTrustDialogAccepted": True}}
        self.write(".claude.json", {"hasCompletedOnboarding": True, "projects": trusted})
        self.write(".claude/settings.json", {"permissions": {"defaultMode": "default"}})
        self.write(".codex/config.toml", CODEX_CONFIG.format(project=self.project, url=url))
        for folder, auth in ((".qwen", "openai"), (".gemini", "gemini-api-key")):
            settings = {
                "security": {"auth": {"selectedType": auth}},
                "general": {"enableAutoUpdate": False},
                "privacy": {"usageStatisticsEnabled": False},
            }
            self.write(f"{folder}/settings.json", settings)
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
            "models": {"mock-model": {}},
        }
        settings = {"provider": {"mock": provider}, "model": "mock/mock-model", "share": "disabled"}
        self.write(".config/opencode/opencode.json", settings)

    def write(self, name, content):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(content if isinstance(content, str) else json.dumps(content))

    def run(self, *command):
        done = subprocess.run(
            command,
            env=self.environ,
            cwd=self.project,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=DEADLINE,
        )
        assert done.returncode == 0, done
        return done.stdout

    def tmux(self, *args):
        return self.run("tmux", "-u", "-S", f"{self.environ['XDG_RUNTIME_DIR']}/tmux", *args)


class Terminal:
    """A host's own screen, in tmux."""

    def __init__(self, sandbox, *command):
        self.tmux = sandbox.tmux
        self.tmux("start-server", ";", "set", "-s", "exit-empty", "off")
        self.pane = self.tmux("new", "-dP", "-F#D", "-x160", "-y50", "env", *command).strip()

    def screen(self):
        return self.tmux("capture-pane", "-p", "-S-", "-t", self.pane)

    def shows(self, text, times=1):
        eventually(lambda: self.screen().count(text) >= times, self.screen)
        return self

    def press(self, *keys):
        self.tmux("send-keys", "-t", self.pane, *keys)
        return self

    def enter(self, text):
        self.press("-l", text).shows(text)
        time.sleep(1)  # an Enter that follows at once is taken for part of a paste
        return self.press("Enter")

    def quit(self, command):
        self.enter(command)
        eventually(lambda: self.pane not in self.tmux("ls", "-F#D").split(), self.screen)

    def kill(self):
        self.tmux("kill-pane", "-t", self.pane)
