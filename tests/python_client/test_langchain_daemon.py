"""The daemon behind the middleware: shared, misconfigured, missing, killed or frozen."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import eventually
from python_client.chat_models import BETTER, PROMPT, HeldModel, both, client_of, kind
from titled_client import process
from titled_client.langchain import TitleMiddleware, link


def test_a_middleware_for_each_request_shares_one_daemon(serve, monkeypatch):
    monkeypatch.setattr(link, "FOLLOWED_THREADS", 8)

    def request(n):
        server = serve(model=(model := HeldModel()))
        model.release(f"Login test {n}")
        server.say(PROMPT, thread=f"t{n}")
        server.announced(f"Login test {n}", f"t{n}")
        return server.middleware._link()

    # In pairs: a request that others overtook would be forgotten before its title came.
    with ThreadPoolExecutor(2) as pool:
        [shared] = {used for n in range(0, 12, 2) for used in pool.map(request, (n, n + 1))}
    assert len(shared._owners) == 8


def test_nothing_is_stored_or_titled_when_titled_is_disabled(serve, model, monkeypatch):
    monkeypatch.setenv("TITLED_DISABLE", "1")
    server = serve(model=model)
    assert server.say(PROMPT) is None
    assert client_of(server).list_sessions().sessions == []


@pytest.mark.parametrize(
    ("options", "named"),
    [({"max_words": 0}, "maxWords"), ({"settings": {"styl": "kebab"}}, "styl"), ({"x": 1}, "`x`")],
)
def test_bad_settings_are_refused_at_once(options, named):
    with pytest.raises((ValueError, TypeError), match=named):
        TitleMiddleware(**options)


def test_a_bad_template_is_named_in_the_log(serve, model, caplog):
    assert serve(model=model, prompt_template="Name {this}").say(PROMPT) is None
    eventually(lambda: "model.promptTemplate" in caplog.text)


@both
def test_a_missing_daemon_costs_only_the_title(serve, caplog):
    server = serve(command=["/no/such/titled"])
    assert [server.say(PROMPT), server.say("Go on", title="Mine")] == [None, "Mine"]
    eventually(lambda: "cannot start /no/such/titled" in caplog.text)


def test_a_killed_daemon_is_replaced_and_has_its_provider_again(serve, model):
    server = serve(model=model)
    first, client = server.say(PROMPT), client_of(server)
    model.called()
    os.kill(client.status().pid, signal.SIGKILL)
    eventually(lambda: not client.connected)
    assert server.say("Go on") == first
    model.called()
    model.release(BETTER)
    model.release(BETTER)
    server.announced(BETTER)


@both
def test_a_frozen_daemon_is_waited_for_once(serve, caplog):
    server = serve(wait=0.05)
    pid = client_of(server).status().pid
    os.kill(pid, signal.SIGSTOP)
    try:
        assert [server.say(PROMPT, thread=thread) for thread in "tuv"] == [None] * 3
    finally:
        os.kill(pid, signal.SIGCONT)
    assert caplog.text.count("no answer from titled") == 1
    patient = serve()
    assert "login" in eventually(lambda: patient.say("Go on")).lower()
    assert kind(patient) == "fallback"


def test_a_daemon_that_stays_frozen_is_replaced(serve, monkeypatch):
    monkeypatch.setattr(link, "FROZEN_SECONDS", 2)
    monkeypatch.setattr(process, "EXIT_SECONDS", 0.1)
    server = serve()
    os.kill(client_of(server).status().pid, signal.SIGSTOP)
    assert server.say(PROMPT) is None
    assert "login" in eventually(lambda: server.say("Go on")).lower()
