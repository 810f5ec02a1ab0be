"""Model-labelled titles and grades for the corpus's prompts.

They are kept as digests, since the corpus's text is not ours to ship. Each line of a file has a
prompt's key, then its labels.

- `titles.txt`: good titles made of the prompt's own phrases, each as its words' digests with dots
  between them. One that needs the reply opens with "+".
- `grades.txt`: the digests of titles that the titler offered, each after its grade. 0 is a title
  that a person would replace, 1 is one they would keep, and 2 is one they would be glad of.
"""

from functools import cache
from hashlib import sha256
from pathlib import Path

from training.corpus import stems

_ARTICLES = ("a", "an", "the")


def digest(text: str, length: int) -> str:
    """A short stand-in for `text`."""
    return sha256(text.encode()).hexdigest()[:length]


def prompt_key(chat_id: str, at: int) -> str:
    """What the labels of a chat's prompt are filed under."""
    return digest(f"{chat_id} {at}", 10)


def word_digests(key: str, text: str) -> list[str]:
    """The words of `text` as `titles.txt` has them."""
    return [digest(f"{key} {stem}", 4) for stem in stems(text) if stem not in _ARTICLES]


def title_digest(key: str, title: str) -> str:
    """A title as `grades.txt` has it."""
    return digest(f"{key} {title.lower()}", 6)


@cache
def _read(name: str) -> dict[str, list[str]]:
    lines = (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines()
    return {key: labels for key, *labels in map(str.split, lines)}


def titles(key: str, has_reply: bool) -> list[list[str]]:
    """The good titles of a prompt."""
    found = [title for title in _read("titles.txt").get(key, ()) if has_reply or title[0] != "+"]
    return [title.removeprefix("+").split(".") for title in found]


@cache
def grades(key: str) -> dict[str, int]:
    """The grades of a prompt's titles, by `title_digest`."""
    return {label[1:]: int(label[0]) for label in _read("grades.txt").get(key, ())}
