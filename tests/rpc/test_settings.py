"""Where settings come from, and what is refused."""

import pytest

from harness import refused


@pytest.fixture
def file(home):
    path = home / ".config/titled/config.toml"
    path.parent.mkdir(parents=True)
    return path


def in_force(daemon):
    settings = daemon.call("server/settings")["settings"]
    return {s["name"]: (s["value"], s["origin"]) for s in settings if s["origin"] != "default"}


def test_each_layer_overrides_the_one_before(start, file):
    file.write_bytes(b'\xef\xbb\xbfmaxWords = 2\r\nmaxChars = 20\r\n\r\nstyle = "kebab"\r\n')
    daemon = start({"TITLED_MAX_WORDS": "3", "TITLED_MAX_CHARS": "30"}, maxChars=40, style=None)

    assert in_force(daemon) == {
        "style": ("kebab", str(file)),
        "maxWords": (3, "TITLED_MAX_WORDS"),
        "maxChars": (40, "initializationOptions"),
    }
    title = daemon.append("s", "Migrate billing database tables to PostgreSQL")["title"]["title"]
    assert title.islower()
    assert 1 <= title.count("-") <= 2


def test_nothing_is_read_from_the_working_directory(spawn, tmp_path):
    for name in ("titled.toml", "config.toml", "titled/config.toml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("maxWords = 2")
    assert in_force(spawn({"XDG_CONFIG_HOME": "."}, cwd=tmp_path).initialize()) == {}


def test_a_key_does_not_follow_when_a_later_layer_names_another_endpoint(start, file):
    file.write_text('[model]\nname = "m"\nbaseUrl = "http://127.0.0.1:1/v1"\napiKeyEnv = "KEY"')
    environ = {"KEY": "secret"}
    assert "model.apiKeyEnv" in in_force(start(environ, model={"name": "other"}))
    moved = start(environ, model={"baseUrl": "http://127.0.0.1:2/v1"})
    assert "model.apiKeyEnv" not in in_force(moved)


def test_a_bad_option_is_refused_by_name_and_initialize_may_be_sent_again(spawn):
    daemon = spawn()
    for options, name in [
        ({"max_words": 3}, "did you mean `maxWords`"),
        ({"maxWords": 21}, "maxWords"),
        ({"enabled": "no"}, "enabled"),
        ({"automatic": "never"}, "automatic"),
        ({"model": "gpt"}, "model.name"),
        ({"model": {"apiKey": "x"}}, "model.apiKey"),
    ]:
        with refused(-32602, naming=name):
            daemon.initialize(**options)
    daemon.initialize()


@pytest.mark.parametrize("variable", ["TITLED_DISABLED", "TITLED_MAX_WORDS"])
def test_a_bad_variable_is_refused_by_name(start, variable):
    with refused(-32602, naming=variable):
        start({variable: "many"})


def test_a_bad_file_is_refused_by_name(start, file):
    file.write_text("maxWords = ")
    with refused(-32602, naming=str(file)):
        start()
    with refused(-32602, naming="missing.toml"):
        start({"TITLED_CONFIG": str(file.with_name("missing.toml"))})
