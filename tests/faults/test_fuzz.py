"""Whatever a client sends, the real daemon answers it once, under a cap on memory."""

import json
import random
import resource
from contextlib import suppress

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faults.fuzzing import JSON, MEMORY_CAP, TEXT, mutated
from faults.scale import count
from harness import RpcFailure, frame
from titled.core import events
from titled.protocol import methods
from titled.protocol.framing import BadFrame, FrameReader

INTERNAL_ERROR = -32603
LIFECYCLE = {"server/stop", "sessionTitle/register"}  # these would change what later ones mean


@pytest.fixture
def capped(fork):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))

    return lambda: fork(":memory:", cap).initialize(automatic="on-drift")


def plausible(kind):
    """JSON that mostly fits a msgspec type, so that it gets past validation."""
    info = msgspec.inspect
    match kind:
        case info.StructType():
            fields = {f.encode_name: FIELDS.get(f.name, plausible(f.type)) for f in kind.fields}
            required = {f.encode_name: fields.pop(f.encode_name) for f in kind.fields if f.required}
            return st.fixed_dictionaries(required, optional=fields)
        case info.UnionType():
            return st.one_of(map(plausible, kind.types))
        case info.ListType():
            return st.lists(plausible(kind.item_type), max_size=3)
        case info.LiteralType():
            return st.sampled_from(kind.values)
        case info.StrType():
            return TEXT
        case info.IntType() | info.FloatType():
            return st.sampled_from([0, 1, 2, 3, 1000, 2**53])
        case info.BoolType():
            return st.booleans()
        case info.NoneType():
            return st.none()
    return JSON


def of_type(annotation):
    return plausible(msgspec.inspect.type_info(annotation))


def numbered(log):
    return [{"seq": n, "time": n, "type": type, "data": data} for n, (type, data) in enumerate(log)]


SESSION = st.sampled_from("abcd")
BLOCK = st.dictionaries(
    st.sampled_from(["type", "text", "content", "thought", "parts", "value"]),
    st.sampled_from(["text", "input_text", "tool_result"]) | JSON,
)
FIELDS = {
    "session_id": SESSION,
    "parent_session_id": SESSION,
    "role": st.sampled_from(["user", "user", "assistant", "tool"]),
    "content": TEXT | st.lists(BLOCK | JSON, max_size=3),
    "cursor": st.sampled_from(["1.2.3", "٣.٣.٣", "9" * 19 + ".0.0", "²"]),
}
EVENT = st.one_of(
    *(st.tuples(st.just(type), of_type(shape)) for type, shape in events.SHAPES.items()),
    st.tuples(st.sampled_from([events.FAILED, events.LLM_REQUEST, "other"]), BLOCK),
)
FIELDS["events"] = st.lists(EVENT, max_size=5).map(numbered)
REQUEST = st.one_of(
    st.tuples(st.just(name), of_type(method.params))
    for name, method in methods.TO_SERVER.items()
    if name not in LIFECYCLE
    for _ in range(4 if name in ("session/append", "session/import", "session/restore") else 1)
)


def test_params_and_messages(capped):
    daemon, outcomes = capped(), set()

    @settings(max_examples=count(60, 3000))
    @given(st.lists(REQUEST, min_size=3, max_size=10), st.randoms(use_true_random=True))
    def fuzz(requests, chance):
        # Ids of its own, so that an example does not depend on those before it.
        scope = str(chance.random())
        for _, params in requests:
            for name in params.keys() & {"sessionId", "parentSessionId"}:
                params[name] = scope + "ab"[params[name] == "d"]
        requests += [(name, mutated(params, chance)) for name, params in requests]
        for (name, _), pending in zip(requests, daemon.send_together(*requests), strict=True):
            try:
                pending.result()
                outcomes.add(name)
            except RpcFailure as failure:
                assert failure.code != INTERNAL_ERROR and failure.reason != "store_error", name
        assert not daemon.peek(lambda message: "method" not in message)
        daemon.inbox.clear()

    fuzz()
    assert len(outcomes) > len(methods.TO_SERVER) / 2
    assert daemon.call("store/rebuild")["repaired"] == 0
    assert daemon.stop() == 0


def test_bodies(capped):
    daemon, chance = capped(), random.Random(7)
    params = {"sessionId": "s", "messages": [{"role": "user", "content": "fix ü \ud800"}]}
    sound = {"jsonrpc": "2.0", "id": "fuzzed", "method": "session/append", "params": params}
    pieces = [b"", b"\xff", b"\0", b'"', b"\\u", b"1e999", b"9" * 5000, b"NaN", b"[" * 5000]
    pieces += [b'"x":' + b"[" * depth + b"]" * depth + b"," for depth in (400, 950, 100_000)]
    for _ in range(count(400, 30_000)):
        body = bytearray(json.dumps(mutated(sound, chance)).encode())
        for _ in range(chance.randrange(3)):
            start = chance.choice([1, chance.randrange(len(body) + 1)])
            body[start : start + chance.randrange(2)] = chance.choice(pieces)
        daemon.write(frame(bytes(body)))
        daemon.settle()
        answers = daemon.peek(lambda message: "method" not in message)
        daemon.inbox.clear()
        assert all(answer.get("error", {}).get("code") != INTERNAL_ERROR for answer in answers), (
            body
        )
        assert len(answers) == 1 or (not answers and needs_no_answer(body)), body[:300]


def needs_no_answer(body):
    """A notification, or a response, whose other members may be too odd for `json` to read."""
    return b'"id"' not in body or b'"method"' not in body


HEADERS = st.lists(
    st.sampled_from(
        [b"Content-Length:", b"content-length: 2", b"\r\n", b"\r\n\r\n", b"\n", b"{}", b"-1", b"0"]
    )
    | st.binary(max_size=4)
    | st.sampled_from([frame({"jsonrpc": "2.0", "id": 1, "method": "x"}), b"9" * 9000])
).map(b"".join)


def bodies_in(chunks):
    reader, bodies = FrameReader(), []
    with suppress(BadFrame):
        for chunk in chunks:
            reader.feed(chunk)
            bodies += iter(reader.next, None)
        reader.finish()
        return bodies, "ended"
    return bodies, "refused"


@settings(max_examples=count(100, 5000))
@given(HEADERS, st.integers(1, 50))
def test_framing_does_not_depend_on_how_bytes_arrive(stream, size):
    chunks = [stream[start : start + size] for start in range(0, len(stream), size)]
    assert bodies_in(chunks) == bodies_in([stream])


@settings(max_examples=count(5, 200))
@given(HEADERS)
def test_a_broken_stream_is_answered_as_far_as_it_goes(capped, stream):
    daemon = capped()
    with suppress(BrokenPipeError):
        daemon.write(stream)
    bodies, ending = bodies_in([stream])
    assert daemon.end_input() == (ending == "refused")
    assert len(daemon.inbox) == len(bodies) + (ending == "refused")
    daemon.kill()
