"""What every estimator shares: handing data to Rust, fitted attributes and files."""

import json
import math
import numbers
import os
import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils.validation import check_is_fitted

from . import _core, _frames, _inputs

Floats = NDArray[np.float64]
Ids = NDArray[np.uint32]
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


class Estimator(BaseEstimator):
    """An adapter around one model of the Rust library."""

    cv: Any
    columns: Roles
    random_state: Seed
    n_jobs: int | None

    n_features_in_: int
    feature_names_in_: NDArray[np.object_]
    notes_: list[str]

    def _options(self) -> dict[str, Any]:
        """The estimator's parameters as fields of the Rust `Options`."""
        raise NotImplementedError

    def _train(
        self,
        x: Any,
        y: _inputs.Array,
        rows: Rows,
        groups: ArrayLike | None,
        options: dict[str, Any],
    ) -> _core.Trained:
        """Fits with `options` besides its own. `y` and `groups` are for a splitter."""
        roles = {str(name): role for name, role in (self.columns or {}).items()}
        if is_frame := _frames.is_frame(x):
            data = _frames.columns_of_frame(x)
            roles = dict.fromkeys(_frames.categories_of_frame(x), "categorical") | roles
        elif roles:
            raise ValueError("columns names the columns of a data frame, but X is not one")
        else:
            data = x = _inputs.matrix(x)
        if x.shape[0] != len(y):
            raise ValueError(f"X has {x.shape[0]} rows, but y has {len(y)}")
        if len(y) == 1:
            raise ValueError("there is only 1 sample; fitting needs at least 2")

        if not isinstance(self.cv, numbers.Integral | None):
            rows = rows._replace(folds=_inputs.folds(self.cv, x, y, groups))
        written = self._written(options)
        trained = _core.train(data, rows, written, roles, _inputs.threads(self.n_jobs))
        self._keep(trained, [name for name, _ in data] if is_frame else None)
        return trained

    def _written(self, options: dict[str, Any]) -> str:
        """`options` and its own, as the JSON of the Rust `Options`."""
        if isinstance(self.cv, numbers.Integral):
            options["folds"] = self.cv
        options |= self._options() | {"seed": _inputs.seed(self.random_state)}
        return json.dumps({name: _plain(value) for name, value in options.items()})

    def _keep(self, trained: _core.Trained, columns: list[str] | None) -> None:
        self._adopt(trained.model)
        if columns is not None:
            self.feature_names_in_ = np.array(columns, object)
        self._summary, self.notes_ = trained.summary, trained.notes
        if trained.warning:
            warnings.warn(trained.warning, ConvergenceWarning, stacklevel=4)

    def _adopt(self, model: _core.Model) -> None:
        """Becomes the fitted estimator of `model`."""
        self.__dict__.pop("feature_names_in_", None)
        self._fitted, self._columns, self._summary = model, model.columns(), "{}"
        self.n_features_in_ = model.features() if self._columns is None else len(self._columns)

    @property
    def _model(self) -> _core.Model:
        try:
            return self._fitted
        except AttributeError:
            raise NotFittedError(f"this {type(self).__name__} is not fitted; call fit") from None

    def _scoring(self, x: Any) -> tuple[Any, int | None]:
        """The arguments with which the model scores `x`."""
        if self._columns is None:
            data = _inputs.matrix(x)
            self._check_width(data.shape[1])
        elif _frames.is_frame(x):
            data = _frames.columns_of_frame(x)
        else:
            cells = _frames.cells_of_array(x)
            self._check_width(len(cells))
            names = [name or f"unused {place}" for place, name in enumerate(self._columns)]
            data = list(zip(names, cells, strict=True))
        return data, _inputs.threads(self.n_jobs)

    def _check_width(self, width: int) -> None:
        if width != self.n_features_in_:
            expecting = f"{type(self).__name__} is expecting {self.n_features_in_} features"
            raise ValueError(f"X has {width} features, but {expecting} as input")

    def _training(self, name: str) -> Any:
        """A field of the model's record of its training."""
        return json.loads(self._model.training())[1].get(name)

    @property
    def alpha_(self) -> float | None:
        """The α that was given or chosen, if the loss has one."""
        alpha = self._training("alpha")
        return None if alpha is None else float(alpha)

    @property
    def encoded_names_(self) -> NDArray[np.object_]:
        """The name of each feature of the model, such as `age` or `plan=basic`."""
        return np.array(self._model.feature_names(), object)

    @property
    def summary_(self) -> dict[str, Any]:
        """How the solver ended and what cross-validation found, as in `alphaloss train --json`."""
        check_is_fitted(self)
        summary: dict[str, Any] = json.loads(self._summary)
        return summary

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model, whole or not at all, for `alphaloss.load` and the command line."""
        self._model.save(path)

    def to_onnx(self) -> bytes:
        """The model that `alphaloss export --onnx` writes."""
        return self._model.to_onnx()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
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
        return float(self._training("C"))

    @property
    def _weights(self) -> Floats:
        weights = self._model.weights()
        assert weights is not None, "only boosted models have none"
        return weights


class Boosted(Estimator):
    """An estimator that adds up decision stumps."""

    @property
    def rounds_(self) -> int:
        """The rounds of boosting that were run."""
        return int(self._training("rounds"))


def _plain(value: object) -> object:
    """A value that JSON can hold."""
    if isinstance(value, np.generic):
        value = value.item()
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
