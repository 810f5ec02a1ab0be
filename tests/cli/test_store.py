"""ls, export, rm, rebuild and watch."""

import json
import signal
import subprocess
import time

from harness import DEADLINE, TITLED, user

DAY = 86_400_000


def ids(rows):
    return [row["sessionId"] for row in rows]


def test_ls_lists_and_searches(titled, client, add):
    assert "titled import" in titled("ls").stderr
    add("a", "Réparer la connexion", name="Renamed", time=1000, app="codex", cwd="/code/app")
    add("b", "修复登录错误", time=2000)
    client.call("session/open", sessionId="c")
    rows = [line.split("\t") for line in titled("ls", env={"TZ": "UTC"}).stdout.splitlines()]
    assert rows[0][::4] == ["c", "New conversation"]
    assert rows[2] == ["a", "1970-01-01 00:00:01", "codex", "/code/app", "Renamed"]
    assert ids(titled.json("ls", "REPAR", "conn")) == ["a"]
    assert ids(titled.json("ls", "登录")) == ["b"]
    assert ids(titled.json("ls", "--cwd", "/code/app/", "--app", "codex")) == ["a"]
    assert ids(titled.json("ls", "-n", "2")) == ["c", "b"]
    assert titled("ls", "--", '-"*( OR \udcff').stdout == ""


def test_ls_into_a_pipe_gives_every_page_and_minds_no_early_reader(titled, client):
    opened = [("session/open", {"sessionId": f"{n:0200}"}) for n in range(1100)]
    for request in client.send_together(*opened):
        request.result()
    assert len(set(ids(titled.json("ls")))) == 1100
    done = subprocess.run(
        "titled ls | head -1", shell=True, env=titled.environ, capture_output=True, timeout=DEADLINE
    )
    assert (done.stdout.count(b"\n"), done.stderr) == (1, b"")


def test_ls_on_a_terminal_dims_automatic_titles_and_shortens_ids(add, terminal):
    automatic = add("01234567-aaaa-4000-8000-000000000000")["title"]
    add("01234567-bbbb-4000-8000-000000000000", name="My name")
    add("fedcba98-aaaa-4000-8000-000000000000", name="Another")
    screen = terminal.start("titled ls").wait("exit 0")
    short = [line.split()[0] for line in screen.splitlines()[:3]]
    assert short == ["fedcba98", "01234567-bbbb", "01234567-aaaa"]
    coloured = terminal.screen(colours=True)
    assert f"\x1b[2m{automatic}" in coloured and "\x1b[2mMy name" not in coloured
    terminal.start("titled ls -n 1", {"NO_COLOR": "1"}).wait("There are more", "exit 0")
    assert "\x1b" not in terminal.screen(colours=True)


def test_ids_and_folders_cannot_drive_the_terminal(titled, add):
    hostile = "\x1b]0;owned\x07\x9b2J\u202e\n\t"
    add(f"a{hostile}", app=f"app{hostile}", cwd=f"/{hostile}")
    add("ab")
    runs = [titled("ls"), titled("ls", "--json"), titled("export"), titled("get", "a", status=1)]
    runs += [titled("resume", "a\x1b", status=1)]
    assert titled.json("ls")[1]["sessionId"] == f"a{hostile}"
    runs += [titled("rm", "a\x1b", "--yes")]
    for run in runs:
        assert not set(run.stdout + run.stderr) & set("\x1b\x07\x9b\u202e")
    assert [line.count("\t") for line in runs[0].stdout.splitlines()] == [4, 4]


def test_import_restores_an_export_whole(titled, client, add, home):
    add("named", "Répare le bug", name="Mine", app="codex", cwd="/code")
    client.call("session/open", sessionId="fork", parentSessionId="named")
    client.call("session/open", sessionId="empty")
    client.append("long", *(user(f"Step {n}") for n in range(1500)))
    assert "4 sessions" in titled("export", "-o", "all.jsonl").stderr
    assert (home / "all.jsonl").stat().st_mode & 0o777 == 0o600
    assert ids(titled.json("export", "lo")) == ["long", "long"]
    assert titled.json("export", "empty") == [{"titled": 1, "sessionId": "empty", "events": []}]

    elsewhere = {"TITLED_STORE": str(home / "other.db")}
    titled("import", "all.jsonl", env=elsewhere)
    restored = titled.client(elsewhere)
    for session in ("named", "fork", "empty", "long"):
        assert restored.events(session) == client.events(session)
        assert restored.get(session) == client.get(session)


def test_export_spares_the_store_and_names_a_bad_destination(titled, add):
    add("s")
    assert "store itself" in titled("export", "-o", titled.store, status=2).stderr
    assert "nowhere" in titled("export", "-o", "nowhere/all.jsonl", status=1).stderr


def test_rm_names_surviving_forks_and_erases_nothing_if_an_id_is_wrong(titled, client, add):
    add("parent", name="Secret plan")
    client.call("session/open", sessionId="child", parentSessionId="parent")
    client.call("session/open", sessionId="grandchild", parentSessionId="child")
    titled("rm", "parent", "typo", status=1)
    assert "Secret plan" in titled("rm", "par", status=1).stderr
    assert len(client.listed()) == 3
    erased, forks = titled("rm", "par", "--yes").stdout.split("forks remain")
    assert "parent  Secret plan" in erased and " child " in forks and " grandchild " in forks
    assert sorted(client.listed()) == ["child", "grandchild"]


def test_rm_older_than_asks_and_spares_a_session_resumed_meanwhile(titled, client, add, terminal):
    now = time.time() * 1000
    for session, days in {"old": 40, "resumed": 40, "recent": 20}.items():
        add(session, time=now - days * DAY)
    for age in ("30", "6m", "-1d"):
        titled("rm", f"--older-than={age}", "--yes", status=2)
    assert "2 sessions" in titled("rm", "--older-than", "30d", status=1).stderr

    terminal.start("titled rm --older-than 30d").wait("Erase 2 sessions")
    terminal.press("Enter")
    terminal.wait("nothing was changed", "exit 1")
    terminal.start("titled rm --older-than 30d").wait("Erase 2 sessions")
    client.append("resumed", "One more thing")
    terminal.press("y", "Enter")
    terminal.wait("Erased 1 session.", "exit 0")
    assert client.listed() == ["resumed", "recent"]
    assert titled.json("rm", "--older-than", "1w", "-y")[0]["erased"] == ["recent"]


def test_rebuild_reports_its_count(titled, add):
    add("s")
    assert titled("rebuild").stdout == "Rebuilt 1 session; 0 needed repair.\n"


def test_watch_prints_each_change_as_it_comes(titled, client, add):
    add("s")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([TITLED, "watch", "--json", "s"], env=titled.environ, **pipes) as watch:
        try:
            assert "Watching" in watch.stderr.readline()
            add("other")
            renamed = client.rename("s", "Live")
            assert json.loads(watch.stdout.readline()) == {"sessionId": "s", "title": renamed}
            watch.send_signal(signal.SIGINT)
            assert (watch.wait(DEADLINE), watch.stderr.read()) == (130, "")
        finally:
            watch.kill()
