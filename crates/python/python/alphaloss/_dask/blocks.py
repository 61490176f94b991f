"""Dask collections as lists of delayed blocks of rows, and back."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, cast
from uuid import uuid4

import dask
import dask.array as da
import numpy as np
from dask.delayed import Delayed, delayed
from dask.highlevelgraph import HighLevelGraph

from .. import _inputs, _labels

# A `Delayed`, or a client's `Future`.
Block = Any

# Starts the names of the tasks that each add one partition to the files of a shuffle on disk.
SHUFFLE_TASK = "shuffle-partition-"


def of_rows(x: Any) -> tuple[list[Block], Sequence[float]]:
    """The partitions of an array or a frame, and their lengths: NaN where unknown."""
    [blocks], lengths = _with_series(x, {})
    return blocks, lengths


def aligned(x: Any, **vectors: Any) -> list[list[Block]]:
    """For each partition of `x`: its rows, and their part of each vector or `None`."""
    given = {name: _one_column(vector) for name, vector in vectors.items() if vector is not None}
    series = {name: vector for name, vector in given.items() if _is_series_of(vector, x)}
    (blocks, *parts), lengths = _with_series(x, series)
    columns = dict.fromkeys(vectors, [None] * len(blocks)) | dict(zip(series, parts, strict=True))

    for name, vector in given.items():
        if name in series:
            continue
        if not isinstance(x, da.Array) and not _inputs.is_dask(vector) and hasattr(vector, "loc"):
            _inputs.check_indexes(x.index.compute().to_series(), **{name: vector})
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
        columns[name] = _delayed(vector)
        if bool(_shuffle_tasks(blocks[0])) != bool(_shuffle_tasks(columns[name][0])):
            warnings.warn(
                f"only one of X and {name} comes out of a shuffle, which orders rows with equal "
                "keys anew each time; take both from one frame, or persist that frame first",
                stacklevel=2,
            )
    return [list(part) for part in zip(blocks, *columns.values(), strict=True)]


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


def _with_series(x: Any, series: dict[str, Any]) -> tuple[list[list[Block]], Sequence[float]]:
    """The partitions of `x` and of each series, and their lengths."""
    if getattr(x, "ndim", None) != 2:
        raise ValueError("X must be a Dask array of two dimensions or a Dask data frame")
    if isinstance(x, da.Array):
        return [_delayed(x.rechunk({1: -1}))], x.chunks[0]
    # As one expression, so that what lies behind them is computed once.
    together = partial(_together, list(x.columns), list(series))
    joint = x.map_partitions(together, *series.values(), meta=x._meta, enforce_metadata=False)
    parts = _delayed(joint)
    return [[part[at] for part in parts] for at in range(1 + len(series))], [np.nan] * len(parts)


def _delayed(collection: Any) -> list[Block]:
    """The partitions, with their rows in the same order whenever they are computed.

    A shuffle on disk keeps rows in the order that its tasks happened to run, and Dask runs it once
    for X and once for y. So each of those tasks is made to wait for the one before.
    """
    blocks = collection.to_delayed()
    blocks = list(blocks.ravel()) if isinstance(collection, da.Array) else blocks
    if not (tasks := _shuffle_tasks(blocks[0])):
        return list(blocks)
    graph = dict(blocks[0].dask)
    for earlier, later in pairwise(sorted(tasks)):
        if earlier[0] == later[0]:
            graph[later] = (_after, earlier, graph[later])
    shared = HighLevelGraph.from_collections(layer := f"ordered-{uuid4().hex}", graph)
    return [Delayed(block.key, shared, layer=layer) for block in blocks]


def _shuffle_tasks(block: Block) -> list[tuple[str, int]]:
    return [key for key in block.dask if type(key) is tuple and key[0].startswith(SHUFFLE_TASK)]


def _after(_earlier: object, result: Any) -> Any:
    return result


def _one_column(vector: Any) -> Any:
    is_frame = _inputs.is_dask(vector) and len(getattr(vector, "columns", ())) == 1
    return vector[vector.columns[0]] if is_frame and vector.ndim == 2 else vector


def _is_series_of(vector: Any, frame: Any) -> bool:
    is_series = _inputs.is_dask(vector) and not isinstance(vector, da.Array) and vector.ndim == 1
    return bool(
        is_series and not isinstance(frame, da.Array) and vector.npartitions == frame.npartitions
    )


def _as_array(vector: Any, name: str) -> Any:
    if not _inputs.is_dask(vector):
        vector = da.from_array(_labels.vector(vector, name), chunks=-1, name=False)
    elif not isinstance(vector, da.Array):
        vector = vector.to_dask_array()
    if vector.shape[1:] == (1,):
        vector = vector[:, 0]
    if vector.ndim != 1:
        raise ValueError(f"{name} has shape {vector.shape}, but must have one value for each row")
    return vector


def _together(columns: list[Any], names: list[str], frame: Any, *series: Any) -> tuple[Any, ...]:
    """Dask lets a partition have its own order of columns, as files read together may."""
    if list(frame.columns) != columns:
        if odd := set(frame.columns) ^ set(columns):
            raise ValueError(f"only some partitions of X have the column {min(map(str, odd))!r}")
        frame = frame[columns]
    for name, vector in zip(names, series, strict=True):
        if _inputs.is_reordered(frame.index, vector.index):
            raise ValueError(
                f"{name} has the index of X in another order; take both from one frame"
            )
    return frame, *series


def _length(block: Any) -> int:
    return int(block.shape[0])


def _apply(function: Callable[[Any], Any], block: Any, empty: Any) -> Any:
    return function(block) if _length(block) else empty


def _pair(function: Callable[..., Any], x: Any, y: Any, weights: Any) -> Any:
    check_lengths(x, y)
    return function(x, y, weights) if len(y) else (0, 0)
