"""Dask collections as lists of delayed blocks of rows, and back."""

from collections.abc import Callable, Sequence
from typing import Any, cast

import dask
import dask.array as da
import numpy as np
from dask.delayed import delayed

from .. import _inputs, _labels
from . import is_collection

# A `Delayed`, or a client's `Future`.
Block = Any


def of_rows(x: Any) -> tuple[list[Block], Sequence[float]]:
    """The partitions of an array or a frame, and their lengths: NaN where unknown."""
    if getattr(x, "ndim", None) != 2:
        raise ValueError("X must be a Dask array of two dimensions or a Dask data frame")
    if isinstance(x, da.Array):
        return list(x.rechunk({1: -1}).to_delayed().ravel()), x.chunks[0]
    return x.to_delayed(), [np.nan] * x.npartitions


def aligned(x: Any, **vectors: Any) -> list[list[Block]]:
    """For each partition of `x`: its rows, and their part of each vector or `None`."""
    blocks, lengths = of_rows(x)
    columns = {name: [None] * len(blocks) for name, vector in vectors.items() if vector is None}
    if not isinstance(x, da.Array):
        series = {name: vector for name, vector in vectors.items() if _is_series_of(vector, x)}
        # As one expression, so that a shuffle or a merge behind them puts all in the same order.
        joint = x.map_partitions(_together, *series.values(), meta=x._meta, enforce_metadata=False)
        parts = joint.to_delayed()
        blocks = [part[0] for part in parts]
        columns |= {name: [part[at] for part in parts] for at, name in enumerate(series, 1)}

    for name, vector in vectors.items():
        if name in columns:
            continue
        vector = _as_array(vector, name)
        unknown, both_unknown = np.isnan(sum(lengths)), np.isnan([sum(lengths), vector.size]).all()
        if not (both_unknown and vector.npartitions == len(blocks)):
            if unknown:
                lengths = dask.compute(*map(delayed(_length), blocks))
            if np.isnan(vector.size):
                vector = vector.copy().compute_chunk_sizes()
            if vector.size != sum(lengths):
                raise ValueError(f"X has {sum(lengths)} rows, but {name} has {vector.size}")
            vector = vector.rechunk((tuple(lengths),))
        columns[name] = list(vector.to_delayed())
    return [list(part) for part in zip(blocks, *(columns[name] for name in vectors), strict=True)]


def joined(blocks: Sequence[Block], lengths: Sequence[float], empty: _inputs.Array) -> Any:
    """The Dask array of `blocks`, whose rows are like those of `empty`."""
    arrays = [
        da.from_delayed(block, (length, *empty.shape[1:]), meta=empty)
        for block, length in zip(blocks, lengths, strict=True)
    ]
    return da.concatenate(arrays)


def map_rows(function: Callable[[Any], Any], x: Any, empty: Any) -> _inputs.Array:
    blocks, lengths = of_rows(x)
    shared = delayed(function)
    results = [delayed(_apply)(shared, block, empty) for block in blocks]
    return cast(_inputs.Array, joined(results, lengths, empty))


def sum_rows(function: Callable[..., Any], x: Any, y: Any, sample_weight: Any) -> Any:
    shared, parts = delayed(function), aligned(x, y=y, sample_weight=sample_weight)
    return np.sum(dask.compute(*(delayed(_pair)(shared, *part) for part in parts)), axis=0)


def check_lengths(x: Any, y: Any) -> None:
    if _length(x) != len(y):
        raise ValueError(f"X has {_length(x)} rows, but y has {len(y)}; partition them alike")


def _is_series_of(vector: Any, frame: Any) -> bool:
    is_series = is_collection(vector) and not isinstance(vector, da.Array) and vector.ndim == 1
    return bool(is_series and vector.npartitions == frame.npartitions)


def _as_array(vector: Any, name: str) -> Any:
    if not is_collection(vector):
        vector = da.from_array(_labels.vector(vector, name), chunks=-1, name=False)
    elif not isinstance(vector, da.Array):
        vector = vector.to_dask_array()
    if vector.shape[1:] == (1,):
        vector = vector[:, 0]
    if vector.ndim != 1:
        raise ValueError(f"{name} has shape {vector.shape}, but must have one value for each row")
    return vector


def _together(*parts: Any) -> tuple[Any, ...]:
    return parts


def _length(block: Any) -> int:
    return int(block.shape[0])


def _apply(function: Callable[[Any], Any], block: Any, empty: Any) -> Any:
    return function(block) if _length(block) else empty


def _pair(function: Callable[..., Any], x: Any, y: Any, weights: Any) -> Any:
    check_lengths(x, y)
    return function(x, y, weights) if len(y) else (0, 0)
