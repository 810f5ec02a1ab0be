"""A request of megabytes is read piece by piece, and must behave as a small one does."""

import apsw
import pytest

from cli.running import running
from harness import refused, user

INVALID_PARAMS = -32602
MESSAGES = [user(f"Fix ticket {n} " + "of the build " * 40, id=str(n)) for n in range(2500)]


@pytest.mark.parametrize("method", ["session/append", "session/import"])
def test_it_is_logged_whole_and_before_the_next_request(daemon, method):
    large, get = daemon.send_together(
        (method, {"sessionId": "s", "messages": [*MESSAGES, user("cut \ud83d")]}),
        ("sessionTitle/get", {"sessionId": "s"}),
    )
    assert get.result() == large.result()["title"] is not None
    texts = [event["data"]["text"] for event in daemon.events("s", "user/message")]
    assert texts == [message["content"].strip() for message in MESSAGES] + ["cut"]


@pytest.mark.parametrize("method", ["session/append", "session/import", "sessionTitle/suggest"])
def test_a_bad_message_is_named_and_nothing_is_logged(daemon, method):
    with refused(INVALID_PARAMS, naming="messages[2500]"):
        daemon.call(method, sessionId="s", messages=[*MESSAGES, {"role": 5}])
    assert daemon.listed() == []


def test_a_get_does_not_wait_for_another_clients_import(home, tmp_path):
    store = tmp_path / "shared.db"
    with running(home, store) as titled:
        importer, reader = titled.client(), titled.client()
        title = importer.append("s", "Fix the build")["title"]
        lock = apsw.Connection(str(store))
        lock.execute("BEGIN IMMEDIATE")  # so that the import cannot finish
        pending = importer.send("session/import", sessionId="s", messages=MESSAGES)
        importer.call("server/status")
        assert reader.get("s") == title
        lock.close()
        assert None not in pending.result()["seqs"]
        importer.kill()
        reader.kill()
