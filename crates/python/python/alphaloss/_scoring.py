"""Hands a model the rows that it is to score, whatever form they come in."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Literal, TypeVar

import numpy as np

from . import _core, _dask, _frames, _inputs, _settings
from ._inputs import Array

# A method of `_core.Model`.
Output = Literal["scores", "decisions", "probabilities", "log_probabilities", "predict"]
Result = TypeVar("Result")
Noted = tuple[Result, list[str]]
# Takes the rows and the number of threads.
Method = Callable[[Any, int | None], Noted[Result]]


class Scorer:
    """A model and the columns that it expects. It never changes, so it can go to Dask's workers."""

    def __init__(self, model: _core.Model, estimator: str) -> None:
        self.model, self._estimator = model, estimator
        # Empty unless the model was fitted to a table.
        self.columns = model.columns()
        self.width = len(self.columns) or model.features()
        if self.columns:
            self._used = {name: place for place, (name, count) in enumerate(self.columns) if count}
            self._is_plain = model.is_plain()

    def __call__(self, output: Output, n_jobs: int | None, x: Any) -> Array:
        method: Method[Array] = getattr(self.model, output)
        if _inputs.is_dask(x):
            empty, _ = method(np.empty((0, self.model.features())), 1)
            return _dask.map_rows(partial(self, output, n_jobs), x, empty)
        return self.apply(method, n_jobs, x)

    def apply(self, method: Method[Result], n_jobs: int | None, x: Any) -> Result:
        """Calls a method of the model on rows in memory, and warns of what it found in them."""
        result, notes = self._call(method, _settings.threads(n_jobs), x)
        for note in notes:
            warnings.warn(note, stacklevel=4)
        return result

    def _call(self, method: Method[Result], threads: int | None, x: Any) -> Noted[Result]:
        is_frame = _frames.is_frame(x)
        if not self.columns:
            return method(self._checked(_inputs.matrix(x)), threads)
        if self._is_plain:
            # Numbers need no encoder, unless it has a gap to fill or a bad cell to name.
            with suppress(TypeError, ValueError):
                numbers = _frames.matrix_of_frame(x, [*self._used]) if is_frame else self._picked(x)
                if numbers is not None:
                    return method(numbers, threads)
        if is_frame:
            return method(_frames.columns_of_frame(x, {*self._used}), threads)
        names = [name for name, _ in self.columns]
        return method(_frames.columns_of_array(self._checked(_frames.as_array(x)), names), threads)

    def _picked(self, x: Any) -> Any:
        """The columns of a matrix that the model uses."""
        x = self._checked(_inputs.matrix(x))
        return x if len(self._used) == self.width else _inputs.matrix(x[:, [*self._used.values()]])

    def _checked(self, x: Any) -> Any:
        if x.shape[1] != self.width:
            expecting = f"{self._estimator} is expecting {self.width} features"
            raise ValueError(f"X has {x.shape[1]} features, but {expecting} as input")
        return x
