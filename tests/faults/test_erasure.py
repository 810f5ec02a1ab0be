"""After `session/delete`, a session's text is in none of the store's files."""

import random
import re
import string

import pytest

from faults.scale import count
from harness import assistant, user

# A mark begins at random, as the search index stores a word without what it shares with the last.
MARK = re.compile(rb"zq(\d{5})")


def marked_on_disk(store):
    files = store.parent.glob(store.name + "*")
    return {int(number) for file in files for number in MARK.findall(file.read_bytes())}


def write(chance, number):
    """A request that puts the session's mark into one of the places where text is kept."""
    stem = "".join(random.Random(number).choices(string.ascii_lowercase, k=4)) + f"zq{number:05}"
    text = " ".join(
        f"{stem}{chance.randrange(50)}" for _ in range(chance.choice([1, 3, 8, 20] * 9 + [500]))
    )
    session, roll = {"sessionId": f"s{number}"}, chance.random()
    if roll < 0.15:
        return "session/open", session | {"cwd": f"/work/{text[:60]}", "app": stem}
    if roll < 0.4:
        return "sessionTitle/rename", session | {"title": text[:200]}
    message = chance.choice([user, assistant])(text, id=f"{stem}-{chance.random()}")
    return "session/append", session | {"messages": [message]}


@pytest.mark.parametrize("seed", range(count(1, 2)))
def test_deleted_text_is_in_no_file(fork, tmp_path, seed):
    store, chance = tmp_path / "erased.db", random.Random(seed)
    daemons = [fork(store).initialize() for _ in range(3)]
    living, deleted, size = [], set(), count(120, 1000)
    for turn in range(count(3, 4)):
        daemon, new = chance.choice(daemons), range(turn * size, (turn + 1) * size)
        living += new
        requests = [("session/open", {"sessionId": f"s{number}"}) for number in new]
        requests += [write(chance, chance.choice(living)) for _ in range(5 * size)]
        requests.insert(len(requests) // 2, ("session/list", {"query": "a"}))
        daemon.inbox.clear()
        for pending in daemon.send_together(*requests):
            pending.result()
        chance.choice(daemons).listed(query="b")

        chance.shuffle(living)
        while len(living) > size * (turn + 1) // 4:
            doomed = [living.pop() for _ in range(chance.choice([1, 2, 25]))]
            requests = [("session/delete", {"sessionId": f"s{number}"}) for number in doomed]
            for pending in chance.choice(daemons).send_together(*requests):
                pending.result()
            deleted.update(doomed)
            found = marked_on_disk(store)
            assert not found & deleted
            assert len(found) > len(living) / 2  # the search of the files does find text
    print(len(deleted), "sessions deleted")
