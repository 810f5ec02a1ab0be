"""Fit sparse linear models whose features are tuples."""

from array import array
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import expit

from titled.providers.offline.weights import Feature, Model

Vector = NDArray[np.float64]
# Takes each row's score; gives the loss and its slope along each score.
Loss = Callable[[Vector], tuple[float, Vector]]


class Design:
    """Rows of features as a matrix. They come one by one, since all would fill the memory."""

    def __init__(self) -> None:
        self._columns: dict[Feature, int] = {}
        self._entries, self._values, self._starts = array("i"), array("f"), array("q", [0])

    def __len__(self) -> int:
        return len(self._starts) - 1

    def add(self, row: Sequence[Feature], measures: Model | None = None) -> None:
        """Add a row. `measures` are features that have another value than 1."""
        measures = measures or {}
        columns = self._columns
        self._entries.extend([columns.setdefault(name, len(columns)) for name in (*row, *measures)])
        self._values.extend([*[1.0] * len(row), *measures.values()])
        self._starts.append(len(self._entries))

    def fit(self, loss: Loss, penalty: float) -> Model:
        """The weights that minimise `loss` plus an L2 `penalty`."""
        matrix = csr_matrix((self._values, self._entries, self._starts), dtype=float)
        # Common features take smaller steps, so that the search converges in a few dozen.
        pace = 1 / np.sqrt(np.bincount(self._entries) + 200)

        def objective(steps: Vector) -> tuple[float, Vector]:
            weights = steps * pace
            value, slopes = loss(matrix @ weights)
            gradient = matrix.T @ slopes + penalty * weights
            return value + penalty * float(weights @ weights) / 2, gradient * pace

        found = minimize(objective, 0 * pace, jac=True, method="L-BFGS-B", options={"maxiter": 70})
        return dict(zip(self._columns, (found.x * pace).tolist(), strict=True))


def logistic(targets: Sequence[float], importance: Sequence[float]) -> Loss:
    """Cross-entropy between each row's chance and its target."""
    wanted, share = np.array(targets), np.array(importance)

    def loss(scores: Vector) -> tuple[float, Vector]:
        value = share @ (np.logaddexp(0, scores) - wanted * scores)
        return float(value), share * (expit(scores) - wanted)

    return loss


def choice(gains: Sequence[Sequence[float]], importance: Sequence[float]) -> Loss:
    """Minus the log of the gain expected of a soft choice in each group of rows."""
    sizes = [len(group) for group in gains]
    starts = np.cumsum([0, *sizes[:-1]])
    group = np.repeat(np.arange(len(sizes)), sizes)
    gain = np.concatenate(gains) + 1e-9
    share = np.array(importance) * [max(group) > 0 for group in gains]

    def loss(scores: Vector) -> tuple[float, Vector]:
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[group])
        chosen = odds / np.add.reduceat(odds, starts)[group]
        expected = np.add.reduceat(chosen * gain, starts)
        return float(-share @ np.log(expected)), share[group] * chosen * (
            1 - gain / expected[group]
        )

    return loss


def order(better: Sequence[int], worse: Sequence[int], importance: Sequence[float]) -> Loss:
    """The logistic loss of each row in `better` failing to outscore its fellow in `worse`."""
    high, low, share = np.array(better, int), np.array(worse, int), np.array(importance)

    def loss(scores: Vector) -> tuple[float, Vector]:
        lead = scores[high] - scores[low]
        pull = share * expit(-lead)
        slopes = np.bincount(low, pull, len(scores)) - np.bincount(high, pull, len(scores))
        return float(share @ np.logaddexp(0, -lead)), slopes.astype(float)

    return loss


def added(*losses: Loss) -> Loss:
    """The sum of `losses`."""

    def loss(scores: Vector) -> tuple[float, Vector]:
        values, slopes = zip(*[part(scores) for part in losses], strict=True)
        return sum(values), np.sum(slopes, axis=0)

    return loss


def rounded(weights: Model, smallest: float) -> Model:
    """`weights` to three places, without those too small to matter."""
    return {name: round(value, 3) for name, value in weights.items() if abs(value) >= smallest}
