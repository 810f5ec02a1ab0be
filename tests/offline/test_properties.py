"""What holds for any text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from titled.protocol.data import Turn
from titled.protocol.settings import Settings
from titled.providers.offline import compose, has_drifted
from titled.text.greetings import is_greeting
from titled.text.masking import MASK

WORDS = """
fix the a my of to and or but that which what how is not doesn't it this can you please login page
tests failing saved builds Python make so only as never 把 的 在 中 修复 页面 如何 了 给 を の
してください 변경을 해줘 ครับ für de и , . : ? ``` ` " ' ( ) * / \\ @ # - <b> ... ； 、 👨‍👩‍👧
src/a.py @a/ TypeError: error: Task: https:// https://x.io/a-b
"""
PIECES = [*WORDS.split(), "\n", "\n\n", "\t", "# Task\n", MASK]
pieces = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=1, max_size=14)
texts = st.builds(str.join, st.sampled_from([" ", " ", ""]), pieces).filter(str.strip)


@settings(max_examples=600)
@given(st.lists(texts, min_size=1, max_size=3), texts, st.integers(1, 20), st.integers(10, 200))
def test_any_conversation_gets_one_clean_title(asked, answer, max_words, max_chars):
    prompts = [Turn(2 * index, text) for index, text in enumerate(asked)]
    replies = [Turn(1, answer)]
    limits = Settings(max_words=max_words, max_chars=max_chars)
    result = compose(prompts, replies, limits)
    assert result.title.strip()
    assert MASK not in result.title
    assert result.message_seqs in [[prompt.seq] for prompt in prompts]
    assert compose(prompts, replies, limits) == result


@given(texts)
def test_saying_it_again_is_no_new_subject(text):
    assert not has_drifted([Turn(0, text), Turn(1, text)], [], "")


@pytest.mark.parametrize(
    "text",
    [
        *["hello", "Heyyy!!", "Good morning, Claude!", "are you there?", "thanks so much", "test"],
        *["...", "?", "continue", "go on", "[Image #1]", "继续"],
        *["hi 👋", "👋", "你好啊", "在吗？", "こんにちは", "안녕하세요!", "Привет, как дела?"],
        *["¡Hola, buenos dias!", "Bonjour à tous", "Hallo zusammen", "สวัสดีครับ", "नमस्ते"],
    ],
)
def test_small_talk(text):
    assert is_greeting(text)


@pytest.mark.parametrize(
    "text",
    [
        *["Hello world program in Rust", "test the login", "hi, fix the build", "Morning routine"],
        *["claude", "history", "no sound", "continue the novel"],
        *["你好，帮我写个脚本", "测试登录功能", "hola mundo en C"],
    ],
)
def test_a_topic_is_no_small_talk(text):
    assert not is_greeting(text)
