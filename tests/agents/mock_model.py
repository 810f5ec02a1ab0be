"""One server for the model APIs of every host, and for titled's own calls under `/titles`."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

REPLY = "That is a canned answer."
MODEL_TITLE = "Title from the model"


def anthropic(text):
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "usage": usage}
    return [
        {"type": "message_start", "message": message | {"model": "mock", "content": []}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(text):
    response = {"id": f"resp_{uuid4().hex}"}
    item = {"type": "message", "role": "assistant", "id": f"msg_{uuid4().hex}"}
    return [
        {"type": "response.created", "response": response},
        {
            "type": "response.output_item.done",
            "item": item | {"content": [{"type": "output_text", "text": text}]},
        },
        {"type": "response.completed", "response": response},
    ]


def chat(text):
    said = {"role": "assistant", "content": text}
    choice = {"index": 0, "delta": said, "message": said, "finish_reason": "stop"}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    return [{"id": uuid4().hex, "created": 1, "model": "mock", "choices": [choice], "usage": usage}]


def gemini(text):
    content = {"role": "model", "parts": [{"text": text}]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


APIS = {"/messages": anthropic, "/responses": responses, "/chat/": chat, "Content": gemini}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        api = next((api for mark, api in APIS.items() if mark in self.path), None)
        if api is None:
            return self.send_error(404)
        is_titled = self.path.startswith("/titles")
        self.server.title_requests += [request] * is_titled
        events = api(MODEL_TITLE if is_titled else REPLY)
        streams = request.get("stream") or "alt=sse" in self.path
        body = "".join(map(_server_sent, events)) if streams else json.dumps(events[0])
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streams else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def _server_sent(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.title_requests = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
