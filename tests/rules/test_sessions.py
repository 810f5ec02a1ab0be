"""Opening, forking, deleting, listing and following sessions."""

from harness import assistant, refused, user

PROMPT = "Add pagination to the orders endpoint"


def test_open_logs_only_the_metadata_that_changed(daemon):
    for cwd in ("/a", "/a", "/b"):
        assert daemon.call("session/open", sessionId="s", app="editor", cwd=cwd) is None
    logged = [event["data"] for event in daemon.events("s")]
    assert logged == [{"app": "editor", "cwd": "/a"}, {"cwd": "/b"}]
    assert daemon.rename("s", "Named before it began")["eventSeq"] == 2


def test_a_fork_inherits_the_log_and_the_title_and_is_not_retitled(daemon):
    title = daemon.append("parent", PROMPT)["title"]
    daemon.register("first-prompt")

    assert daemon.call("session/open", sessionId="fork", parentSessionId="parent") == title
    assert daemon.append("fork", "Try another way")["title"] == title

    daemon.expect_no_generate()
    assert daemon.events("fork")[:2] == daemon.events("parent")
    assert daemon.listed(parentSessionId="parent") == ["fork"]


def test_a_fork_takes_the_pin_sent_just_before_it_and_outlives_its_parent(daemon):
    *_, deleted = daemon.send_together(
        ("session/append", {"sessionId": "parent", "messages": [user(PROMPT)]}),
        ("sessionTitle/rename", {"sessionId": "parent", "title": "Mine"}),
        ("session/open", {"sessionId": "fork", "parentSessionId": "parent"}),
        ("session/delete", {"sessionId": "parent"}),
    )
    deleted.result()
    assert daemon.register("all-prompts").append("fork", "More")["title"]["title"] == "Mine"
    daemon.expect_no_generate()


def test_an_existing_session_ignores_a_parent(daemon):
    title = daemon.append("s", PROMPT)["title"]
    assert daemon.call("session/open", sessionId="s", parentSessionId="unknown") == title


def test_an_unknown_session(daemon):
    for method in ("sessionTitle/history", "session/events"):
        with refused("session_not_found"):
            daemon.call(method, sessionId="s")
    with refused("session_not_found"):
        daemon.call("session/open", sessionId="fork", parentSessionId="s")
    assert daemon.call("session/close", sessionId="s") is None
    assert daemon.call("session/delete", sessionId="s") is None
    assert daemon.listed() == []


def test_a_deletion_is_announced_everywhere_and_only_an_append_starts_afresh(daemon, start):
    other = start()
    daemon.append("s", user(PROMPT, id="a"))
    other.call("session/delete", sessionId="s")
    for client in (daemon, other):
        client.notification("sessionTitle/didChange", sessionId="s", title=None)

    imported = daemon.call("session/import", sessionId="s", messages=[user(PROMPT)])
    assert imported == {"seqs": [None], "title": None}
    assert daemon.listed() == daemon.listed(query="pagination") == []
    assert daemon.append("s", user("Begin again", id="a"))["seqs"] == [0]


def test_a_connection_hears_of_its_own_sessions_and_of_all_once_it_watches(daemon, start):
    other = start()
    daemon.call("session/open", sessionId="mine")
    other.append("theirs", PROMPT)
    other.append("mine", PROMPT)
    daemon.changed("mine")
    assert daemon.received("sessionTitle/didChange") == []

    daemon.call("sessionTitle/watch")
    other.rename("theirs", "Renamed")
    daemon.changed("theirs", "Renamed")


def test_requests_for_one_session_take_effect_in_the_order_sent(daemon):
    requests = [("session/append", {"sessionId": "s", "messages": [user(PROMPT)]})]
    for number in range(300):
        requests.append(("sessionTitle/rename", {"sessionId": "s", "title": f"Name {number}"}))
        requests.append(("sessionTitle/get", {"sessionId": "s"}))
    results = [pending.result() for pending in daemon.send_together(*requests)]
    assert [got["title"] for got in results[2::2]] == [f"Name {n}" for n in range(300)]


def test_events_come_in_pages(daemon):
    daemon.append("s", PROMPT, *[assistant(f"Step {number}") for number in range(148)])
    first = daemon.call("session/events", sessionId="s")
    rest = daemon.call("session/events", sessionId="s", afterSeq=99, limit=50)

    assert (first["more"], rest["more"]) == (True, False)
    assert [event["seq"] for event in first["events"] + rest["events"]] == list(range(150))
    titles = daemon.call("session/events", sessionId="s", type="session/title")["events"]
    assert [event["seq"] for event in titles] == [149]
    newest = daemon.call("session/events", sessionId="s", limit=2, newestFirst=True)["events"]
    assert [event["seq"] for event in newest] == [149, 148]
    with refused(-32602, naming="limit"):
        daemon.call("session/events", sessionId="s", limit=1001)


def test_the_list_has_the_latest_message_first_and_a_rename_moves_nothing(daemon):
    for session in "abcde":
        daemon.call("session/open", sessionId=session, app="odd" if session in "ace" else "even")
        daemon.append(session, PROMPT)
    daemon.append("b", assistant("Done."))
    daemon.rename("a", "Mine")

    first = daemon.call("session/list", limit=3)
    rest = daemon.call("session/list", limit=3, cursor=first["nextCursor"])
    assert [row["sessionId"] for row in first["sessions"] + rest["sessions"]] == list("bedca")
    assert "nextCursor" not in rest
    assert daemon.listed(app="odd") == list("eca")
    with refused(-32602, naming="cursor"):
        daemon.listed(cursor="nonsense")


def test_search_finds_current_and_former_titles_and_first_prompts(daemon):
    daemon.append("a", "Translate the café menu, then proofread the allergens")
    daemon.append("a", "A later prompt about zeppelins")
    daemon.append("b", "把订单导出功能改成异步任务")
    daemon.rename("a", "Former name")
    daemon.rename("a", "Über C++")

    for query in ("CAFE", "allerg", "former", "uber", "c++", 'menu "über'):
        assert daemon.listed(query=query) == ["a"], query
    assert daemon.listed(query="导出") == ["b"]
    for query in ("zeppelins", "ranslate", "出导", "menu OR nothing", "%", '"', "*", "\x00"):
        assert daemon.listed(query=query) == [], query


def test_a_rebuild_changes_nothing_in_a_sound_store(daemon):
    daemon.append("a", PROMPT)
    daemon.call("session/open", sessionId="b", parentSessionId="a")
    daemon.call("session/open", sessionId="empty")
    before = daemon.call("session/list")

    assert daemon.call("store/rebuild", workDoneToken="t") == {"sessions": 3, "repaired": 0}
    assert daemon.call("session/list") == before
    kinds = [params["value"]["kind"] for params in daemon.received("$/progress")]
    assert kinds == ["begin", "report", "end"]


def test_projects_count_the_sessions_of_each_folder(daemon):
    for time, (session, cwd) in enumerate(
        zip("abcde", ["/x", None, "/y", "/x", "/z"], strict=True)
    ):
        daemon.call("session/import", sessionId=session, cwd=cwd, createdAt=time + 1)
    daemon.call("session/delete", sessionId="e")

    assert daemon.call("session/projects") == {
        "projects": [
            {"cwd": "/x", "sessions": 2, "activeAt": 4},
            {"cwd": "/y", "sessions": 1, "activeAt": 3},
            {"cwd": "", "sessions": 1, "activeAt": 2},
        ],
        "more": False,
    }
    assert daemon.call("session/projects", limit=2)["more"]
    assert daemon.listed(cwd="") == ["b"]
