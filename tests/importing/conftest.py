import shutil

import pytest

from importing.support import SAMPLES, Importing


@pytest.fixture
def samples(tmp_path):
    """A copy of the sample transcripts that a test may change."""
    return shutil.copytree(SAMPLES, tmp_path / "samples")


@pytest.fixture
def titled(home, store):
    """The command line, on this test's store."""
    titled = Importing(home, store)
    yield titled
    titled.run("daemon", "stop")
