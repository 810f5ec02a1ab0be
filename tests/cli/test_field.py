from hypothesis import given
from hypothesis import strategies as st

from titled_cli.picker.field import Field

MOVES = st.lists(st.sampled_from(["left", "right", "home", "end", "f7"]))


@given(st.text(), MOVES, st.integers(1, 30))
def test_moving_changes_no_text_and_the_line_always_fits(text, moves, width):
    field = Field(text, is_selected=True)
    for key in moves:
        field.press(key)
    assert field.text == text
    assert field.drawn(width).cell_len <= width
    assert not set(field.drawn(width).plain) & set("\x1b\n\x9b")


def test_editing_keys():
    field = Field("one two three")
    for key, left in [("ctrl+w", "one two "), ("left", "one two "), ("ctrl+k", "one two")]:
        field.press(key)
        assert field.text == left
    field.press("home")
    field.press("delete")
    field.insert("a\nO")
    assert field.text == "a One two"
