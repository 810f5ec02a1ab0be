"""Fit sparse linear models whose features are strings."""

from collections import Counter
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
    """Rows of features as a matrix, without the features that fewer than `fewest` rows have."""

    def __init__(self, rows: Sequence[Sequence[Feature]], fewest: int) -> None:
        counts = Counter(feature for row in rows for feature in row)
        self.names = [feature for feature, count in counts.items() if count >= fewest]
        column = {name: index for index, name in enumerate(self.names)}
        columns = [[column[feature] for feature in row if feature in column] for row in rows]
        starts = np.cumsum([0, *map(len, columns)])
        flat = [index for row in columns for index in row]
        shape = (len(rows), len(self.names))
        self.matrix = csr_matrix((np.ones(len(flat)), flat, starts), shape=shape)
        # Common features take smaller steps, so that the search converges in a few dozen.
        self.pace = 1 / np.sqrt([counts[name] + 200 for name in self.names])

    def fit(self, loss: Loss, penalty: float) -> Model:
        """The weights that minimise `loss` plus an L2 `penalty`."""

        def objective(steps: Vector) -> tuple[float, Vector]:
            weights = steps * self.pace
            value, slopes = loss(self.matrix @ weights)
            gradient = self.matrix.T @ slopes + penalty * weights
            return value + penalty * float(weights @ weights) / 2, gradient * self.pace

        start = np.zeros(len(self.names))
        found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 60})
        return dict(zip(self.names, (found.x * self.pace).tolist(), strict=True))


def logistic(targets: Sequence[float], importance: Sequence[float]) -> Loss:
    """Cross-entropy between each row's chance and its target."""
    wanted, share = np.array(targets), np.array(importance)

    def loss(scores: Vector) -> tuple[float, Vector]:
        value = share @ (np.logaddexp(0, scores) - wanted * scores)
        return float(value), share * (expit(scores) - wanted)

    return loss


def regret(
    sizes: Sequence[int],
    offsets: Sequence[float],
    gains: Sequence[float],
    importance: Sequence[float],
    sharpness: float,
) -> Loss:
    """Minus the gain expected of a soft choice in each group of rows; `sizes` gives the groups."""
    starts = np.cumsum([0, *sizes[:-1]])
    group = np.repeat(np.arange(len(sizes)), sizes)
    base, gain, share = np.array(offsets), np.array(gains), np.array(importance)

    def loss(scores: Vector) -> tuple[float, Vector]:
        sharp = sharpness * (scores + base)
        odds = np.exp(sharp - np.maximum.reduceat(sharp, starts)[group])
        chosen = odds / np.add.reduceat(odds, starts)[group]
        expected = np.add.reduceat(chosen * gain, starts)
        slopes = -sharpness * share[group] * chosen * (gain - expected[group])
        return float(-share @ expected), slopes

    return loss


def rounded(weights: Model, smallest: float) -> Model:
    """`weights` to three places, without those too small to matter."""
    return {name: round(value, 3) for name, value in weights.items() if abs(value) >= smallest}
