"""The audit of labels that are numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _inputs, _labels, _settings
from ._base import Estimator, Roles, Rows, Seed, warn
from ._inputs import Floats


@dataclass(frozen=True)
class ValueAudit:
    """What `audit_values` found, for each row.

    Attributes
    ----------
    suggested : the label that the other rows predict; NaN for a row that was never held out.
    z : the label less that, in robust standard deviations of rows with a similar prediction.
    flagged : whether `z` is beyond ±5.
    logarithmic : whether ratios were measured, because they describe the labels better.
    """

    suggested: Floats
    z: Floats
    flagged: NDArray[np.bool_]
    logarithmic: bool

    @property
    def ranking(self) -> NDArray[np.intp]:
        """The positions of the rows, most doubtful first."""
        return np.argsort(-np.abs(self.z), kind="stable")


@dataclass
class _Regression(Estimator):
    _takes_nan = True

    model: str
    cv: Any
    columns: Roles
    random_state: Seed
    n_jobs: int | None

    def _options(self) -> dict[str, Any]:
        return {"task": "regress", "model": self.model}


def audit_values(
    X: Any,
    y: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    model: str = "auto",
    cv: Any = None,
    columns: Roles = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> ValueAudit:
    """Finds numeric labels that are far from what the other rows predict.

    `model` is "auto", "linear" or "trees". The other parameters are those of `AlphaRegressor`.

    Examples
    --------
    >>> prices = [200 + 3 * row + row % 4 for row in range(60)]
    >>> prices[7] *= 10
    >>> audit_values([[row] for row in range(60)], prices).flagged.nonzero()
    (array([7]),)
    """
    regression = _Regression(model, cv, columns, random_state, n_jobs)
    if _inputs.is_dask(X):
        raise TypeError("audit_values needs the rows in memory; pass X.compute()")
    _inputs.check_indexes(X, y=y, sample_weight=sample_weight, groups=groups)
    values = _labels.values(y)
    weights = _inputs.weights(sample_weight, len(values))
    rows = Rows(values, weights, _labels.groups(groups, "groups"))
    data, _, roles, rows = regression._data(X, values, rows, groups)
    threads = _settings.threads(n_jobs)
    issues, warnings = _core.audit_values(data, rows, regression._written({}), roles, threads)
    warn(warnings)
    return ValueAudit(*issues)
