"""Refreshing, cancelling and accepting a provider's answer."""

import pytest

from harness import assistant, refused

PROMPT = "Add pagination to the orders endpoint"


@pytest.fixture
def asked(daemon):
    """A refresh that waits for the provider, and the provider's call."""
    daemon.append("s", PROMPT, assistant("Done."), "And to invoices")
    return daemon.register().refresh("s"), daemon.generate()


def test_without_a_provider_a_refresh_uses_the_offline_titler_unless_told_not_to(daemon):
    first = daemon.append("s", PROMPT)["title"]
    refreshed = daemon.refresh("s").result()
    assert (refreshed["title"], refreshed["eventSeq"]) == (first["title"], first["eventSeq"] + 1)
    with refused("no_model"):
        daemon.refresh("s", requireProvider=True).result()
    with refused("session_not_found"):
        daemon.refresh("unknown").result()


def test_a_waiting_refresh_blocks_nothing_and_outlives_an_append(daemon, asked):
    refresh, call = asked
    daemon.append("s", "And to customers")
    assert daemon.get("s")["source"] == {"kind": "fallback"}

    call.answer("Paginate lists")
    assert refresh.result()["title"] == "Paginate lists"


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("sessionTitle/refresh", {"sessionId": "s"}),
        ("sessionTitle/rename", {"sessionId": "s", "title": "Mine"}),
        ("session/close", {"sessionId": "s"}),
        ("sessionTitle/unregister", {"id": "test"}),
    ],
)
def test_what_supersedes_a_refresh(daemon, asked, method, params):
    refresh, call = asked
    daemon.send(method, **params)

    with refused("superseded"):
        refresh.result()
    call.expect_cancelled()
    call.answer("Too late")
    daemon.settle()
    assert "Too late" not in str(daemon.events("s"))
    assert daemon.events("s", "session/title-failed") == []


def test_a_cancelled_refresh_is_answered_once_and_its_call_is_cancelled(daemon, asked):
    refresh, call = asked
    refresh.cancel()
    call.answer("Too late")

    with refused(-32800):
        refresh.result()
    assert refresh.is_waiting()  # for a second answer, which never comes
    assert daemon.title("s") != "Too late"


def test_shutdown_cancels_calls_without_waiting_for_them(daemon, asked):
    refresh, call = asked
    assert daemon.stop() == 0
    call.expect_cancelled()
    with refused(-32800):
        refresh.result()


def test_a_call_past_its_deadline_fails_and_is_cancelled(start):
    daemon = start(timeoutMs=2000)  # the deadline also covers reading the log, before the call
    daemon.append("s", PROMPT)
    with refused("timeout"):
        daemon.register().refresh("s").result()
    daemon.generate().expect_cancelled()
    assert daemon.events("s")[-1]["data"] == {"titleProvider": "test", "reason": "timeout"}
    assert daemon.call("sessionTitle/unregister", id="test") is None


def test_unregistering_waits_for_calls_and_holds_the_place_until_then(daemon, asked):
    _, call = asked
    with refused("provider_exists"):
        daemon.register(id="second")
    unregister = daemon.send("sessionTitle/unregister", id="test")
    call.expect_cancelled()
    assert unregister.is_waiting()
    with refused("provider_exists"):
        daemon.register(id="second")

    call.fail("cancelled")
    assert unregister.result() is None
    daemon.register(id="second")


@pytest.mark.parametrize("first_to_answer", ["earlier", "later"])
def test_of_two_processes_the_work_that_started_later_wins(daemon, asked, start, first_to_answer):
    earlier, earlier_call = asked
    other = start().register()
    later, later_call = other.refresh("s"), other.generate()

    if first_to_answer == "earlier":
        earlier_call.answer("Earlier")
        assert earlier.result()["title"] == "Earlier"
    later_call.answer("Later")
    assert later.result()["title"] == "Later"
    if first_to_answer == "later":
        earlier_call.answer("Earlier")
        with refused("superseded"):
            earlier.result()
    assert daemon.title("s") == "Later"


def test_a_late_answer_does_not_land_in_a_deleted_session_or_its_namesake(daemon, asked, start):
    refresh, call = asked
    other = start(enabled=False)
    other.call("session/delete", sessionId="s")
    other.append("s", PROMPT)
    call.answer("Too late")

    with refused("superseded"):
        refresh.result()
    assert daemon.get("s") is None


def test_a_bad_answer_leaves_the_title(daemon):
    title = daemon.append("s", PROMPT, assistant("Done."), "And to invoices")["title"]
    daemon.register()
    good = {"title": "Fine", "messageSeqs": [0]}
    for result, reason in [
        (None, "invalid_result"),
        ("Fine", "invalid_result"),
        (good | {"title": 7}, "invalid_result"),
        (good | {"messageSeqs": []}, "invalid_result"),
        (good | {"messageSeqs": [2, 0]}, "invalid_result"),
        (good | {"messageSeqs": [0, 0]}, "invalid_result"),
        (good | {"messageSeqs": [1]}, "invalid_result"),
        (good | {"model": {"provider": "", "model": "m"}}, "invalid_result"),
        (good | {"title": " \x1b[0m\u200b"}, "empty_result"),
    ]:
        refresh = daemon.refresh("s")
        daemon.generate().respond(result=result)
        with refused(reason):
            refresh.result()
    assert daemon.get("s") == title


@pytest.mark.parametrize(
    ("answer", "title"),
    [
        ("one two three four five six seven eight", "one two three four five six seven"),
        ("👩‍👩‍👧" * 70, "👩‍👩‍👧" * 56),
        ("\x1b]0;tab\x07 Two\nlines", "Two lines"),
    ],
    ids=["words", "bytes", "controls"],
)
def test_an_answer_is_cleaned_and_shortened(asked, answer, title):
    refresh, call = asked
    call.answer(answer)
    assert refresh.result()["title"] == title


def test_a_providers_error_is_passed_on_without_its_traceback_or_credentials(asked):
    refresh, call = asked
    call.fail("Traceback (most recent call last):\n  File x\n401 for sk-proj-" + "FAKE0000" * 6)
    with refused("provider_error", naming="the provider failed: 401 for [redacted]"):
        refresh.result()


def test_a_provider_may_say_that_its_model_was_at_fault(asked):
    refresh, call = asked
    call.respond(error={"code": -32803, "message": "Down", "data": {"reason": "model_error"}})
    with refused("model_error"):
        refresh.result()


def test_a_provider_can_audit_its_own_call(daemon, asked):
    request = {
        "titleProvider": "test",
        "messageSeqs": [0],
        "route": {"provider": "local", "model": "small"},
        "system": "Name this",
        "messages": [{"role": "user", "content": PROMPT}],
        "maxTokens": 32,
        "temperature": 0.2,
    }
    secret = {"headers": {"apiKey": "FAKE0000FAKE0000"}}
    seq = daemon.call("sessionTitle/recordRequest", sessionId="s", **request, **secret)["seq"]
    usage = {"inputTokens": 20, "outputTokens": 4}
    result = {"requestSeq": seq, "outcome": "ok", "durationMs": 5, "usage": usage}
    daemon.call("sessionTitle/recordResult", sessionId="s", **result)
    daemon.call("session/open", sessionId="fork", parentSessionId="s")

    masked = {"headers": {"apiKey": "[redacted]"}}
    assert [event["data"] for event in daemon.events("s")[seq:]] == [request | masked, result]
    assert daemon.call("store/usage") == {"sessions": 2, "calls": 1, "failed": 0, **usage}


def test_a_provider_can_borrow_the_prompt_and_the_reply_reader(daemon, asked):
    dialogue = asked[1].params | {"template": "Name in {max_words} words: {user_msg}"}
    prompt = daemon.call("sessionTitle/prompt", **dialogue)
    assert prompt["messages"][0]["content"].startswith(f"Name in 7 words: {PROMPT}")
    assert prompt["messageSeqs"] == [0, 2]

    def read(content):
        return daemon.call("sessionTitle/readReply", **dialogue, message={"content": content})

    assert read('<think>Hm.</think>"Orders pagination"') == {"title": "Orders pagination"}
    with refused("invalid_result"):
        read("I'm sorry, but I can't help with that.")
