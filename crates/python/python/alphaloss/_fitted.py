"""Everything that one fit leaves in an estimator."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._inputs import Array, Floats
from ._scoring import Scorer


@dataclass(frozen=True, eq=False)
class Fitted:
    """A refit replaces it whole, so a method that reads it once never mixes two models."""

    scorer: Scorer
    # As JSON.
    summary: str = "{}"
    notes: list[str] = field(default_factory=list)
    # The columns of a data frame.
    names: list[str] | None = None
    # A classifier's labels, in the model's order.
    classes: Array = field(default_factory=lambda: np.empty(0))
    # Sorts the classes of a loaded model, since scikit-learn's metrics take them to be sorted.
    order: NDArray[np.intp] | None = None
    doubts: Any = None
    has_queries: bool = False

    @property
    def model(self) -> _core.Model:
        return self.scorer.model

    def training(self, name: str) -> Any:
        """A field of the model's record of its training."""
        return json.loads(self.model.training())[1].get(name)

    def by_sorted_class(self, found: Array) -> Array:
        """The model's values for each class, or its one score for two, as those of `classes_`."""
        if self.order is None:
            return found
        return -found if found.shape[-1] == 1 else found[..., self.order]

    def weights(self) -> Floats:
        """Outputs × encoded features."""
        weights = self.model.weights()
        if weights is None:
            raise AttributeError("a boosted model has no weights")
        return self.by_sorted_class(weights.T).T

    def coef(self) -> Floats:
        return self._by_input(self.weights(), 0.0)

    def coef_names(self) -> NDArray[np.object_]:
        inputs = np.array(self.names or [name for name, _ in self.scorer.columns], object)
        return self._by_input(np.array(self.model.feature_names(), object), inputs)

    def importances(self) -> Floats:
        """For each input column, the summed size of its weights or its importance to trees."""
        sizes, counts = self.model.importances(), self._counts()
        if sizes is None:
            sizes = np.abs(self.weights()).sum(axis=0)
        if not len(counts):
            return np.asarray(sizes)
        owners = np.repeat(np.arange(len(counts)), counts)
        return np.asarray(np.bincount(owners, sizes, len(counts)), np.float64)

    def _counts(self) -> NDArray[np.intp]:
        return np.array([count for _, count in self.scorer.columns], np.intp)

    def _by_input(self, values: Array, fillers: Any) -> Array:
        """Values of the features, as near to one for each input column as the table allows.

        scikit-learn's selectors pair them with the columns by position. So a column that was left
        out gets its filler, and in a table of numbers the indicators of gaps are passed over.
        """
        counts = self._counts()
        if not len(counts):
            return values
        if self.model.is_numeric():
            values = values[..., (counts.cumsum() - counts)[counts > 0]]
            counts = counts.clip(max=1)
        left_out = counts == 0
        fillers = np.broadcast_to(fillers, counts.shape)[left_out]
        return np.insert(values, counts.cumsum()[left_out], fillers, axis=-1)
