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
from sklearn.utils.validation import check_is_fitted

from . import _core, _frames, _inputs, _settings
from ._inputs import Array, Floats, Ids
from ._scoring import Output, Scorer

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
        self, x: Any, y: Array, rows: Rows, groups: ArrayLike | None, options: dict[str, Any]
    ) -> _core.Trained:
        """Fits with `options` besides its own. `y` and `groups` are for a splitter."""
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
        _inputs.check_rows(x, y)
        if len(y) == 1:
            raise ValueError("there is only 1 sample; fitting needs at least 2")

        if _settings.is_splitter(self.cv):
            rows = rows._replace(folds=_settings.folds(self.cv, x, y, groups))
        threads = _settings.threads(self.n_jobs)
        trained = _core.train(data, rows, self._written(options), roles, threads)
        self._keep(trained, names)
        return trained

    def _written(self, options: dict[str, Any]) -> str:
        """`options` and its own, for Rust."""
        options = options | self._options() | {"seed": _settings.seed(self.random_state)}
        if isinstance(self.cv, _settings.WHOLE):
            options["folds"] = _settings.fold_count(int(self.cv))
        return _settings.written(options)

    def _keep(self, trained: _core.Trained, names: list[str] | None) -> None:
        # A warning that is raised as an error leaves the estimator as it was.
        if trained.identifiers:
            warnings.warn(f'{trained.identifiers}, and "ignore" ends this warning', stacklevel=2)
        if trained.unconverged:
            warnings.warn(trained.unconverged, ConvergenceWarning, stacklevel=2)
        self._adopt(trained.model)
        self._summary, self.notes_ = trained.summary, trained.notes
        if names is not None:
            self.feature_names_in_ = np.array(names, object)

    def _adopt(self, model: _core.Model) -> None:
        """Becomes the fitted estimator of `model`."""
        self.__dict__.pop("feature_names_in_", None)
        self._fitted, self._summary, self.notes_ = Scorer(model, type(self).__name__), "{}", []
        self.n_features_in_ = self._fitted.width

    @property
    def _scorer(self) -> Scorer:
        try:
            return self._fitted
        except AttributeError:
            raise NotFittedError(f"this {type(self).__name__} is not fitted; call fit") from None

    @property
    def _model(self) -> _core.Model:
        return self._scorer.model

    def _scored(self, output: Output, x: Any) -> Array:
        return self._scorer(output, self.n_jobs, x)

    def _left_out(self) -> tuple[NDArray[np.intp], Array]:
        """For each column that gives no feature: the features before it, and its place."""
        counts = np.array([count for _, count in self._scorer.columns], np.intp)
        places = np.flatnonzero(counts == 0)
        return counts.cumsum()[places], places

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
        """The name of each column of `coef_`, such as `age` or `plan=basic`."""
        before, places = self._left_out()
        given = getattr(self, "feature_names_in_", [name for name, _ in self._scorer.columns])
        names = np.array(self._model.feature_names(), object)
        return np.insert(names, before, np.array(given, object)[places])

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
        # scikit-learn's selectors pair the weights with the columns by position.
        return (
            np.insert(weights, self._left_out()[0], 0, axis=1) if self._scorer.columns else weights
        )


class Boosted(Estimator):
    """An estimator that adds up decision stumps."""

    @property
    def rounds_(self) -> int:
        """The rounds of boosting that were run."""
        return int(self._training("rounds"))
