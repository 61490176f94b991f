"""One training set with its given labels, and how a contender's answers to it are marked."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .sets import Kind, Labels, Split

Marks = dict[str, float]


@dataclass(frozen=True)
class Trial:
    """`test_chances` is each test row's chance of each label, were it spoilt like the others."""

    kind: Kind
    split: Split
    given: Labels
    test_chances: NDArray[np.float64]

    def mark_probabilities(self, probabilities: Any) -> Marks:
        y = self.split.y_test
        losses = -np.log(np.clip(np.asarray(probabilities, np.float64), 1e-15, None))
        return {
            "accuracy": 100 * float(np.mean(losses.argmin(axis=1) == y)),
            "log_loss_true": float(losses[np.arange(len(y)), y].mean()),
            "log_loss_given": float((losses * self.test_chances).sum(axis=1).mean()),
        }

    def mark_flags(self, flagged: Any) -> Marks:
        wrong = self.given != self.split.y
        rarest = self.given == np.bincount(self.given).argmin()
        return {
            "f1": float(2 * np.sum(flagged & wrong) / max(flagged.sum() + wrong.sum(), 1)),
            "flagged": float(flagged.sum()),
            "flagged_rare": float(np.sum(flagged & rarest)),
        }
