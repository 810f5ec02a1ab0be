"""A client of a resident daemon that reads only when the test says so."""

import itertools
import json
import socket

from harness import DEADLINE, eventually, frame


class Line:
    def __init__(self, path, **settings):
        self.socket = socket.socket(socket.AF_UNIX)
        eventually(lambda: self.socket.connect_ex(str(path)) == 0)
        self.socket.settimeout(DEADLINE)
        self._input = self.socket.makefile("rb")
        self._ids = itertools.count()
        self.call("server/caller", environ={"HOME": str(path.parent)})
        self.call("initialize", initializationOptions=settings)

    def close(self):
        self._input.close()
        self.socket.close()

    def request(self, method, /, **params):
        return frame({"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params})

    def read(self):
        length = int(self._input.readline().partition(b":")[2])
        return json.loads(self._input.read(length + 2))

    def response(self):
        while "method" in (message := self.read()):
            pass
        return message

    def call(self, method, /, **params):
        self.socket.sendall(self.request(method, **params))
        return self.response()["result"]
