import pytest

from agents.mock_model import serving
from agents.sandbox import Sandbox, is_offline
from cli.running import titled  # noqa: F401


@pytest.fixture
def model():
    with serving() as server:
        yield server


@pytest.fixture
def box(titled, model):  # noqa: F811
    """Shares its environment with `titled`, so hooks and commands meet in one daemon."""
    if not is_offline():
        pytest.fail("real hosts must have no network: start this suite with tests/agents/run")
    titled.environ["TITLED_IDLE_SECONDS"] = "300"
    titled("ls")
    sandbox = Sandbox(titled.environ, model.url)
    yield sandbox
    sandbox.tmux("start-server", ";", "kill-server")


@pytest.fixture
def with_model(box, model):
    box.environ |= {"TITLED_MODEL_NAME": "mock", "TITLED_MODEL_BASE_URL": f"{model.url}/titles"}
