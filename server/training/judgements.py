"""Model-labelled verdicts on candidate titles: would a person leave this one in their sidebar?"""

import hashlib
from functools import cache
from pathlib import Path

from training.corpus import Chat

_FILE = Path(__file__).parent / "judgements.txt"


def key(chat: Chat, title: str) -> str:
    """What a verdict is filed under: a digest, since the corpus's text is not ours to ship."""
    return hashlib.sha256(f"{chat.id} {title.lower()}".encode()).hexdigest()[:10]


@cache
def verdicts() -> dict[str, bool]:
    """Each line of the file holds one chat's keys, after "+" for a keeper and "-" for the rest."""
    return {entry[1:]: entry[0] == "+" for entry in _FILE.read_text(encoding="utf-8").split()}
