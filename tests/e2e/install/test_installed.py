"""titled works away from its checkout, installed from a wheel or from a git URL."""

import subprocess
import sys
from pathlib import Path

import pytest

from harness import Daemon, clean_environ

CHECKOUT = Path(__file__).parents[3]


def pip(python, *arguments):
    subprocess.run([sys.executable, "-m", "pip", "-q", "--python", python, *arguments], check=True)


@pytest.mark.timeout(300)
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_titles_a_session(origin, tmp_path, home):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    python, titled = tmp_path / "venv/bin/python", tmp_path / "venv/bin/titled"
    source = f"git+{CHECKOUT.as_uri()}"
    if origin == "wheel":
        pip(python, "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
        [source] = tmp_path.glob("titled-*.whl")
    pip(python, "install", "--no-compile", source)

    daemon = Daemon(clean_environ(home), command=[titled, "serve"], cwd=home).initialize()
    daemon.append("s", "hi", "Please add pagination")
    assert "pagination" in daemon.title("s").lower()
    assert daemon.stop() == 0
    picker = "from titled_cli.picker import app; import titled_client, titled.providers.lending"
    subprocess.run([python, "-c", picker], cwd=home, check=True)
