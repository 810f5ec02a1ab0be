"""What is read out of a model's reply."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.reading import AS_JSON, TITLE, call, read
from titled.text.titles import normalise

FIXTURE = Path(__file__).parents[1] / "fixtures" / "model-replies.jsonl"
CASES = [json.loads(line) for line in FIXTURE.read_text().split("\n") if line]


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


PIECES = [*"\"'`*_#{}[]<>:.\n \\\x1b\0\ud800《》", "Title", "title", "<think>", "</think>", "lock"]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "```", '{"title": "', "backup "]), max_size=14))
def test_any_reply_is_a_clean_line_or_is_refused(pieces):
    title = read("".join(pieces))
    assert title is None or (title == normalise(title) != "" and any(map(str.isalpha, title)))
