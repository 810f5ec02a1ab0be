"""Titled conversations, and the tokens by which two titles are compared."""

import json
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from titled.providers.offline.words import stem_of

FOLDS = 4
_LETTERS = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"[{_LETTERS}]|[^\W_{_LETTERS}]+")


@dataclass(frozen=True)
class Chat:
    """`reply` answers the first prompt, and `kind` is chat, issue or question.

    A `pooled` source is a collection of many people's chats; any other has one owner.
    """

    id: str
    source: str
    kind: str
    title: str
    prompts: list[str]
    reply: str
    pooled: bool

    @property
    def fold(self) -> int:
        """The part that is left out with this chat. One owner's chats stay together."""
        return zlib.crc32((self.prompts[0][:20] if self.pooled else self.source).encode()) % FOLDS


def read(path: Path) -> list[Chat]:
    """The conversations of a JSON Lines file."""
    chats = []
    with path.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
        sizes = Counter(row["source"] for row in rows)
        for row in rows:
            prompts = [m["content"] for m in row["messages"] if m["role"] == "user"]
            replies = [m["content"] for m in row["messages"] if m["role"] == "assistant"]
            chats.append(
                Chat(
                    row["id"],
                    row["source"],
                    row["kind"],
                    row["title"],
                    prompts,
                    "".join(replies[:1]),
                    sizes[row["source"]] > 500,
                )
            )
    return chats


def stems(text: str) -> list[str]:
    """The stems of the words of `text`. A Chinese, Japanese or Korean letter counts as a word."""
    return [stem_of(token) for token in _TOKEN.findall(text.lower())]


def overlap(title: set[str], reference: set[str]) -> float:
    """The F1 of two sets of stems."""
    return 2 * len(title & reference) / (len(title) + len(reference) or 1)
