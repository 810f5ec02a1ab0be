"""A flood of one fragment takes linear time. Quadratic work would run into the test timeout."""

import pytest

from titled.protocol.data import Message
from titled.protocol.settings import Settings
from titled.text.dialogue import MAX_LENGTH, visible
from titled.text.search import words
from titled.text.titles import fit

FRAGMENTS = [
    *("<", "<system-reminder>", "<system-reminder>\n", "</system-reminder>", "<think>", "<a-"),
    *("x <tick><ide_a>b</ide_a>", "```\n<think>a</think>\n", "<user_query>", "> ", "\n ", "/a"),
    *("\x1b", "\x1b[", "\x1b]", "\x1b[1;", "\x9d", "\u200b", "\u0301", "\u0301\u0316", "🇯", "密码"),
    *("sk-", "eyJ", "eyJ-", "AKIA", "ghp_", "a", "1", "a.", "://", "://a:", "a@", "SG.", "hooks/"),
    *("key=", "password is ", "password ", 'token="', "pwd:\n", "bearer ", "curl ", "mysql "),
    *("authorization:", "cookie:a=", " login -", "-----BEGIN PRIVATE KEY-----", "sshpass -p"),
]


@pytest.mark.parametrize("fragment", FRAGMENTS, ids=ascii)
def test_flood(fragment):
    flood = fragment * (200_000 // len(fragment))
    role = "assistant" if "think" in fragment else "user"
    turn = visible(Message(role, flood))
    assert turn is None or len(turn[1]) <= MAX_LENGTH
    assert len(fit(flood, Settings()).encode()) <= Settings().max_bytes
    assert len(words(flood)) <= len(flood)
