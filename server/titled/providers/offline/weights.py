"""The learned weights, which `server/training` writes, and the set ones that guard readability."""

from collections.abc import Iterable
from itertools import repeat
from math import exp
from pathlib import Path

import msgspec

DATA = Path(__file__).parent / "data"
RAREST = 6


class Weights(msgspec.Struct):
    """`rarity` runs from 0 to `RAREST` for each known stem. The others are linear models."""

    rarity: dict[str, int]
    word: dict[str, float]
    title: dict[str, float]
    drift: dict[str, float]


WEIGHTS = msgspec.json.decode((DATA / "weights.json").read_bytes(), type=Weights)


def _read_taste() -> dict[str, float]:
    lines = (DATA / "taste.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split(None, 1) for line in lines if line and not line.startswith("#"))
    return {feature: float(weight) for weight, feature in rows}


TASTE = _read_taste()
_ZEROS = repeat(0.0)


def total(model: dict[str, float], features: Iterable[str]) -> float:
    """The sum of the weights of `features`."""
    return sum(map(model.get, features, _ZEROS))


def chance(log_odds: float) -> float:
    """Log odds as a probability."""
    return 1 / (1 + exp(-log_odds))
