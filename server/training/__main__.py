"""Rebuild the offline titler's weights: `PYTHONPATH=server python -m training FILE...`."""

import argparse
import json
from pathlib import Path

from titled.providers.offline.weights import DATA, WEIGHTS
from titled.providers.offline.words import word_of
from training import corpus, drift, titles


def main() -> None:
    """Train each model in turn, since each reads the one before, and write them out."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="corpus files, in JSON Lines")
    chats = [chat for path in parser.parse_args().files for chat in corpus.read(path)]
    WEIGHTS.rarity = titles.rarities(chats)
    word_of.cache_clear()
    word_models = titles.learn_words(chats)
    WEIGHTS.title = titles.learn_choice(titles.choices(chats, word_models))
    WEIGHTS.word = word_models[-1]
    WEIGHTS.drift = drift.learn(chats)
    save()


def save() -> None:
    """Write the weights as JSON, an entry to a line."""
    (DATA / "rarity.json").write_text(
        json.dumps(WEIGHTS.rarity, ensure_ascii=False, indent=0), "utf-8"
    )
    for name in ("word", "title", "drift"):
        entries = getattr(WEIGHTS, name).items()
        rows = sorted(json.dumps(row, ensure_ascii=False, separators=(",", ":")) for row in entries)
        (DATA / f"{name}.json").write_text("[\n" + ",\n".join(rows) + "\n]\n", "utf-8")


if __name__ == "__main__":
    main()
