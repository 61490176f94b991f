"""Dask arrays and frames. Dask is optional, so only the modules under this one import it."""

from collections.abc import Callable
from typing import Any

from .._inputs import Array, is_dask


def refuse(estimator: object, x: object) -> None:
    """Fails if an estimator that needs all the rows at once is given partitions."""
    if is_dask(x):
        remedy = "fit it to X.compute(), or use AlphaClassifier"
        raise ValueError(f"{type(estimator).__name__} cannot be fitted on Dask; {remedy}")


def map_rows(function: Callable[[Any], Array], x: Any, empty: Array) -> Array:
    """A lazy Dask array of `function` on each partition. `empty` is its result for no rows."""
    from . import blocks

    return blocks.map_rows(function, x, empty)


def sum_rows(function: Callable[..., Any], x: Any, y: Any, sample_weight: Any) -> Any:
    """The sums of the pairs of numbers that `function` gives for the labelled partitions."""
    from . import blocks

    return blocks.sum_rows(function, x, y, sample_weight)


def take(classes: Array, ids: Any) -> Array:
    """The class of each number in a NumPy or Dask array."""
    found: Array = (
        ids.map_blocks(classes.take, meta=classes[:0]) if is_dask(ids) else classes.take(ids)
    )
    return found
