"""The store of every release opens whole, and can still be written to."""

import gzip
import json
from pathlib import Path

import pytest

from fixtures.stores import make
from harness import user

RELEASED = sorted(Path(make.__file__).parent.glob("*.db.gz"))


def narrowed(answer, like):
    """Without the fields that a later release has added."""
    if isinstance(answer, dict) and isinstance(like, dict):
        return {name: narrowed(value, like[name]) for name, value in answer.items() if name in like}
    if isinstance(answer, list) and isinstance(like, list) and len(answer) == len(like):
        return list(map(narrowed, answer, like))
    return answer


@pytest.mark.parametrize("packed", [*RELEASED, None], ids=lambda path: path and path.name)
def test_a_store_opens_whole(spawn, tmp_path, packed):
    if packed is None:  # the one that a release would make today
        make.make(tmp_path)
        [packed] = tmp_path.glob("*.db.gz")
    (store := tmp_path / "old.db").write_bytes(gzip.decompress(packed.read_bytes()))
    answers = Path(str(packed).replace(".db.gz", ".jsonl")).read_bytes().splitlines()
    daemon = spawn(store=store).initialize()
    for _ in ("as it was opened", "as it is rebuilt"):
        for method, params, result in map(json.loads, answers):
            assert narrowed(daemon.call(method, **params), result) == result
        assert daemon.call("store/rebuild")["repaired"] == 0

    appended = daemon.append("renamed", user("The backup job runs twice", id="m1"), "And now?")
    assert (appended["seqs"][0], appended["title"]["title"]) == (None, "Nightly job")
    daemon.call("session/import", sessionId="deleted", messages=[user("Back again")])
    assert daemon.get("deleted") is None
