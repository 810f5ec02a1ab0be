import asyncio
import sys
import threading
from queue import SimpleQueue

import pytest

from harness import DEADLINE, assistant, user
from titled_client import AsyncClient, GenerateResult, RequestFailed, Route, TokenUsage

PROMPT = user("Fix the login test")


def next_change(client, kind):
    titles = SimpleQueue()
    client.on_change(lambda change: change.title.source.kind == kind and titles.put(change.title))
    return lambda: titles.get(timeout=DEADLINE)


def test_a_plain_function_that_returns_a_string_is_a_provider(client):
    provided = next_change(client, "provider")
    client.register(lambda request: request.replies[0].text.upper(), "first-reply", id="shout")
    seqs = client.append("s", [PROMPT, assistant("Cookie race")]).seqs
    title = provided()
    assert (title.title, title.source.provider) == ("COOKIE RACE", "shout")
    assert title.message_seqs == seqs[:1]


def test_a_provider_audits_its_call_through_the_client(client):
    route = Route("local", "tiny")

    def provider(request):
        id, seqs = request.session_id, [request.messages[0].seq]
        sent = client.record_request(id, "python", ["Name it"], seqs, parameters={"seed": 7})
        client.record_result(id, sent.seq, "ok", 5, TokenUsage(11, 3))
        return GenerateResult("Audited \ud800title", seqs, route)

    client.append("s", [PROMPT])
    client.register(provider)
    title = client.refresh("s")
    assert (title.title, title.source.model) == ("Audited title", route)
    assert client.events("s", type="session/title-llm-request").events[0].data["seed"] == 7
    assert client.usage().input_tokens == 11


def test_a_listener_may_wait_for_a_provider_that_waits_for_another(client):
    def provider(request):
        return "Inner" if request.session_id == "inner" else client.refresh("inner").title + " too"

    client.append("inner", [PROMPT])
    client.append("outer", [PROMPT])
    client.register(provider)
    done = SimpleQueue()
    client.on_change(lambda c: c.title.title == "Go" and done.put(client.refresh("outer")))
    client.rename("outer", "Go")
    assert done.get(timeout=DEADLINE).title == "Inner too"


def test_an_async_provider_of_the_blocking_client_awaits_aio(client):
    async def provider(request):
        with pytest.raises(RuntimeError, match=r"client\.aio"):
            client.get("s")
        return f"After {(await client.aio.get('s')).source.kind}"

    client.append("s", [PROMPT])
    client.register(provider)
    assert client.refresh("s").title == "After fallback"


def test_a_blocking_provider_is_told_of_cancellation_and_holds_nothing_up(client):
    requests, release = SimpleQueue(), threading.Event()
    client.register(lambda request: (requests.put(request), release.wait(DEADLINE), "Late")[-1])
    client.append("s", [PROMPT])
    request = requests.get(timeout=DEADLINE)
    assert not request.cancelled.is_set()
    client.rename("s", "Mine")
    assert request.cancelled.wait(DEADLINE)
    client.unregister("python")
    release.set()
    assert client.get("s").title == "Mine"


def test_a_failing_provider_fails_the_refresh_and_nothing_else(client):
    client.append("s", [PROMPT])
    for provider, said in [
        (lambda _: 1 / 0, "ZeroDivisionError"),
        (lambda _: None, "got NoneType"),
        (lambda _: sys.exit(3), "SystemExit"),
        (lambda _: next(iter(())), "StopIteration"),
        (lambda _: " ", "nothing visible"),
        (lambda _: GenerateResult(object(), [0]), "TypeError"),
    ]:
        client.register(provider)
        with pytest.raises(RequestFailed, match=said):
            client.refresh("s")
        client.unregister("python")
    assert client.get("s").source.kind == "fallback"


def test_a_refused_registration_keeps_the_first_provider(client):
    client.append("s", [PROMPT])
    client.register(lambda _: "First")
    with pytest.raises(RequestFailed) as failure:
        client.register(lambda _: "Second")
    assert (failure.value.reason, client.refresh("s").title) == ("provider_exists", "First")


@pytest.mark.anyio
@pytest.mark.parametrize("cause", ["rename", "the caller gives up", "close"])
async def test_an_async_provider_is_cancelled(store, cause):
    started, cancelled = asyncio.Event(), asyncio.Event()

    async def provider(request):
        started.set()
        try:
            await asyncio.Future()
        finally:
            cancelled.set()

    async with AsyncClient(store=store) as client, asyncio.timeout(DEADLINE):
        await client.append("s", [PROMPT])
        await client.register(provider)
        refresh = asyncio.create_task(client.refresh("s"))
        await started.wait()
        if cause == "rename":
            await client.rename("s", "Mine")
        elif cause == "close":
            await client.close()
        else:
            refresh.cancel()
        await cancelled.wait()
        [outcome] = await asyncio.gather(refresh, return_exceptions=True)
        assert isinstance(outcome, asyncio.CancelledError if refresh.cancelled() else Exception)
