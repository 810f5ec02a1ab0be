"""Answers as `opencode serve` does, and keeps a title where opencode would."""

import json
import os
import sqlite3
from base64 import b64decode
from http.server import BaseHTTPRequestHandler, HTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_PATCH(self):
        login = b64decode(self.headers["Authorization"].removeprefix("Basic ")).decode()
        assert login == f"opencode:{os.environ['OPENCODE_SERVER_PASSWORD']}"
        title = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["title"]
        with sqlite3.connect(os.path.expanduser("~/.local/share/opencode/opencode.db")) as db:
            session = self.path.removeprefix("/session/")
            db.execute("UPDATE session SET title = ? WHERE id = ?", (title, session))
        self.send_response(200)
        self.end_headers()


server = HTTPServer(("127.0.0.1", 0), Handler)
print(f"opencode server listening on http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
