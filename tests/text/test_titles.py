import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from titled.protocol.settings import Settings
from titled.text.titles import fit, normalise

FAMILY = "👨‍👩‍👧"


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("  Two  spaces, as typed. ", "Two  spaces, as typed."),
        ("a\tb\nc\r\nd\u2028e\x85f", "a b c d e f"),
        ("\x1b[31mred\x1b[0m\x1b]0;window\x07\0", "red"),
        ("\u202eabc\u202c\u2066\ud800", "abc"),
        (f"{FAMILY} می‌خواهم ❤️", f"{FAMILY} می‌خواهم ❤️"),
        ("\u200b\u200d \u3164\u2800\ufe0f", ""),
        ("\x1b[0m\n", ""),
    ],
)
def test_normalise(text, title):
    assert normalise(text) == title


@pytest.mark.parametrize(
    ("text", "limits", "title"),
    [
        ("Fix it, now:", {}, "Fix it, now:"),
        ("One two, three four", {"max_words": 2}, "One two"),
        ("Fix the flaky login test in the nightly build", {}, "Fix the flaky login test"),
        ("Speed Up Search For The Editor", {"max_chars": 20}, "Speed Up Search"),
        ("Réparer la page de connexion", {"max_words": 4}, "Réparer la page"),
        ("Retry uploads (S3 and GCS)", {"max_words": 3}, "Retry uploads"),
        ("Retry logic for uploads", {"style": "kebab", "max_words": 3}, "retry-logic"),
        ("Foods with vitamin A today", {"max_words": 4}, "Foods with vitamin A"),
        ("What to log in", {}, "What to log in"),
        ("The authentication", {"max_chars": 10}, "The"),
        ("Refactor authentication", {"max_chars": 12}, "Refactor"),
        ("Refactor it now", {"max_chars": 11}, "Refactor it"),
        ("Supercalifragilistic", {"max_chars": 10}, "Supercalif"),
        ("修复 订单导出功能改成异步任务", {"max_chars": 10}, "修复 订单导出功能改"),
        ("修复订单导出PostgreSQL", {"max_chars": 10}, "修复订单导出"),
        ("订单导出功能改成异步", {"max_bytes": 16}, "订单导出功"),
        ("e\u0301" * 11, {"max_chars": 10}, "e\u0301" * 10),
        (FAMILY * 3, {"max_bytes": 40}, FAMILY * 2),
        (FAMILY, {"max_bytes": 16}, ""),
        ("Don't fix the OAuth_flow!", {"style": "kebab"}, "dont-fix-the-oauth-flow"),
        ("Kündigung für हिन्दी", {"style": "kebab", "max_words": 3}, "kündigung-für-हिन्दी"),
        ("One two three", {"style": "kebab", "max_words": 2}, "one-two"),
        ("Refactor authentication", {"style": "kebab", "max_chars": 12}, "refactor"),
        ("🎉🎉", {"style": "kebab"}, "🎉🎉"),
    ],
)
def test_fit(text, limits, title):
    assert fit(text, Settings(**limits)) == title


PIECES = st.sampled_from([*"ab -,\n订กั\u0301\u200d\u00a0\u3000", FAMILY, "🇯🇵", "한", "\x1b[1m"])
LIMITS = st.builds(
    Settings,
    max_words=st.integers(1, 20),
    max_chars=st.integers(10, 30),
    max_bytes=st.integers(16, 100),
    style=st.sampled_from(["sentence", "kebab"]),
)


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.lists(PIECES, min_size=8, max_size=60).map("".join) | st.text(), LIMITS)
def test_a_fitted_title_keeps_the_limits_and_whole_graphemes(text, limits):
    title = fit(text, limits)
    graphemes = regex.findall(r"\X", title)
    assert len(graphemes) <= limits.max_chars
    assert len(title.encode()) <= limits.max_bytes
    assert len(title.split()) <= limits.max_words
    assert normalise(title) == title
    if limits.style == "sentence":
        assert regex.findall(r"\X", normalise(text))[: len(graphemes)] == graphemes
        assert fit(title, limits) == title
