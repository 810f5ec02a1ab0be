"""Consent, keys, the audit trail, deadlines and pauses, through the daemon."""

import shutil
import sqlite3
import ssl
import subprocess
import sys
import time
from contextlib import closing

import pytest

from harness import DEADLINE, TITLED, RpcFailure, assistant, eventually, refused, require_host, user
from model.calling import ASKED, GOOD, KEY, REQUEST, RESULT, TITLE, ask, outcomes, rebuilt
from model.endpoint import HOLD, Endpoint, Reply, refuses, says

INVALID_PARAMS = -32602


def running_calls(daemon):
    daemon.settle()
    return daemon.call("server/status")["runningCalls"]


# Consent


def test_nothing_is_sent_until_endpoint_and_model_are_named(serve, client):
    endpoint = serve(GOOD)
    environ = {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": endpoint.url}
    for model in ({}, {"name": "small"}, {"followRoute": True}, {"baseUrl": endpoint.url}):
        daemon = client(environ, model=model)
        daemon.append("s", ASKED, route={"provider": "host", "model": "main"})
        with refused("no_model"):
            daemon.refresh("s", requireProvider=True).result()
    assert endpoint.requests == []


def test_route_is_followed_only_where_no_model_is_named(serve, client):
    endpoint = serve(GOOD)
    route = {"provider": "host", "model": "main"}
    following = client(model={"baseUrl": endpoint.url, "followRoute": True})
    with refused("no_model"):
        ask(following, "no route").result()
    ask(following, "a", route=route).result()
    ask(client(model=endpoint.settings(followRoute=True)), "b", route=route).result()
    assert [request.body["model"] for request in endpoint.requests] == ["main", "small"]


@pytest.mark.parametrize("named", [False, True])
def test_openai_is_imported_only_for_a_call(serve, spawn, tmp_path, named):
    with open(tmp_path / "imports", "w") as imports:
        command = [sys.executable, "-X", "importtime", TITLED, "serve"]
        daemon = spawn(command=command, stderr=imports)
    daemon.initialize(model=serve(GOOD).settings(name="small" if named else None))
    daemon.append("s", ASKED)
    daemon.refresh("s").result()
    daemon.stop()
    assert (" openai\n" in (tmp_path / "imports").read_text()) == named


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("baseUrl", "localhost:11434"),
        ("baseUrl", "http://localhost:port/v1"),
        ("baseUrl", f"http://me:{KEY}@localhost/v1"),
        ("baseUrl", f"http://localhost/v1?api-key={KEY}"),
        ("endpoint", "olama"),
        ("apiKeyEnv", KEY),
        ("promptTemplate", "Name this"),
        ("promptTemplate", "{conversation} {mood}"),
        ("promptTemplate", "{conversation.__class__}"),
        ("promptTemplate", "{conversation:>99999999}"),
        ("promptTemplate", '{conversation} as {"title": "..."}'),
        ("promptTemplate", "{conversation} {"),
        ("extraBody", {"messages": []}),
        ("extraBody", {"model": "main"}),
        ("extraBody", {"stream": True}),
        ("extraBody", {"api_key": KEY}),
    ],
)
def test_bad_setting_is_refused_by_name(client, name, value):
    with pytest.raises(RpcFailure, match=f"model.{name}") as failure:
        client(model={name: value})
    assert failure.value.code == INVALID_PARAMS
    assert KEY not in failure.value.message


# Keys


def test_openai_variables_are_not_read(serve, start):
    endpoint, elsewhere = serve(GOOD), serve(GOOD)
    names = ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID")
    environ = dict.fromkeys(names, KEY) | {
        "OPENAI_CUSTOM_HEADERS": f"X-Secret: {KEY}\nAuthorization: Bearer {KEY}",
        "OPENAI_BASE_URL": elsewhere.url,
        "HTTP_PROXY": elsewhere.url,
    }
    ask(start(environ, model=endpoint.settings(endpoint="openai"))).result()
    headers = endpoint.request().headers
    assert "authorization" not in headers
    assert KEY not in str(headers)
    assert elsewhere.requests == []


def test_each_caller_sends_its_own_key(serve, client):
    endpoint = serve(GOOD)
    for key, preset in [("one\n", None), ("two", None), ("three", "azure")]:
        model = endpoint.settings(apiKeyEnv="MY_KEY", endpoint=preset)
        ask(client({"MY_KEY": key}, model=model), key).result()
    sent = [(r.headers.get("authorization"), r.headers.get("api-key")) for r in endpoint.requests]
    assert sent == [("Bearer one", None), ("Bearer two", None), (None, "three")]


@pytest.mark.parametrize(("key", "words"), [("", "MY_KEY is not set"), ("a\nb", "MY_KEY holds")])
def test_unusable_key_stops_the_call(serve, client, key, words):
    endpoint = serve(GOOD)
    with refused("model_error", words):
        ask(client({"MY_KEY": key}, model=endpoint.settings(apiKeyEnv="MY_KEY"))).result()
    assert endpoint.requests == []


def test_echoed_key_is_kept_nowhere(serve, spawn, tmp_path):
    echoes = [refuses(f"Bad: {KEY[:14]}***", 401), refuses(f"{KEY} is banned", 403), says(KEY)]
    daemon = spawn({"MY_KEY": KEY, "OPENAI_LOG": "debug"}, stderr=subprocess.PIPE)
    daemon.initialize(model=serve(*echoes).settings(apiKeyEnv="MY_KEY"))
    told = []
    for _ in echoes:
        with pytest.raises(RpcFailure) as failure:
            ask(daemon).result()
        told.append(failure.value.message)
    assert "refused the API key in MY_KEY" in told[0]
    told += daemon.events("s")
    daemon.stop()
    with daemon.process.stderr as errors:
        assert KEY[:14] not in f"{told} {errors.read()}"


def test_redirect_is_not_followed(serve, client):
    elsewhere = serve(GOOD)
    moved = serve(Reply({}, 307, {"Location": f"{elsewhere.url}/chat/completions"}))
    with refused("model_error", "redirects"):
        ask(client(model=moved.settings())).result()
    assert elsewhere.requests == []


def test_callers_proxy_is_used(serve, client):
    proxy = serve(GOOD)
    environ = {"http_proxy": proxy.url.removesuffix("/v1")}
    ask(client(environ, model=proxy.settings(baseUrl="http://models.invalid/v1"))).result()
    assert proxy.request().path == "http://models.invalid/v1/chat/completions"


def test_certificate_is_checked_against_the_callers_authorities(client, tmp_path, monkeypatch):
    openssl, pem = require_host(shutil.which("openssl"), "openssl"), tmp_path / "server.pem"
    recipe = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    made = subprocess.run([openssl, *recipe.split(), "-keyout", "-"], capture_output=True)
    pem.write_bytes(made.stdout)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    endpoint = Endpoint(GOOD)
    endpoint.socket = context.wrap_socket(endpoint.socket, server_side=True)
    with endpoint:
        model = endpoint.settings(baseUrl=endpoint.url.replace("http", "https"))
        with refused("model_error", "certificate"):
            ask(client(model=model)).result()
        monkeypatch.chdir(tmp_path)  # the daemon works in another folder
        assert ask(client({"SSL_CERT_FILE": pem.name}, model=model)).result()["title"] == TITLE


def test_unusable_proxy_is_named_without_its_password(serve, client):
    model = {"name": "small", "baseUrl": "http://models.invalid/v1"}
    with pytest.raises(RpcFailure, match="proxy variables") as failure:
        ask(client({"HTTP_PROXY": f"gopher://me:{KEY}@127.0.0.1"}, model=model)).result()
    assert KEY not in failure.value.message


# Audit


def test_automatic_title_and_its_trail(serve, client):
    endpoint = serve(GOOD)
    daemon = client(model=endpoint.settings(), automatic="first-reply")
    daemon.append("s", "Hello", assistant("Hi there"))
    secret = "ghp_" + "FAKE0a1B" * 4 + "0000"
    [seq] = daemon.append("s", f"{ASKED} My token is {secret}")["seqs"]
    daemon.append("s", assistant("A vacuum holds the lock."), "A later prompt")
    snapshot = daemon.changed("s", TITLE)

    route = {"provider": "generic", "model": "small"}
    assert snapshot["source"] == {"kind": "provider", "provider": "model", "model": route}
    [request], [result] = daemon.events("s", REQUEST), daemon.events("s", RESULT)
    assert snapshot["messageSeqs"] == request["data"]["messageSeqs"] == [seq]
    assert result["data"].pop("durationMs") >= 0
    usage = {"inputTokens": 41, "outputTokens": 5}
    assert result["data"] == {"requestSeq": request["seq"], "outcome": "ok", "usage": usage}
    seen = endpoint.request().text
    assert ASKED in seen
    assert "A vacuum holds the lock." in seen
    assert not any(text in seen for text in (secret, "Hello", "A later prompt"))


def test_request_is_rebuilt_from_the_log_after_a_kill(serve, start):
    endpoint = serve(HOLD)
    model = endpoint.settings(endpoint="vllm", output="tool", extraBody={"seed": 7, "user": None})
    daemon = start(model=model)
    daemon.append("s", f'{ASKED} "每晚" 🙂\n' * 200)
    received = endpoint.request()
    daemon.kill()

    survivor = start()
    assert [rebuilt(event) for event in survivor.events("s", REQUEST)] == [received.body]
    assert outcomes(survivor) == []


def test_no_call_without_its_record(serve, spawn, tmp_path):
    endpoint, store = serve(GOOD), tmp_path / "refusing.db"
    daemon = spawn(store=store).initialize(model=endpoint.settings())
    with closing(sqlite3.connect(store)) as database:
        database.execute(
            f"CREATE TRIGGER full BEFORE INSERT ON events WHEN new.type = '{REQUEST}'"
            " BEGIN SELECT abs(-9223372036854775808); END"
        )
    with refused("store_error"):
        ask(daemon).result()
    assert endpoint.requests == []


def test_rejected_reply_keeps_the_title_and_counts_its_tokens(serve, client):
    daemon = client(model=serve(says("I'm sorry, but I can't help.")).settings())
    fallback = daemon.append("s", ASKED)["title"]
    assert "is a refusal" in daemon.warning()
    assert daemon.get("s") == fallback
    [result] = daemon.events("s", RESULT)
    assert result["data"]["outcome"] == "invalid_result"
    assert result["data"]["usage"]["inputTokens"] == 41


def test_request_stays_small_however_long_the_session(serve, client):
    endpoint = serve(GOOD)
    daemon = client(model=endpoint.settings())
    turns = [speak(f"Step {n}. " + ASKED * 40) for n in range(300) for speak in (user, assistant)]
    daemon.call("session/import", sessionId="long", messages=turns)
    daemon.refresh("long").result()
    seen = endpoint.request().text
    assert "Step 299." in seen
    assert "Step 289." not in seen
    assert len(seen.encode()) < 1600


# Deadline, cancellation and concurrency


def test_trickling_reply_does_not_put_off_the_deadline(serve, client):
    def blank_lines():
        while True:
            yield b"\n"
            time.sleep(0.02)

    ask(client(model=serve(GOOD).settings()), "loads openai").result()
    endpoint = serve(Reply(blank_lines()))
    daemon = client(model=endpoint.settings(), timeoutMs=3000)  # the request must leave in time
    with refused("timeout"):
        ask(daemon).result()
    assert endpoint.request().closed.wait(DEADLINE)
    assert outcomes(daemon) == ["timeout"]


@pytest.mark.parametrize("how", ["rename", "close", "cancel"])
def test_cancelling_closes_the_connection(serve, client, how):
    endpoint = serve(HOLD)
    daemon = client(model=endpoint.settings())
    pending = ask(daemon)
    request = endpoint.request()
    {
        "rename": lambda: daemon.rename("s", "Mine"),
        "close": lambda: daemon.call("session/close", sessionId="s"),
        "cancel": pending.cancel,
    }[how]()
    assert request.closed.wait(DEADLINE)
    eventually(lambda: outcomes(daemon) == ["cancelled"])


def test_exit_during_a_call_logs_its_result(serve, start):
    endpoint = serve(HOLD)
    daemon = start(model=endpoint.settings())
    daemon.append("s", ASKED)
    endpoint.request()
    assert daemon.end_input() == 0
    assert outcomes(start()) == ["cancelled"]


def test_concurrency_is_shared_between_connections(serve, client):
    endpoint = serve(HOLD)
    one, two = (client(model=endpoint.settings(concurrency=2)) for _ in range(2))
    for session in "ab":
        one.append(session, ASKED)
    first, _ = endpoint.request(), endpoint.request()
    two.append("c", ASKED)
    assert (running_calls(two), two.events("c", REQUEST)) == (3, [])
    first.answer(GOOD)
    endpoint.request().answer(GOOD)
    two.changed("c", TITLE)


def test_requests_are_served_while_200_calls_hang(serve, start):
    endpoint = serve(HOLD)
    daemon = start(model=endpoint.settings(concurrency=200), timeoutMs=100_000)
    for number in range(200):
        daemon.append(str(number), ASKED)
    for _ in range(200):
        endpoint.request()
    assert daemon.rename("0", "Mine") == daemon.get("0")
    eventually(lambda: running_calls(daemon) == 199)


# Pauses


def expect_paused(daemon):
    daemon.append("later", ASKED)
    assert running_calls(daemon) == 0
    assert [event["type"] for event in daemon.events("later")] == ["user/message", "session/title"]


@pytest.mark.parametrize(
    "reply",
    [
        refuses("Slow down", 429),
        refuses("Slow down", 429, {"Retry-After": "86400"}),
        refuses("Slow down", 200, code=429),
        refuses("Loading", 503, {"Retry-After": "60"}),
    ],
)
def test_rate_limit_pauses_automatic_calls_but_not_a_refresh(serve, client, reply):
    endpoint = serve(reply, GOOD)
    daemon = client(model=endpoint.settings())
    daemon.append("s", ASKED)
    daemon.warning()
    expect_paused(client(model=endpoint.settings()))

    daemon.refresh("s").result()
    daemon.append("later", "And again")
    daemon.changed("later", TITLE)


def test_calls_waiting_for_a_slot_are_paused_too(serve, client):
    endpoint = serve(HOLD)
    daemon = client(model=endpoint.settings(concurrency=1))
    for session in "abc":
        daemon.append(session, ASKED)
    endpoint.request().answer(refuses("Slow down", 429))
    assert sorted("paused" in daemon.warning() for _ in "abc") == [False, True, True]
    assert len(endpoint.requests) == 1


def test_dead_endpoint_is_paused(client):
    with Endpoint(GOOD) as gone:
        daemon = client(model=gone.settings())
    daemon.append("s", ASKED)
    assert "cannot connect to 127.0.0.1" in daemon.warning()
    expect_paused(daemon)


def test_errors_pause_once_three_sessions_have_met_them(serve, client):
    endpoint = serve(refuses("Broken", 500))
    daemon = client(model=endpoint.settings())
    for session in "aaabc":
        daemon.append(session, ASKED)
        assert "Broken" in daemon.warning()
    expect_paused(daemon)
