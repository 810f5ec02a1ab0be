"""Whose title stands when a host has one too, and restoring an exported log."""

import pytest

from harness import refused, user

PROMPT = user("Add pagination to the orders endpoint", id="a", time=1000)


@pytest.fixture
def host_shows(daemon):
    def host_shows(title, **fields):
        params = {"app": "host", "messages": [PROMPT], "title": {"title": title, **fields}}
        return daemon.call("session/import", sessionId="s", **params)["title"]

    return host_shows


def test_an_import_keeps_its_times_gets_a_title_and_starts_no_provider(daemon):
    daemon.register("all-prompts")
    assert daemon.call("session/import", sessionId="s", messages=[PROMPT])["title"]
    daemon.expect_no_generate()
    [row] = daemon.call("session/list")["sessions"]
    assert (row["createdAt"], row["activeAt"]) == (1000, 1000)


def test_a_hosts_title_is_kept_and_left_alone_by_automatic_work(daemon, host_shows):
    title = host_shows("Theirs")
    assert (title["source"], title["messageSeqs"]) == ({"kind": "imported", "app": "host"}, [])
    assert daemon.register("all-prompts").append("s", "More")["title"] == title
    daemon.expect_no_generate()


def test_a_title_seen_before_changes_nothing_even_after_a_refresh(daemon, host_shows):
    host_shows("Theirs", byUser=True)
    refreshed = daemon.refresh("s").result()
    log = daemon.events("s")
    assert host_shows("Theirs", byUser=True) == refreshed
    assert daemon.events("s") == log


def test_only_a_later_rename_in_the_host_replaces_a_rename_made_here(daemon, host_shows):
    host_shows("Theirs")
    mine = daemon.rename("s", "Mine")

    assert host_shows("Their new automatic title") == mine
    assert host_shows("Typed earlier", byUser=True, time=mine["updatedAt"] - 1) == mine
    later = host_shows("Typed later", byUser=True, time=mine["updatedAt"] + 1)
    assert (later["title"], later["source"]) == ("Typed later", {"kind": "user"})


def test_a_title_that_we_wrote_into_the_host_is_not_taken_for_a_persons(daemon, host_shows):
    ours = daemon.call("session/import", sessionId="s", messages=[PROMPT])["title"]
    daemon.call("sessionTitle/recordSync", sessionId="s", app="host", title=ours["title"])
    assert host_shows(ours["title"], byUser=True) == ours


def test_a_log_is_restored_whole_in_parts_and_again_without_effect(daemon):
    daemon.append("s", PROMPT)
    daemon.rename("s", "Mine")
    log = daemon.events("s")

    for events, added in ((log[:1], 1), (log[1:], 2), (log, 0)):
        assert daemon.call("session/restore", sessionId="copy", events=events)["added"] == added
    assert daemon.events("copy") == log
    assert daemon.get("copy") == daemon.get("s")


def test_a_restore_never_overwrites_or_takes_a_broken_log(daemon):
    daemon.append("s", PROMPT)
    daemon.append("other", "Something else")
    prompt, title = daemon.events("s")
    escaped = title | {"data": title["data"] | {"title": "\x1b[2J"}}

    with refused("session_exists"):
        daemon.call("session/restore", sessionId="other", events=[prompt, title])
    for events in ([title], [prompt, prompt], [prompt | {"data": {}}], [prompt, escaped]):
        with refused(-32602, naming="events"):
            daemon.call("session/restore", sessionId="new", events=events)
    assert daemon.listed() == ["other", "s"]


def test_a_restore_says_that_it_leaves_a_deleted_session_deleted(daemon):
    daemon.append("s", PROMPT)
    log = daemon.events("s")
    daemon.call("session/delete", sessionId="s")

    assert daemon.call("session/restore", sessionId="s", events=log) == {"added": 0, "title": None}
    assert "not restored" in daemon.warning()


def test_what_was_deleted_is_not_imported_into_a_namesake(daemon, host_shows):
    host_shows("Theirs")
    daemon.call("session/delete", sessionId="s")
    daemon.append("s", "Begin again")
    daemon.call("store/rebuild")

    assert host_shows("Theirs", time=1000)["title"] != "Theirs"
    assert "pagination" not in str(daemon.events("s"))


def test_a_restore_masks_what_an_append_would_have(daemon):
    daemon.append("s", PROMPT)
    daemon.call("sessionTitle/recordRequest", sessionId="s", titleProvider="p", messages=["Hi"])
    prompt, title, request = log = daemon.events("s")
    key = "sk-proj-" + "FAKE0000" * 6
    prompt["data"]["text"] = title["data"]["title"] = request["data"]["messages"][0] = f"Use {key}"

    daemon.call("session/restore", sessionId="copy", events=log)
    assert str(daemon.events("copy")).count("Use [redacted]") == 3
