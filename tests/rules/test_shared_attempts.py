"""Daemons that share a store pay the model once for a title."""

import pytest

from harness import eventually
from model.endpoint import HOLD, Endpoint, says

PROMPT = "Add pagination to the orders endpoint"
TITLE = "Paginate the orders endpoint"


@pytest.fixture
def endpoint():
    with Endpoint(HOLD, says(TITLE)) as running:
        yield running


@pytest.fixture
def first(start, endpoint):
    """A daemon whose call to the model is under way."""
    daemon = start(model=endpoint.settings())
    daemon.append("s", PROMPT)
    daemon.held = endpoint.request()
    return daemon


def add_turn(daemon):
    daemon.append("s", "And to invoices")
    eventually(lambda: daemon.call("server/status")["runningCalls"] == 0)


def test_a_turn_in_another_daemon_starts_no_second_call(first, start, endpoint):
    second = start(model=endpoint.settings())
    add_turn(second)
    assert len(endpoint.requests) == 1

    first.held.answer(says(TITLE))
    second.changed("s", TITLE, "provider")
    assert second.events("s", "session/title-failed") == second.received("window/logMessage") == []


def test_a_call_that_waited_for_its_turn_is_dropped_once_the_title_is_in(start, endpoint):
    slow = start(model=endpoint.settings(concurrency=1))
    slow.append("ahead", PROMPT)
    held = endpoint.request()
    slow.append("s", PROMPT)
    quick = start(model=endpoint.settings())
    add_turn(quick)

    held.answer(says(TITLE))
    eventually(lambda: slow.call("server/status")["runningCalls"] == 0)
    assert len(slow.events("s", "session/title-llm-request")) == 1


@pytest.mark.parametrize("ending", ["failure", "exit"])
def test_another_daemon_tries_again_once_the_attempt_has_ended(first, start, endpoint, ending):
    if ending == "failure":
        first.held.answer(says(""))
        first.warning()
    else:
        first.stop()
    second = start(model=endpoint.settings())
    add_turn(second)
    second.changed("s", TITLE, "provider")


def test_the_call_of_a_killed_daemon_counts_only_until_its_deadline(first, start, endpoint):
    first.kill()
    second = start(model=endpoint.settings(), timeoutMs=2000)
    eventually(
        lambda: add_turn(second) or second.get("s")["source"]["kind"] == "provider", step=0.2
    )


def test_a_refresh_does_not_give_way(first, start, endpoint):
    assert start(model=endpoint.settings()).refresh("s").result()["title"] == TITLE
