"""Awkward values, and ways to put them into sound input."""

from hypothesis import strategies as st

MEMORY_CAP = 2**30

PIECES = [
    *(
        "fix the login page",
        "hi",
        "修复登录",
        "👨‍👩‍👧",
        " ",
        "\n",
        "\0",
        "\ud800",
        "\u202e",
        "\u0301",
    ),
    *("\x1b[", "\x1b]0;", "<system-reminder>", "</system-reminder>", "<think>", "</think>", "```"),
    *("sk-" + "a1" * 20, "password=", "https://a:b@c/", '"', "'", "\\", "{", "[", "%", "*", "/x"),
]
ODD_VALUES = [
    *(None, True, 0, -1, 1.5, 2**53, 2**64, -(10**30), 1e308, "", "x" * 5000, *PIECES),
    *([], {}, [None], [[]], [{}], {"type": []}, {"text": 1}, {"jsonrpc": "2.0"}),
]

TEXT = st.lists(st.sampled_from(PIECES) | st.text(max_size=8), min_size=1, max_size=6).map("".join)
JSON = TEXT | st.sampled_from(ODD_VALUES)


def mutated(value, chance):
    """A copy in which one member, at any depth, is gone, doubled, moved or odd."""
    if not isinstance(value, dict | list) or not value or chance.random() < 0.1:
        return chance.choice(ODD_VALUES)
    copy = value.copy()
    keys = list(copy) if isinstance(copy, dict) else range(len(copy))
    key, roll = chance.choice(keys), chance.random()
    if roll < 0.1:
        del copy[key]
    elif roll < 0.2:
        copy[key] = copy[chance.choice(keys)]
    else:
        copy[key] = mutated(copy[key], chance)
    return copy
