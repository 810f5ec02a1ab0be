"""Offline titles' token F1 beside two baselines, and how `on-drift` behaves, through the daemon.

Run: PYTHONPATH=tests python tests/bench/quality.py CORPUS/dev.jsonl [--sample N]
The file holds `{id, source, lang, title, messages}` rows, with `metric.py` beside it.
"""

import argparse
import json
import random
import runpy
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from statistics import mean

from harness import Daemon, clean_environ

SPLICES = 3


@contextmanager
def serving(**settings):
    with tempfile.TemporaryDirectory() as home:
        daemon = Daemon(clean_environ(home), ":memory:")
        try:
            yield daemon.initialize(**settings)
        finally:
            daemon.kill()


def suggest(daemon, messages):
    return daemon.call("sessionTitle/suggest", messages=messages)["title"] or ""


def prompts(chat):
    return [message for message in chat["messages"] if message["role"] == "user"]


def first_exchange(chat):
    first, *rest = chat["messages"]
    return [first, *[message for message in rest[:1] if message["role"] == "assistant"]]


def report_f1(chats, f1):
    scores = defaultdict(lambda: defaultdict(list))
    with serving() as daemon:
        for chat in chats:
            text = chat["messages"][0]["content"]
            titles = {
                "five words": " ".join(text.split()[:5]).encode()[:40].decode(errors="ignore"),
                "50 characters": text[:50],
                "first prompt": suggest(daemon, chat["messages"][:1]),
                "with reply": suggest(daemon, first_exchange(chat)),
            }
            for language in ("all", chat["lang"]):
                for name, title in titles.items():
                    scores[language][name].append(f1(title, chat["title"]))
    print("language  chats", *[f"{name:>14}" for name in scores["all"]])
    for language, columns in scores.items():
        count = len(columns["first prompt"])
        print(f"{language:8} {count:6}", *[f"{mean(column):14.3f}" for column in columns.values()])


def is_retitled(daemon, session, messages):
    before = daemon.title(session)
    titles = {daemon.append(session, message)["title"]["title"] for message in messages}
    return bool(titles - {before})


def report_drift(chats):
    long = [chat for chat in chats if len(prompts(chat)) >= 3]
    dice = random.Random(0)
    churn, followed = [], []
    with serving(automatic="on-drift") as daemon:
        for chat in long:
            others = [other for other in long if other["source"] != chat["source"]]
            for turn, other in enumerate(dice.sample(others, SPLICES)):
                session, opening = f"{chat['id']}/{turn}", first_exchange(chat)
                daemon.append(session, *opening)
                churn.append(is_retitled(daemon, session, chat["messages"][len(opening) :]))
                followed.append(is_retitled(daemon, session, prompts(other)[:3]))
    print(f"on-drift, over {len(long)} chats with three or more prompts:")
    print(f"  retitled after the first exchange: {mean(churn):.1%}")
    print(f"  retitled when another owner's first three prompts follow: {mean(followed):.1%}")


def print_sample(chats, number):
    """The `number`th hundred of the chats, in an order that is random but always the same."""
    with serving() as daemon:
        for chat in random.Random(1).sample(chats, len(chats))[100 * (number - 1) : 100 * number]:
            first = chat["messages"][0]
            row = {"id": chat["id"], "prompt": first["content"][:600]}
            print(json.dumps({**row, "title": suggest(daemon, [first])}, ensure_ascii=False))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--sample", type=int, metavar="N", help="print the Nth hundred titles")
    options = parser.parse_args()
    with options.corpus.open(encoding="utf-8") as rows:
        chats = [json.loads(row) for row in rows]
    if options.sample is not None:
        print_sample(chats, options.sample)
    else:
        report_f1(chats, runpy.run_path(str(options.corpus.with_name("metric.py")))["f1"])
        report_drift(chats)


if __name__ == "__main__":
    main()
