"""A real llama.cpp server with SmolLM2-360M-Instruct, as `.ci/install-llama` leaves them."""

import http.client
import socket
import subprocess
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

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
            deadline = time.monotonic() + 60
            while not _is_ready(port):
                assert process.poll() is None, "llama-server has stopped"
                assert time.monotonic() < deadline, "llama-server did not become ready"
                time.sleep(0.1)
            yield {"baseUrl": f"http://127.0.0.1:{port}/v1", "name": "smollm2"}
        finally:
            process.kill()


def _is_ready(port):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
    with closing(connection), suppress(ConnectionError):
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False
