"""Plays the agent's side of a trace: after each request of the editor, what the agent then sent."""

import json
import sys

with open(sys.argv[1], encoding="utf-8") as trace:
    for step in map(json.loads, trace):
        if step["from"] == "agent":
            print(json.dumps(step["message"]), flush=True)
        elif json.loads(sys.stdin.readline())["method"] != step["message"]["method"]:
            sys.exit(f"expected {step['message']['method']}")
sys.stdin.read()
