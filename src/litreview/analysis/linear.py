"""Linear models over named features, as the scripts in training/facts/ write them."""

from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files

import numpy as np


class Linear:
    """One row of weights per feature and one column per outcome."""

    def __init__(self, features: Sequence[str], weights: np.ndarray) -> None:
        self.rows = {feature: row for row, feature in enumerate(features, start=1)}
        # Sums of half-precision weights are exact in doubles, so the order of a set cannot matter.
        self.weights = weights.astype(np.float64)
        self._padded = np.pad(self.weights, ((1, 0), (0, 0)))  # so that no known row is falsy

    def score(self, features: Iterable[str]) -> np.ndarray:
        rows = list(filter(None, map(self.rows.get, features)))
        return np.add.reduce(self._padded.take(rows, axis=0))


@cache
def arrays(name: str) -> dict[str, np.ndarray]:
    path = files("litreview.analysis") / "models" / f"{name}.npz"
    with path.open("rb") as file, np.load(file) as stored:
        return dict(stored)


@cache
def model(name: str) -> Linear:
    stored = arrays(name)
    return Linear(stored["features"].tobytes().decode().split("\n"), stored["weights"])


def softmax(scores: np.ndarray) -> np.ndarray:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)
