"""Standard input as text."""

import sys

from titled.protocol.framing import MAX_FRAME_BYTES
from titled_cli import output


def read() -> str:
    if sys.stdin.isatty():
        output.note("Reading standard input; end it with Ctrl-D.")
    data = sys.stdin.buffer.read(MAX_FRAME_BYTES + 1)
    if len(data) > MAX_FRAME_BYTES:
        raise output.Failure(f"the input is over {MAX_FRAME_BYTES >> 20} MiB; send it in parts")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise output.Failure(f"the input is not UTF-8 at byte {error.start}; convert it") from None
    if "\0" in text:
        raise output.Failure("the input has NUL bytes, so it is not UTF-8 text; convert it")
    return text
