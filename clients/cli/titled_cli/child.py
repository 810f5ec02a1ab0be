"""A daemon of one's own, for `:memory:` and where there is no Unix socket."""

import os
import subprocess
from contextlib import suppress

from titled_cli.resident import TITLED


class Child:
    def __init__(self, store: str) -> None:
        self._process = subprocess.Popen(
            [*TITLED, "serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"TITLED_STORE": store},
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout

    def sendall(self, data: bytes) -> None:
        self._input.write(data)
        self._input.flush()

    def recv(self, size: int) -> bytes:
        return os.read(self._output.fileno(), size)

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self._input.close()
        self._output.close()
        self._process.wait()
