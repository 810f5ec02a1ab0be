import pytest

from agents.mock_model import REPLY
from agents.real_hosts import ClaudeCode, Codex, GeminiCli, Opencode, QwenCode
from agents.sandbox import Terminal


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, QwenCode, GeminiCli, Opencode])
def test_resume_reopens_the_conversation_from_another_folder(kind, titled, box):
    box.run(*kind(box).headless("Why does the nightly backup job time out?"))
    titled("import")
    (session,) = titled.client().listed()
    Terminal(box, "-C", "/", "titled", "resume", session).shows(REPLY).kill()
