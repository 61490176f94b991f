"""Labelled rows that stay on their workers, and the rounds that Rust's solver asks of them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np
from dask.base import get_scheduler
from dask.delayed import delayed

from .. import _core, _frames, _inputs, _labels
from .._inputs import Array
from . import blocks
from .blocks import Block

# Answers are summed on the workers, this many at a time, until no more than this many are left.
FAN_IN = 16
# A longer request passes between the workers, and not from the scheduler to every task.
LONGEST_INLINE = 100_000
# Short answers are released about this many at a time.
MOST_UNRELEASED = 100


class LabelSummary(NamedTuple):
    """What the client learns of one partition's labels."""

    rows: int
    classes: Array
    # The rows of positive weight in each of `classes`.
    counts: Array


class Partitions:
    """Persists the rows, for as long as it lives. Dask spills them, and rebuilds any it loses."""

    def __init__(self, x: Any, y: Any, sample_weight: Any) -> None:
        if y is None:
            raise ValueError("fitting requires y to be passed, but the target y is None")
        parts = blocks.aligned(x, y=y, sample_weight=sample_weight)
        self.columns = None if isinstance(x, da.Array) else _numeric_columns(x)
        # Converting what needs none would make Dask count persisted blocks twice.
        if self.columns or type(x._meta) is not np.ndarray or x.dtype not in _inputs.DENSE_TYPES:
            parts = [[delayed(_matrix)(block), *vectors] for block, *vectors in parts]
        read = [delayed(_read_labels)(at, _core.VERSION, *part) for at, part in enumerate(parts)]
        self._unreleased: list[Any] = []
        matrices = [part[0] for part in parts]
        summaries, kept = self._fetch([each[0] for each in read], matrices + read)
        matrices, labels = kept[: len(parts)], kept[len(parts) :]

        self._filled = [at for at, summary in enumerate(summaries) if summary.rows]
        if not self._filled:
            raise ValueError("there are no rows to learn from")
        self._matrices: list[Block] = [matrices[at] for at in self._filled]
        self._labels: list[Block] = [labels[at] for at in self._filled]
        self._summaries: list[LabelSummary] = [summaries[at] for at in self._filled]
        self.classes = np.unique(np.concatenate([summary.classes for summary in self._summaries]))
        self.traffic = {"partitions": len(self._filled), "rounds": 0, "sent": 0, "returned": 0}

    def train(
        self, names: list[str], factors: Array | None, options: str, threads: int | None
    ) -> _core.Trained:
        """Fits, once. `names` and the `factors` on the weights are those of `classes`."""
        counts = np.zeros((len(self._summaries), len(self.classes)), np.int64)
        places = [np.searchsorted(self.classes, summary.classes) for summary in self._summaries]
        for row, own, summary in zip(counts, places, self._summaries, strict=True):
            row[own] = summary.counts
        if factors is not None:
            counts *= factors > 0
        starts, totals = counts.cumsum(axis=0) - counts, counts.sum(axis=0)
        number = delayed(_number_labels)
        self._labels = [
            number(at, labels, own, factors, before, totals, options)
            for at, labels, own, before in zip(
                self._filled, self._labels, places, starts, strict=True
            )
        ]
        trained, self._auditor = _core.train_partitions(
            self._ask, names, self.columns, options, threads
        )
        return trained

    def doubts(self) -> Any:
        """As `Trained.doubts`, but in persisted Dask arrays, after a fit that cross-validated."""
        found = self._on_each(_core.partition_doubts, self._auditor)
        lengths = [summary.rows for summary in self._summaries]
        arrays = [
            blocks.joined([each[at] for each in found], lengths, np.empty(0, dtype))
            for at, dtype in enumerate([np.float64, np.uint32, np.bool_])
        ]
        return dask.persist(*arrays)

    def _ask(self, request: bytes) -> list[bytes]:
        """One round. The order of the sums is fixed, so the workers cannot change the result."""
        answers = self._on_each(_core.answer, request)
        while len(answers) > FAN_IN:
            groups = (answers[at : at + FAN_IN] for at in range(0, len(answers), FAN_IN))
            answers = list(map(delayed(_core.sum_answers), groups))
        # The first round also numbers the labels.
        found, numbered = self._fetch(answers, [] if self.traffic["rounds"] else self._labels)
        self._labels = numbered or self._labels
        if len(self._unreleased) > MOST_UNRELEASED or len(found[0]) > LONGEST_INLINE:
            self._unreleased.clear()
        self.traffic["rounds"] += 1
        self.traffic["sent"] += len(request)
        self.traffic["returned"] += len(found[0])
        return found

    def _fetch(self, wanted: list[Block], kept: list[Block]) -> tuple[list[Any], list[Block]]:
        """Computes `wanted` and persists `kept`.

        A client sends its messages in batches, 10 ms apart. So both go in one request, and the
        results are not released at once, which would hold up the next round.
        """
        if (client := _outside_client()) is None:
            if kept:
                wanted, kept = dask.persist(wanted, kept, optimize_graph=False)
            return list(dask.compute(*wanted, optimize_graph=False)), kept
        futures = client.compute(wanted + kept, optimize_graph=False)
        self._unreleased += futures
        return client.gather(futures[: len(wanted)]), futures[len(wanted) :]

    def _on_each(self, function: Callable[..., Any], message: Any) -> list[Block]:
        shared = delayed(message) if len(message) > LONGEST_INLINE else message
        task = delayed(_on_partition)
        parts = zip(self._filled, self._matrices, self._labels, strict=True)
        return [task(function, shared, *part) for part in parts]


def _outside_client() -> Any:
    """The client in charge, unless this is one of its tasks, where `gather` could deadlock."""
    client = getattr(get_scheduler(), "__self__", None)
    if not hasattr(client, "gather"):
        return None
    from distributed import get_worker

    try:
        get_worker()
    except ValueError:
        return client
    return None


def _numeric_columns(frame: Any) -> list[str]:
    names = [str(name) for name in frame.columns]
    if len(set(names)) < len(names):
        raise ValueError("two columns of X have the same name; rename or drop one")
    for name, dtype in zip(names, frame.dtypes, strict=True):
        if dtype.kind not in "biuf":
            remedy = "drop it, or turn it into numbers, as dask.dataframe.get_dummies does"
            raise ValueError(f"on Dask, column {name!r} must hold numbers, not {dtype}; {remedy}")
    return names


def _matrix(block: Any) -> Any:
    if not block.shape[0]:
        return np.empty((0, 0))
    return _frames.matrix_of_pandas(block) if hasattr(block, "columns") else _inputs.matrix(block)


@contextmanager
def _naming(partition: int) -> Iterator[None]:
    """The rows in an error count from the start of their partition."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"partition {partition}: {error}") from None


def _read_labels(
    partition: int, version: str, x: Any, y: Any, sample_weight: Any
) -> tuple[LabelSummary, Array, Array | None]:
    if version != _core.VERSION:
        raise RuntimeError(f"a worker has alphaloss {_core.VERSION}, but the client has {version}")
    with _naming(partition):
        blocks.check_lengths(x, y)
        rows = len(y)
        classes, ids = _labels.classes(y) if rows else (np.empty(0), np.empty(0, np.uint32))
        weights = _inputs.weights(sample_weight, rows)
    counts = np.bincount(ids if weights is None else ids[weights > 0], minlength=len(classes))
    return LabelSummary(rows, classes, counts), ids, weights


def _number_labels(
    partition: int,
    labels: tuple[LabelSummary, Array, Array | None],
    places: Array,
    factors: Array | None,
    before: Array,
    totals: Array,
    options: str,
) -> tuple[Array, int, Array | None, Array]:
    """The `LabelArrays` of `partitions.rs`, in which all partitions number the classes alike."""
    _, own_ids, weights = labels
    ids = places.astype(np.uint32)[own_ids]
    weights = _inputs.weighed(_aligned(weights), factors, ids)
    with _naming(partition):
        folds = _core.partition_folds(ids, weights, before.tolist(), totals.tolist(), options)
    return ids, len(totals), weights, folds


def _on_partition(
    function: Callable[..., Any], message: bytes, partition: int, x: Any, labels: tuple[Any, ...]
) -> Any:
    with _naming(partition):
        return function(bytes(message), _inputs.matrix(x), tuple(map(_aligned, labels)))


def _aligned(part: Any) -> Any:
    """An array that Dask has moved or spilled can start at any byte."""
    return np.require(part, requirements="A") if isinstance(part, np.ndarray) else part
