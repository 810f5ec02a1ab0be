"""A megabyte of one fragment costs no more than ten times a tenth of it, wherever text goes in.

Processor time is compared, with room for noise: quadratic work would cost a hundred times.
"""

import json
import time

import pytest

from faults.scale import IS_FULL
from faults.test_fuzz_readers import title_in
from faults.watching import cpu_seconds, needs_proc
from harness import RpcFailure, assistant, user
from text.test_floods import FRAGMENTS as TEXT_FRAGMENTS

FRAGMENTS = [
    *TEXT_FRAGMENTS,
    *'{["*`#\\(',
    '{"title":',
    "<title>",
    "Title: ",
    "data: {",
    "a b ",
    "字",
]
CHOSEN = FRAGMENTS if IS_FULL else FRAGMENTS[1::16]


def check_growth(fragment, action, clock):
    costs = []
    for size in (100_000, 1_000_000):
        flood, began = fragment * (size // len(fragment.encode())), clock()
        action(flood)
        costs.append(clock() - began)
    print(f"\n{costs[1]:.2f} s for a megabyte of {fragment!a}")
    assert costs[1] < 30 * costs[0] + 0.5


@needs_proc
@pytest.mark.parametrize("fragment", CHOSEN, ids=ascii)
def test_requests(fork, fragment):
    daemon = fork(":memory:").initialize(automatic="on-drift")

    def send(flood):
        session = {"sessionId": str(len(flood))}
        messages = [user("fix " + flood), assistant(flood), user(flood)]
        log = [{"seq": 0, "time": 0, "type": "user/message", "data": {"text": flood}}]
        for pending in daemon.send_together(
            ("session/append", session | {"messages": messages}),
            ("sessionTitle/refresh", session),
            ("session/import", session | {"title": {"title": flood}}),
            ("sessionTitle/rename", session | {"title": flood}),
            ("session/restore", {"sessionId": f"restored {len(flood)}", "events": log}),
            ("session/list", {"query": flood}),
            (flood, {}),
        ):
            try:
                pending.result()
            except RpcFailure as failure:
                assert failure.reason or failure.code in (-32601, -32602)

    check_growth(fragment, send, lambda: cpu_seconds(daemon.process.pid))


@pytest.mark.parametrize("fragment", CHOSEN, ids=ascii)
def test_model_replies(fragment):
    def read(flood):
        call = {"function": {"name": "title", "arguments": flood}}
        for message in ({"content": flood}, {"reasoning": flood}, {"tool_calls": [call]}):
            title_in(json.dumps({"choices": [{"message": message}]}).encode())
        title_in(flood.encode(), 500)

    check_growth(fragment, read, time.thread_time)
