"""Nearest neighbours, in a few lines that spare the core scikit-learn and SciPy."""

from collections.abc import Sequence

import numpy as np


class Neighbours:
    def __init__(self, features: Sequence[Sequence[float]], labels: Sequence[str], count: int) -> None:
        self._known, self._labels, self._count = np.array(features, float), labels, count
        self._spread = np.where(np.ptp(self._known, axis=0), self._known.std(axis=0), 1)

    def votes(self, features: Sequence[float]) -> dict[str, float]:
        """Each label's share. A vote weighs one over its standardised distance, and exact matches take all."""
        distances = np.linalg.norm((self._known - features) / self._spread, axis=1)
        nearest = distances.argsort(kind="stable")[: self._count]
        weights = 1 / distances[nearest] if distances[nearest].all() else distances[nearest] == 0
        shares = dict.fromkeys(self._labels, 0.0)
        for index, weight in zip(nearest, weights, strict=True):
            shares[self._labels[index]] += float(weight)
        return {label: share / sum(shares.values()) for label, share in shares.items()}
