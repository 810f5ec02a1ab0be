"""Times the commands against a warm daemon, and list and search on a large store.

Usage: python tests/bench/cli_speed.py [--sessions 100000] [--keep STORE]
Run it from an ordinary install: an editable one slows `python -c pass`, which flatters the ratio.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time

from neutral import TITLED, Client, prompt

RUNS = 31
QUERIES = [
    *("t", "in", "invoice", "flaky kafka", "flaky kafka payroll shader", "flaky shader"),
    *("the in our shader firmware payroll gallery", "ticket777", "zeppelin", "réparer", "登录"),
]
FOREIGN = ["Réparer la page de connexion", "修复登录页面的错误", "Исправить ошибку входа"]


def session_id(number):
    return random.Random(number).randbytes(16).hex()


def fill(client, sessions):
    draw = random.Random(0)

    def imported(number):
        opening = draw.choice(FOREIGN) + ". " if number % 20 == 0 else ""
        texts = {"user": f"{opening}{prompt(draw)} ticket{number}", "assistant": prompt(draw)}
        return "session/import", {
            "sessionId": session_id(number),
            "app": f"app{number % 6}",
            "cwd": f"/project/{number % 200}",
            "messages": [{"role": role, "content": text} for role, text in texts.items()],
        }

    for start in range(client.call("store/usage", {})["sessions"], sessions, 2000):
        client.pipelined([imported(n) for n in range(start, min(start + 2000, sessions))])
    client.call("session/list", {"query": "wait for the index"})


def seconds(command, environ):
    began = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(command, env=environ, input=b"Fix the login bug", check=True, **quiet)
    return time.perf_counter() - began


def time_commands(environ):
    one = session_id(1)
    commands = {"python -c pass": [sys.executable, "-c", "pass"]}
    for line in [
        *("get ID", "get PREFIX", "rename ID name", "append ID", "log ID", "suggest -"),
        *("ls -n 50", "ls -n 50 invoice"),
    ]:
        words = line.replace("PREFIX", one[:12]).replace("ID", one).split()
        commands[f"titled {line}"] = [TITLED, *words]
    # In turns, so that a busy moment hits all of them alike.
    rounds = [[seconds(command, environ) for command in commands.values()] for _ in range(RUNS)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(commands, medians, strict=True):
        print(f"| `{name}` | {median * 1e3:.0f} ms | {median / medians[0]:.1f}x |")


def time_lists(client):
    for params in [{}, {"cwd": "/project/7"}, *({"query": query} for query in QUERIES)]:
        times = [client.seconds(("session/list", params)) * 1e3 for _ in range(RUNS)]
        median, best = statistics.median(times), min(times)
        print(f"| `session/list {params}` | {median:.1f} ms | best {best:.1f} ms |")


def time_whole_store(environ):
    for line in ("ls", "usage", "export", "rebuild"):
        print(f"| `titled {line}` | {seconds([TITLED, line], environ):.1f} s | |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=100_000)
    parser.add_argument("--keep", metavar="STORE", help="fill this store once and use it again")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        environ = {"PATH": os.environ["PATH"], "HOME": home, "XDG_RUNTIME_DIR": home}
        environ["TITLED_STORE"] = args.keep or f"{home}/titled.db"
        client = Client([TITLED, "connect"], environ)
        try:
            fill(client, args.sessions)
            print(f"| {args.sessions:,} sessions | median | |\n|---|---|---|")
            time_commands(environ)
            time_lists(client)
            time_whole_store(environ)
        finally:
            client.close()
            seconds([TITLED, "daemon", "stop"], environ)


if __name__ == "__main__":
    main()
