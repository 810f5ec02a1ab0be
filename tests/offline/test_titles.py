"""What the offline titler makes of each kind of opening, through the daemon."""

import json
from pathlib import Path

import pytest

from harness import Daemon, assistant, clean_environ, user

CASES = Path(__file__).parents[1] / "fixtures" / "cases" / "prompts.jsonl"
TRACEBACK = """Traceback (most recent call last):
  File "/srv/app/load.py", line 9, in <module>
    row["price"]
KeyError: 'price'"""
DIFF = """diff --git a/src/cart.py b/src/cart.py
--- a/src/cart.py
+++ b/src/cart.py
@@ -1,3 +1,3 @@
-    return total
+    return round(total, 2)
"""


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    daemon = Daemon(clean_environ(tmp_path_factory.mktemp("home")), ":memory:")
    yield daemon.initialize()
    daemon.kill()


def suggest(daemon, *messages):
    messages = [user(m) if isinstance(m, str) else m for m in messages]
    return daemon.call("sessionTitle/suggest", messages=messages)["title"]


@pytest.mark.parametrize(
    "case",
    [json.loads(row) for row in CASES.read_text(encoding="utf-8").splitlines()],
    ids=lambda case: case["kind"],
)
def test_awkward_openings(shared, case):
    for message in case["messages"]:
        shared.append(case["id"], message)
    for title in (shared.title(case["id"]).lower(), suggest(shared, *case["messages"]).lower()):
        assert any(word in title for word in case["must_any"]), title
        assert not any(word in title for word in case["must_not"]), title


@pytest.mark.parametrize(
    ("prompt", "title"),
    [
        # Requests lose their lead and their articles.
        ("I want to run a wandb sweep without logging anything", "Run wandb sweep without logging"),
        ("write me a poem about the sea", "Write poem about sea"),
        (
            "Would you be so kind as to draft a polite reminder email about an unpaid invoice?",
            "Draft polite reminder email about unpaid invoice",
        ),
        (
            "Sorry if this is basic, but what's the difference between a mutex and a semaphore?",
            "Difference between mutex and semaphore",
        ),
        ("who won the world cup in 2018", "Who won the world cup in 2018"),
        ("Tell me a joke", "Tell me a joke"),
        # Faults are put as a headline would.
        (
            "The login button doesn't work on mobile Safari.",
            "Login button not working on mobile Safari",
        ),
        (
            "Good morning team, the nightly backup job has been failing",
            "Nightly backup job failing",
        ),
        # Words of small talk can be the subject.
        ("Morning routine ideas for a night owl", "Morning routine ideas for night owl"),
        ("Help page is missing from the footer", "Help page is missing from footer"),
        # Roles, rules and background are not the ask.
        (
            "I want you to act as a travel agent. Plan a 5-day itinerary for Lisbon.",
            "Plan 5-day itinerary for Lisbon",
        ),
        (
            "You are a chef. Never use cilantro. Give me a vegan lasagna recipe.",
            "Vegan lasagna recipe",
        ),
        ("Role: senior DBA\nRules: be concise\nTask: tune the slow query", "Tune slow query"),
        ("Check the POS view. Then I need to add a tip field to each order.", "tip field"),
        (
            "<role>You are a copywriter.</role>\n<task>Write three slogans for a bakery.</task>",
            "Write three slogans for bakery",
        ),
        (
            "Use British spelling and short paragraphs. Draft a complaint about a parking ticket.",
            "complaint about parking ticket",
        ),
        (
            "Instead of a cron job on the server, trigger the backup from systemd",
            "backup from systemd",
        ),
        (
            "We sell tea. The shop is small. It opened in May. Sales are flat. "
            "So I need a loyalty scheme for regulars. Money is tight. That is all.",
            "Loyalty scheme for regulars",
        ),
        ("export GH_TOKEN=abc\nthen close the stale issues", "Close stale issues"),
        # A phrase is not cut where its sense would go.
        ("Could you explain how mortgage amortisation works?", "how mortgage amortisation works"),
        ("What open source libraries parse iCalendar files?", "open source libraries"),
        ('<input type="date"> shows the wrong format in Firefox', "<input> shows wrong format"),
        # Pastes are named by their point.
        (
            "Invoice export blows up\nSystem.InvalidOperationException: Empty sequence",
            "Invoice export",
        ),
        ("```\nmain.lua:23: attempt to concatenate a nil value\n```", "nil value"),
        ("```java\npublic void dropExpired(int days) {\n}\n```", "dropExpired method"),
        ("https://tracker.example.com/browse/PAY-1742", "PAY-1742"),
        ("https://example.com/q/how-to-flatten-nested-json-files-in-pandas", "nested json files"),
        (TRACEBACK, "Fix KeyError: price"),
        (
            "09:14:01 INFO starting\n09:14:03 ERROR redis connection refused",
            "redis connection refused",
        ),
        (DIFF + "\nreview this please", "Review cart.py diff"),
        ("```python\nclass LruCache:\n    pass\n```\nexplain this code", "Explain LruCache class"),
        ("review https://github.com/acme/rocket/pull/77/files", "Review rocket PR #77"),
        ("https://gitlab.com/acme/tools/rocket/-/merge_requests/12", "rocket MR #12"),
        ("https://en.wikipedia.org/wiki/Byzantine_fault", "Byzantine fault"),
        ("~/code/api/routes/users.ts add input validation", "Add input validation in users.ts"),
        # Other languages.
        ("你好，请问怎么在 Python 里读取 Excel 文件？", "在 Python 里读取 Excel 文件"),
        ("你是一名资深律师。请帮我审查这份劳动合同的竞业条款。", "审查劳动合同的竞业条款"),
        ("请根据plan.txt实现导出功能", "根据 plan.txt 实现导出功能"),
        ("把数据源配置合并到远程数据中", "数据源配置合并到远程数据"),
        (
            "すみません、ログイン画面にダークモードを追加したいです",
            "ログイン画面にダークモードを追加",
        ),
        ("안녕하세요! 결제 페이지 로딩 속도를 개선해 주세요.", "결제 페이지 로딩 속도 개선"),
        (
            "Привет! Помоги, пожалуйста, настроить резервное копирование. Спасибо!",
            "Настроить резервное копирование",
        ),
        ("Guten Morgen! Wie kann ich eine CSV-Datei einlesen?", "CSV-Datei einlesen"),
        (
            "Hola, ¿podrías ayudarme a migrar la base de datos, por favor?",
            "Migrar la base de datos",
        ),
        ("Bonjour, peux-tu m'aider à configurer nginx ? Merci !", "Configurer nginx"),
        ("Olá! Você poderia me ajudar a criar uma planilha? Obrigado!", "Criar uma planilha"),
        ("สวัสดีครับ ช่วยเขียนสคริปต์สำรองข้อมูลให้หน่อยครับ", "เขียนสคริปต์สำรองข้อมูล"),
        ("नमस्ते, पायथन में फ़ाइल पढ़ने का तरीका", "पायथन में फ़ाइल पढ़ने का तरीका"),
    ],
)
def test_the_title_has(shared, prompt, title):
    assert title in suggest(shared, prompt)


def test_the_reply_names_what_a_vague_prompt_does_not(shared):
    reply = assistant("I'll fix the import error in the Supabase client.")
    assert suggest(shared, "fix this", reply) == "Fix import error in Supabase client"


def test_a_session_is_titled_by_what_it_has_become(shared):
    opening = ["Add pagination to the orders endpoint", assistant("Done."), "yes", "continue"]
    assert suggest(shared, *opening) == "Add pagination to orders endpoint"
    later = ["Migrate the billing database to PostgreSQL", assistant("Starting."), "go on"]
    assert suggest(shared, *opening, *later) == "Migrate billing database to PostgreSQL"


def test_a_side_request_does_not_take_the_title(shared):
    title = suggest(
        shared,
        "The CSV parser drops quoted commas",
        assistant("Use the csv module."),
        "Delegate a survey of the callers to a subagent",
        assistant("Three places rely on how the parser splits quoted commas."),
    )
    assert title == "CSV parser drops quoted commas"


def test_a_short_limit_gets_a_whole_phrase(start):
    prompt = "Please write a cover letter for a nursing job in Oslo"
    assert suggest(start(maxWords=4), prompt) == "Write cover letter"
    assert suggest(start(maxChars=25, style="kebab"), prompt) == "write-cover-letter"
