import os

import pytest
from hypothesis import HealthCheck, settings

from harness import Daemon, clean_environ

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")

AGENT_VARIABLES = ("CLAUDE_", "CODEX_", "QWEN_", "GEMINI_", "DSH_", "OPENCODE_")


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="run the daemons on PostgreSQL")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A scratch home, for this process too, so that no test can reach the real one."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in list(os.environ):
        if name.startswith(("TITLED_", "XDG_", "OPENAI_", *AGENT_VARIABLES)):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def postgres():
    from harness.postgres import cluster

    with cluster() as running:
        yield running


@pytest.fixture
def store(request, tmp_path):
    """Where this test's daemons keep their logs."""
    if request.config.getoption("--postgres"):
        return request.getfixturevalue("postgres").new_database()
    return tmp_path / "titled.db"


@pytest.fixture
def spawn(home, store):
    """Starts a daemon on this test's store, without initializing it."""
    daemons = []

    def spawn(environ=None, store=store, **options):
        daemons.append(Daemon(clean_environ(home, **environ or {}), store, **options))
        return daemons[-1]

    yield spawn
    for daemon in daemons:
        daemon.kill()


@pytest.fixture
def start(spawn):
    """Starts and initializes a daemon; keywords are settings."""
    return lambda environ=None, **settings: spawn(environ).initialize(**settings)


@pytest.fixture
def daemon(start):
    return start()
