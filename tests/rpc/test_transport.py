"""Frames, lifecycle and errors."""

import json
import subprocess

import pytest

from harness import DEADLINE, TITLED, clean_environ, frame, refused, user


def error_without_id(daemon):
    return daemon.take(lambda message: "error" in message and message["id"] is None)["error"]


def test_the_lifecycle(spawn):
    daemon = spawn()
    with refused(-32002):
        daemon.get("s")
    assert daemon.initialize().capabilities["experimental"]["sessionTitle"]["version"] == 1
    with refused(-32600):
        daemon.initialize()

    write = daemon.send("session/append", sessionId="s", messages=[user("Fix the build")])
    assert daemon.call("shutdown") is None
    assert write.result()["title"]
    with refused(-32600):
        daemon.get("s")
    daemon.notify("exit")
    assert daemon.wait() == 0


def test_exit_without_shutdown_is_status_1_and_end_of_input_is_0(start):
    daemon = start()
    daemon.notify("exit")
    assert daemon.wait() == 1
    assert start().end_input() == 0


def test_a_termination_signal_stops_it_cleanly(daemon):
    daemon.process.terminate()
    assert daemon.wait() == 0


@pytest.mark.parametrize("source", ["file", "pipe"])
def test_every_request_before_the_end_of_input_is_answered(home, tmp_path, source):
    append = {"sessionId": "s", "messages": [user("Fix the build")]}
    calls = [("initialize", {})] + [
        ("session/append", append),
        ("sessionTitle/refresh", append),
    ] * 200
    requests = tmp_path / "requests"
    requests.write_bytes(
        b"".join(
            frame({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
            for id, (method, params) in enumerate(calls)
        )
    )
    with requests.open("rb") as file:
        given = {"stdin": file} if source == "file" else {"input": file.read()}
        command = [TITLED, "serve", "--store", ":memory:"]
        done = subprocess.run(
            command, env=clean_environ(home), capture_output=True, timeout=DEADLINE, **given
        )
    bodies = [part.partition(b"\r\n\r\n")[2] for part in done.stdout.split(b"Content-Length")[1:]]
    answered = [m["id"] for m in map(json.loads, bodies) if m.get("result")]
    assert (done.returncode, done.stderr, sorted(answered)) == (0, b"", list(range(len(calls))))
    assert list(home.iterdir()) == []


def test_a_bad_message_is_answered_and_the_connection_goes_on(daemon):
    for body, code in [
        (b"{not json", -32700),
        (b'"\xff"', -32600),
        (b'{"jsonrpc": "2.0", "method": "\xff"}', -32700),
        (b'{"params":' + b"[" * 100_000, -32700),
        (b"", -32700),
        (b"[]", -32600),
        (b"{}", -32600),
        (b'{"jsonrpc": "2.0", "id": {}, "method": "shutdown"}', -32600),
    ]:
        daemon.write(frame(body))
        assert error_without_id(daemon)["code"] == code, body[:50]
    for message in ({"method": "sessionTitle/watch"}, {"jsonrpc": "2.0"}):
        daemon.write(frame({"id": "bad", **message}))
        assert daemon.take(lambda m: m.get("id") == "bad")["error"]["code"] == -32600
    with refused(-32601, naming="no/such"):
        daemon.call("no/such")
    assert daemon.get("s") is None


def test_bad_params_name_the_field(daemon):
    for session_id in (7, None, "", "é" * 257):
        with refused(-32602, naming="sessionId"):
            daemon.get(session_id)
    with refused(-32602, naming="title"):
        daemon.call("sessionTitle/rename", sessionId="s")
    with refused(-32602, naming="automatic"):
        daemon.register("sometimes")


def test_odd_but_valid_params_are_taken(daemon):
    nested = {"jsonrpc": "2.0", "id": 1, "method": "exit"}
    result = daemon.append("é" * 256, user("Fix the cut \ud83d emoji", extra=nested), more=nested)
    assert "emoji" in result["title"]["title"].lower()
    [event] = daemon.events("é" * 256, "user/message")
    assert event["data"]["text"].split() == ["Fix", "the", "cut", "emoji"]


def test_a_failed_notification_gives_a_warning(daemon):
    daemon.notify("$/setTrace", value="off")
    daemon.notify("$/cancelRequest", id=999)
    daemon.notify("sessionTitle/rename", sessionId="unknown", title="Mine")
    assert "unknown" in daemon.warning()
    assert daemon.received("window/logMessage") == []


def test_a_frame_may_come_a_byte_at_a_time_with_other_headers(daemon):
    body = json.dumps({"jsonrpc": "2.0", "id": "é", "method": "sessionTitle/watch"}).encode()
    for byte in b"Content-Type: x\r\ncontent-length:%d\r\n\r\n%b" % (len(body), body):
        daemon.write(bytes([byte]))
    assert daemon.take(lambda m: m.get("id") == "é")["result"] is None


def test_a_frame_over_the_limit_is_refused_unread(daemon):
    daemon.write(b"Content-Length: %d\r\n\r\n" % (64 * 2**20 + 1))
    assert error_without_id(daemon)["data"] == {"reason": "too_large"}
    assert daemon.wait() == 1


@pytest.mark.parametrize("data", [b"Content-Length: -1\r\n\r\n", b'{"id": 1}\n', b"x" * 9000])
def test_a_stream_that_is_not_frames_ends_with_an_error(daemon, data):
    daemon.write(data)
    assert daemon.end_input() == 1
    assert "Content-Length" in error_without_id(daemon)["message"]
