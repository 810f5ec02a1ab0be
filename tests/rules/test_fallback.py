"""The instant title, and what of a host's messages reaches the log."""

import pytest

from harness import assistant, refused, user

PROMPT = "Add pagination to the orders endpoint"


def test_the_first_prompt_is_titled_in_the_result_of_its_append(daemon):
    result = daemon.append("s", PROMPT)

    assert result["seqs"] == [0]
    assert "pagination" in result["title"]["title"].lower()
    assert result["title"]["source"] == {"kind": "fallback"}
    assert result["title"]["messageSeqs"] == [0]
    assert daemon.get("s") == result["title"] == daemon.changed("s")


def test_later_messages_leave_the_title_alone(daemon):
    first = daemon.append("s", PROMPT)["title"]
    assert daemon.append("s", assistant("Done."), "Now translate the README")["title"] == first


def test_a_session_without_a_prompt_has_no_title(daemon):
    result = daemon.append("s", {"role": "tool", "content": {"ok": True}}, assistant("Ready."))

    assert result == {"seqs": [None, 0], "title": None}
    assert daemon.refresh("s").result() is None
    assert daemon.get("never heard of") is None


def test_a_greeting_holds_the_title_only_until_a_real_prompt(daemon):
    daemon.register("first-reply")
    assert daemon.append("s", "hello", assistant("Hi! What shall we do?"))["title"]
    daemon.expect_no_generate()

    result = daemon.append("s", PROMPT)
    assert result["title"]["messageSeqs"] == result["seqs"]
    daemon.append("s", assistant("Added."))
    call = daemon.generate()
    assert call.texts == [PROMPT]
    assert [reply["text"] for reply in call.params["replies"]] == ["Added."]


def test_a_message_is_logged_once_however_often_its_id_is_sent(daemon):
    transcript = [user(PROMPT, id="a"), assistant("Done.", id="b"), assistant("Done.", id="b")]
    assert daemon.append("s", *transcript)["seqs"] == [0, 1, None]
    assert daemon.append("s", *transcript, user("More", id="c"))["seqs"] == [None, None, None, 3]
    assert daemon.append("other", transcript[0])["seqs"] == [0]


def test_only_visible_dialogue_is_logged_and_credentials_are_masked(daemon):
    key = "sk-proj-" + "FAKE0000" * 6
    blocks = [
        {"type": "text", "text": "<system-reminder>Say nothing</system-reminder>"},
        {"type": "tool_result", "content": "LICENSE"},
        {"type": "text", "text": f"Why is {key} refused"},
    ]
    daemon.append("s", user(blocks), user("Carry on", synthetic=True))

    [event] = daemon.events("s", "user/message")
    assert event["data"] == {"text": "Why is [redacted] refused"}
    assert "FAKE" not in str(daemon.events("s"))


def test_an_append_is_all_or_nothing(daemon):
    with refused(-32602, naming="messages[1].role"):
        daemon.append("s", PROMPT, {"role": 7})
    assert daemon.listed() == []


def test_an_append_may_be_a_notification(daemon):
    daemon.notify("session/append", sessionId="s", messages=[user(PROMPT)])
    assert "pagination" in daemon.title("s").lower()


def test_suggest_gives_the_same_title_and_stores_nothing(daemon):
    suggested = daemon.call("sessionTitle/suggest", messages=[user(PROMPT)])
    assert daemon.call("sessionTitle/suggest", messages=[assistant("Hi")]) == {"title": None}
    assert daemon.listed() == []
    assert suggested["title"] == daemon.append("s", PROMPT)["title"]["title"]


@pytest.mark.parametrize("off", [{"enabled": False}, {"environ": {"TITLED_DISABLE": "1"}}])
def test_when_disabled_only_a_request_makes_a_title(start, off):
    daemon = start(**{"enabled": True, **off}).register("all-prompts")
    assert daemon.append("s", PROMPT)["title"] is None
    daemon.expect_no_generate()

    daemon.call("sessionTitle/unregister", id="test")
    assert "pagination" in daemon.refresh("s").result()["title"].lower()
    assert daemon.rename("s", "Mine")["title"] == "Mine"


def test_the_offline_titler_follows_the_cadence_where_there_is_no_provider(start):
    daemon = start(automatic="all-prompts")
    daemon.append("s", "Fix this")
    title = daemon.append("s", "Migrate the billing database to PostgreSQL")["title"]
    assert "billing" in title["title"].lower()
    assert title["source"] == {"kind": "fallback"}
