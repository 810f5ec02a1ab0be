import pytest

from harness import DEADLINE
from titled_client import Client


@pytest.fixture
def client(store):
    with Client(store=store, timeout=DEADLINE) as client:
        yield client


@pytest.fixture
def anyio_backend():
    return "asyncio"
