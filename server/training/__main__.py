"""Rebuild the offline titler's weights: `PYTHONPATH=server python -m training FILE...`."""

import argparse
import json
from pathlib import Path

from titled.providers.offline.weights import DATA, WEIGHTS
from titled.providers.offline.words import word_of
from training import corpus, drift, phrases, ranking, words
from training.lessons import lessons_of


def main() -> None:
    """Train each model in turn, since each reads the one before, and write them out."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="corpus files, in JSON Lines")
    chats = [chat for path in parser.parse_args().files for chat in corpus.read(path)]
    WEIGHTS.rarity = words.rarities(chats)
    word_of.cache_clear()
    lessons = list(lessons_of(chats))
    word_models = words.learn(lessons)
    phrase_models = phrases.learn(lessons, word_models)
    WEIGHTS.title = ranking.learn(ranking.choices(lessons, word_models, phrase_models))
    WEIGHTS.word, WEIGHTS.phrase = word_models[-1], phrase_models[-1]
    WEIGHTS.drift = drift.learn(chats)
    save()


def save() -> None:
    """Write the weights as JSON, an entry to a line."""
    (DATA / "rarity.json").write_text(
        json.dumps(WEIGHTS.rarity, ensure_ascii=False, indent=0), "utf-8"
    )
    for name in ("word", "phrase", "title", "drift"):
        entries = getattr(WEIGHTS, name).items()
        rows = sorted(json.dumps(row, ensure_ascii=False, separators=(",", ":")) for row in entries)
        (DATA / f"{name}.json").write_text("[\n" + ",\n".join(rows) + "\n]\n", "utf-8")


if __name__ == "__main__":
    main()
