"""The ways in which the suite spoils labels."""

import zlib
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from .sets import Labels, Split


@dataclass(frozen=True)
class Noise:
    """Flips a share `rate` of every class, or of the first or last one.

    With `features`, a row's chance runs from 0 to twice the rate along a random direction.
    """

    where: Literal["all", "first", "last", "features"]
    rate: float

    @property
    def name(self) -> str:
        return f"{self.where} {self.rate:.0%}" if self.rate else "clean"

    def transitions(self, classes: int) -> NDArray[np.float64]:
        """P(given label | true label), with a row for each true label."""
        matrix = np.eye(classes)
        if self.where == "first":
            matrix[0, [0, -1]] = 1 - self.rate, self.rate
        elif self.where == "last":
            matrix[-1, [-1, 0]] = 1 - self.rate, self.rate
        else:
            matrix = (1 - self.rate) * matrix + self.rate * (1 - matrix) / (classes - 1)
        return matrix

    def apply(self, split: Split, seed: int) -> tuple[Labels, NDArray[np.float64]]:
        """The spoilt training labels, and the `test_chances` of a `Trial`."""
        rng = np.random.default_rng([seed, zlib.crc32(self.name.encode())])
        classes = int(split.y.max()) + 1
        direction = rng.standard_normal(split.x.shape[1]).astype(np.float32)
        along = split.x @ direction

        def chances(x: Any, y: Labels) -> NDArray[np.float64]:
            true = np.eye(classes)[y]
            change = self.transitions(classes)[y] - true
            if self.where == "features":
                change *= 2 * expit(2 * (x @ direction - along.mean()) / along.std())[:, None]
            return np.asarray(true + change)

        thresholds = chances(split.x, split.y).cumsum(axis=1)[:, :-1]
        given = (rng.random((len(split.y), 1)) >= thresholds).sum(axis=1)
        return given, chances(split.x_test, split.y_test)


CLEAN = Noise("all", 0.0)
BY_FEATURES = Noise("features", 0.2)
NOISES = [
    CLEAN,
    *(Noise("all", rate) for rate in (0.1, 0.2, 0.3, 0.4)),
    Noise("first", 0.2),
    Noise("last", 0.4),
    BY_FEATURES,
]
