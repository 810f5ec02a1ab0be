import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from titled.text.search import phrases, words


def matches(query, document):
    indexed = " " + " ".join(words(document))
    return all(f" {needle}" in indexed for needle in phrases(query))


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Fix get_user() in API-v2!", ["fix", "get", "user", "in", "api", "v2"]),
        ("Straße Øresund Łódź İzmir Việt", ["strasse", "oresund", "lodz", "izmir", "viet"]),
        ("ＡＰＩ１ ﬁle Acme™", ["api1", "file", "acme"]),
        ("ΟΔΌΣ Ёлка", ["οδοσ", "елка"]),
        ("修复API的bug", ["修", "复", "api", "的", "bug"]),
        ("ｶﾞイド 결제", ["ガ", "イ", "ド", "결", "제"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("كَتَبَ", ["كتب"]),
        ('"*% ❤️ 🎉', []),
    ],
)
def test_words(text, tokens):
    assert words(text) == words(unicodedata.normalize("NFD", text)) == tokens


@pytest.mark.parametrize(
    ("query", "document", "found"),
    [
        ("PAGIN ord", "Orders pagination", True),
        ("nation", "Orders pagination", False),
        ("导出", "订单导出功能", True),
        ("订出", "订单导出功能", False),
        ("功能 订单", "订单导出功能", True),
        ("ข้อมูล", "สำรองฐานข้อมูลทุกคืน", True),
        ("ขาว", "ข้าว", False),
        ("かき", "かぎ", False),
        ("결제", "결제를 개선", True),
    ],
)
def test_matching(query, document, found):
    assert matches(query, document) == found


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_a_text_finds_itself_and_tokens_are_plain(text):
    assert matches(text, text)
    assert all(unicodedata.category(char)[0] in "LNM" for char in "".join(words(text)))
