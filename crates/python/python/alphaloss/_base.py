"""What every estimator shares: handing data to Rust, fitted attributes and files."""

import json
import os
import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning, NotFittedError

from . import _core, _frames, _inputs, _insight, _settings
from ._fitted import Fitted
from ._inputs import Array, Floats, Ids
from ._insight import Encoded, Explanation
from ._scoring import Scorer

# A number, or "auto".
Choice = float | str
Seed = int | np.random.RandomState | None
Roles = Mapping[str, str] | None

DEFAULT_TOL = _core.default_tol()


class Rows(NamedTuple):
    """Everything that belongs to the training rows but their features."""

    # Class numbers with the classes' names, or values.
    labels: tuple[Ids, list[str]] | Floats
    weights: Floats | None
    groups: Ids | None = None
    queries: Ids | None = None
    folds: NDArray[np.uint8] | None = None
    # The true class of each checked row, and -1 for the others.
    checked: NDArray[np.int64] | None = None


def warn(found: list[tuple[str, bool]]) -> None:
    """Raises the library's warnings, each of which says whether it is about convergence."""
    for message, on_convergence in found:
        warnings.warn(message, ConvergenceWarning if on_convergence else UserWarning, stacklevel=5)


class Estimator(BaseEstimator):
    """An adapter around one model of the Rust library."""

    cv: Any
    columns: Roles
    random_state: Seed
    n_jobs: int | None
    # Whether NaN in an array is a missing value.
    _takes_nan = False

    def _options(self) -> dict[str, Any]:
        """The estimator's parameters as fields of the Rust `Options`."""
        raise NotImplementedError

    def _train(
        self, x: Any, y: Array, rows: Rows, groups: ArrayLike | None, options: dict[str, Any]
    ) -> Fitted:
        """Fits with `options` besides its own. `y` and `groups` are for a splitter.

        The caller stores the result last, so that a fit that fails leaves the estimator as it was.
        """
        data, names, roles, rows = self._data(x, y, rows, groups)
        threads = _settings.threads(self.n_jobs)
        return self._accept(_core.train(data, rows, self._written(options), roles, threads), names)

    def _data(
        self, x: Any, y: Array, rows: Rows, groups: ArrayLike | None
    ) -> tuple[Any, list[str] | None, dict[str, str], Rows]:
        """`x` for Rust, a frame's column names, their roles, and `rows` with any given folds."""
        if not (self.columns is None or isinstance(self.columns, Mapping)):
            raise TypeError('columns must map names to roles, as {"zip": "categorical"} does')
        if _frames.is_frame(x):
            data = _frames.columns_of_frame(x)
            names, roles = [name for name, _ in data], _frames.roles(data, self.columns or {})
        elif self.columns:
            raise ValueError("columns names the columns of a data frame, but X is not one")
        else:
            data = x = _inputs.matrix(x)
            names, roles = None, {}
            if self._takes_nan and isinstance(x, np.ndarray) and np.isnan(x.min()):
                roles = {f"x{place}": "use" for place in range(x.shape[1])}
                data = _frames.columns_of_array(x, [*roles])
        _inputs.check_rows(x, y)
        if len(y) == 1:
            raise ValueError("there is only 1 sample; fitting needs at least 2")

        if _settings.is_splitter(self.cv):
            rows = rows._replace(folds=_settings.folds(self.cv, x, y, groups))
        return data, names, roles, rows

    def _written(self, options: dict[str, Any]) -> str:
        """`options` and its own, for Rust."""
        options = options | self._options() | {"seed": _settings.seed(self.random_state)}
        if isinstance(self.cv, _settings.WHOLE):
            options["folds"] = _settings.fold_count(int(self.cv))
        return _settings.written(options)

    def _accept(self, trained: _core.Trained, names: list[str] | None) -> Fitted:
        warn(trained.warnings)
        scorer = Scorer(trained.model, type(self).__name__)
        return Fitted(scorer, trained.summary, trained.notes, names, doubts=trained.doubts)

    @property
    def _fitted(self) -> Fitted:
        try:
            return self._state
        except AttributeError:
            raise NotFittedError(f"this {type(self).__name__} is not fitted; call fit") from None

    @_fitted.setter
    def _fitted(self, fitted: Fitted) -> None:
        self._state = fitted

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_state")

    @property
    def n_features_in_(self) -> int:
        """The number of columns of X."""
        return self._fitted.scorer.width

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The columns of X, if it was a data frame."""
        if (names := self._fitted.names) is None:
            raise AttributeError("feature_names_in_ is set by a fit to a data frame")
        return np.array(names, object)

    @property
    def notes_(self) -> list[str]:
        """What the encoder left out of a data frame, filled or merged."""
        return self._fitted.notes

    @property
    def alpha_(self) -> float | None:
        """The α that was given or chosen, if the loss has one."""
        alpha = self._fitted.training("alpha")
        return None if alpha is None else float(alpha)

    @property
    def encoded_names_(self) -> NDArray[np.object_]:
        """The name of each column of `coef_`, such as `age` or `plan=basic`."""
        return self._fitted.coef_names()

    @property
    def summary_(self) -> dict[str, Any]:
        """How the solver ended and what cross-validation found, as in `alphaloss train --json`."""
        summary: dict[str, Any] = json.loads(self._fitted.summary)
        return summary

    def explain(self, X: Any) -> Explanation:
        """What each column or word adds to each row's score, beyond that of a typical row."""
        return _insight.explain(self._fitted, self.n_jobs, X)

    def encode(self, X: Any) -> Encoded:
        """The matrix that the model sees, with its names and any weights."""
        return _insight.encode(self._fitted, self.n_jobs, X)

    def evaluate(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        qid: ArrayLike | None = None,
    ) -> dict[str, Any]:
        """The measures of `alphaloss evaluate --json`, with their 95% `intervals`."""
        fitted = self._fitted
        if fitted.has_queries and qid is None:
            raise ValueError("this ranker was fitted to queries, so evaluate needs qid too")
        return _insight.evaluate(fitted, self.n_jobs, X, y, sample_weight, qid)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model, whole or not at all, for `alphaloss.load` and the command line."""
        self._fitted.model.save(path)

    def to_onnx(self) -> bytes:
        """The model that `alphaloss export --onnx` writes."""
        return self._fitted.model.to_onnx()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self._takes_nan
        tags.target_tags.required = True
        return tags


class Linear(Estimator):
    """An estimator with a penalised weight for each feature."""

    C: Choice
    l1_ratio: float
    scale: bool
    tol: float

    def _options(self) -> dict[str, Any]:
        return {"C": self.C, "l1_ratio": self.l1_ratio, "scale": self.scale, "tol": self.tol}

    @property
    def C_(self) -> float:
        """The C that was given or chosen."""
        return float(self._fitted.training("C"))

    @property
    def feature_importances_(self) -> Floats:
        """For each column of X, the summed size of its weights."""
        return self._fitted.importances()


class Boosted(Estimator):
    """An estimator that adds up stumps or trees."""

    @property
    def rounds_(self) -> int:
        """The rounds of boosting that were run."""
        return int(self._fitted.training("rounds"))
