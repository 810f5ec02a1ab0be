"""The learned weights, which `server/training` writes."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from math import exp
from pathlib import Path

import msgspec

DATA = Path(__file__).parent / "data"
RAREST = 6

# A name, then its values. Tuples are several times quicker to make and look up than strings.
Feature = tuple[str | int | bool, ...]
Model = dict[Feature, float]


def _read(name: str) -> Model:
    rows = (DATA / f"{name}.json").read_bytes()
    return dict(msgspec.json.decode(rows, type=list[tuple[Feature, float]]))


class Weights:
    """`rarity` runs from 0 to `RAREST` for each known stem. The others are linear models."""

    def __init__(self) -> None:
        self.rarity = msgspec.json.decode((DATA / "rarity.json").read_bytes(), type=dict[str, int])
        self.word = _read("word")
        self.phrase = _read("phrase")
        self.title = _read("title")
        self.drift = _read("drift")


WEIGHTS = Weights()
_ZEROS = repeat(0.0)


def total(model: Model, features: Iterable[Feature]) -> float:
    """The sum of the weights of `features`."""
    return sum(map(model.get, features, _ZEROS))


def totals(model: Model, rows: Iterable[Iterable[Feature]]) -> list[float]:
    """The `total` of each row."""
    weigh = model.get
    return [sum(map(weigh, row, _ZEROS)) for row in rows]


def weights(model: Model, features: Iterable[Feature]) -> Iterator[float]:
    """The weight of each of `features`."""
    return map(model.get, features, _ZEROS)


def chance(log_odds: float) -> float:
    """Log odds as a probability."""
    return 1 / (1 + exp(-log_odds))
