"""Chat models for tests, and a real agent graph around the middleware."""

import asyncio
import itertools
from queue import SimpleQueue
from typing import Any

import pytest
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field

from harness import DEADLINE, user

PROMPT = "Fix the flaky login test"
BETTER = "Login test flakiness"
both = pytest.mark.parametrize("run", [None, asyncio.run], ids=["sync", "async"])


def agent_model():
    return GenericFakeChatModel(messages=itertools.repeat("Here you go."))


class HeldModel(BaseChatModel):
    """Answers only when the test releases it."""

    model: str = "tiny"
    calls: Any = Field(default_factory=SimpleQueue)
    replies: Any = Field(default_factory=SimpleQueue)

    @property
    def _llm_type(self):
        return "held"

    @property
    def _identifying_params(self):
        return {"temperature": 0.2, "api_key": "k3y-8f2a91c07d55", "pool": object()}

    def _generate(self, messages, stop=None, run_manager=None, **_):
        self.calls.put(messages)
        reply = self.replies.get(timeout=DEADLINE)
        if isinstance(reply, Exception):
            raise reply
        run_manager.on_llm_new_token(str(reply.text))
        return ChatResult(generations=[ChatGeneration(message=reply)])

    def called(self):
        return self.calls.get(timeout=DEADLINE)

    def release(self, reply):
        self.replies.put(AIMessage(reply) if isinstance(reply, str) else reply)


class Server:
    """One replica. `run` drives a coroutine, and None means the sync interface."""

    def __init__(self, middleware, checkpointer, titles, run):
        self.middleware, self.titles, self.run = middleware, titles, run
        self.graph = create_agent(agent_model(), middleware=[middleware], checkpointer=checkpointer)

    def say(self, *messages, thread="t", **state):
        state["messages"] = [user(m) if isinstance(m, str) else m for m in messages]
        config = {"configurable": {"thread_id": thread}} if thread else {}
        if self.run:
            result = self.run(self.graph.ainvoke(state, config))
        else:
            result = self.graph.invoke(state, config)
        assert result["messages"][-1].content == "Here you go."
        assert result.keys() <= {"messages", "title"}
        return result.get("title")

    def set_title(self, title, thread="t"):
        self.graph.update_state({"configurable": {"thread_id": thread}}, {"title": title})

    def announced(self, title, thread="t"):
        while self.titles.get(timeout=DEADLINE) != (thread, title):
            pass


def client_of(server):
    return server.middleware._link()._connect()


def logged(server, type, thread="t"):
    return [event.data for event in client_of(server).events(thread, limit=1000, type=type).events]


def kind(server, thread="t"):
    return client_of(server).get(thread).source.kind
