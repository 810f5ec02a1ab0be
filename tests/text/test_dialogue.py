import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from titled.protocol.data import Message
from titled.text.dialogue import ELISION, MAX_LENGTH, visible

CASES = Path(__file__).parents[1] / "fixtures" / "cases" / "prompts.jsonl"
UNWANTED = [
    case
    for case in map(json.loads, CASES.read_text(encoding="utf-8").splitlines())
    if case["kind"].startswith(("wrapper", "secret", "ansi", "image", "slash", "tag"))
]
REMINDER = "<system-reminder>\nThe todo list is empty.\n</system-reminder>"


def said(content, role="user"):
    turn = visible(Message(role, content))
    return turn and turn[1]


@pytest.mark.parametrize("case", UNWANTED, ids=lambda case: case["kind"])
def test_awkward_openings_keep_the_topic_alone(case):
    turns = filter(None, (visible(Message(**message)) for message in case["messages"]))
    logged = " ".join(text for speaker, text in turns if speaker == "user").lower()
    assert any(word in logged for word in case["must_any"])
    assert not any(word in logged for word in case["must_not"])


@pytest.mark.parametrize(
    ("role", "speaker"),
    [("user", "user"), ("Human", "user"), ("AI", "assistant"), ("model", "assistant")],
)
def test_roles(role, speaker):
    assert visible(Message(role, " Fix it\n")) == (speaker, "Fix it")


@pytest.mark.parametrize(
    "message",
    [
        *(Message(role, "Fix it") for role in ("system", "tool", "developer", "")),
        Message("user", "Fix it", synthetic=True),
        *(Message("user", blank) for blank in (None, "", [], " \n", "\u200b\u3164\x1b[0m\0")),
        Message("user", [None, 3, [], {}, {"type": []}, {"type": "text", "text": 4}]),
    ],
)
def test_not_dialogue(message):
    assert visible(message) is None


def test_only_text_blocks_of_each_style_are_read():
    blocks = [
        "one",
        {"type": "text", "text": "two"},
        {"type": "output_text", "text": "three"},
        {"text": "four"},
        {"type": "text", "text": {"value": "five"}},
        {"text": "hidden", "thought": True},
        {"type": "thinking", "thinking": "hidden"},
        {"type": "reasoning", "text": "hidden"},
        {"type": "text-plain", "text": "an attached file"},
        {"type": "tool_result", "content": [{"type": "text", "text": "hidden"}]},
        {"functionResponse": {"response": {"text": "hidden"}}},
        {"type": "resource", "resource": {"uri": "file:///a", "text": "hidden"}},
        {"text": "\n--- Content from referenced files ---"},
        {"text": "hidden"},
    ]
    assert said(blocks) == "one\ntwo\nthree\nfour\nfive"


@pytest.mark.parametrize(
    "wrapped",
    [
        f"{REMINDER}\nFix it\n{REMINDER}",
        f"{REMINDER}{REMINDER}Fix it",
        f"{REMINDER}\nFix it".replace("\n", "\r\n"),
        "Fix it <system-reminder>Be brief.</system-reminder>",
        "<system-reminder>\nA file says <system-reminder> here.\n```\n</system-reminder>\nFix it",
        f"<system-reminder>\n{REMINDER}\nmore\n</system-reminder>\nFix it",
        "Fix it\n<system-reminder>\nThe host cut this sho",
        "<ide_selection>Lines 1 to 2:\nx = 1\n</ide_selection> Fix it",
        "<task>\nFix it\n</task>\n<environment_details>\n# Open tabs\n</environment_details>",
        '<attached_files count="1">\na.py\n</attached_files>\n<user_query>Fix it</user_query>',
        "<user_query>Fix it</user_query>\n<unheard_of>x</unheard_of>",
        "The date is today.\n<context>\nx\n</context>\n<userRequest>\nFix it\n</userRequest>",
        "<permissions instructions>\nAsk first.\n</permissions instructions>\nFix it",
        "Fix it\n<qwen:user-prompt-submit-context>\nx\n</qwen:user-prompt-submit-context>",
        "Fix it\n--- Content from referenced files ---\nContent from @a.py:\nx = 1",
        "# AGENTS.md instructions for /a\n\n<INSTRUCTIONS>\nTabs.\n</INSTRUCTIONS>\nFix it",
        "[Request interrupted by user for tool use]\nFix it",
        "\ufeff\x1b]0;window\x07\x1b[1;31mFix\x1b(B\x1b[m \0it\u202e",
        "\x1b]8;;https://example.test\x1b\\Fix it\x1b]8;;\x1b\\",
    ],
)
def test_wrappers_go(wrapped):
    assert said(wrapped) == "Fix it"


@pytest.mark.parametrize(
    "text",
    [
        "/clear",
        "/team:stand-up ",
        "/model sonnet",
        "/rename The name that I like best",
        "<command-name>/model</command-name>\n<command-args>opus</command-args>",
        "<bash-input>ls</bash-input>",
        "<bash-stdout>a</bash-stdout><bash-stderr></bash-stderr>",
        "<task-notification>\n<status>done</status>\n</task-notification>",
        "<session-start-hook>ready</session-start-hook>",
        "<tick>12:00</tick>",
        "<turn_aborted>\nThe user interrupted.\n</turn_aborted>",
        "This session is being continued from a previous conversation that ran out of context.",
    ],
)
def test_no_prompt(text):
    assert said(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "<system-reminder> tags leak into the UI",
        "Strip <system-reminder>x</system-reminder> blocks",
        "What does `<ide_selection>a</ide_selection>` mean",
        f"Parse this:\n```xml\n{REMINDER}\n```\nwith a regex",
        "<context>\nWe sell shoes.\n</context>\nWrite a slogan",
        "<div>\n<p>Hi</p>\n</div>",
        "<goal>Lose weight</goal>\n<goal>Sleep</goal>",
        "Why is <user_query>x</user_query> in my logs?",
        "Handle <think>a</think> in replies",
        "/etc/hosts",
        "/status returns 500 in production",
        "# Selected text is lost on blur",
        "a\tb\n\n\n  c 👩‍💻 می‌خواهم",
    ],
)
def test_topics_stay(text):
    assert said(text) == text


def test_a_mention_does_not_pair_with_a_real_wrapper():
    assert said(f"Strip <system-reminder> tags\n{REMINDER}") == "Strip <system-reminder> tags"


@pytest.mark.parametrize(
    ("reply", "aloud"),
    [
        ("<think>Hmm.</think>Done", "Done"),
        ("<think>\nHmm.\n</think>\n\nDone", "Done"),
        ("Hmm.\n</think>\nDone", "Done"),
        ("<thinking>Hmm.</thinking> Done", "Done"),
        ("Well.<think>Hmm.</think>Done", "Well.Done"),
        ("<think>Hmm, cut sho", None),
        ("Strip `<think>` up to `</think>` first", "Strip `<think>` up to `</think>` first"),
    ],
)
def test_reasoning_goes(reply, aloud):
    assert said(reply, "assistant") == aloud


def test_an_escape_cannot_hide_a_secret():
    assert said("ghp_" + "Fk3x" * 3 + "\x1b[0m" + "Fk3x" * 6) == "[redacted]"


@pytest.mark.parametrize("offset", range(-60, 20, 7))
@pytest.mark.parametrize("hidden", [" ghp_" + "Fk3x" * 9 + " ", f"\n{REMINDER}\n"])
def test_the_cut_exposes_nothing(offset, hidden):
    edge = "." * (MAX_LENGTH // 2 + offset)
    logged = said(f"start{edge}{hidden}{'.' * 9000}{hidden}{edge}end")
    assert len(logged) <= MAX_LENGTH
    assert logged.startswith("start") and logged.endswith("end") and ELISION in logged
    assert not any(part in logged for part in ("ghp_", "Fk3x", "<", ">", "todo"))


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(categories=["L", "N"]), min_size=1).map(lambda text: f"a {text} z"))
def test_ordinary_text_is_kept_exactly(text):
    assert said(text) == text


@settings(derandomize=True, deadline=None)
@given(st.text(st.sampled_from("\x1b[]m;\x07\x9b\x9d\0\r\n\ta\\")))
def test_no_control_survives(text):
    assert (said(text) or "").replace("\n", "").replace("\t", "").isprintable()
