"""What is read out of a model's reply, and what is turned down."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from titled.protocol.errors import RequestFailed
from titled.protocol.settings import ModelSettings, Settings
from titled.providers.model.excerpt import Line
from titled.providers.model.prompt import build_prompt
from titled.providers.model.reply import read_title
from titled.providers.model.responses import Completion, read_response
from titled.text.masking import mask
from titled.text.titles import normalise

FIXTURE = Path(__file__).parents[1] / "fixtures" / "model-replies.jsonl"
CASES = [json.loads(line) for line in FIXTURE.read_text().split("\n") if line]
ASKED = "Our Postgres backup fails every night with a lock timeout. Why?"
TITLE = "Postgres backup lock timeout"
AS_JSON = json.dumps({"title": TITLE})


def read(message, asked=ASKED, finish_reason="stop", **options):
    """The title, or None."""
    if isinstance(message, str):
        message = {"content": message}
    body = json.dumps({"choices": [{"message": message, "finish_reason": finish_reason}]})
    prompt = build_prompt([Line(0, "User", mask(asked))], Settings(**options))
    try:
        return read_title(read_response(200, {}, body.encode()), prompt, 512)
    except RequestFailed:
        return None


def call(name, arguments):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}}]}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['id']}-{case['kind']}")
def test_recorded_kinds(case):
    assert read(case["message"], case["prompt"], case["finish_reason"]) == case.get("expect")


WRAPPINGS = [
    "<THINK>a</THINK>@",
    "<thought>a</thought>\n@",
    "<reasoning>Title: Draft one</reasoning>\n@",
    "<think>a</think>\n<think>b</think>\n@",
    "<think>I end with </think> as usual.\n</think>\n@",
    "<seed:think>a</seed:think>@",
    "The backup is the subject.\n</think>\n\n@",
    "The backup is the subject.</think>@",
    "[THINK]a[/THINK]@",
    "◁think▷a◁/think▷@",
    "<|channel>thought\na<channel|>@",
    "<|begin_of_thought|>a<|end_of_thought|><|begin_of_solution|>@<|end_of_solution|>",
    "<|START_THINKING|>a<|END_THINKING|><|START_RESPONSE|>@<|END_RESPONSE|>",
    "analysisThe user wants a title.assistantfinal@",
    "<|channel|>final<|message|>@<|return|>",
    "```thinking\na\n```\n@",
    "<think>a</think><answer>@</answer>",
    "@\n<think>Was that right?</think>",
    "@<|im_end|>\n<|im_start|>user\nThanks",
    "@</s>",
    "@<end_of_turn>",
    "assistant\n@",
    '```json\n{"title": "@"}\n```',
    '```json\n{\n  "title": "@"\n}',
    'Sure:\n```json\n{"title": "@"}\n```\nAnything else?',
    '{"Title": "@", "language": "en"}',
    '{"reasoning": "A {braced} thought", "title": "@"}',
    '[{"title": "@"}]',
    '["@"]',
    "{'title': '@'}",
    '{title: "@"}',
    '{"title": "@",}',
    '{"title": "@"',
    '{"title": {"title": "@"}}',
    '{"title": "Title: \\"@.\\""}',
    '{"type": "object", "properties": {"title": "@"}}',
    '"{\\"title\\": \\"@\\"}"',
    '{"name": "set_title", "parameters": {"title": "@"}}',
    '[TOOL_CALLS][{"name": "set_title", "arguments": "{\\"title\\": \\"@\\"}"}]',
    '<function=set_title>{"title": "@"}</function>',
    "<tool_call>\n<function=set_title>\n<parameter=title>\n@\n</parameter>\n</function>\n</tool_call>",
    'set_title(title="@")',
    "<session_title>\n@\n</session_title>",
    "Here it is: <title>@</title>",
    "<title>@",
    "```\n@\n```",
    "```text\n@\n```",
    "Title: @",
    "TITLE - @",
    "**Title**: @",
    "**Title: @**",
    "**Title:** **@**",
    "### Title\n@",
    "Title:\n\n@",
    "Suggested title: “@”",
    "Session Title: @",
    "Título: @",
    "Titre : « @ »",
    "Sure! Here's a concise title: @",
    'Sure! Here is a title for the conversation:\n\n"@"\n\nLet me know if you want another.',
    'The title is "@".',
    'A good title for this conversation would be: "@"',
    "The backup is the subject.\n\nTitle: @",
    "Title: Draft one\nToo vague.\nFinal title: @",
    "Here are three titles:\n1. @\n2. Nightly failure\n3. Locks",
    "1. @\n2. Nightly Postgres backup fails",
    "@\nUser: thanks\nAssistant: you are welcome",
    "@\n(4 words)",
    "@ (4 words)",
    "@\n=====",
    '"@" - this names the problem',
    "@\n\nEs nennt das Problem und die Datenbank.",
    "Sure, here you go!\n\n@",
    'How about "@"?',
    'A fitting title for this chat is "@".',
    "I would suggest: **@**",
    "@. This title names the problem.",
    "@ (this title names the problem)",
    'title="@"',
    '"title": "@"',
    "<h1>@</h1>",
    "Option 1: @\nOption 2: Nightly backup fails",
    "@.\n\nHope that helps!",
    "```yaml\ntitle: @\n```",
    "\u200b@\u200b",
    "- @",
    "> @",
    "# @ #",
    "`@`",
    "*@*",
    "_@_",
    "__@__",
    "'@'.",
    '"@."',
    '"@',
    "[@]",
    "「@」",
    "@...",
    "@!",
    "@?",
    "\ufeff@\r\n",
    "\x1b[31mTitle:\x1b[0m \u202e@",
]


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_wrapping_comes_off(wrapping):
    assert read(wrapping.replace("@", TITLE)) == TITLE


@pytest.mark.parametrize(
    "message",
    [
        {"content": TITLE, "reasoning_content": '{"title": "A draft"}'},
        {"content": None, "reasoning": AS_JSON},
        {"content": [{"type": "thinking", "text": "Hm"}, {"type": "text", "text": TITLE}]},
        {"content": "I will set it now.", **call("set_title", AS_JSON)},
        {"content": TITLE, "tool_calls": []},
        call("set_title", {"title": TITLE}),
        call("functions.generate_title", AS_JSON),
        {"function_call": {"name": "set_title", "arguments": AS_JSON}},
        "**Postgres** backup `lock` timeout",
        "Postgres backup ghp_" + "FAKE0a1B" * 4 + "0000 lock timeout",
    ],
)
def test_other_forms(message):
    assert read(message) == TITLE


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


@pytest.mark.parametrize(
    "title",
    [
        "Async streams in C#",
        "F# vs C#",
        ".NET 8 upgrade",
        ".gitignore for build output",
        "Sort a List<String>",
        "<div> centering with flexbox",
        "Set the <title> tag",
        "__init__",
        "__init__ vs __new__",
        "_private and public_",
        "**kwargs in decorators",
        "*args vs *rest",
        "Match **/*.py in glob",
        "Cast void* to char*",
        "Avoid SELECT *",
        "Compute 2 * 3 * 4",
        "Fix {id} route parameter",
        "[object Object] in alert",
        "[WIP] Parse arrays like int[]",
        "Difference between map() and flatMap()",
        '"use client" directive error',
        '"let" vs "const"',
        "'strict' mode and 'use'",
        'Mount a monitor of 27"',
        "Users' permissions audit",
        "-Wall flag warnings",
        "--force-with-lease explained",
        "3.11 upgrade plan",
        "2024 tax return questions",
        "$PATH not updated in zsh",
        "@Transactional rollback rules",
        "I/O error on mount",
        "I2C sensor timeouts",
        "Let's Encrypt renewal failure",
        "No module named requests",
        "No-code tools compared",
        "Unable to connect to Redis",
        "Cannot read properties of undefined",
        "Cannot set window title in tmux",
        "Error: ENOENT on startup",
        "Title case conversion in Python",
        "Title IX complaint process",
        "Book title ideas: space opera",
        "New chat button misaligned",
        "Session timeout handling",
        "Conversation history export",
        "User login flow",
        "Apology email to a customer",
        "Thank you note for interview",
        "Hello world in Rust",
        "Hello, World in Go",
        "OK button stays disabled",
        "HERE Maps API key setup",
        "To-do list app design",
        "IT budget planning",
        "Thinking, Fast and Slow summary",
        "Analysis of quarterly sales",
        "The Great Gatsby themes",
        "Why the sky is blue",
        "Node.js vs. Deno startup time",
        "Sales tax in the U.S.",
        "Import CSV into SQLite",
        "sudo password prompt loop",
        "Approximating π with λ calculus",
        "Café menu für Zürich",
        "🚀 Deploy to staging",
        "Sentence case headings",
        "> operator overloading",
        "# in URL fragments",
        "$ sign in regex",
        "<title> tag not updating",
        "Run go test ./...",
    ],
)
def test_good_title_is_left_alone(title):
    assert read(title, f"Help me with {title.lower()}") == title
    assert read(title, "Have a look at the attached file") == title


@pytest.mark.parametrize(
    ("asked", "title"),
    [
        ("Why do <think> tags show up?", "<think> tags leak into output"),
        ("A stray </think> is printed", "Remove stray </think> from replies"),
        ("Parse <think> blocks", "Parse <think> and </think> blocks"),
        ("Drop empty <think></think> pairs", "Drop empty <think></think> pairs"),
        ("My model prints <|im_end|> at the end", "Model prints <|im_end|> token"),
        ("What does println! do?", "Understanding Rust println!"),
        ("What does ?. mean in JS?", "Optional chaining with ?."),
        ("Analyse the I Have a Dream speech", "I Have a Dream speech analysis"),
        ("Review the book You Can't Hurt Me", "You Can't Hurt Me review"),
        ("Tell me about 1. FC Köln", "1. FC Köln history"),
        ("What is Kubernetes?", "Kubernetes"),
        ("What is 17 times 23?", "Multiply 17 by 23"),
        ("How do I use `x`?", "Using x"),
        ('Parse {"a": 1} in Go', 'Parse {"a": 1} in Go'),
        ("比较《红楼梦》和《西游记》", "《红楼梦》与《西游记》"),
        ("标题栏一直闪烁", "标题栏闪烁问题"),
        ("数据库连不上", "无法连接数据库"),
        ("帮我看看这个 Docker Compose 文件有什么问题", "Docker Compose"),
        ("ログインできません", "ログインできない問題の調査"),
        ("로그인이 안 돼요", "로그인 오류 해결"),
        ("डेटाबेस से कनेक्शन नहीं हो रहा", "डेटाबेस कनेक्शन त्रुटि"),
        ("Translate this: Проверь, пожалуйста, этот длинный договор", "Russian text translation"),
        ("What does 加油 mean?", "Meaning of 加油"),
    ],
)
def test_good_title_for_this_conversation(asked, title):
    assert read(title, asked) == title
    assert read(f"<think>\nHm.\n</think>\n\n{title}", asked) == title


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


PIECES = [*"\"'`*_#{}[]<>:.\n \\\x1b\0\ud800《》", "Title", "title", "<think>", "</think>", "lock"]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "```", '{"title": "', "backup "]), max_size=14))
def test_any_reply_is_a_clean_line_or_is_refused(pieces):
    title = read("".join(pieces))
    assert title is None or (title == normalise(title) != "" and any(map(str.isalpha, title)))


def test_stop_at_exactly_the_cap_is_a_cut():
    prompt = build_prompt([Line(0, "User", ASKED)], Settings())
    with pytest.raises(RequestFailed, match="cut off"):
        read_title(Completion(TITLE, finish_reason="stop", usage={"outputTokens": 8}), prompt, 8)
