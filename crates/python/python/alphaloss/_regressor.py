"""Least squares."""

from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from . import _dask, _inputs, _labels
from ._base import DEFAULT_TOL, Choice, Estimator, Linear, Roles, Rows, Seed
from ._inputs import Floats


class Regressor(RegressorMixin, Estimator):
    """What linear and boosted regressors share."""

    __metadata_request__fit = {"groups": True}

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fits one number for each row. Rows of one group share a fold."""
        _dask.refuse(self, X)
        _inputs.check_indexes(X, y=y, sample_weight=sample_weight, groups=groups)
        values = _labels.values(y)
        weights = _inputs.weights(sample_weight, len(values))
        rows = Rows(values, weights, _labels.groups(groups, "groups"))
        self._fitted = self._train(X, values, rows, groups, {"task": "regress"})
        return self

    def predict(self, X: Any) -> Floats:
        """The predicted number for each row."""
        return self._fitted.scorer("scores", self.n_jobs, X)[:, 0]

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R², the share of the variance of `y` that the predictions explain."""
        _inputs.check_indexes(X, y=y, sample_weight=sample_weight)
        return float(super().score(X, y, sample_weight))


class AlphaRegressor(Regressor, Linear):
    """Penalised least squares. Its parameters are those of `AlphaClassifier`.

    With `scale=False` it is `Ridge(alpha=1 / (2 * C))`.

    Examples
    --------
    >>> AlphaRegressor(C=float("inf")).fit([[0.0], [1.0], [2.0]], [1, 3, 5]).coef_.round(6)
    array([2.])
    """

    def __init__(
        self,
        C: Choice = "auto",
        l1_ratio: float = 0.0,
        scale: bool = True,
        tol: float = DEFAULT_TOL,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        cv: Any = None,
        columns: Roles = None,
    ) -> None:
        self.C, self.l1_ratio, self.scale, self.tol = C, l1_ratio, scale, tol
        self.random_state, self.n_jobs, self.cv, self.columns = random_state, n_jobs, cv, columns

    def _options(self) -> dict[str, Any]:
        return super()._options() | {"model": "linear"}

    @property
    def coef_(self) -> Floats:
        """The weights of `encoded_names_`, in the units of the input."""
        return self._fitted.coef().ravel()

    @property
    def intercept_(self) -> float:
        """The prediction for a row of zeros."""
        return float(self._fitted.model.intercepts()[0])
