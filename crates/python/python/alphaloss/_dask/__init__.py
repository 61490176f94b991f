"""Dask arrays and frames. Dask is optional, so only the modules under this one import it."""

import copy
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

T = TypeVar("T")


def is_collection(data: object) -> bool:
    return hasattr(type(data), "__dask_graph__")


def refuse(estimator: object, x: object) -> None:
    """Fails if an estimator that needs all the rows at once is given partitions."""
    if is_collection(x):
        remedy = "fit it to X.compute(), or use AlphaClassifier"
        raise ValueError(f"{type(estimator).__name__} cannot be fitted on Dask; {remedy}")


def lazily(method: Callable[[Any], T], x: Any, empty: Callable[[], T]) -> T:
    """A Dask array of an estimator's `method` on each partition. `empty` gives that of no rows."""
    from . import blocks

    return cast(T, blocks.map_rows(_portable(method), x, empty()))


def no_numbers() -> NDArray[np.float64]:
    return np.empty(0)


def accuracy(predict: Callable[[Any], Any], x: Any, y: Any, sample_weight: Any) -> float:
    from . import blocks

    return blocks.accuracy(_portable(predict), x, y, sample_weight)


def take(classes: NDArray[Any], ids: Any) -> Any:
    """The class of each number in a NumPy or Dask array."""
    return ids.map_blocks(classes.take, meta=classes[:0]) if is_collection(ids) else classes[ids]


def _portable(method: Any) -> Any:
    """The method of a copy that a later fit cannot change, without the audit of its rows."""
    estimator = copy.copy(method.__self__)
    check_is_fitted(estimator)
    estimator._doubts = None
    return getattr(estimator, method.__name__)
