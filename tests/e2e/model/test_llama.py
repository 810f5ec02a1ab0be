"""Titles from a real model. The wording is the model's, so only shape and source are checked."""

import re

import pytest

from e2e.model.llama import is_installed, llama_server
from harness import assistant, eventually, require_host
from model.calling import REQUEST, RESULT

pytestmark = pytest.mark.timeout(600)

PATIENCE = 150  # seconds for one title: a shared core runs the model many times slower
CHATS = [
    ("The login button does nothing on mobile Safari. Find the cause.", "An overlay covers it."),
    ("How do I raise the upload size limit in nginx?", "Set client_max_body_size."),
    ("Plan a three day trip to Lisbon with two children.", "Start at the aquarium."),
]


@pytest.fixture(scope="module")
def model():
    require_host(is_installed(), "llama.cpp (.ci/install-llama)")
    with llama_server() as settings:
        yield settings | {"endpoint": "llama.cpp"}


def check(daemon, session):
    [result] = eventually(lambda: daemon.events(session, RESULT), step=0.1, seconds=PATIENCE)
    snapshot = daemon.changed(session, kind="provider")
    title = snapshot["title"]
    assert snapshot["source"]["model"]["model"] == "smollm2"
    assert 1 <= len(title.split()) <= 7
    assert len(title) <= 60
    assert not re.search(r'(?i)^title|["{}\n]|\.$', title)
    [request] = daemon.events(session, REQUEST)
    assert (result["data"]["requestSeq"], result["data"]["outcome"]) == (request["seq"], "ok")
    assert 0 < sum(result["data"]["usage"].values()) < 500


def test_conversations_are_titled_after_the_first_reply(start, model):
    daemon = start(model=model, automatic="first-reply", timeoutMs=PATIENCE * 1000)
    for session, (prompt, reply) in enumerate(CHATS):
        daemon.append(str(session), prompt, assistant(reply))
        check(daemon, str(session))


# This model cannot call functions, so `tool` shows that its plain answer is read instead.
@pytest.mark.parametrize("output", ["json_schema", "tool"])
def test_other_forms_of_output(start, model, output):
    daemon = start(model=model | {"output": output}, timeoutMs=PATIENCE * 1000)
    daemon.append("s", CHATS[0][0])
    check(daemon, "s")
