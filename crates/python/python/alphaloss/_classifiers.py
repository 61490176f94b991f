"""Linear and boosted classifiers, and the audit of their labels."""

import json
import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight

from . import _core, _dask, _inputs
from ._base import DEFAULT_TOL, Boosted, Choice, Estimator, Floats, Linear, Roles, Rows, Seed
from ._inputs import Array

ClassWeight = Mapping[Any, float] | str | None


@dataclass(frozen=True, eq=False)
class Audit:
    """Doubts about each label, in the order of the rows, from models that never saw the row."""

    p_wrong: Floats
    """The chance that the label is wrong."""
    suggested: Array
    """The likeliest other class of a flagged row, and otherwise the given one."""
    flagged: NDArray[np.bool_]
    """Whether the label is more likely wrong than right."""
    summary: dict[str, Any]
    """Each class's flip rate with its interval, and how many flags are expected to be false."""


class Classifier(ClassifierMixin, Estimator):
    """What linear and boosted classifiers share."""

    denoise: bool
    class_weight: ClassWeight

    classes_: Array

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fits an array, a sparse matrix or a frame, Dask's too. Rows of a group share a fold."""
        return self._fit(X, y, sample_weight, groups, audit=False)

    def _fit(
        self,
        x: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None,
        groups: ArrayLike | None,
        audit: bool,
    ) -> Self:
        balanced = self.class_weight == "balanced"
        options = {"denoise": self.denoise, "balanced": balanced, "cross_validate": audit}
        if _dask.is_collection(x):
            return self._fit_partitions(x, y, sample_weight, groups, options)
        classes, ids = _inputs.classes(y)
        weights = _inputs.weights(sample_weight, len(ids))
        if (factors := self._class_factors(classes)) is not None:
            weights = factors[ids] if weights is None else factors[ids] * weights
        names = [_spelling(label) for label in classes.tolist()]
        rows = Rows((ids, names), weights, _inputs.ids(groups, "groups"))
        self._doubts = self._train(x, ids, rows, groups, options).doubts
        self.classes_ = classes
        return self

    def _fit_partitions(
        self, x: Any, y: Any, sample_weight: Any, groups: Any, options: dict[str, Any]
    ) -> Self:
        from ._dask.partitions import Partitions

        unsupported = {
            "groups": groups is not None,
            "columns": bool(self.columns),
            "a splitter as cv": not isinstance(self.cv, numbers.Integral | None),
        }
        for name, given in unsupported.items():
            if given:
                raise ValueError(f"{name} cannot be used on Dask; fit to X.compute() instead")
        written, threads = self._written(options), _inputs.threads(self.n_jobs)
        _core.check_partitioned(written)
        rows = Partitions(x, y, sample_weight)
        names = [_spelling(label) for label in rows.classes.tolist()]
        trained = rows.train(names, self._class_factors(rows.classes), written, threads)
        self._keep(trained, rows.columns)
        self._summary = json.dumps(json.loads(self._summary) | {"dask": rows.traffic})
        # Doubts that an estimator kept would tie it to the cluster, so only `audit` gets them.
        self._doubts = rows.doubts() if options["cross_validate"] else None
        self.classes_ = rows.classes
        return self

    def _class_factors(self, classes: Array) -> Floats | None:
        """What a given `class_weight` multiplies each class's weights by."""
        if self.class_weight is None or self.class_weight == "balanced":
            return None
        return np.asarray(compute_class_weight(self.class_weight, classes=classes, y=classes))

    def predict(self, X: Any) -> Array:
        """The likeliest class of each row."""
        if _dask.is_collection(X):
            return _dask.lazily(self.predict, X, lambda: self.classes_[:0])
        ids = self._model.predict(*self._scoring(X))
        return self.classes_.take(ids)

    def predict_proba(self, X: Any) -> Floats:
        """The chance that each of `classes_` is the given label, or with `denoise` the true one."""
        if _dask.is_collection(X):
            return _dask.lazily(self.predict_proba, X, self._no_chances)
        return self._model.probabilities(*self._scoring(X))

    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithm of `predict_proba`, which keeps its digits far into the tails."""
        if _dask.is_collection(X):
            return _dask.lazily(self.predict_log_proba, X, self._no_chances)
        return self._model.log_probabilities(*self._scoring(X))

    def decision_function(self, X: Any) -> Floats:
        """Values whose sign, for two classes, or largest column is the prediction.

        They are the model's scores, unless calibration has moved the boundary; they are then the
        log-odds or log-probabilities.
        """
        if _dask.is_collection(X):
            two = len(self._model.classes()) == 2
            return _dask.lazily(
                self.decision_function, X, _dask.no_numbers if two else self._no_chances
            )
        decisions = self._model.decisions(*self._scoring(X))
        return decisions[:, 0] if decisions.shape[1] == 1 else decisions

    def _no_chances(self) -> Floats:
        return np.empty((0, len(self.classes_)))

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The weighted share of the rows whose label is predicted."""
        if _dask.is_collection(X):
            return _dask.accuracy(self.predict, X, y, sample_weight)
        return float(super().score(X, y, sample_weight))

    @property
    def noise_rates_(self) -> Floats:
        """An upper bound on the share of each true class that has another label.

        NaN for a class with too few rows, and for all if nothing was cross-validated.
        """
        return np.array(self._training("flip_rates") or [None] * len(self.classes_), np.float64)

    @property
    def audit_(self) -> Audit | None:
        """The audit of the training labels, if the fit cross-validated."""
        summary = self.summary_.get("audit")
        if summary is None or self._doubts is None:
            return None
        p_wrong, suggested, flagged = self._doubts
        return Audit(p_wrong, _dask.take(self.classes_, suggested), flagged, summary)


class AlphaClassifier(Classifier, Linear):
    """A linear classifier that stays accurate when some labels are wrong.

    Parameters
    ----------
    loss : "alpha", "logistic", "hinge", "squared-hinge", "exponential", "squared" or "lda"
    alpha : "auto", or a number above 0 (infinity included)
        The parameter of α-loss. 1 is log-loss, and larger values give up on doubtful rows.
    C : "auto", or a number above 0 (infinity for no penalty)
        The inverse strength of the penalty, as in `LogisticRegression`.
    l1_ratio : from 0 for an L2 penalty to 1 for L1
    scale : whether the penalty measures each column by its spread, not in its own units
    denoise : whether predictions describe the true labels, not the labels as given
    class_weight : None, "balanced", or a weight for each class
    tol : the relative distance to the optimal objective to aim for
    random_state : fixes the folds
    n_jobs : the number of threads, which never changes the result; None uses every core
    cv : the number of folds (None for 5), or a splitter that holds out each row once
    columns : maps columns of a data frame to "text", "categorical", "use" or "ignore"

    Examples
    --------
    >>> x, y = [[0.1, 1.0], [0.3, 0.8], [0.9, 0.2], [1.0, 0.3]], ["ham", "ham", "spam", "spam"]
    >>> AlphaClassifier(alpha=2, C=10).fit(x, y).predict([[0.8, 0.1]]).tolist()
    ['spam']
    """

    def __init__(
        self,
        loss: str = "alpha",
        alpha: Choice = "auto",
        C: Choice = "auto",
        l1_ratio: float = 0.0,
        scale: bool = True,
        denoise: bool = False,
        class_weight: ClassWeight = None,
        tol: float = DEFAULT_TOL,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        cv: Any = None,
        columns: Roles = None,
    ) -> None:
        self.loss, self.alpha, self.denoise, self.class_weight = loss, alpha, denoise, class_weight
        self.C, self.l1_ratio, self.scale, self.tol = C, l1_ratio, scale, tol
        self.random_state, self.n_jobs, self.cv, self.columns = random_state, n_jobs, cv, columns

    def _options(self) -> dict[str, Any]:
        return super()._options() | {"loss": self.loss, "alpha": self.alpha}

    @property
    def coef_(self) -> Floats:
        """The weights of `encoded_names_` in the units of the input: one row for two classes."""
        return self._weights

    @property
    def intercept_(self) -> Floats:
        """One for each row of `coef_`."""
        return self._model.intercepts()


class AlphaBoostClassifier(Classifier, Boosted):
    """Boosted decision stumps.

    Parameters
    ----------
    method : "alpha", "adaboost" or "logitboost"
    alpha : "auto", or the parameter of α-loss for the method "alpha"
    rounds : the rounds of boosting, or None to choose them on held-out rows

    The other parameters are those of `AlphaClassifier`.
    """

    def __init__(
        self,
        method: str = "alpha",
        alpha: Choice = "auto",
        rounds: int | None = None,
        denoise: bool = False,
        class_weight: ClassWeight = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        cv: Any = None,
        columns: Roles = None,
    ) -> None:
        self.method, self.alpha, self.rounds = method, alpha, rounds
        self.denoise, self.class_weight = denoise, class_weight
        self.random_state, self.n_jobs, self.cv, self.columns = random_state, n_jobs, cv, columns

    def _options(self) -> dict[str, Any]:
        return {"boost": str(self.method), "alpha": self.alpha, "rounds": self.rounds}


def audit(
    X: Any,
    y: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    **parameters: Any,
) -> Audit:
    """Finds the labels that are probably wrong. `parameters` are those of `AlphaClassifier`."""
    found = AlphaClassifier(**parameters)._fit(X, y, sample_weight, groups, audit=True).audit_
    assert found is not None, "a fit that cannot cross-validate fails"
    return found


def _spelling(label: object) -> str:
    """A class as a file would spell it."""
    return str(int(label)) if isinstance(label, float) and label.is_integer() else str(label)
