"""Memory and descriptors stay flat while sessions, provider calls and connections come and go."""

from contextlib import closing

from faults.scale import count
from faults.sockets import Line
from faults.watching import descriptors, megabytes, needs_proc
from harness import assistant, frame, user

SESSIONS_PER_CONNECTION = 25
SAMPLES = 10


def life_of(line, id, fate):
    """A session's requests, good and bad."""
    session = {"sessionId": id}
    prompt = user(f"why does build {id} fail on the login page", id="first")
    yield line.request("session/open", **session, app="soak", cwd=f"/work/{fate}")
    yield line.request("session/append", **session, messages=[prompt, assistant("A stale cache.")])
    yield line.request("session/append", **session, messages=[prompt, user("and now?")])
    yield line.request("sessionTitle/refresh", **session)
    if fate % 2:
        yield line.request("sessionTitle/rename", **session, title=f"Build {id}")
    else:
        yield line.request("sessionTitle/rename", **session, title=" ")
    yield from (line.request("sessionTitle/get", **session) for _ in range(8))
    yield line.request("sessionTitle/history", **session)
    yield line.request("session/events", **session)
    yield line.request("sessionTitle/suggest", messages=[prompt])
    yield line.request("session/list", limit=5, query=id if fate == 1 else None)
    yield line.request("no/such/method")
    yield line.request("sessionTitle/get", sessionId=5)
    yield line.request("session/delete" if fate == 0 else "sessionTitle/get", **session)


def visit(line, number):
    """Gives how many requests were answered."""
    line.call("sessionTitle/register", id="soak", automatic="all-prompts")
    requests = [
        request
        for fate in range(SESSIONS_PER_CONNECTION)
        for request in life_of(line, f"s{number}x{fate}", fate)
    ]
    answered = 0
    for start in range(0, len(requests), 100):
        line.socket.sendall(b"".join(requests[start : start + 100]))
        while answered < min(start + 100, len(requests)):
            message = line.read()
            if message.get("method") == "sessionTitle/generate":
                seqs = [turn["seq"] for turn in message["params"]["messages"]]
                result = {"title": "Build failure", "messageSeqs": seqs}
                line.socket.sendall(
                    frame({"jsonrpc": "2.0", "id": message["id"], "result": result})
                )
            elif "method" not in message:
                answered += 1
                error = message.get("error", {})
                assert error.get("code") != -32603 and "store" not in error.get("message", "")
    return answered


@needs_proc
def test_a_soak(resident, socket_path):
    total, answered, number, samples = count(10_000, 1_000_000), 0, 0, []
    for sample in range(1, SAMPLES + 1):
        while answered < total * sample / SAMPLES:
            with closing(Line(socket_path)) as line:
                answered += visit(line, number := number + 1)
        samples.append((round(megabytes(resident.pid), 1), descriptors(resident.pid)))
    print(answered, "requests; MB and descriptors at each tenth:", samples)
    memory, open_files = zip(*samples[2:], strict=True)  # once SQLite's caches have filled
    assert max(memory) - memory[0] < 8
    assert max(open_files) - min(open_files) <= 2  # the last connections may still be closing
