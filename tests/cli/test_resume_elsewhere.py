import shlex


def test_the_command_is_printed_with_a_warning_when_the_folder_is_gone(titled, add, home):
    gone = str(home / "gone")
    add("s", app="codex", cwd=gone)
    done = titled("resume", "s", "--print")
    assert shlex.split(done.stdout) == ["cd", gone, "&&", "codex", "resume", "s"]
    assert "is not there" in done.stderr
    assert titled.json("resume", "s") == [{"command": ["codex", "resume", "s"], "cwd": gone}]
