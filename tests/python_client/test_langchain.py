import asyncio
import os
import signal
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver

from harness import DEADLINE, assistant, eventually, user
from model.endpoint import Endpoint, says
from python_client.chat_models import HeldModel, Server
from titled_client import process
from titled_client.langchain import UNTITLED, TitleMiddleware, link
from titled_client.langchain import middleware as middleware_module

PROMPT = "Fix the flaky login test"
BETTER = "Login test flakiness"
both = pytest.mark.parametrize("run", [None, asyncio.run], ids=["sync", "async"])


@pytest.fixture
def run():
    return None


@pytest.fixture
def model():
    return HeldModel()


@pytest.fixture
def serve(store, run):
    """Starts a replica. All of a test's replicas share one checkpointer, unless told otherwise."""
    servers, saver = [], InMemorySaver()

    def serve(checkpointer=saver, **options):
        titles = SimpleQueue()
        defaults = {"store": store, "wait": DEADLINE, "on_title": lambda *news: titles.put(news)}
        servers.append(Server(TitleMiddleware(**defaults | options), checkpointer, titles, run))
        return servers[-1]

    yield serve
    for server in servers:
        server.middleware.close()


def client_of(server):
    return server.middleware._link()._connect()


def logged(server, type, thread="t"):
    return [event.data for event in client_of(server).events(thread, limit=1000, type=type).events]


def kind(server, thread="t"):
    return client_of(server).get(thread).source.kind


@both
def test_a_thread_gets_keeps_and_renames_its_title(serve, model):
    server = serve(model=model)
    first = server.say(PROMPT)
    assert "login" in first.lower()
    server.announced(first)
    model.called()
    assert server.say("Any news?") == first

    model.release(BETTER)
    server.announced(BETTER)
    assert server.say("And now?") == server.say("Thanks") == BETTER
    assert model.calls.empty()
    assert len(logged(server, "user/message")) == 4

    server.set_title("My own name")
    assert (server.say("Go on"), kind(server)) == ("My own name", "user")
    client_of(server).rename("t", "Named in titled")
    server.announced("Named in titled")
    assert server.say("Go on") == "Named in titled"

    server.set_title(first)
    assert (server.say("Back to the first"), kind(server)) == (first, "user")
    for blank in (None, " "):
        server.set_title(blank)
        assert server.say("Go on") == first


def test_a_rename_in_the_state_beats_the_models_title(serve, model):
    server = serve(model=model)
    server.say(PROMPT)
    model.called()
    assert server.say("Go on", title="Mine") == "Mine"
    model.release(BETTER)
    eventually(lambda: logged(server, "session/title-llm-result"))
    assert server.say("Go on") == "Mine"


def test_a_title_that_the_callback_copied_into_the_state_is_no_rename(serve, model):
    server = serve(model=model)
    server.say(PROMPT)
    model.release(BETTER)
    server.announced(BETTER)
    server.set_title(BETTER)
    client_of(server).rename("t", "Newer still")
    assert server.say("Go on") == "Newer still"


def test_a_rename_too_long_for_titled_stays_in_the_state(serve, caplog):
    server = serve()
    server.say(PROMPT)
    assert server.say("Go on", title="x" * 2000) == "x" * 2000
    assert "maxBytes" in caplog.text


def test_replicas_on_one_store_tell_an_earlier_title_from_a_rename(serve, model):
    one, two = serve(model=model), serve(model=model, start_timeout=DEADLINE + 1)
    assert client_of(one) is not client_of(two)
    one.say(PROMPT)
    model.release(BETTER)
    one.announced(BETTER)
    one.middleware.close()
    assert (two.say("Go on"), kind(two)) == (BETTER, "provider")
    two.set_title("Mine")
    assert (one.say("Go on"), kind(two)) == ("Mine", "user")


def test_replicas_with_a_store_each_keep_the_title_and_the_rename(serve, model, tmp_path):
    one, two = serve(model=model), serve(model=model, store=tmp_path / "other.db")
    one.say(PROMPT)
    model.called()
    model.release(BETTER)
    one.announced(BETTER)
    assert [server.say("Go on") for server in (one, two, one, two)] == [BETTER] * 4
    for server, name in [(one, "Mine"), (two, "Another"), (two, "Mine")]:
        server.set_title(name)
        assert [each.say("Go on") for each in (server, one, two, one)] == [name] * 4
    assert model.calls.empty()


def test_old_threads_get_a_title_or_keep_the_one_they_have(serve, model):
    before = serve(enabled=False)
    turns = [message for n in range(100) for message in (assistant("Done"), user(f"Step {n}"))]
    assert before.say(PROMPT, *turns) is None
    before.say(PROMPT, thread="named", title="From before")
    server = serve(model=model)
    assert server.say("Go on", thread="named") == "From before"
    assert "login" in server.say("Go on").lower()
    assert len(logged(server, "user/message")) == 102
    model.called()
    assert logged(server, "session/title-llm-request", "named") == []


def test_a_thread_without_text_is_untitled_until_it_has_some(serve):
    server = serve()
    image = {"type": "image", "base64": "A" * 2**26, "mime_type": "image/png"}
    assert server.say(HumanMessage([image]), thread="big") == UNTITLED
    assert server.say(" ") == UNTITLED
    assert server.say("Hello") != UNTITLED
    assert "login" in server.say(PROMPT + " \ud83d").lower()
    assert kind(server) == "fallback"


def test_only_what_a_person_typed_or_saw_is_logged(serve):
    def hidden(**extra):
        return HumanMessage("Injected", additional_kwargs=extra)

    server = serve()
    server.say(
        SystemMessage("Injected"),
        HumanMessage("Injected", name="summary"),
        hidden(lc_source="summarization"),
        hidden(hide_from_ui=True),
        hidden(dynamic_context_reminder=True),
        hidden(original_user_content=PROMPT),
        AIMessage(
            "<think>Injected</think>Which?", tool_calls=[{"name": "f", "args": {}, "id": "1"}]
        ),
        ToolMessage("Injected", tool_call_id="1"),
        hidden(hide_from_ui=True, human_input_response={"value": "The web one"}),
        "<uploaded_files>\nInjected\n</uploaded_files>\n\nSee the log",
    )
    prompts, replies = (logged(server, f"{role}/message") for role in ("user", "assistant"))
    assert [data["text"] for data in prompts] == [PROMPT, "The web one", "See the log"]
    assert [data["text"] for data in replies] == ["Which?", "Here you go."]


@both
def test_runs_without_a_checkpointer(serve):
    server = serve(checkpointer=None)
    assert "login" in server.say(PROMPT, thread=None).lower()
    assert server.say(PROMPT, thread=None, title="Mine") == "Mine"
    assert client_of(server).list_sessions().sessions == []

    id = uuid.uuid4()
    title = server.say(PROMPT, thread=id)
    assert server.say(PROMPT, assistant("Here you go."), "More", thread=id, title=title) == title
    assert [data["text"] for data in logged(server, "user/message", str(id))] == [PROMPT, "More"]
    assert kind(server, str(id)) == "fallback"


def test_the_models_call_is_logged_before_it_leaves(serve, model):
    template = "At most {max_words} words.\nUser: {user_msg}\nAssistant: {assistant_msg}"
    server = serve(model=model, prompt_template=template, max_words=4)
    server.say(f"{PROMPT}, password=hunter2hunter2")
    system, sent = model.called()
    [request] = logged(server, "session/title-llm-request")
    assert request["system"] == system.content
    assert request["messages"] == [{"role": "user", "content": sent.content}]
    assert sent.content.startswith(f"At most 4 words.\nUser: {PROMPT}")
    assert sent.content.endswith("Assistant: Here you go.")
    assert (request["route"]["model"], request["temperature"]) == ("tiny", 0.2)
    assert "hunter2" not in sent.content and "k3y" not in str(request)

    usage = {"input_tokens": 40, "output_tokens": 3, "total_tokens": 43}
    model.release(AIMessage(BETTER, usage_metadata=usage))
    server.announced(BETTER)
    [result] = logged(server, "session/title-llm-result")
    assert (result["outcome"], result["usage"]) == ("ok", {"inputTokens": 40, "outputTokens": 3})
    assert client_of(server).get("t").source.model.model == "tiny"


def test_each_attempt_of_a_wrapped_model_is_logged(serve, model):
    spare = HeldModel(model="spare")
    server = serve(model=model.with_fallbacks([spare]))
    model.release(OSError("down"))
    spare.release(BETTER)
    server.say(PROMPT)
    server.announced(BETTER)
    requests, results = (logged(server, f"session/title-llm-{x}") for x in ("request", "result"))
    assert [data["route"]["model"] for data in requests] == ["tiny", "spare"]
    assert [data["outcome"] for data in results] == ["model_error", "ok"]


def test_replies_are_read_as_the_built_in_provider_reads_them(serve, model):
    server = serve(model=model)
    thinking = {"type": "thinking", "thinking": "Hmm"}
    call = {"name": "set_title", "args": {"title": BETTER}, "id": "1"}
    for thread, (reply, outcome) in enumerate(
        [
            (f'<think>Hmm</think>\n"{BETTER}"', "ok"),
            (f'```json\n{{"title": "{BETTER}"}}\n```', "ok"),
            (AIMessage([thinking, {"type": "text", "text": BETTER}]), "ok"),
            (AIMessage("", tool_calls=[call]), "ok"),
            ("I'm sorry, but I can't help with that.", "invalid_result"),
            (AIMessage("", additional_kwargs={"refusal": "No"}), "invalid_result"),
            (AIMessage("Login", response_metadata={"stop_reason": "max_tokens"}), "invalid_result"),
            (AIMessage([thinking]), "empty_result"),
            (OSError("down"), "model_error"),
        ],
        start=1,
    ):
        first = server.say(PROMPT, thread=thread)
        model.release(reply)
        id = str(thread)
        if outcome == "ok":
            server.announced(BETTER, id)
        else:
            eventually(lambda id=id: logged(server, "session/title-failed", id))
            assert client_of(server).get(id).title == first
        assert logged(server, "session/title-llm-result", id)[0]["outcome"] == outcome


@both
def test_the_title_model_stays_out_of_the_agents_stream_and_callbacks(serve, model, run):
    seen = []

    class Spy(BaseCallbackHandler):
        def on_chat_model_start(self, serialized, messages, **_):
            seen.append(serialized["name"])

    server = serve(model=model)
    server.middleware.close()  # so that the daemon and its threads start inside the run
    model.release(BETTER)
    args = {"messages": [user(PROMPT)]}, {"configurable": {"thread_id": "t"}, "callbacks": [Spy()]}
    modes = ["messages", "updates"]

    def hold_the_run(part):
        if part[0] == "updates" and "TitleMiddleware.after_model" in part[1]:
            server.announced(BETTER)
        return part

    async def stream():
        return [hold_the_run(part) async for part in server.graph.astream(*args, stream_mode=modes)]

    sync_stream = map(hold_the_run, server.graph.stream(*args, stream_mode=modes))
    parts = run(stream()) if run else list(sync_stream)
    assert "".join(data[0].content for mode, data in parts if mode == "messages") == "Here you go."
    assert "login" in parts[-1][1]["TitleMiddleware.after_model"]["title"].lower()
    assert seen == ["GenericFakeChatModel"]


@pytest.mark.anyio
async def test_an_async_callback_runs_on_the_agents_loop(serve):
    heard = asyncio.Queue()

    async def on_title(thread_id, title):
        heard.put_nowait((title, threading.current_thread()))

    graph = serve(on_title=on_title).graph
    state = await graph.ainvoke({"messages": [user(PROMPT)]}, {"configurable": {"thread_id": "t"}})
    news = await asyncio.wait_for(heard.get(), DEADLINE)
    assert news == (state["title"], threading.current_thread())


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


def test_model_name_goes_to_langchain_unless_titled_has_an_endpoint(serve, model, monkeypatch):
    monkeypatch.setattr(middleware_module, "_model_named", {"openai:tiny": model}.get)
    server = serve(model_name="openai:tiny")
    server.say(PROMPT)
    model.called()

    with Endpoint(says(BETTER)) as endpoint:
        server = serve(model_name="tiny", settings={"model": {"baseUrl": endpoint.url}})
        server.say(PROMPT, thread="other")
        server.announced(BETTER, "other")
        assert endpoint.request().body["model"] == "tiny"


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
