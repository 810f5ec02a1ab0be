from queue import SimpleQueue

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from harness import DEADLINE
from python_client.chat_models import HeldModel, Server
from titled_client import Client
from titled_client.langchain import TitleMiddleware


@pytest.fixture
def client(store):
    with Client(store=store, timeout=DEADLINE) as client:
        yield client


@pytest.fixture
def anyio_backend():
    return "asyncio"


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
