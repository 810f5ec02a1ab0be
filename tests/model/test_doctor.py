"""`titled doctor` says what is in force, and what is wrong."""

import re

import pytest

from model.calling import KEY
from model.endpoint import HOLD, refuses, says

TITLE = "Login button fails on Safari"


def variables(endpoint, **more):
    return {"TITLED_MODEL_BASE_URL": endpoint.url, "TITLED_MODEL_NAME": "small", **more}


def test_without_a_model(titled):
    printed = titled("doctor", env={"TITLED_DISABLE": "1"}).stdout
    assert re.search(r"enabled +false +TITLED_DISABLE", printed)
    assert "made offline; nothing was sent" in printed


def test_shows_origins_and_tries_one_title(titled, serve, home):
    endpoint = serve(says(TITLE))
    file = home / "config.toml"
    file.write_text('maxWords = 6\n[model]\napiKeyEnv = "MY_KEY"\n')
    printed = titled("doctor", env=variables(endpoint, TITLED_CONFIG=str(file), MY_KEY=KEY)).stdout
    for row in (f"maxWords +6 +{file}", "model.name +small +TITLED_MODEL_NAME", "style.*default"):
        assert re.search(row, printed)
    assert f'"{TITLE}" from small' in printed
    assert "46 tokens" in printed
    assert KEY not in printed
    assert len(endpoint.requests) == 1
    assert titled.client().listed() == []


@pytest.mark.parametrize(
    ("reply", "more", "words"),
    [
        (refuses("No", 401), {}, "wants an API key"),
        (says("Sure, I can help."), {}, "talks to the user"),
        (HOLD, {"TITLED_TIMEOUT_MS": "200"}, "Raise timeoutMs"),
        (HOLD, {"TITLED_MODEL_NAME": ""}, "model.name is unset"),
        (HOLD, {"TITLED_MODEL_BASE_URL": ""}, "model.baseUrl is unset"),
        (HOLD, {"TITLED_MAX_WORDS": "many"}, "`maxWords` in TITLED_MAX_WORDS"),
        (says(TITLE), {"TITLED_STORE": "/dev/null/titled.db"}, "problem store"),
    ],
)
def test_names_the_problem(titled, serve, reply, more, words):
    assert words in titled("doctor", env=variables(serve(reply), **more), status=1).stdout


def test_followed_route_is_tried_only_with_a_model(titled, serve):
    endpoint = serve(says(TITLE))
    env = variables(endpoint, TITLED_MODEL_NAME="", TITLED_MODEL_FOLLOW_ROUTE="true")
    assert "--model" in titled("doctor", env=env).stdout
    [report] = titled.json("doctor", "--model", "main", env=env)
    assert report["ok"]
    assert [request.body["model"] for request in endpoint.requests] == ["main"]
