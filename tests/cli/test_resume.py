import shlex

import pytest


def test_each_agent_is_run_in_the_sessions_folder(titled, add, agents, home):
    folder = home / "my $(project); x"
    folder.mkdir()
    for app, command in {
        "claude-code": "claude --resume",
        "codex": "codex resume",
        "gemini-cli": "gemini --resume",
        "opencode": "opencode --session",
        "qwen-code": "qwen --resume",
    }.items():
        add(f"{app}_1", app=app, cwd=str(folder))
        assert (
            titled("resume", "--", app, status=7).stdout == f"{command} {app}_1 in {folder.name}\n"
        )
    printed = titled("resume", "codex", "--print").stdout
    assert shlex.split(printed) == ["cd", str(folder), "&&", "codex", "resume", "codex_1"]


def test_what_cannot_be_resumed_safely_is_explained(titled, add, agents, home):
    for session, meta, cause in [
        ("--yolo", {"app": "codex"}, "not an id"),
        ("a b; c", {"app": "codex"}, "not an id"),
        ("gone", {"app": "codex", "cwd": str(home / "gone")}, "codex resume gone"),
        ("relative", {"app": "codex", "cwd": "."}, "folder"),
        ("foreign", {"app": "sh"}, "belongs to 'sh'"),
        ("bare", {}, "names no app"),
        ("web", {"app": "chatgpt"}, "https://chatgpt.com/c/web"),
    ]:
        add(session, **meta)
        done = titled("resume", "--", session, status=1)
        assert cause in done.stderr and not done.stdout


@pytest.mark.parametrize("path", [".", ""])
def test_a_program_in_the_sessions_folder_is_not_taken_for_the_agent(titled, add, agents, path):
    add("s", app="codex", cwd=str(agents))
    assert "not on PATH" in titled("resume", "s", env={"PATH": f"{path}:/none"}, status=1).stderr
