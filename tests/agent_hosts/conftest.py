import shutil

import pytest

from agent_hosts.support import FOLDERS
from cli.running import titled  # noqa: F401
from importing.support import SAMPLES
from model.endpoint import Endpoint, says


@pytest.fixture
def client(titled):  # noqa: F811
    """Also warms the daemon, whose start on a busy machine could outlast a hook's deadline."""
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
