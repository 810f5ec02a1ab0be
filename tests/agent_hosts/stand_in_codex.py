"""Answers as `codex app-server` does, and keeps a name where Codex would."""

import json
import os
import sqlite3
import sys
from datetime import UTC, datetime

root = os.path.expanduser("~/.codex")
for request in map(json.loads, sys.stdin):
    answer, params = {"result": {}}, request.get("params")
    if request["method"] == "thread/name/set" and params["name"].strip() in ("", "Refuse this"):
        answer = {"error": {"code": -32600, "message": "not that name"}}
    elif request["method"] == "thread/name/set":
        with sqlite3.connect(f"{root}/state_5.sqlite") as state:
            state.execute("UPDATE threads SET name = :name WHERE id = :threadId", params)
        now = datetime.now(UTC).isoformat()
        entry = {"id": params["threadId"], "thread_name": params["name"], "updated_at": now}
        with open(f"{root}/session_index.jsonl", "a") as index:
            print(json.dumps(entry), file=index)
    print(json.dumps({"method": "configWarning", "params": {}}))
    if "id" in request:
        print(json.dumps({"id": request["id"], **answer}), flush=True)
