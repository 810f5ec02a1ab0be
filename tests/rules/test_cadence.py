"""When a provider is asked, and with what."""

from harness import assistant, user

PROMPT = "Add pagination to the orders endpoint"
ROUTE = {"provider": "local", "model": "small"}


def test_first_prompt_asks_once(daemon):
    result = daemon.register("first-prompt").append("s", PROMPT, route=ROUTE)
    call = daemon.generate()
    assert call.params == {
        "sessionId": "s",
        "provider": "test",
        "messages": [{"seq": result["seqs"][0], "text": PROMPT}],
        "replies": [],
        "route": ROUTE,
    }

    call.answer("Paginate orders", model=ROUTE)
    title = daemon.changed("s", "Paginate orders")
    assert title["source"] == {"kind": "provider", "provider": "test", "model": ROUTE}
    assert title["messageSeqs"] == result["seqs"]
    daemon.append("s", assistant("Done."), "And to invoices")
    daemon.expect_no_generate()


def test_first_reply_waits_for_a_reply_with_visible_text(daemon):
    daemon.register("first-reply").append("s", PROMPT)
    daemon.append("s", assistant([{"type": "tool_use", "name": "ls", "input": {}}]))
    daemon.expect_no_generate()

    daemon.append("s", assistant("Added a cursor."))
    assert daemon.generate().params["replies"] == [{"seq": 2, "text": "Added a cursor."}]


def test_all_prompts_cancels_older_work_without_waiting_for_it(daemon):
    daemon.register("all-prompts").append("s", PROMPT)
    older = daemon.generate()
    daemon.append("s", "And to invoices")
    newer = daemon.generate()

    older.expect_cancelled()
    newer.answer("Newer")
    older.answer("Older")

    daemon.changed("s", "Newer")
    daemon.settle()
    assert newer.texts == [PROMPT, "And to invoices"]
    assert daemon.title("s") == "Newer"


def test_on_drift_asks_again_only_when_the_topic_moves(daemon):
    daemon.register("on-drift").append("s", PROMPT)
    daemon.generate().answer("Paginate the orders endpoint")
    daemon.changed("s", kind="provider")
    daemon.append("s", "Make the orders pagination use a cursor")
    daemon.append("s", "continue")
    daemon.expect_no_generate()

    new_topic = [
        "Write a recipe for vegan sourdough bread with rye flour and walnuts",
        "How long should the sourdough starter ferment before baking the bread?",
        "Which oven temperature gives the rye bread a crisp crust?",
    ]
    for prompt in new_topic:
        daemon.append("s", prompt)
    assert daemon.generate().texts[-1] in new_topic
    assert len(daemon.events("s", "session/topic")) == 1


def test_one_attempt_runs_at_a_time_and_three_failures_end_them(daemon, start):
    fallback = daemon.register("first-prompt").append("s", PROMPT)["title"]
    call = daemon.generate()
    daemon.append("s", "A prompt during the first attempt")
    daemon.expect_no_generate()

    for attempt in range(3):
        if attempt:
            daemon.append("s", f"Turn {attempt}")
            call = daemon.generate()
        call.fail()
        assert "provider_error" in daemon.warning()

    restarted = start().register("first-prompt")
    assert restarted.append("s", "One more turn")["title"] == fallback
    restarted.expect_no_generate()
    failures = [event["data"] for event in daemon.events("s", "session/title-failed")]
    assert failures == [{"titleProvider": "test", "reason": "provider_error"}] * 3


def test_an_append_of_many_prompts_starts_one_call_with_the_first_and_the_latest_200(daemon):
    prompts = [f"Fix ticket number {number}" for number in range(300)]
    daemon.register("all-prompts").append("s", *prompts)
    assert daemon.generate().texts == prompts[:1] + prompts[-200:]
    daemon.expect_no_generate()

    daemon.append("s", "The last")
    assert daemon.generate().texts == prompts[:1] + prompts[-199:] + ["The last"]


def test_a_headless_session_is_titled_by_a_provider_only_on_request(daemon):
    daemon.register("all-prompts").call("session/open", sessionId="s", interactive=False)
    assert daemon.append("s", PROMPT)["title"]
    daemon.expect_no_generate()

    daemon.refresh("s")
    assert daemon.generate().texts == [PROMPT]


def test_registering_starts_no_work_even_for_an_append_still_under_way(daemon):
    daemon.send_together(
        ("session/append", {"sessionId": "s", "messages": [user(PROMPT)]}),
        ("sessionTitle/register", {"id": "test", "automatic": "first-prompt"}),
    )
    daemon.expect_no_generate()


def test_a_provider_serves_only_its_own_connection(daemon, start):
    daemon.register("all-prompts").call("sessionTitle/watch")
    start().append("s", PROMPT)
    daemon.changed("s")
    daemon.expect_no_generate()
