"""How the middleware keeps a thread's title and its state in step."""

import asyncio
import threading
import uuid

import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

from harness import DEADLINE, assistant, eventually, user
from python_client.chat_models import (
    BETTER,
    PROMPT,
    both,
    client_of,
    kind,
    logged,
)
from titled_client.langchain import UNTITLED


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


@pytest.mark.anyio
async def test_an_async_callback_runs_on_the_agents_loop(serve):
    heard = asyncio.Queue()

    async def on_title(thread_id, title):
        heard.put_nowait((title, threading.current_thread()))

    graph = serve(on_title=on_title).graph
    state = await graph.ainvoke({"messages": [user(PROMPT)]}, {"configurable": {"thread_id": "t"}})
    news = await asyncio.wait_for(heard.get(), DEADLINE)
    assert news == (state["title"], threading.current_thread())
