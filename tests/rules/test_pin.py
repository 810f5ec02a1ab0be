"""A person's name for a session always wins."""

import pytest

from harness import refused

PROMPT = "Add pagination to the orders endpoint"


@pytest.fixture(autouse=True)
def session(daemon):
    daemon.append("s", PROMPT)


def test_a_rename_cancels_work_and_its_late_answer_is_not_logged(daemon):
    daemon.register("all-prompts").append("s", "And to invoices")
    call = daemon.generate()

    pinned = daemon.rename("s", "Mine")
    call.expect_cancelled()
    call.answer("Too late")
    daemon.append("s", "And to customers")

    daemon.expect_no_generate()
    assert (pinned["source"], pinned["messageSeqs"]) == ({"kind": "user"}, [])
    assert daemon.get("s") == pinned
    assert "Too late" not in str(daemon.events("s"))
    assert daemon.events("s", "session/title-failed") == []


def test_a_pin_outlives_a_crash(daemon, start):
    pinned = daemon.rename("s", "Mine")
    daemon.kill()

    restarted = start().register("all-prompts")
    assert restarted.append("s", "Something else")["title"] == pinned
    restarted.expect_no_generate()


def test_a_rename_in_another_process_beats_a_late_title(daemon, start):
    other = start()
    refresh = daemon.register().refresh("s")
    call = daemon.generate()

    other.rename("s", "Mine")
    call.answer("Too late")

    with refused("superseded"):
        refresh.result()
    assert daemon.title("s") == other.title("s") == "Mine"


def test_a_rename_in_another_process_is_announced_and_cancels_work(daemon, start):
    daemon.register("all-prompts").append("s", "And to invoices")
    call = daemon.generate()

    pinned = start().rename("s", "Mine")

    assert daemon.changed("s", "Mine") == pinned
    call.expect_cancelled()


def test_only_a_refresh_that_succeeds_unpins(daemon):
    pinned = daemon.register().rename("s", "Mine")
    assert daemon.refresh("s", ifUnpinned=True).result() == pinned

    failing = daemon.refresh("s")
    daemon.generate().fail()
    with refused("provider_error", naming="the model is down"):
        failing.result()
    assert daemon.get("s") == pinned

    refresh = daemon.refresh("s")
    daemon.generate().answer("Fresh")
    assert refresh.result()["source"] == {"kind": "provider", "provider": "test"}


def test_a_refresh_can_pin_its_title(daemon, start):
    words = daemon.title("s").lower().split()
    title = start(style="kebab").refresh("s", pin=True).result()
    assert title["source"] == {"kind": "user"}
    assert title["title"] == "-".join(words)


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("  two\tlines\nhere ", "two lines here"),
        ("\x1b[31mred\x1b[0m \u202eflip\x00", "red flip"),
        ("cut \ud83d", "cut"),
        ("👩‍👩‍👧 family", "👩‍👩‍👧 family"),
        ("password is hunter2-0000!", "password is hunter2-0000!"),
        ("word " * 100 + "end", "word " * 100 + "end"),
    ],
    ids=["lines", "controls", "surrogate", "joiners", "unmasked", "uncut"],
)
def test_a_rename_is_one_clean_line_and_otherwise_as_typed(daemon, typed, kept):
    assert daemon.rename("s", typed)["title"] == kept


def test_a_refused_rename_changes_nothing(daemon):
    before = daemon.events("s")
    with refused("title_invalid"):
        daemon.rename("s", " \u200b\x1b[0m\n")
    with refused("title_too_long", naming="1024"):
        daemon.rename("s", "é" * 513)
    with refused("session_not_found"):
        daemon.rename("unknown", "Mine")
    assert daemon.events("s") == before


def test_undo_walks_back_through_the_titles_and_pins(daemon):
    automatic = daemon.title("s")
    daemon.rename("s", "First")
    daemon.rename("s", "Second")

    assert daemon.call("sessionTitle/undo", sessionId="s")["title"] == "First"
    undone = daemon.call("sessionTitle/undo", sessionId="s")
    assert (undone["title"], undone["source"]) == (automatic, {"kind": "user"})
    with refused("nothing_to_undo"):
        daemon.call("sessionTitle/undo", sessionId="s")

    revisions = daemon.call("sessionTitle/history", sessionId="s")["revisions"]
    assert [r["title"] for r in revisions] == [automatic, "First", "Second", "First", automatic]
