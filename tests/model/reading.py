"""Reads a model's reply as the daemon does, with no endpoint."""

import json

from titled.protocol.errors import RequestFailed
from titled.protocol.settings import Settings
from titled.providers.model.excerpt import Line
from titled.providers.model.prompt import build_prompt
from titled.providers.model.reply import read_title
from titled.providers.model.responses import read_response
from titled.text.masking import mask

ASKED = "Our Postgres backup fails every night with a lock timeout. Why?"
TITLE = "Postgres backup lock timeout"
AS_JSON = json.dumps({"title": TITLE})


def read(message, asked=ASKED, finish_reason="stop", **options):
    """The title, or None."""
    if isinstance(message, str):
        message = {"content": message}
    body = json.dumps({"choices": [{"message": message, "finish_reason": finish_reason}]})
    prompt = build_prompt([Line(0, "User", mask(asked))], Settings(**options))
    try:
        return read_title(read_response(200, {}, body.encode()), prompt, 512)
    except RequestFailed:
        return None


def call(name, arguments):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}}]}
