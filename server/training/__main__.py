"""Rebuild the offline titler's weights: `python -m training train.jsonl extra.jsonl`."""

import argparse
from pathlib import Path

import msgspec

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
    WEIGHTS.title = titles.learn_choice(chats, word_models)
    WEIGHTS.word = word_models[-1]
    WEIGHTS.drift = drift.learn(chats)
    (DATA / "weights.json").write_bytes(msgspec.json.format(msgspec.json.encode(WEIGHTS), indent=1))


main()
