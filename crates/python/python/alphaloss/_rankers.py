"""Learning to rank."""

import math
from dataclasses import replace
from typing import Any, Self

from numpy.typing import ArrayLike

from . import _core, _dask, _inputs, _labels, _settings
from ._base import DEFAULT_TOL, Boosted, Choice, Estimator, Linear, Roles, Rows, Seed
from ._inputs import Floats


class Ranker(Estimator):
    """What linear and boosted rankers share."""

    __metadata_request__fit = {"qid": True}
    __metadata_request__score = {"qid": True}

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        qid: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learns to order the rows of each query by their grades `y`, highest first.

        Rows may come in any order, and without `qid` they form one query. A pair of rows weighs
        the product of their weights.
        """
        _dask.refuse(self, X)
        _inputs.check_indexes(X, y=y, qid=qid, sample_weight=sample_weight)
        grades = _labels.values(y)
        weights = _inputs.weights(sample_weight, len(grades))
        rows = Rows(grades, weights, queries=_labels.groups(qid, "qid"))
        fitted = self._train(X, grades, rows, qid, {"task": "rank"})
        self._fitted = replace(fitted, has_queries=qid is not None)
        return self

    def predict(self, X: Any) -> Floats:
        """A score for each row. Only the order within a query has a meaning."""
        return self._fitted.scorer("scores", self.n_jobs, X)[:, 0]

    def score(
        self,
        X: Any,
        y: ArrayLike,
        qid: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> float:
        """The mean NDCG@10 of the queries that have a grade above 0, or NaN if none has.

        A query weighs the mean of its rows' weights.
        """
        if qid is None and self._fitted.has_queries:
            raise ValueError(
                "this ranker was fitted to queries, so score needs qid too; in a search or "
                "cross-validation, call sklearn.set_config(enable_metadata_routing=True) first"
            )
        _inputs.check_indexes(X, y=y, qid=qid, sample_weight=sample_weight)
        scores, threads = _inputs.floats(self.predict(X)), _settings.threads(self.n_jobs)
        weights = _inputs.weights(sample_weight, len(scores))
        mean = _core.ndcg(_labels.values(y), scores, _labels.groups(qid, "qid"), weights, threads)
        return math.nan if mean is None else mean


class AlphaRanker(Ranker, Linear):
    """A linear ranker, fitted to pairs of rows without ever storing the pairs.

    Parameters
    ----------
    loss : "alpha", "logistic" (RankNet), "hinge" or "squared-hinge" (RankSVM), or "exponential"
    scale : whether to standardise the columns and compress their heavy tails

    The other parameters are those of `AlphaClassifier`. Folds hold whole queries.

    Examples
    --------
    >>> x, grades = [[1.0], [3.0], [2.0], [5.0]], [0, 1, 0, 2]
    >>> AlphaRanker(alpha=1, C=1).fit(x, grades, qid=[7, 7, 8, 8]).score(x, grades, [7, 7, 8, 8])
    1.0
    """

    def __init__(
        self,
        loss: str = "alpha",
        alpha: Choice = "auto",
        C: Choice = "auto",
        l1_ratio: float = 0.0,
        scale: bool = True,
        tol: float = DEFAULT_TOL,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        cv: Any = None,
        columns: Roles = None,
    ) -> None:
        self.loss, self.alpha = loss, alpha
        self.C, self.l1_ratio, self.scale, self.tol = C, l1_ratio, scale, tol
        self.random_state, self.n_jobs, self.cv, self.columns = random_state, n_jobs, cv, columns

    def _options(self) -> dict[str, Any]:
        return super()._options() | {"loss": self.loss, "alpha": self.alpha}

    @property
    def coef_(self) -> Floats:
        """The weights of `encoded_names_`. With `scale`, they apply after tails are compressed."""
        return self._fitted.coef().ravel()


class RankBoost(Ranker, Boosted):
    """Decision stumps boosted on pairs of rows.

    `rounds` is the rounds of boosting, or None to choose them on held-out queries. The other
    parameters are those of `AlphaClassifier`.
    """

    def __init__(
        self,
        rounds: int | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        cv: Any = None,
        columns: Roles = None,
    ) -> None:
        self.rounds = rounds
        self.random_state, self.n_jobs, self.cv, self.columns = random_state, n_jobs, cv, columns

    def _options(self) -> dict[str, Any]:
        return {"boost": "rankboost", "rounds": self.rounds}
