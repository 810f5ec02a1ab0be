"""What the offline titler costs in time and memory.

Run: PYTHONPATH=tests python tests/bench/quality_speed.py CORPUS/dev.jsonl
"""

import json
import subprocess
import sys
import tempfile
import time
from statistics import median

from harness import Daemon, clean_environ, user
from titled.protocol.data import Turn
from titled.protocol.settings import Settings
from titled.providers.offline import compose

RUNS = 9
MEGABYTE = {
    "prose": "Please move the export job to a queue, since it blocks the page. " * 16_000,
    "log": "2026-03-02 09:14:03 ERROR connection refused by 10.0.0.7:6379\n" * 17_000,
    "Chinese": "请把订单导出功能改成异步任务，因为它会卡住页面。" * 14_000,
    "one word": "x" * 1_000_000,
}


def milliseconds(call, *arguments, **keywords):
    start = time.perf_counter()
    call(*arguments, **keywords)
    return (time.perf_counter() - start) * 1000


def megabytes(daemon):
    command = ["ps", "-o", "rss=", "-p", str(daemon.process.pid)]
    return int(subprocess.check_output(command)) / 1024


def suggest(daemon, text):
    return milliseconds(daemon.call, "sessionTitle/suggest", messages=[user(text)])


def through_daemon(texts):
    """Figures from one fresh daemon."""
    with tempfile.TemporaryDirectory() as home:
        daemon = Daemon(clean_environ(home), ":memory:")
        try:
            daemon.initialize().settle()
            idle = megabytes(daemon)
            figures = {
                "first title, which loads the titler, ms": suggest(daemon, "Add a dark mode")
            }
            figures["median round trip, ms"] = median(suggest(daemon, text) for text in texts)
            figures["memory added by all those titles, MB"] = megabytes(daemon) - idle
            for name, text in MEGABYTE.items():
                figures[f"1 MB of {name}, ms"] = suggest(daemon, text)
        finally:
            daemon.kill()
    return figures


def main(corpus):
    with open(corpus, encoding="utf-8") as rows:
        texts = [json.loads(row)["messages"][0]["content"] for row in rows]
    settings = Settings()
    for name in ("first", "second"):
        times = [milliseconds(compose, [Turn(1, text)], [], settings) for text in texts]
        print(f"median title in process, {name} pass over the corpus, ms: {median(times):.2f}")
    print(f"best of {RUNS} fresh daemons, since other work can only add time:")
    runs = [through_daemon(texts) for _ in range(RUNS)]
    for name in runs[0]:
        print(f"  {name}: {min(run[name] for run in runs):.2f}")


if __name__ == "__main__":
    main(sys.argv[1])
