import shutil

import pytest

from cli.running import titled  # noqa: F401
from importing.support import SAMPLES


@pytest.fixture
def samples(tmp_path):
    """A copy of the sample transcripts that a test may change."""
    return shutil.copytree(SAMPLES, tmp_path / "samples")
