import shutil
from pathlib import Path

import pytest

from agent_hosts.support import FOLDERS, program
from cli.running import titled  # noqa: F401
from importing.support import SAMPLES
from model.endpoint import Endpoint, says

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def patience(titled):  # noqa: F811
    titled.environ["PYTHONPATH"] = str(HERE / "patient")


@pytest.fixture
def stand_ins(titled, home):  # noqa: F811
    """The only programs on the PATH, so that no real host can be started."""
    for name in ("codex", "opencode"):
        program(home / "bin", name, (HERE / f"stand_in_{name}.py").read_text())
    titled.environ["PATH"] = str(home / "bin")


@pytest.fixture
def client(titled):  # noqa: F811
    return titled.client()


@pytest.fixture
def model(titled):  # noqa: F811
    with Endpoint(says("Title from the model")) as endpoint:
        titled.environ |= {"TITLED_MODEL_NAME": "small", "TITLED_MODEL_BASE_URL": endpoint.url}
        yield endpoint


@pytest.fixture
def samples(home):
    """Puts a host's sample sessions where the host keeps them."""
    return lambda app: shutil.copytree(SAMPLES / app, home / FOLDERS[app])
