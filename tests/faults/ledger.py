"""Writes at random, remembers what was acknowledged, and holds a store to it."""

import itertools
import random
from collections import Counter, defaultdict

from harness import RpcFailure, assistant, user

TOPICS = ["fix the login page", "why is the build slow", "plan a trip to Kyoto", "修复登录页面"]


class Ledger:
    def __init__(self):
        self.acknowledged = 0
        self.failures = []
        self._marks = itertools.count()
        self._logged = defaultdict(dict)  # session -> seq -> the text or title there
        self._batches = defaultdict(list)  # session -> the texts of each append that was sent
        self._doomed, self._deleted = set(), set()

    @property
    def sessions(self):
        return sorted(self._logged.keys() - self._doomed)

    def writer(self, daemon, seed):
        """Each step pipelines a few writes and waits for their answers."""
        chance, mine = random.Random(seed), []
        while True:
            requests = [self._request(chance, mine) for _ in range(chance.choice([1, 1, 3, 12]))]
            for request, pending in zip(requests, daemon.send_together(*requests), strict=True):
                try:
                    self._note(*request, pending.result())
                except RpcFailure as failure:
                    self.failures.append(failure)
            daemon.inbox.clear()
            yield

    def _request(self, chance, mine):
        mark, roll = f"m{next(self._marks)}x", chance.random()
        if roll < 0.05:
            return "session/list", {"query": "login"}
        if roll < 0.1 and mine:
            session = mine.pop(chance.randrange(len(mine)))
            self._doomed.add(session)
            return "session/delete", {"sessionId": session}
        if roll < 0.4 and mine:
            return "sessionTitle/rename", {"sessionId": chance.choice(mine), "title": mark}
        if roll < 0.55 or (roll <= 0.8 and not mine):
            mine.append(mark)
        session = f"shared{chance.randrange(3)}" if roll > 0.8 else mine[-1]
        prompt = f"{mark} {chance.choice(TOPICS)}"
        reply = f"{mark} reply" + " and more" * chance.choice([0, 10, 200])
        self._batches[session].append((prompt, reply))
        return "session/append", {
            "sessionId": session,
            "messages": [user(prompt), assistant(reply)],
        }

    def _note(self, method, params, result):
        self.acknowledged += method != "session/list"
        if method == "session/delete":
            self._deleted.add(params["sessionId"])
        elif method == "sessionTitle/rename":
            self._logged[params["sessionId"]][result["eventSeq"]] = params["title"]
        elif method == "session/append":
            logged = self._logged[params["sessionId"]]
            logged |= zip(result["seqs"], [m["content"] for m in params["messages"]], strict=True)
            logged[result["title"]["eventSeq"]] = result["title"]["title"]

    def check(self, daemon):
        rows = all_sessions(daemon)
        assert not self._deleted & rows.keys()
        assert rows.keys() >= set(self.sessions)
        for session, row in rows.items():
            self._check_session(daemon, session, row)
        assert daemon.call("store/rebuild") == {"sessions": len(rows), "repaired": 0}
        assert list(all_sessions(daemon).items()) == list(rows.items())

    def _check_session(self, daemon, session, row):
        log = daemon.events(session)
        assert [event["seq"] for event in log] == list(range(len(log)))
        said = {e["seq"]: e["data"].get("text") or e["data"].get("title") for e in log}
        assert self._logged.get(session, {}).items() <= said.items()

        times = Counter(e["data"]["text"] for e in log if "text" in e["data"])
        for prompt, reply in self._batches[session]:
            assert times[prompt] == times[reply] <= 1  # whole or not at all, and never twice

        latest = [event for event in log if event["type"] == "session/title"][-1]
        assert daemon.get(session) == row["title"]
        assert (row["title"]["eventSeq"], row["prompts"]) == (latest["seq"], len(times) // 2)
        assert daemon.listed(query=latest["data"]["title"], sessionId=session) == [session]


def all_sessions(daemon):
    rows, page = {}, {"nextCursor": None}
    while "nextCursor" in page:
        page = daemon.call("session/list", limit=1000, cursor=page["nextCursor"])
        rows |= {row["sessionId"]: row for row in page["sessions"]}
    return rows
