import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from titled_cli.agents.hooks import jsonc

FILES = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "qwen-code": ".qwen/settings.json",
    "gemini-cli": ".gemini/settings.json",
}
THEIRS = {"matcher": "", "hooks": [{"type": "command", "command": "titled hook qwen-code; say hi"}]}
SETTINGS = {"theme": "日本語 // not a comment", "n": 1.50, "hooks": {"Stop": [THEIRS], "Other": []}}
COMMENTED = """// mine
{
    "theme": "dark", /* "hooks": {} */
    "big": 1e400 // last
}
"""


@pytest.fixture
def settings(home):
    (home / ".qwen").mkdir()
    return home / FILES["qwen-code"]


def commands(path):
    hooks = jsonc.load(path.read_text())["hooks"]
    return {event: [h["command"] for g in hooks[event] for h in g["hooks"]] for event in hooks}


@pytest.mark.parametrize("app", FILES)
def test_the_installed_command_works_without_a_path(app, titled, client, home):
    said = titled("install", app).stdout
    assert ("trust" in said) == (app == "codex")
    event = "BeforeAgent" if app == "gemini-cli" else "UserPromptSubmit"
    (command,) = commands(home / FILES[app])[event]
    payload = {"session_id": "s", "hook_event_name": event, "prompt": "Fix the CSV parser"}
    environ = titled.environ | {"PATH": "/nowhere"}
    subprocess.run(command, shell=True, input=json.dumps(payload).encode(), env=environ, check=True)
    assert "csv" in client.title("s").lower()


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        json.dumps(SETTINGS),
        json.dumps(SETTINGS, indent="\t", ensure_ascii=False) + "\n",
        "\ufeff" + json.dumps(SETTINGS, indent=4).replace("\n", "\r\n"),
        COMMENTED,
        "{ // nothing yet\n}",
    ],
)
def test_uninstall_gives_back_the_very_same_file(text, titled, settings):
    settings.write_bytes(text.encode())
    titled("install", "qwen-code")
    installed = settings.read_bytes()
    assert commands(settings)["Stop"][-1].endswith("titled hook qwen-code")
    assert installed.count(b"\r\n") in (0, installed.count(b"\n"))
    assert "already" in titled("install", "qwen-code").stdout
    assert settings.read_bytes() == installed
    titled("uninstall", "qwen-code")
    assert settings.read_bytes() == text.encode()


def test_other_options_replace_the_hooks_of_any_installation(titled, settings):
    old = {"type": "command", "command": "'/old place/titled' hook qwen-code --store '/a;b'"}
    settings.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [old, *THEIRS["hooks"]]}]}}))
    titled("install", "qwen-code", "--tab-title", "--store", "my titles.db")
    theirs, ours = commands(settings)["Stop"]
    assert theirs == THEIRS["hooks"][0]["command"]
    assert ours.endswith(f"hook qwen-code --tab-title --store '{titled.home}/my titles.db'")


def test_a_linked_file_keeps_its_link_and_mode(titled, settings, home):
    kept = home / "dotfile.json"
    kept.write_text("{}")
    kept.chmod(0o600)
    settings.symlink_to(kept)
    titled("install", "qwen-code")
    assert settings.is_symlink()
    assert (kept.stat().st_mode & 0o777, len(commands(kept))) == (0o600, 4)


@pytest.mark.parametrize(
    ("app", "variable", "name"),
    [("codex", "CODEX_HOME", "hooks.json"), ("gemini-cli", "GEMINI_CLI_HOME", FILES["gemini-cli"])],
)
def test_a_moved_home_is_followed(app, variable, name, titled, home):
    titled("install", app, env={variable: str(home / "moved")})
    assert len(commands(home / "moved" / name)) == 4


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{\n"a": 1,\n}', "line "),
        (b"[]", "object"),
        (b'{"hooks": []}', "`hooks`"),
        (b'{"hooks": {"Stop": {}}}', "`hooks.Stop`"),
        ("{}".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_file_that_is_not_understood_is_left_alone(content, cause, titled, settings):
    settings.write_bytes(content)
    assert cause in titled("install", "qwen-code", status=1).stderr
    assert settings.read_bytes() == content


def test_uninstall_makes_no_file(titled, home):
    assert "none" in titled("uninstall", "codex").stdout
    assert not (home / ".codex").exists()


GAPS = st.sampled_from(["", " ", "\n", "\r\n\t", " // ] ,\n", '/* " } */'])
VALUES = st.sampled_from(["1", '"//"', '"\\"/*"', "[]", '{"a": [1, {}]}'])


@given(st.lists(st.tuples(GAPS, VALUES, GAPS), max_size=4), GAPS, st.data())
def test_an_edit_changes_one_item_and_no_comment(items, gap, data):
    text = "[" + ",".join(map("".join, items)) + gap + "]"
    values = jsonc.load(text)
    added = jsonc.add(text, [], {"new": 1})
    assert jsonc.load(added) == [*values, {"new": 1}]
    index = data.draw(st.integers(0, len(values)))
    removed = jsonc.remove(added, [index])
    assert jsonc.load(removed) == [v for i, v in enumerate([*values, {"new": 1}]) if i != index]
    assert all(removed.count(comment) == text.count(comment) for comment in ("// ] ,", '/* " } */'))
