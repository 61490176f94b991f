"""Linear and boosted classifiers, and the audit of their labels."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight

from . import _checked, _core, _dask, _inputs, _labels, _settings
from ._base import DEFAULT_TOL, Boosted, Choice, Estimator, Linear, Roles, Rows, Seed
from ._inputs import Array, Floats, Ids
from ._issues import Audit
from ._scoring import Output, Scorer

ClassWeight = Mapping[Any, float] | str | None
Goal = Mapping[str, float] | None


class Classifier(ClassifierMixin, Estimator):
    """What linear and boosted classifiers share."""

    denoise: bool
    class_weight: ClassWeight
    goal: Goal

    __metadata_request__fit = {"groups": True}

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        checked: ArrayLike | None = None,
    ) -> Self:
        """Fits an array, a sparse matrix or a frame, Dask's too. Rows of a group share a fold.

        `checked` gives each row's true class, or None or NaN if nobody has looked. With any such
        rows the model is of the true labels; `audit(X, y).next_rows` says which to check.
        """
        return self._fit(X, y, sample_weight, groups, checked, audit=False)

    def _fit(
        self,
        x: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None,
        groups: ArrayLike | None,
        checked: ArrayLike | None,
        audit: bool,
    ) -> Self:
        options = self._shared_options() | {"cross_validate": audit}
        if _inputs.is_dask(x):
            if checked is not None:
                raise ValueError("checked cannot be used on Dask; use X.compute() instead")
            return self._fit_partitions(x, y, sample_weight, groups, options)
        classes, ids, rows = self._rows(x, y, sample_weight, groups, checked)
        options["classify"] = _labels.are_names(classes)
        self._fitted = replace(self._train(x, ids, rows, groups, options), classes=classes)
        return self

    def _shared_options(self) -> dict[str, Any]:
        balanced, goal = self.class_weight == "balanced", _settings.goal(self.goal)
        return {"denoise": self.denoise, "balanced": balanced, "goal": goal}

    def _rows(
        self, x: Any, y: ArrayLike, sample_weight: Any, groups: Any, checked: Any
    ) -> tuple[Array, Ids, Rows]:
        """The classes, each label's place among them, and all that belongs to the rows."""
        _inputs.check_indexes(x, y=y, sample_weight=sample_weight, groups=groups, checked=checked)
        classes, ids = _labels.classes(y)
        weights = _inputs.weights(sample_weight, len(ids))
        weights = _inputs.weighed(weights, self._class_factors(classes), ids)
        rows = Rows((ids, _labels.spelt(classes)), weights, _labels.groups(groups, "groups"))
        return classes, ids, rows._replace(checked=_checked.ids(checked, classes, len(ids)))

    def _fit_partitions(
        self, x: Any, y: Any, sample_weight: Any, groups: Any, options: dict[str, Any]
    ) -> Self:
        from ._dask.partitions import Partitions

        unsupported = {
            "groups": groups is not None,
            "columns": bool(self.columns),
            "a splitter as cv": _settings.is_splitter(self.cv),
        }
        for name, given in unsupported.items():
            if given:
                raise ValueError(f"{name} cannot be used on Dask; fit to X.compute() instead")
        _core.check_partitioned(self._written(options))
        rows, threads = Partitions(x, y, sample_weight), _settings.threads(self.n_jobs)
        written = self._written(options | {"classify": _labels.are_names(rows.classes)})
        names = _labels.spelt(rows.classes)
        trained = rows.train(names, self._class_factors(rows.classes), written, threads)
        self._fitted = replace(
            self._accept(trained, rows.columns),
            summary=json.dumps(json.loads(trained.summary) | {"dask": rows.traffic}),
            classes=rows.classes,
            # Doubts would tie an estimator to the cluster, so only `audit` gets them.
            doubts=rows.doubts() if options["cross_validate"] else None,
        )
        return self

    def _class_factors(self, classes: Array) -> Floats | None:
        """What a given `class_weight` multiplies each class's weights by."""
        if self.class_weight is None or self.class_weight == "balanced":
            return None
        return np.asarray(compute_class_weight(self.class_weight, classes=classes, y=classes))

    def predict(self, X: Any) -> Array:
        """The likeliest class of each row or, with a `goal`, the class that `threshold_` gives."""
        fitted = self._fitted
        return _dask.take(fitted.classes, fitted.scorer("predict", self.n_jobs, X))

    def _by_class(self, output: Output, x: Any) -> Floats:
        fitted = self._fitted
        return fitted.by_sorted_class(fitted.scorer(output, self.n_jobs, x))

    def predict_proba(self, X: Any) -> Floats:
        """The chance that each of `classes_` is the given label, or with `denoise` the true one."""
        return self._by_class("probabilities", X)

    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithm of `predict_proba`, which keeps its digits far into the tails."""
        return self._by_class("log_probabilities", X)

    def decision_function(self, X: Any) -> Floats:
        """Values whose sign, for two classes, or largest column is the prediction.

        They are the model's scores, unless calibration or a threshold has moved the boundary; they
        are then the log-odds from there, or the log-probabilities.
        """
        decisions = self._by_class("decisions", X)
        return decisions[:, 0] if decisions.shape[1] == 1 else decisions

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The weighted share of the rows whose label is predicted."""
        fitted = self._fitted
        hits = partial(_hits, fitted.scorer, self.n_jobs, fitted.classes.tolist())
        add_up = partial(_dask.sum_rows, hits) if _inputs.is_dask(X) else hits
        right, total = add_up(X, y, sample_weight)
        if not total > 0:
            raise ValueError("there is no row of positive weight to score")
        return float(right / total)

    @property
    def classes_(self) -> Array:
        """The sorted labels. Of two, the second is the positive one."""
        fitted = self._fitted
        return fitted.by_sorted_class(fitted.classes)

    @property
    def threshold_(self) -> float | None:
        """The probability from which the positive class is predicted, if there was a `goal`."""
        fitted = self._fitted
        threshold = fitted.model.threshold()
        return threshold if threshold is None or fitted.order is None else 1 - threshold

    @property
    def noise_rates_(self) -> Floats:
        """For each true class, the share of its labels that look flipped at random.

        Mistakes that follow a pattern are not in it, so the share of wrong labels may be far
        higher. NaN for a class with too few rows, and for all if nothing was cross-validated.
        """
        fitted = self._fitted
        rates = fitted.training("flip_rates") or [None] * len(fitted.classes)
        return fitted.by_sorted_class(np.array(rates, np.float64))

    @property
    def audit_(self) -> Audit | None:
        """The audit of the training labels, if the fit cross-validated."""
        fitted = self._fitted
        found = json.loads(fitted.summary)
        if found.get("audit") is None or fitted.doubts is None:
            return None
        p_wrong, suggested, flagged = fitted.doubts
        suggested = _dask.take(fitted.classes, suggested)
        return Audit(p_wrong, suggested, flagged, found["audit"], found.get("checks"))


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
    goal : None, or what a threshold between two classes, chosen out of fold, is to achieve
        `{"precision": 0.8}`, `{"recall": 0.9}`, or the least cost at prices such as
        `{"false_positive": 1, "false_negative": 20}`.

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
        goal: Goal = None,
    ) -> None:
        self.loss, self.alpha, self.denoise, self.class_weight = loss, alpha, denoise, class_weight
        self.C, self.l1_ratio, self.scale, self.tol = C, l1_ratio, scale, tol
        self.random_state, self.n_jobs, self.cv, self.columns = random_state, n_jobs, cv, columns
        self.goal = goal

    def _options(self) -> dict[str, Any]:
        return super()._options() | {"loss": self.loss, "alpha": self.alpha}

    def odds_ratios(self) -> list[dict[str, Any]]:
        """Each `feature`'s `odds_ratio`, with the `low` and `high` ends of its 95% interval.

        A category's levels are set `against` its first. Only a plain logistic regression has them;
        any other model raises a `ValueError` that says why.
        """
        fitted = self._fitted
        found, caveats = _core.odds_ratios(fitted.model)
        for caveat in caveats:
            warnings.warn(caveat, stacklevel=2)
        ratios: list[dict[str, Any]] = json.loads(found)
        if fitted.order is not None:
            ends = {"odds_ratio": "odds_ratio", "low": "high", "high": "low"}
            for ratio in ratios:
                ratio |= {
                    end: 1 / ratio[other] if ratio[other] else None for end, other in ends.items()
                }
        return ratios

    @property
    def coef_(self) -> Floats:
        """The weights of `encoded_names_` in the units of the input: one row for two classes."""
        return self._fitted.coef()

    @property
    def intercept_(self) -> Floats:
        """One for each row of `coef_`."""
        fitted = self._fitted
        return fitted.by_sorted_class(fitted.model.intercepts())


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
        goal: Goal = None,
    ) -> None:
        self.method, self.alpha, self.rounds = method, alpha, rounds
        self.denoise, self.class_weight = denoise, class_weight
        self.random_state, self.n_jobs, self.cv, self.columns = random_state, n_jobs, cv, columns
        self.goal = goal

    def _options(self) -> dict[str, Any]:
        return {"boost": str(self.method), "alpha": self.alpha, "rounds": self.rounds}


def _hits(
    scorer: Scorer, n_jobs: int | None, classes: list[Any], x: Any, y: Any, sample_weight: Any
) -> tuple[float, float]:
    """The weight of the rows that are predicted right, and of all."""
    _inputs.check_indexes(x, y=y, sample_weight=sample_weight)
    predicted, (labels, ids) = scorer("predict", n_jobs, x), _labels.classes(y)
    _inputs.check_rows(predicted, ids)
    given, place_of = labels.tolist(), {label: place for place, label in enumerate(classes)}
    if isinstance(given[0], str) != isinstance(classes[0], str):
        raise ValueError(f"y holds {given[0]!r}, but the classes are like {classes[0]!r}")
    right = np.array([place_of.get(label, -1) for label in given])[ids] == predicted
    weights = _inputs.weights(sample_weight, len(ids))
    return (right.sum(), len(ids)) if weights is None else (weights[right].sum(), weights.sum())
