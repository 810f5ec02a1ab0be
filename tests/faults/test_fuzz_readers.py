"""Model replies and transcripts, bent at random."""

import json
import random
import resource
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from cli.running import titled  # noqa: F401
from faults.fuzzing import MEMORY_CAP, PIECES, mutated
from faults.scale import count
from harness import TITLED
from importing.support import EXPECTED, SAMPLES
from titled.protocol.errors import RequestFailed
from titled.protocol.settings import Settings
from titled.providers.model.excerpt import Line
from titled.providers.model.prompt import build_prompt
from titled.providers.model.reply import read_title
from titled.providers.model.responses import Completion, read_response
from titled.text.titles import normalise

REPLIES = Path(__file__).parents[1] / "fixtures" / "model-replies.jsonl"
PROMPT = build_prompt([Line(0, "User", "Why does the backup fail every night?")], Settings())


def title_in(body, status=200):
    completion = read_response(status, {}, body)
    with suppress(RequestFailed):
        return read_title(completion, PROMPT, 512) if isinstance(completion, Completion) else None


def bent(data, chance):
    """With a few runs of bytes cut out, repeated or replaced."""
    data = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(data) + 1)
        run = slice(start, start + chance.choice([1, 1, 8, 10**6]))
        piece = chance.choice(PIECES).encode(errors="surrogatepass")
        data[run] = chance.choice([b"", data[run] * 3, piece, chance.randbytes(1)])
    return bytes(data)


def test_replies():
    chance, titles = random.Random(1), 0
    messages = [json.loads(line)["message"] for line in REPLIES.read_bytes().splitlines()]
    for _ in range(count(1500, 100_000)):
        message = chance.choice(messages)
        if isinstance(text := message.get("content"), str):
            message = message | {"content": bent(text.encode(), chance).decode(errors="ignore")}
        streamed = chance.random() < 0.3
        choice = {"delta" if streamed else "message": message, "finish_reason": "stop"}
        reply = {"choices": [choice], "usage": {"completion_tokens": 9}}
        body = json.dumps(mutated(reply, chance) if chance.random() < 0.5 else reply).encode()
        body = b"data: %b\n\ndata: [DONE]\n\n" % body if streamed else body
        body = bent(body, chance) if chance.random() < 0.2 else body
        title = title_in(body, chance.choice([200] * 8 + [400, 503]))
        assert title is None or title == normalise(title) != ""
        titles += bool(title)
    assert titles > 100


def bent_transcript(path, chance):
    data = path.read_bytes()
    if path.suffix not in (".json", ".jsonl") or chance.random() < 0.25:
        return bent(data, chance)
    records = [*map(json.loads, data.splitlines() if path.suffix == ".jsonl" else [data])]
    for _ in range(chance.randint(1, 8)):
        index = chance.randrange(len(records))
        records[index] = mutated(records[index], chance)
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def test_transcripts(titled, tmp_path):  # noqa: F811
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))

    chance = random.Random(2)
    samples = sorted({SAMPLES / sample["file"] for sample in EXPECTED})
    for batch in range(count(1, 10)):
        folder = tmp_path / str(batch)
        folder.mkdir()
        for number, sample in enumerate(samples * count(6, 25)):
            (folder / f"{number}-{sample.name}").write_bytes(bent_transcript(sample, chance))
        done = subprocess.run(
            [TITLED, "import", "--json", *sorted(folder.iterdir())],
            env=titled.environ | {"TITLED_STORE": ":memory:"},
            capture_output=True,
            preexec_fn=cap,
        )
        assert b"Traceback" not in done.stderr, done.stderr.decode()[-2000:]
        assert b"internal error" not in done.stdout
        assert done.returncode == 1 and json.loads(done.stdout)["failed"]
        shutil.rmtree(folder)
    print(len(samples) * count(6, 250), "files")
