"""Presets, keys, proxies and pauses as pure data. Nothing here opens a connection."""

import pytest

from titled.protocol.settings import ModelSettings
from titled.providers.model.pause import Pause
from titled.providers.model.responses import Fault, read_response
from titled.providers.model.target import target_of

KEYS = {f"{name}_API_KEY": name for name in ("OPENAI", "ANTHROPIC", "GEMINI", "DEEPSEEK", "MY")}


def target(url, environ=KEYS, **settings):
    return target_of(ModelSettings(base_url=url, **settings), environ)


@pytest.mark.parametrize(
    ("url", "preset", "key"),
    [
        ("https://api.openai.com/v1", "openai", "OPENAI"),
        ("HTTPS://API.OpenAI.com/v1/", "openai", "OPENAI"),
        ("http://api.openai.com/v1", "openai", ""),
        ("https://api.openai.com.example/v1", "generic", ""),
        ("https://example.test/api.openai.com", "generic", ""),
        ("https://mine.openai.azure.com/openai/v1", "azure", ""),
        ("https://api.anthropic.com/v1", "anthropic", "ANTHROPIC"),
        ("https://generativelanguage.googleapis.com/v1beta/openai/", "gemini", "GEMINI"),
        ("https://api.deepseek.com", "deepseek", "DEEPSEEK"),
        ("https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "dashscope", ""),
        ("https://openrouter.ai/api/v1", "openrouter", ""),
        ("http://localhost:11434/v1", "ollama", ""),
        ("http://localhost:8080/v1", "llama.cpp", ""),
        ("http://gpu.test:8000/v1", "vllm", ""),
        ("http://[::1]:1234/v1", "lmstudio", ""),
    ],
)
def test_url_decides_preset_and_key(url, preset, key):
    found = target(url)
    assert (found.preset, found.key) == (preset, key)


def test_naming_a_preset_does_not_move_its_key():
    assert target("https://gateway.test/v1", endpoint="openai").key == ""


def test_named_variable_replaces_the_vendors():
    assert target("https://api.openai.com/v1", api_key_env="MY_API_KEY").key == "MY"
    assert target("https://api.openai.com/v1", api_key_env="UNSET").key == ""


@pytest.mark.parametrize(
    ("url", "no_proxy", "proxied"),
    [
        ("https://models.test", "", True),
        ("http://models.test", "", False),
        ("https://localhost", "", False),
        ("https://127.0.0.1:9", "", False),
        ("https://a.models.test", "other.test, .models.test", False),
        ("https://mymodels.test", "models.test", True),
        ("https://models.test:444", "models.test:444", False),
        ("https://10.1.2.3", "10.0.0.0/8", False),
        ("https://models.test", "*", False),
    ],
)
def test_proxy_variables(url, no_proxy, proxied):
    found = target(url, {"HTTPS_PROXY": "proxy.test:3128", "no_proxy": no_proxy})
    assert found.proxy == ("http://proxy.test:3128" if proxied else None)


@pytest.mark.parametrize(
    ("header", "body", "seconds"),
    [
        ("86400", b"", 86400),
        ("Wed, 21 Oct 2015 07:28:00 GMT", b"", 0),
        ("soon", b"", None),
        ("", b'[{"error": {"details": [{"retryDelay": "37s"}]}}]', 37),
    ],
)
def test_wait_that_an_endpoint_asks_for(header, body, seconds):
    assert read_response(429, {"retry-after": header}, body).retry_after == seconds


def test_pause_doubles_up_to_ten_minutes_and_an_answer_resets_it():
    pause, now, waits = Pause(), 1, []
    for _ in range(8):
        for session in "abcd":  # calls that fail together count once
            pause.failed(Fault(429, ""), session, now)
        waits.append(pause.remaining(now))
        now += waits[-1]
    assert waits == [15, 30, 60, 120, 240, 480, 600, 600]
    pause.answered(sent=now)
    pause.failed(Fault(429, ""), "a", now)
    assert pause.remaining(now) == 15


def test_answer_to_an_earlier_call_does_not_end_a_pause():
    pause = Pause()
    pause.failed(Fault(429, "", retry_after=60), "a", now=10)
    pause.answered(sent=9)
    assert pause.remaining(10) == 60
