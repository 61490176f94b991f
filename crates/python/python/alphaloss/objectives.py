"""α-loss as an objective for LightGBM and XGBoost, and the way from their scores to probabilities.

The gradients are those of alphaloss's own trees. So is the curvature, which stands in for the true
one because that turns negative above α = 1. Neither library is imported here.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _inputs, _labels, _settings
from ._inputs import Array, Floats, Ids

__all__ = ["Calibration", "Objective", "calibrate", "lightgbm", "xgboost"]


@dataclass(frozen=True)
class Objective:
    """For the library's native and scikit-learn interfaces, and for two classes or more."""

    alpha: float
    library: str

    def __post_init__(self) -> None:
        if not self.alpha > 0:
            raise ValueError(f"alpha is {self.alpha}, but must be above 0")

    def __call__(
        self, first: Any, second: Any, sample_weight: ArrayLike | None = None
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The gradients and curvatures, from `(scores, dataset)` or from `(labels, scores)`."""
        scores, ids, weights = _unpacked(first, second, sample_weight)
        threads, outputs = _settings.threads(None), scores.shape[1]
        gradients, curvatures = _core.derivatives(self.alpha, scores, ids, weights, threads)
        if outputs == 1:
            return gradients[:, 0], curvatures[:, 0]
        if self.library == "xgboost":
            # Its softmax steps are shorter than LightGBM's, and α = 1 is to match each library.
            curvatures *= 2 * (outputs - 1) / outputs
        return gradients, curvatures

    def metric(self, first: Any, second: Any, sample_weight: ArrayLike | None = None) -> Any:
        """For early stopping: the log-loss of the labels as given, once the scores are calibrated.

        The libraries' own log-loss misreads these scores, and punishes a model for being sure of
        the rows whose label is wrong.
        """
        scores, ids, weights = _unpacked(first, second, sample_weight)
        value = _core.calibrated_log_loss(scores, ids, weights, _settings.threads(None))
        if self.library == "lightgbm":
            return "calibrated_log_loss", value, False
        return ("calibrated_log_loss", value) if _is_dataset(second) else value


def lightgbm(alpha: float) -> Objective:
    """For `LGBMClassifier(objective=...)`, or `"objective"` for `lightgbm.train`."""
    return Objective(float(alpha), "lightgbm")


def xgboost(alpha: float) -> Objective:
    """For `XGBClassifier(objective=...)` or `xgboost.train(obj=...)`."""
    return Objective(float(alpha), "xgboost")


@dataclass(frozen=True, eq=False)
class Calibration:
    """Turns one model's raw scores into probabilities and classes."""

    classes_: Array
    # As JSON.
    _link: str

    def predict_proba(self, scores: ArrayLike) -> Floats:
        """The chance of each of `classes_`."""
        return _core.link_probabilities(self._link, _table(scores), _settings.threads(None))

    def predict(self, scores: ArrayLike) -> Array:
        """The likeliest class of each row."""
        return np.asarray(self.classes_.take(self.predict_proba(scores).argmax(axis=1)))


def calibrate(
    scores: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    denoise: bool = False,
) -> Calibration:
    """Fits the link from raw scores to probabilities, on rows that the model was not trained on.

    `scores` are margins or logits from any model: one a row for two classes, or one for each class
    in sorted order. The probabilities are those of the labels as given or, with `denoise`, of the
    true ones.

    >>> scores = np.linspace(-9, 9, 2000)
    >>> y = (scores > 0) & (np.arange(2000) % 5 > 0)  # a fifth of the positives are mislabelled
    >>> calibrate(scores, y).predict_proba([8]).round(1)
    array([[0.2, 0.8]])
    >>> calibrate(scores, y, denoise=True).predict_proba([8]).round(1)
    array([[0., 1.]])
    """
    _inputs.check_indexes(scores, y=y, sample_weight=sample_weight)
    table, (classes, ids) = _table(scores), _labels.classes(y)
    if max(2, table.shape[1]) != len(classes):
        raise ValueError(f"y has {len(classes)} classes, but scores has shape {np.shape(scores)}")
    weights, threads = _inputs.weights(sample_weight, len(ids)), _settings.threads(None)
    return Calibration(classes, _core.calibrate(table, ids, weights, denoise, threads))


def _table(scores: ArrayLike) -> Floats:
    """Rows × outputs, where two classes have one output: the second's score less the first's."""
    table = _inputs.floats(scores)
    if table.ndim not in (1, 2):
        raise ValueError(f"scores has shape {table.shape}, but must have one row for each label")
    table = table[:, None] if table.ndim == 1 else table
    return np.diff(table) if table.shape[1] == 2 else table


def _is_dataset(data: object) -> bool:
    return hasattr(data, "get_label")


def _unpacked(first: Any, second: Any, sample_weight: Any) -> tuple[Floats, Ids, Floats | None]:
    labels, scores = first, second
    if _is_dataset(second):
        scores, labels, sample_weight = first, second.get_label(), second.get_weight()
        # XGBoost has an empty array for no weights.
        sample_weight = sample_weight if np.size(sample_weight) == len(labels) else None
    scores = np.require(scores, np.float64, "A").reshape(len(labels), -1)
    labels, classes = np.asarray(labels), max(2, scores.shape[1])
    if labels.ndim != 1 or not np.array_equal(labels, labels.round().clip(0, classes - 1)):
        raise ValueError(
            f"the labels must be the class numbers 0 to {classes - 1}; for more classes, set "
            "num_class in the library's parameters"
        )
    return scores, labels.astype(np.uint32), _inputs.weights(sample_weight, len(labels))
