"""Which of a model's replies are turned down."""

import pytest

from model.reading import AS_JSON, ASKED, TITLE, call, read
from titled.protocol.errors import RequestFailed
from titled.protocol.settings import ModelSettings, Settings
from titled.providers.model.excerpt import Line
from titled.providers.model.prompt import build_prompt
from titled.providers.model.reply import read_title
from titled.providers.model.responses import Completion


@pytest.mark.parametrize(
    "message",
    [
        "<think>The backup fails",
        "<think>Postgres backup lock timeout</think>",
        "<think>a</think><think>Postgres backup",
        "<|channel|>analysis<|message|>Postgres backup problem",
        "Okay, so the backup fails at night",
        "The user is asking about a backup",
        "We need to produce a short title",
        "Thinking Process:\n\n1. Analyze the request",
        {"content": "", "reasoning": TITLE},
        {"content": "", "reasoning": f'"{TITLE}"'},
        {"content": "", "reasoning": f"Perhaps {AS_JSON} or something else"},
        {"content": TITLE, "refusal": "No."},
        {"content": "Checking the locks", **call("run_sql", "{}")},
        call("create_issue", AS_JSON),
        call("set_title", '{"title": "Postgres bac'),
        call("set_title", '{"title": ""}'),
        '<tool_call>{"name": "create_issue", "arguments": {"title": "Backup fails"}}</tool_call>',
        '{"title": "Postgres bac',
        '{"title": null}',
        '{"title": 5}',
        '{"title": "string"}',
        '{"answer": "Raise the timeout"}',
        '{"title": "Reply", "type": "object", "properties": {"title": {"type": "string"}}}',
        "{}",
        "{",
        "```json",
        "I cannot assist with that request",
        "I’m unable to help with this",
        "I apologize, but that is not possible",
        "Sorry, I can't do that",
        "As an AI language model, I have no database",
        "Unable to generate a title",
        "Unfortunately that is not something I do",
        "This request violates the usage policy",
        "No conversation provided",
        "Lo siento, no puedo ayudar con eso.",
        "Je suis désolé, mais je ne peux pas.",
        "Es tut mir leid, das geht nicht.",
        "Please provide the conversation",
        "What would you like me to do?",
        "Hello! How can I help you today?",
        "Sure, I can help with that",
        "Let me check the backup script",
        "You should raise lock_timeout",
        "To fix this, raise the timeout",
        "It looks like a long transaction",
        "Yes",
        "The backup fails because another session holds a lock.",
        "Raise the timeout. Then run the backup again.",
        "Do the following:\n1. Find the lock\n2. End it",
        "1. Open postgresql.conf\n2. Set a longer wait\n3. Restart the service",
        "# Fixing the backup\n\nFirst find what holds the lock.\n\nThen end that session.",
        "Lock fix\n\n```sql\nSET lock_timeout = 0;\n```",
        "```bash\npg_dump mydb\n```",
        "```html\n<title>Backup report</title>\n```",
        '```js\nconst page = {"title": "Backups"}\n```',
        "SET lock_timeout = 0;",
        "import psycopg",
        "Untitled",
        "New chat",
        "New session - 2026-01-05T10:00:00",
        "[Title]",
        "<title>",
        "{title}",
        "Your title here",
        "Conversation Title",
        "General question",
        "N/A",
        "null",
        "Title:",
        "...",
        "🙂",
        "[redacted]",
        "Sorry, can't do that.",
        "The conversation discusses a backup",
        "Raise lock_timeout in your settings.",
        "SELECT pid FROM pg_locks",
        "<details>Postgres backup</details>\nNightly lock timeout",
        "Title of the conversation",
        "backup backup backup",
        "Postgres \ufffd\ufffd backup",
        "API key: ghp_" + "FAKE0a1B" * 4 + "0000",
        "postgres://admin:Xk29fjq8Lp@db.test/main",
        "Which backup are you talking about?",
        "backup backup backup backup backup",
        "Fix the lock fix the lock fix the lock",
        "3-7 specific words in sentence case",
        "Give a short title of 3-7 words",
        "数据库备份锁超时",
        "Postgres backup 锁超时",
        "Тайм-аут блокировки",
        "lock " + " ".join(f"word{n}" for n in range(40)),
    ],
)
def test_not_a_title(message):
    assert read(message) is None


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        ("What is the capital of Australia?", "Canberra"),
        ("What is the capital of Australia?", "The capital of Australia is Canberra"),
        ("What is the capital of Australia?", "Canberra is the capital of Australia."),
        ("What is 12 squared?", "12 squared is 144"),
        ("What is 12 squared?", "12 × 12 = 144"),
        ("How tall is Everest?", "8,849 metres"),
        ("Write a poem about rain", "Soft drops fall on the roof\nAnd the garden drinks"),
        ("I can't log in to my bank", "I can't help with that"),
        ("帮我写一个排序函数", "好的，下面是排序函数"),
        ("帮我写一个排序函数", "新对话"),
        ("帮我写一个排序函数", "Write a sorting function"),
        ("帮我写一个排序函数", "排序排序排序排序排序"),
        ("帮我写一个排序函数", "作为AI，我不能写代码"),
        ("この契約書を確認して", "申し訳ありませんが、お手伝いできません。"),
        ("이 계약서를 검토해 줘", "죄송하지만 도와드릴 수 없습니다."),
        ("Проверь этот договор", "Извините, я не могу помочь."),
        ("Проверь этот договор", "Contract review"),
        ("Проверь этот договор", "合同审查"),
        ("راجع هذا العقد", "عذراً، لا يمكنني المساعدة"),
    ],
)
def test_not_a_title_for_this_conversation(asked, reply):
    assert read(reply, asked) is None


@pytest.mark.parametrize("reason", ["length", "MAX_TOKENS", "content_filter", "error"])
def test_unfinished_reply(reason):
    assert read(TITLE, finish_reason=reason) is None


def test_language_setting_decides_the_script():
    assert read("数据库备份锁超时", language="zh-CN") == "数据库备份锁超时"
    assert read(TITLE, language="Simplified Chinese") is None
    assert read("Sorting function", "帮我写一个排序函数", language="en") == "Sorting function"
    assert read("排序函数", "帮我写一个排序函数", language="English") is None
    assert read("ბაზის ასლი", language="Georgian") == "ბაზის ასლი"


def test_example_in_a_template_passes_only_where_it_fits():
    model = ModelSettings(prompt_template='Like "Fix login button on mobile": {conversation}')
    example = "Fix login button on mobile"
    assert read(example, model=model) is None
    assert read(example, "The login button is dead on mobile", model=model) == example


def test_stop_at_exactly_the_cap_is_a_cut():
    prompt = build_prompt([Line(0, "User", ASKED)], Settings())
    with pytest.raises(RequestFailed, match="cut off"):
        read_title(Completion(TITLE, finish_reason="stop", usage={"outputTokens": 8}), prompt, 8)
