"""append, suggest, get, rename, undo, refresh, log and usage."""

import json
import re

import pytest

from model.endpoint import HOLD, Endpoint, refuses, says

PROMPT = {"role": "user", "content": "Répare le bug de connexion"}
REPLY = {"role": "assistant", "content": "C'est fait."}


def model(endpoint, **more):
    return {"TITLED_MODEL_BASE_URL": endpoint.url, "TITLED_MODEL_NAME": "small", **more}


def test_append_reads_messages_however_they_were_saved(titled, client):
    lines = [json.dumps(message, ensure_ascii=False) for message in (PROMPT, REPLY)]
    forms = [
        "\n".join(lines),
        "\ufeff\r\n" + "\r\n\r\n".join(lines) + "\r\n",
        json.dumps([PROMPT, REPLY], indent=2),
        json.dumps({"model": "m", "messages": [PROMPT, REPLY]}),
    ]
    for number, text in enumerate(forms):
        assert titled("append", number, input=text).stdout == client.title(str(number)) + "\n"
        events = [e for e in client.events(str(number)) if e["type"].endswith("/message")]
        assert [e["data"]["text"] for e in events] == [PROMPT["content"], REPLY["content"]]


def test_append_takes_plain_text_and_places_the_session(titled, client, home):
    titled("append", "s", "--app", "mine", "--cwd", ".", input="[bug] login fails\n")
    titled("append", "s", "--role", "assistant", input='{"fixed": true}')
    assert client.events("s", "user/message")[0]["data"]["text"] == "[bug] login fails"
    assert client.events("s", "assistant/message")[0]["data"]["text"] == '{"fixed": true}'
    assert client.listed(app="mine", cwd=str(home)) == ["s"]
    assert "Skipped 1" in titled("append", "s", input='{"role":"system","content":"x"}').stderr


def test_append_refuses_what_it_cannot_read_and_stores_none_of_it(titled, client):
    good = json.dumps(PROMPT)
    for text, cause in [
        ("", "empty"),
        (good + '\n{"role": "user", "con', "line 2"),
        ("# my chat\n" + good, "line 1"),
        (good + '{"role": "user", "text": "hello"}', "message 2"),
        ('{"role": "user", "content": 5}', "content"),
        (json.dumps(PROMPT | {"time": 1_700_000_000}), "milliseconds"),
        ('{"a":' * 100_000, "not JSON"),
        (good.encode("utf-16"), "UTF-8"),
        (good.encode("utf-16-le"), "UTF-8"),
    ]:
        assert cause in titled("append", "s", input=text, status=1).stderr
    assert client.listed() == []


def test_suggest_stores_nothing(titled, client):
    expected = client.call("sessionTitle/suggest", messages=[PROMPT])
    assert titled("suggest", *PROMPT["content"].split()).stdout == expected["title"] + "\n"
    assert titled.json("suggest", "-", input=PROMPT["content"]) == [expected]
    assert "no prompt" in titled("suggest", " ", status=1).stderr
    assert client.listed() == []


def test_an_exact_id_beats_a_prefix_and_an_ambiguous_one_is_refused(titled, client, add):
    add("abc1", name="One")
    add("abc2x", name="Two")
    client.call("session/open", sessionId="abc2")
    assert titled("get", "abc1").stdout == "One\n"
    assert titled.json("get", "abc2x") == [client.get("abc2x")]
    assert "no title yet" in titled("get", "abc2", status=1).stderr
    assert "One" in titled("rename", "ab", "Which?", status=1).stderr
    assert "titled ls" in titled("get", "zz", status=1).stderr
    titled("rm", "", status=2)
    titled("rm", "abc2")
    assert titled("get", "abc2").stdout == "Two\n"


def test_rename_in_each_form_and_undo(titled, client, add):
    automatic = add("session")["title"]
    assert titled("rename", "s", "My", "own name").stdout == "My own name\n"
    titled("rename", "s", "--literal", status=2)
    titled("rename", "s", "Name", "--auto", status=2)
    assert "no model" in titled("rename", "s", "--auto", "--require-model", status=1).stderr
    titled("rename", "s", "", status=1)
    assert client.title("session") == "My own name"

    assert titled("rename", "s", "--", "--literal").stdout == "--literal\n"
    assert (
        titled.json("rename", "s", "--store", titled.store, "--", "--auto")[0]["title"] == "--auto"
    )
    assert titled("undo", "s").stdout == "--literal\n"

    kebab = titled.json("rename", "s")[0]
    assert kebab["source"] == {"kind": "user"}
    assert kebab["title"] == automatic.lower().replace(" ", "-")
    done = titled("rename", "s", "--auto")
    assert (done.stdout, done.stderr) == (automatic + "\n", "Named by the offline titler.\n")
    assert client.get("session")["source"] == {"kind": "fallback"}


def test_log_and_usage_show_what_the_model_saw_and_cost(titled, add):
    add("s")
    with Endpoint(says("Login repair")) as endpoint:
        assert "the model small" in titled("refresh", "s", env=model(endpoint)).stderr
        sent = endpoint.request().body["messages"]
    titled("rename", "s", "Mine")

    log = titled("log", "s").stdout
    said = ["the offline titler, from:", "Fix the login bug", "asked small", "41 tokens in"]
    said += ["Login repair", "the model small", "Mine", "by you"]
    assert re.search(".*".join(said), log, re.DOTALL)
    whole = " ".join(titled("log", "s", "--requests").stdout.split())
    for message in sent:
        assert " ".join(message["content"].split()) in whole
    assert len(whole) > len(log)
    assert len(titled.json("log", "s", "--requests")) == len(titled.json("log", "s")) + 1

    assert titled.json("usage") == [
        {"sessions": 1, "calls": 1, "failed": 0, "inputTokens": 41, "outputTokens": 5}
    ]
    assert titled("usage").stdout.split()[-3:] == ["Output", "tokens", "5"]


@pytest.fixture
def mixed(client, add):
    add("automatic")
    add("pinned", name="Mine")
    client.call("session/open", sessionId="empty")
    client.call(
        "session/import",
        sessionId="imported",
        app="a",
        messages=[PROMPT],
        title={"title": "Host's"},
    )


def test_refresh_all_asks_first_and_spares_names_and_imported_titles(titled, client, mixed):
    with Endpoint(says("From the model")) as endpoint:
        env = model(endpoint)
        question = titled("refresh", "--all", env=env, status=1).stderr
        assert "1 session to small at 127.0.0.1" in question and "--yes" in question
        assert endpoint.requests == []

        done = titled("refresh", "--all", "--yes", env=env)
        assert done.stdout == "1 retitled, 0 unchanged, 0 failed.\n"
        assert client.title("imported") == "Host's"
        titled("refresh", "--all", "-y", "--include-imported", "--remaining", env=env)
        assert len(endpoint.requests) == 2
    titled("refresh", "--all", "--yes")  # offline: it must not undo the model's work
    titles = [client.title(session) for session in ("automatic", "imported", "pinned")]
    assert titles == ["From the model", "From the model", "Mine"]


def test_refresh_all_keeps_a_rename_made_while_it_runs(titled, client, add, terminal):
    for session in ("queued", "asked"):
        add(session)
    with Endpoint(HOLD) as endpoint:
        terminal.start("titled refresh --all", model(endpoint, TITLED_MODEL_CONCURRENCY="1"))
        terminal.wait("Send 2 sessions")
        terminal.press("y", "Enter")
        endpoint.request()
        client.rename("queued", "Mine")
        client.rename("asked", "Mine too")
        terminal.wait("0 retitled, 2 unchanged", "exit 0")
        assert len(endpoint.requests) == 1
    assert (client.title("queued"), client.title("asked")) == ("Mine", "Mine too")


def test_refresh_all_gives_up_on_a_model_that_always_fails(titled, add):
    for number in range(20):
        add(f"s{number}")
    with Endpoint(refuses("wrong key", 401)) as endpoint:
        done = titled("refresh", "--all", "-y", "--json", env=model(endpoint), status=1)
    tally = json.loads(done.stdout)
    assert 10 <= tally["failed"] < 20 and tally["failed"] + tally["notTried"] == 20
    assert "--remaining" in done.stderr
