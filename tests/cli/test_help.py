"""Help, its copy in the docs, and shell completion."""

import shutil

import pytest

from cli import reference
from harness import require_host
from titled_cli.main import COMMANDS

SHELLS = {
    "bash": ("bash --norc", 'eval "$(titled completion bash)"'),
    "zsh": ("zsh -f", 'autoload compinit; compinit -u; eval "$(titled completion zsh)"'),
    "fish": ("fish -N", "titled completion fish | source"),
}


def test_the_reference_in_the_docs_is_the_real_help(titled):
    # Compared as words, since each Python version wraps and repeats metavars in its own way.
    def words(text):
        return {word.strip(",[]") for word in text.split()}

    sections = reference.PAGE.read_text().partition(reference.HEADING)[2].split("\n### ")[1:]
    assert [section.split()[0] for section in sections] == [*COMMANDS]
    for name, section in zip(COMMANDS, sections, strict=True):
        real = titled(name, "--help", env={"COLUMNS": "100"}).stdout
        assert words(section.split("```")[1].removeprefix("text")) == words(real), (
            "run python tests/cli/reference.py"
        )


def test_a_wrong_command_exits_2_with_a_hint(titled):
    assert "did you mean `rename`" in titled("renmae", status=2).stderr
    assert "titled import" in titled(status=2).stderr
    assert "comes first" in titled("--json", "ls", status=2).stderr
    assert "--auto" in titled("help", "rename").stdout
    assert titled("--version").stdout.startswith("titled ")


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_flags_ids_and_files(shell, add, terminal, home):
    require_host(shutil.which(shell), shell)
    add("abcdef-123", name="Has: a colon $(touch x)")
    add("abc$(touch x)")
    (home / "backup.jsonl").touch()
    start, setup = SHELLS[shell]
    terminal.start(start, size=(150, 24))
    terminal.type(f"{setup}; echo re''ady\n")
    terminal.wait("ready")
    for typed, completed in [
        ("titled rena", "titled rename "),
        ("ab", "titled rename abcdef-123"),
        ("--req", "abcdef-123 --require-model"),
        ("\x15titled import back", "titled import backup.jsonl"),
    ]:
        terminal.type(typed + "\t")
        terminal.wait(completed.rstrip())
    assert not (home / "x").exists()
