"""What model calls cost other requests. Run: PYTHONPATH=tests python tests/bench/model_hanging.py

An idle daemon and one with 200 hanging calls take turns, so that a busy machine weighs on both.
"""

import random
import sys
import tempfile
import time
from contextlib import ExitStack
from statistics import median

from harness import Daemon, clean_environ
from model.endpoint import HOLD, Endpoint

HANGING, ROUNDS, TARGET = 200, 2000, 2
PROMPT = "Our Postgres backup fails every night with a lock timeout."


def timed(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - start) * 1000


def main():
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        endpoint = stack.enter_context(Endpoint(HOLD))
        idle, busy = (Daemon(clean_environ(home), f"{home}/{name}.db") for name in "ab")
        for daemon in (idle, busy):
            stack.callback(daemon.kill)
        idle.initialize()
        busy.initialize(model=endpoint.settings(concurrency=HANGING), timeoutMs=600_000)
        for daemon in (idle, busy):
            daemon.call("session/open", sessionId="s")

        busy.append("0", PROMPT)
        loading = []
        while not endpoint.requests:
            loading.append(timed(busy.get, "0"))
        print(f"get while openai loads: median {median(loading):.2f} ms, most {max(loading):.0f}")

        for number in range(1, HANGING):
            busy.append(str(number), PROMPT)
        for _ in range(HANGING):
            endpoint.request()
        ratios = []
        for name, action in [
            ("rename", lambda daemon, number: daemon.rename("s", f"Name {number}")),
            ("get", lambda daemon, _: daemon.get("s")),
        ]:
            times = {idle: [], busy: []}
            for number, daemon in enumerate(random.Random(0).choices([idle, busy], k=ROUNDS)):
                times[daemon].append(timed(action, daemon, number))
            alone, beside = map(median, times.values())
            ratios.append(beside / alone)
            print(f"{name}: {alone:.3f} ms idle, {beside:.3f} ms busy, x{ratios[-1]:.2f}")
        assert busy.call("server/status")["runningCalls"] == HANGING
    return max(ratios) > TARGET


if __name__ == "__main__":
    sys.exit(main())
