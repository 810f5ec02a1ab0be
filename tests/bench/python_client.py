"""What the Python clients add to a `get` over a raw pipe, and the middleware to an agent's step.

The pipe and the two clients take turns in short rounds, so that a busy machine weighs on all alike.
"""

import asyncio
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time

from titled_client import AsyncClient, Client, Message

ROUNDS, CALLS = 40, 250
TARGET_US = 100


class RawPipe:
    """The floor: one write of ready bytes and one read, with nothing parsed."""

    def __init__(self, env):
        command = [sys.executable, "-P", "-m", "titled_cli", "serve"]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, env=env
        )
        self.exchange(self.frame("initialize", {}))
        self.request = self.frame("sessionTitle/get", {"sessionId": "s"})

    def frame(self, method, params):
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
        return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)

    def exchange(self, request):
        self.process.stdin.write(request)
        return self.process.stdout.read(4096)

    def get(self, _):
        return self.exchange(self.request)


def timed(get):
    for _ in range(CALLS):
        start = time.perf_counter()
        get("s")
        yield time.perf_counter() - start


async def timed_async(get):
    times = []
    for _ in range(CALLS):
        start = time.perf_counter()
        await get("s")
        times.append(time.perf_counter() - start)
    return times


async def measure(env):
    times = {"raw pipe": [], "AsyncClient": [], "Client": []}
    start = time.perf_counter()
    with Client(env=env) as blocking:
        print(f"start: {time.perf_counter() - start:.2f} s")
        title = blocking.append("s", [Message("user", "Fix the flaky login test")]).title
        raw = RawPipe(env)
        with raw.process:
            async with AsyncClient(env=env) as client:
                assert await client.get("s") == title and title.title.encode() in raw.get("s")
                for _ in range(ROUNDS):
                    times["raw pipe"] += timed(raw.get)
                    times["AsyncClient"] += await timed_async(client.get)
                    times["Client"] += timed(blocking.get)
    return {name: statistics.median(seconds) * 1e6 for name, seconds in times.items()}


def measure_middleware(env):
    """Times the middleware's hook inside a real graph."""
    from langchain.agents import create_agent
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langgraph.checkpoint.memory import InMemorySaver

    from titled_client.langchain import TitleMiddleware

    times = []

    class Timed(TitleMiddleware):
        def after_model(self, state, runtime):
            start = time.perf_counter()
            update = super().after_model(state, runtime)
            times.append(time.perf_counter() - start)
            return update

    middleware = Timed(env=env, wait=60)
    model = GenericFakeChatModel(messages=itertools.repeat("It waits for the redirect. " * 20))
    agent = create_agent(model, middleware=[middleware], checkpointer=InMemorySaver())
    turn = [("assistant", "It reads the cookie early. " * 20), ("user", "Fix the login test")]

    def step(thread_id, turns):
        config = {"configurable": {"thread_id": thread_id}}
        assert agent.invoke({"messages": turn * turns}, config)["title"]
        return times[-1] * 1000

    step("warm", 1)
    for turns, repeats in [(1, 50), (100, 10), (1000, 3)]:
        threads = [f"{turns}-{n}" for n in range(repeats)]
        first = statistics.median(step(thread, turns) for thread in threads)
        later = statistics.median(step(thread, 1) for thread in threads)
        print(f"middleware, {turns} turns: first step {first:.1f} ms, later {later:.1f} ms")
    middleware.close()


def main():
    with tempfile.TemporaryDirectory() as home:
        medians = asyncio.run(measure({"HOME": home}))
        measure_middleware({"HOME": home})
    floor = medians.pop("raw pipe")
    print(f"raw pipe: median {floor:.0f} us of {ROUNDS * CALLS} calls")
    for name, median in medians.items():
        print(f"{name}: {median:.0f} us, adds {median - floor:.0f} us (target {TARGET_US})")
    return int(max(medians.values()) - floor > TARGET_US)


if __name__ == "__main__":
    sys.exit(main())
