"""How the middleware calls a LangChain model."""

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage

from harness import eventually, user
from model.endpoint import Endpoint, says
from python_client.chat_models import BETTER, PROMPT, HeldModel, both, client_of, logged
from titled_client.langchain import middleware as middleware_module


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
