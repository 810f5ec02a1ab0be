"""How to start, rename in, list and resume each real host."""

import json
import subprocess

import claude_agent_sdk

from agents.sandbox import Terminal, eventually


def ask(box, command, *requests):
    """The result of the last of some JSON-RPC requests, each sent when the one before is done."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=box.environ, cwd=box.project, **pipes) as server:
        for id, (method, params) in enumerate(requests, 1):
            request = {"jsonrpc": "2.0", "id": id, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            answers = (m for m in map(json.loads, server.stdout) if "method" not in m)
            result = next(answers)["result"]
        server.stdin.close()
        server.terminate()
        return result


class Host:
    quit = "/quit"

    def __init__(self, box):
        self.box = box


class ClaudeCode(Host):
    app, quit = "claude-code", "/exit"

    def headless(self, prompt, resume=None):
        return ["claude", "-p", prompt, *(["--resume", resume] if resume else [])]

    def start(self):
        screen = Terminal(self.box, "claude").shows("esc to decline")  # an offer of auto mode
        # The dialog drops a key that comes as it opens.
        eventually(lambda: "esc to decline" not in screen.screen() or not screen.press("Escape"))
        return screen.shows("for shortcuts")

    def picker(self):
        return Terminal(self.box, "claude", "--resume")

    def listing(self):
        return {session.session_id: session.summary for session in claude_agent_sdk.list_sessions()}

    def rename(self, session, title):
        claude_agent_sdk.rename_session(session, title)


class Codex(Host):
    app = "codex"

    def headless(self, prompt, resume=None):
        again = ["resume", resume] if resume else []
        return ["codex", "exec", "--skip-git-repo-check", *again, prompt]

    def start(self):
        screen = Terminal(self.box, "codex").shows("Trust all and continue")
        return screen.press("Down").shows("› 2.").press("Enter").shows("mock-model")

    def picker(self):
        return Terminal(self.box, "codex", "resume")

    def listing(self):
        threads = self._ask("thread/list", sourceKinds=["cli", "exec"])["data"]
        return {thread["id"]: thread["name"] or thread["preview"] for thread in threads}

    def rename(self, session, title):
        self._ask("thread/name/set", threadId=session, name=title)

    def _ask(self, method, **params):
        hello = ("initialize", {"clientInfo": {"name": "test", "version": "0"}})
        return ask(self.box, ["codex", "app-server"], hello, (method, params))


class QwenCode(Host):
    app = "qwen-code"

    def headless(self, prompt, resume=None):
        return ["qwen", prompt, *(["--resume", resume] if resume else [])]

    def start(self):
        return Terminal(self.box, "qwen").shows("Type your message")

    def picker(self):
        return Terminal(self.box, "qwen", "--resume")

    def listing(self):
        return {row["sessionId"]: row["title"] for row in self._ask("session/list")["sessions"]}

    def rename(self, session, title):
        self._ask("renameSession", sessionId=session, title=title)

    def _ask(self, method, **params):
        hello = ("initialize", {"protocolVersion": 1, "clientCapabilities": {}})
        params["cwd"] = str(self.box.project)
        return ask(self.box, ["qwen", "--acp"], hello, (method, params))


class GeminiCli(Host):
    app = "gemini-cli"

    def headless(self, prompt):
        return ["gemini", "-p", prompt]

    def start(self):
        return Terminal(self.box, "gemini").shows("Type your message")


class Opencode(Host):
    app = "opencode"

    def headless(self, prompt, resume=None):
        return ["opencode", "run", *(["--session", resume] if resume else []), prompt]

    def listing(self):
        listed = json.loads(self.box.run("opencode", "session", "list", "--format", "json"))
        return {session["id"]: session["title"] for session in listed}

    def rename(self, session, title):
        screen = Terminal(self.box, "opencode", "--session", session).shows("canned answer")
        screen.press("C-r").shows("Rename").press("C-u").enter(title)
        eventually(lambda: self.listing()[session] == title)
        screen.kill()
