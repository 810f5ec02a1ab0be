"""F1 and tokens of SmolLM2-360M-Instruct's titles, through the daemon and a real llama.cpp.

Run: PYTHONPATH=tests python tests/bench/model_quality.py CORPUS
CORPUS is a folder with `dev.jsonl` and `metric.py`. Needs `.ci/install-llama`.
"""

import json
import random
import runpy
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import mean, median

from e2e.model.llama import llama_server
from harness import Daemon, clean_environ

CHATS = 100


def title(daemon, chat):
    """The offline title, the title after one automatic attempt, and that attempt's results."""
    session = chat["id"]
    offline = daemon.append(session, chat["messages"][0])["title"]
    while daemon.call("server/status")["runningCalls"]:
        time.sleep(0.2)
    results = [event["data"] for event in daemon.events(session, "session/title-llm-result")]
    return offline["title"] if offline else "", daemon.title(session) or "", results


def main(corpus):
    f1 = runpy.run_path(str(corpus / "metric.py"))["f1"]
    with open(corpus / "dev.jsonl", encoding="utf-8") as rows:
        chats = random.Random(0).sample(list(map(json.loads, rows)), CHATS)
    with tempfile.TemporaryDirectory() as home, llama_server() as model:
        daemon = Daemon(clean_environ(home), ":memory:")
        try:
            daemon.initialize(model=model, timeoutMs=300_000)
            offline, final, results = zip(*(title(daemon, chat) for chat in chats), strict=True)
            warnings = [w["message"] for w in daemon.received("window/logMessage")]
        finally:
            daemon.kill()

    def score(titles, among=range(CHATS)):
        return f"{mean(f1(titles[index], chats[index]['title']) for index in among):.3f}"

    accepted = [index for index, r in enumerate(results) if r and r[-1]["outcome"] == "ok"]
    calls = [result for attempt in results for result in attempt]
    print(f"F1 of the title that stands: {score(final)}; offline alone: {score(offline)}")
    print(f"F1 of the {len(accepted)} accepted replies: {score(final, accepted)}")
    print("refused:", dict(Counter(warning.partition("): ")[2] for warning in warnings)))
    for name in ("inputTokens", "outputTokens"):
        counts = [call["usage"][name] for call in calls]
        print(f"{name}: median {median(counts)}, most {max(counts)}")
    print(f"tokens a call: median {median(sum(call['usage'].values()) for call in calls)}")
    print(f"{len(calls)} calls, median {median(call['durationMs'] for call in calls)} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
