"""Each way in which endpoints differ, through the daemon, against a server that has that quirk."""

import gzip
import itertools
import json

import pytest

from harness import refused
from model.calling import GOOD, REQUEST, TITLE, ask, outcomes, rebuilt
from model.endpoint import Reply, refuses, says

AS_JSON = json.dumps({"title": TITLE})
CALLED = says(None, tool_calls=[{"function": {"name": "set_title", "arguments": AS_JSON}}])
ALL_THINKING = says("", "length", reasoning_content="First, the user")
NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False, "thinking": False}}
STEADY = {"temperature": 0.2}


def parameters(request):
    return {
        name: value for name, value in request.body.items() if name not in ("model", "messages")
    }


@pytest.mark.parametrize(
    ("preset", "name", "sent"),
    [
        ("generic", "m", {"max_tokens": 512}),
        ("openai", "gpt-5-mini", {"max_completion_tokens": 512, "reasoning_effort": "none"}),
        ("openai", "gpt-4.1-mini", {"max_completion_tokens": 512}),
        ("azure", "m", {"max_tokens": 512, "reasoning_effort": "none"}),
        ("anthropic", "m", {"max_tokens": 512, "thinking": {"type": "disabled"}}),
        ("gemini", "m", {"max_tokens": 512, "reasoning_effort": "none"}),
        ("deepseek", "m", {"max_tokens": 512, "thinking": {"type": "disabled"}}),
        ("dashscope", "m", {"max_tokens": 512, "enable_thinking": False}),
        ("openrouter", "m", {"max_tokens": 512, "reasoning": {"enabled": False}}),
        ("ollama", "m", {"max_tokens": 512, "reasoning_effort": "none", **STEADY}),
        ("llama.cpp", "m", {"max_tokens": 96, **NO_THINKING, **STEADY}),
        ("vllm", "m", {"max_tokens": 512, **NO_THINKING, **STEADY}),
        ("lmstudio", "m", {"max_tokens": 2048, **STEADY}),
    ],
)
def test_first_request_of_each_preset(serve, client, preset, name, sent):
    endpoint = serve(GOOD)
    snapshot = ask(client(model=endpoint.settings(endpoint=preset, name=name))).result()
    assert parameters(endpoint.request()) == sent
    assert snapshot["source"]["model"] == {"provider": preset, "model": name}


def has(field, *values):
    return lambda body: field in body and (not values or body[field] in values)


def format_is(kind):
    return lambda body: body.get("response_format", {}).get("type") == kind


def gemini(message):
    return Reply([{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}], 400)


# The settings, which requests the server refuses and how, and the attempts that a title then takes.
QUIRKS = {
    "max_tokens refused, naming both": (
        {},
        has("max_tokens"),
        refuses("Use 'max_completion_tokens' instead of 'max_tokens'.", param="max_tokens"),
        2,
    ),
    "max_completion_tokens refused, param null": (
        {"endpoint": "openai"},
        has("max_completion_tokens"),
        refuses("Unrecognized request argument supplied: max_completion_tokens", param=None),
        2,
    ),
    "cap too large": (
        {},
        lambda body: body["max_tokens"] > 200,
        refuses("'max_tokens' is too large: this model's context length is 512"),
        2,
    ),
    "temperature refused": (
        {"extraBody": {"temperature": 0}},
        has("temperature"),
        refuses("Only the default (1) value is supported.", param="temperature"),
        2,
    ),
    "reasoning_effort unknown": (
        {"endpoint": "openai"},
        has("reasoning_effort"),
        refuses("Unrecognized request argument supplied: reasoning_effort"),
        2,
    ),
    "only some efforts": (
        {"endpoint": "openai"},
        has("reasoning_effort", "none", "minimal"),
        refuses("Supported values are: 'low' and 'high'.", param="reasoning_effort"),
        3,
    ),
    "unknown field, in an array": (
        {"endpoint": "openrouter"},
        has("reasoning"),
        gemini('Invalid JSON payload received. Unknown name "reasoning": Cannot find field.'),
        2,
    ),
    "complaint that names nothing": (
        {"endpoint": "gemini"},
        has("reasoning_effort", "none"),
        gemini("Request contains an invalid argument."),
        2,
    ),
    "reasoning is mandatory": (
        {"endpoint": "openrouter"},
        lambda body: body.get("reasoning") != {"effort": "low"},
        refuses("Reasoning is mandatory for this endpoint and cannot be disabled.", code=400),
        2,
    ),
    "complaint passed on by a gateway": (
        {},
        has("max_tokens"),
        refuses("Provider returned error", 200, code=400, metadata={"raw": "no max_tokens here"}),
        2,
    ),
    "effort refused as `think`": (
        {"endpoint": "ollama"},
        has("reasoning_effort", "none"),
        refuses('invalid think value: "none"', type="api_error"),
        2,
    ),
    "thinking must be off": (
        {},
        lambda body: body.get("enable_thinking") is not False,
        refuses("parameter.enable_thinking must be set to false for non-streaming calls"),
        2,
    ),
    "thinking must be on": (
        {"endpoint": "dashscope"},
        has("enable_thinking"),
        refuses("The value of the enable_thinking parameter is restricted to True."),
        2,
    ),
    "flat error": (
        {"endpoint": "vllm"},
        has("chat_template_kwargs"),
        Reply({"object": "error", "message": "extra_forbidden: chat_template_kwargs"}, 400),
        2,
    ),
    "refusal as a 500": (
        {"output": "tool"},
        has("tools"),
        refuses("Unsupported param: tools", 500, code=500),
        2,
    ),
    "forced tool refused while thinking": (
        {"output": "tool"},
        has("tool_choice"),
        refuses("Thinking mode does not support this tool_choice"),
        3,
    ),
    "tool_choice object refused, in a string": (
        {"output": "tool"},
        lambda body: isinstance(body["tool_choice"], dict),
        Reply(
            {"error": "Invalid tool_choice type: 'object'. Supported: none, auto, required"}, 400
        ),
        2,
    ),
    "json_schema refused": (
        {"output": "json_schema"},
        format_is("json_schema"),
        refuses("This response_format type is unavailable now"),
        2,
    ),
    "JSON mode refused": (
        {"output": "json_schema", "endpoint": "deepseek"},
        format_is("json_object"),
        refuses("Json mode response is not supported when enable_thinking is true"),
        2,
    ),
    "no system role": (
        {},
        lambda body: body["messages"][0]["role"] == "system",
        refuses("System role not supported"),
        2,
    ),
    "thinking fills the cap": ({}, lambda body: body["max_tokens"] < 2000, ALL_THINKING, 2),
    "hidden thinking fills the cap": (
        {"endpoint": "gemini"},
        lambda body: body["max_tokens"] < 2000,
        says(None, "length"),
        2,
    ),
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_adapts_and_remembers(serve, client, quirk):
    settings, offends, refusal, attempts = QUIRKS[quirk]
    endpoint = serve(lambda request: refusal if offends(request.body) else GOOD)
    daemon = client(model=endpoint.settings(**settings))
    assert ask(daemon).result()["title"] == TITLE
    assert [rebuilt(e) for e in daemon.events("s", REQUEST)] == [r.body for r in endpoint.requests]
    assert [outcome == "ok" for outcome in outcomes(daemon)] == [False] * (attempts - 1) + [True]

    ask(client(model=endpoint.settings(**settings)), "next").result()
    assert len(endpoint.requests) == attempts + 1


def test_each_model_learns_for_itself(serve, client):
    def step(request):
        picky = request.body["model"] == "picky" and "max_tokens" in request.body
        return refuses("Unsupported parameter: 'max_tokens'") if picky else GOOD

    endpoint = serve(step)
    daemon = client(model={"baseUrl": endpoint.url, "followRoute": True})
    for model in ("picky", "easy"):
        ask(daemon, model, route={"provider": "host", "model": model}).result()
    assert ["max_tokens" in request.body for request in endpoint.requests] == [True, False, True]


def test_change_that_did_not_help_is_forgotten(serve, client):
    endpoint = serve(*[refuses("max_tokens or max_completion_tokens, who knows")] * 2, GOOD)
    daemon = client(model=endpoint.settings())
    with refused("model_error", "who knows"):
        ask(daemon).result()
    daemon.refresh("s").result()
    assert parameters(endpoint.requests[2]) == {"max_tokens": 512}


def test_restriction_in_extra_body_is_never_dropped(serve, client):
    endpoint = serve(refuses("Unknown field: provider"))
    with refused("model_error", "Unknown field: provider"):
        ask(client(model=endpoint.settings(extraBody={"provider": {"zdr": True}}))).result()
    assert len(endpoint.requests) == 1


def test_own_thinking_switch_replaces_the_presets(serve, client):
    endpoint = serve(GOOD)
    own = {"reasoning_effort": "low"}
    ask(client(model=endpoint.settings(endpoint="deepseek", extraBody=own))).result()
    assert parameters(endpoint.request()) == {"max_tokens": 512, **own}


def test_unknown_server_that_thinks_is_told_to_stop(serve, client):
    endpoint = serve(says(f"<think>Hm.</think>{TITLE}"))
    daemon = client(model=endpoint.settings())
    ask(daemon).result()
    daemon.refresh("s").result()
    first, second = map(parameters, endpoint.requests)
    assert second == {**first, "reasoning_effort": "none", **NO_THINKING}


def test_guessed_switches_are_withdrawn_on_any_complaint(serve, client):
    thoughtful = says(TITLE, reasoning="Hm.")
    endpoint = serve(lambda r: refuses("No") if "reasoning_effort" in r.body else thoughtful)
    daemon = client(model=endpoint.settings())
    for session in "abc":
        ask(daemon, session).result()
    assert [len(parameters(request)) for request in endpoint.requests] == [1, 3, 1, 1]


def test_server_on_another_port_is_recognised(serve, client):
    endpoint = serve(Reply(GOOD.body, headers={"Server": "llama.cpp"}))
    daemon = client(model=endpoint.settings())
    ask(daemon).result()
    assert daemon.refresh("s").result()["source"]["model"]["provider"] == "llama.cpp"


@pytest.mark.parametrize(("settings", "caps"), [({}, [512, 4096]), ({"maxTokens": 30}, [30])])
def test_cap_grows_once_and_never_past_the_setting(serve, client, settings, caps):
    endpoint = serve(ALL_THINKING)
    with refused("invalid_result", "model.maxTokens"):
        ask(client(model=endpoint.settings(**settings))).result()
    assert [request.body["max_tokens"] for request in endpoint.requests] == caps


@pytest.mark.parametrize(
    ("settings", "reply", "asks"),
    [
        ({"output": "tool"}, CALLED, lambda b: b["tool_choice"]["function"]["name"] == "set_title"),
        ({"output": "tool", "endpoint": "llama.cpp"}, GOOD, has("tool_choice", "required")),
        ({"output": "tool", "endpoint": "lmstudio"}, CALLED, has("tool_choice", "required")),
        ({"output": "tool", "endpoint": "ollama"}, CALLED, lambda b: "tool_choice" not in b),
        ({"output": "json_schema"}, says(AS_JSON), format_is("json_schema")),
        ({"output": "json_schema"}, says("", reasoning_content=AS_JSON), format_is("json_schema")),
        ({"output": "json_schema", "endpoint": "anthropic"}, GOOD, format_is("json_schema")),
    ],
)
def test_forms_of_output(serve, client, settings, reply, asks):
    endpoint = serve(reply)
    assert ask(client(model=endpoint.settings(**settings))).result()["title"] == TITLE
    assert asks(endpoint.request().body)


@pytest.mark.parametrize("finished", [True, False])
def test_model_that_only_streams(serve, client, finished):
    deltas = [{"reasoning_content": "Hm"}, {"content": TITLE[:9]}, {"content": TITLE[9:]}]
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    chunks += [{"choices": [{"delta": {}, "finish_reason": "stop"}]}] * finished
    stream = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks).encode()
    endpoint = serve(
        refuses("This model only support stream mode, please enable the stream parameter"),
        Reply(stream, headers={"Content-Type": "text/event-stream"}),
    )
    pending = ask(client(model=endpoint.settings()))
    if finished:
        assert pending.result()["title"] == TITLE
    else:
        with refused("invalid_result", "cut off"):
            pending.result()
    assert endpoint.requests[1].body["stream"] is True


@pytest.mark.parametrize(
    "reply",
    [
        Reply(iter([b"\n", b"\n\n", json.dumps(GOOD.body).encode()])),
        Reply(gzip.compress(json.dumps(GOOD.body).encode()), headers={"Content-Encoding": "gzip"}),
        Reply({**GOOD.body, "usage": {"prompt_tokens": None}, "error": None}),
    ],
    ids=["blank lines first", "compressed", "nulls"],
)
def test_odd_but_good_bodies(serve, client, reply):
    assert ask(client(model=serve(reply).settings())).result()["title"] == TITLE


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (refuses("Upstream is down", 200, code=502), "HTTP 502: Upstream is down"),
        (Reply({"choices": [{**GOOD.body["choices"][0], "error": "Lost it"}]}), "Lost it"),
        (refuses("Add credits", 402), "out of credit"),
        (refuses("The prompt was filtered", code="content_filter", param="prompt"), "filtered"),
        (refuses("No such model", 404), "check model.name"),
        (refuses("\x1b[2JBad\nthings", 500), "HTTP 500: Bad things"),
        (Reply(b"<html>Sign in</html>"), "not a chat completion"),
        (Reply({"choices": []}), "not a chat completion"),
        (Reply(b"[" * 100_000), "not a chat completion"),
        (Reply(b"not gzip", headers={"Content-Encoding": "gzip"}), "failed"),
        (Reply(iter([b"{"]), headers={"Content-Length": "99"}), "failed"),
        (Reply(itertools.repeat(b" " * 65_536)), "larger than 2 MiB"),
        (Reply(itertools.repeat(b" " * 65_536), 500), "larger than 2 MiB"),
        (Reply(gzip.compress(bytes(2**22)), headers={"Content-Encoding": "gzip"}), "larger than"),
    ],
)
def test_fault_is_explained_and_not_retried(serve, client, reply, words):
    endpoint = serve(reply)
    daemon = client(model=endpoint.settings())
    with refused("model_error", words):
        ask(daemon).result()
    assert (len(endpoint.requests), outcomes(daemon)) == (1, ["model_error"])
    assert daemon.get("s")["source"] == {"kind": "fallback"}


@pytest.mark.parametrize(
    ("suffix", "path"),
    [
        ("/", "/v1/chat/completions"),
        ("/chat/completions", "/v1/chat/completions"),
        ("/d?api-version=2024-10-21", "/v1/d/chat/completions?api-version=2024-10-21"),
    ],
)
def test_base_url_as_people_write_it(serve, client, suffix, path):
    endpoint = serve(GOOD)
    ask(client(model=endpoint.settings(baseUrl=endpoint.url + suffix))).result()
    assert endpoint.request().path == path
