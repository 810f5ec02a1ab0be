"""Times titled beside DeepSeek Harness's title service, taking turns, through one client.

Usage: python tests/bench/peer.py PEER_FOLDER [--node NODE] [--rounds N]
PEER_FOLDER holds peer.mjs and package.json; they are installed in a scratch folder. Needs Node 22.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from neutral import TITLED, Client, append, prompt

US, MS, MB = ("us", 1e6), ("ms", 1e3), ("MB", 1e-6)
WORKLOADS = {  # unit, and how many times better than the peer titled aims to be
    "First prompt to title": (US, 3),
    "Rename": (US, 2),
    "Get": (US, 2),
    "Get, 10,000 pipelined": (US, 3),
    "New sessions, 2,000 pipelined": (US, 3),
    "Append to a 2,000-message session": (US, 2),
    "Newest 50 of 2,300 after a restart": (MS, 300),
    "Memory after all that": (MB, 2),
    "Cold start to initialize": (MS, None),
}


def run_workloads(command, environ, seed):
    """Yields a figure for each of WORKLOADS, in order."""
    draw = random.Random(seed)
    sessions = [f"first-{number}" for number in range(299)]
    gets = [("sessionTitle/get", {"sessionId": draw.choice(sessions)}) for _ in range(10_000)]
    client = Client(command, environ)
    yield client.median(append(session, prompt(draw)) for session in sessions)
    yield client.median(
        ("sessionTitle/rename", {"sessionId": session, "title": prompt(draw)[:40]})
        for session in sessions
    )
    yield client.median(gets[:3000])
    yield client.pipelined(gets)
    yield client.pipelined([append(f"bulk-{number}", prompt(draw)) for number in range(2000)])
    client.call(*append("long", *(prompt(draw) for _ in range(2000))))
    yield client.median(append("long", prompt(draw)) for _ in range(300))
    memory = client.memory()
    client.close()

    client = Client(command, environ)
    yield client.seconds(("session/list", {"limit": 50}))
    yield memory
    yield client.start_seconds
    client.close()


def import_seconds(environ):
    """From starting Python until pygls's server is imported, not counting the exit."""
    code = "import pygls.lsp.server; print(flush=True)"
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, env=environ) as run:
        run.stdout.readline()
        return time.perf_counter() - began


def connect_seconds(environ):
    client = Client([TITLED, "connect"], environ)
    client.close()
    return client.start_seconds


def install_peer(source, target, node):
    target.mkdir()
    for name in ("peer.mjs", "package.json"):
        shutil.copyfile(source / name, target / name)
    path = os.pathsep.join([str(Path(node).parent), os.environ["PATH"]])
    subprocess.run(
        ["npm", "install", "-s"], cwd=target, env=os.environ | {"PATH": path}, check=True
    )


def measure(scratch, node, rounds):
    environ = {"PATH": os.environ["PATH"], "HOME": str(scratch)}
    figures = defaultdict(list)
    for seed in range(rounds):
        commands = {
            "titled": [TITLED, "serve", "--store", scratch / f"titled-{seed}.db"],
            "peer": [node, scratch / "peer/peer.mjs", scratch / f"peer-{seed}"],
        }
        for server in sorted(commands, reverse=bool(seed % 2)):
            os.sync()  # neither pays for the other's writes
            results = run_workloads(commands[server], environ, seed)
            for workload, figure in zip(WORKLOADS, results, strict=True):
                figures[workload, server].append(figure)
        figures["import"].append(import_seconds(environ))
    try:
        figures["connect"] = [connect_seconds(environ) for _ in range(11)][1:]
    finally:
        subprocess.run([TITLED, "daemon", "stop"], env=environ, stdout=subprocess.DEVNULL)
    return {name: statistics.median(values) for name, values in figures.items()}


def report(figures):
    print("| Workload | titled | Peer | Ratio | Goal |\n|---|---|---|---|---|")

    def row(name, ours, theirs, unit, goal):
        shown = [
            f"{value * unit[1]:,.{int(value * unit[1] < 100)}f} {unit[0]}"
            for value in (ours, theirs)
        ]
        verdict = "" if goal is None else f"{goal}x" + ("" if theirs / ours >= goal else ", missed")
        print(f"| {name} | {shown[0]} | {shown[1]} | {theirs / ours:.1f}x | {verdict} |")

    for name, (unit, goal) in WORKLOADS.items():
        row(name, figures[name, "titled"], figures[name, "peer"], unit, goal)
    ours, theirs = (figures["Cold start to initialize", server] for server in ("titled", "peer"))
    row("`titled connect` to initialize", figures["connect"], theirs, MS, 2)
    print(
        f"\nImporting pygls alone takes {figures['import'] * 1e3:.0f} ms;"
        f" a cold start takes {ours / figures['import']:.2f}x that (goal: at most 1.1x)."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path)
    parser.add_argument("--node", default="node", type=shutil.which)
    parser.add_argument("--rounds", default=5, type=int)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        install_peer(args.peer, Path(folder, "peer"), args.node)
        report(measure(Path(folder), args.node, args.rounds))


if __name__ == "__main__":
    main()
