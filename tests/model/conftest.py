from contextlib import ExitStack

import pytest

from cli.running import running, titled  # noqa: F401
from model.endpoint import Endpoint


@pytest.fixture
def serve():
    """Starts a scripted endpoint."""
    with ExitStack() as stack:
        yield lambda *script: stack.enter_context(Endpoint(*script))


@pytest.fixture(scope="session")
def resident(tmp_path_factory):
    """One daemon for most tests, since starting it and loading `openai` takes over a second."""
    folder = tmp_path_factory.mktemp("resident")
    with running(folder, folder / "titled.db") as command:
        yield command


@pytest.fixture
def client(resident):
    """Connects to the shared daemon; keywords are settings. The test's sessions are then erased."""
    clients = []

    def connect(environ=None, **settings):
        clients.append(resident.client(environ, **settings))
        return clients[-1]

    yield connect
    for session in clients[-1].listed(limit=1000) if clients else ():
        clients[-1].call("session/delete", sessionId=session)
    for connection in clients:
        connection.kill()
