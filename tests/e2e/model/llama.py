"""A real llama.cpp server with SmolLM2-360M-Instruct, as `.ci/install-llama` leaves them."""

import http.client
import socket
import subprocess
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from harness import eventually

HOSTS = Path(__file__).parents[3] / ".hosts"
SERVER, WEIGHTS = HOSTS / "llama/bin/llama-server", HOSTS / "smollm2.gguf"


def is_installed():
    return SERVER.exists() and WEIGHTS.exists()


@contextmanager
def llama_server(threads=1):
    """Gives the `model` settings for it. More threads crawl when the cores are shared."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--alias smollm2 --host 127.0.0.1 --port {port} --offline --no-ui --log-disable"
    options += f" --ctx-size 2048 --parallel 1 --threads {threads} --cache-ram 0 --seed 1"
    with subprocess.Popen([SERVER, "--model", WEIGHTS, *options.split()]) as process:
        try:
            eventually(lambda: process.poll() is not None or _is_ready(port), step=0.1, seconds=100)
            assert process.poll() is None, "llama-server has stopped"
            yield {"baseUrl": f"http://127.0.0.1:{port}/v1", "name": "smollm2"}
        finally:
            process.kill()


def _is_ready(port):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
    with closing(connection), suppress(ConnectionError, TimeoutError):
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False
