import os

import pytest


def require_host(found, name):
    """Gives `found` if it is truthy. A missing host skips the test, except in CI."""
    if found:
        return found
    if os.environ.get("CI"):
        pytest.fail(f"{name} is not installed")
    pytest.skip(f"{name} is not installed")
