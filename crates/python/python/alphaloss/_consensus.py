"""One label for each item, from the votes of several people or rules."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np

from . import _core, _frames, _inputs, _labels, _settings
from ._base import Roles, Rows, Seed, warn
from ._inputs import Array, Floats, Ids
from ._trees import AutoClassifier


class UsualMistake(NamedTuple):
    """One class taken for another: the expected count of such votes, and their rate in it."""

    true: Any
    voted: Any
    votes: float
    rate: float


class Annotator(NamedTuple):
    """One annotator's votes, accuracy with its 95% interval, and commonest mistakes.

    The accuracy is NaN if neither another vote nor a model can check any of the votes.
    """

    annotator: Any
    votes: int
    accuracy: float
    low: float
    high: float
    confusions: list[UsualMistake]


@dataclass(frozen=True)
class Consensus:
    """What `consensus` found.

    Attributes
    ----------
    items : the items that have a vote, sorted.
    labels : the likeliest class of each.
    probabilities : items × `classes`.
    classes : the labels that were voted for, sorted.
    annotators : sorted by name; `pandas.DataFrame(annotators)` makes a table of them.
    """

    items: Array
    labels: Array
    probabilities: Floats
    classes: Array
    annotators: list[Annotator]


def consensus(
    item: Any,
    annotator: Any = None,
    label: Any = None,
    X: Any = None,
    *,
    abstain: Any = "auto",
    columns: Roles = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Consensus:
    """Weighs each vote by what the others reveal of its annotator.

    Parameters
    ----------
    item, annotator, label : one entry a vote. Or give only a table of votes, with a row for each
        item and a column for each annotator; the items are then its row numbers.
    X : the items' features, as a matrix or a data frame. Items are then positions in X.
    abstain : a label that is no vote, besides None and NaN. "auto" is -1 where that is
        clearly meant, as in Snorkel's matrices.
    columns, random_state, n_jobs : as for the classifiers; the first two concern the model of X.

    Examples
    --------
    >>> votes = [["cat", "cat", "dog"], ["dog", None, "dog"], ["cat", "cat", None]]
    >>> consensus(votes).labels.tolist()
    ['cat', 'dog', 'cat']
    """
    if (annotator is None) != (label is None):
        raise TypeError("pass item, annotator and label, or only a table of votes")
    rows = None
    if label is None:
        rows, item, annotator, label = _melted(item)
    sizes = [len(each) for each in (item, annotator, label)]
    if len(set(sizes)) > 1:
        raise ValueError(f"item, annotator and label need one entry a vote, but have {sizes}")

    spellings, codes = _coded(label)
    is_auto = isinstance(abstain, str) and abstain == "auto"
    if not is_auto:
        codes = _without(abstain, spellings, codes)
    classes, label_ids, cast = _classes(spellings, codes)
    names, annotator_ids = _labels.unique(annotator, "annotator")
    if is_auto and classes.dtype.kind in "if" and classes[0] == -1:
        is_matrix = rows is not None and len(label_ids) == len(codes)
        if _minus_one_abstains(classes, annotator_ids[cast], label_ids, is_matrix):
            classes, label_ids, cast = _classes(spellings, _without(-1, spellings, codes))

    items, item_ids = _labels.unique(item, "item")
    features, count = None, len(items)
    if X is not None:
        count = X.shape[0] if hasattr(X, "shape") else len(X)
        positions = _positions(items, count, rows)
        items, item_ids = np.arange(count), positions.astype(np.uint32)[item_ids]
        features = _features(
            X, count, classes, AutoClassifier(columns=columns, random_state=random_state)
        )
    ids = item_ids[cast], annotator_ids[cast], label_ids
    labels, probabilities, measured, warnings = _core.consensus(
        ids, count, len(classes), features, _settings.threads(n_jobs)
    )
    warn(warnings)

    if X is not None or len(label_ids) < len(codes):
        voted = np.bincount(ids[0], minlength=count) > 0
        items, labels, probabilities = items[voted], labels[voted], probabilities[voted]
    measured += [(0, None, [])] * (len(names) - len(measured))
    known = classes.tolist()
    annotators = [
        _annotator(name, *found, known)
        for name, found in zip(names.tolist(), measured, strict=True)
    ]
    return Consensus(items, classes[labels], probabilities, classes, annotators)


def _annotator(
    name: Any,
    votes: int,
    accuracy: list[float] | None,
    usual: list[tuple[int, int, float, float]],
    classes: list[Any],
) -> Annotator:
    value, low, high = accuracy or [np.nan] * 3
    named = [UsualMistake(classes[true], classes[voted], n, rate) for true, voted, n, rate in usual]
    return Annotator(name, votes, value, low, high, named)


def _features(x: Any, count: int, classes: Array, model: AutoClassifier) -> tuple[Any, ...]:
    """What Rust needs to train `model`, with stand-ins for the labels that the votes will give."""
    ids = np.zeros(count, np.uint32)
    data, _, roles, rows = model._data(x, ids, Rows((ids, _labels.spelt(classes)), None), None)
    return data, rows, model._written({}), roles


def _melted(table: Any) -> tuple[int, Array, Array, Array]:
    """The number of rows of a table of votes, and the item, annotator and label of each cell."""
    if _frames.is_frame(table):
        frame = nw.from_native(table, eager_only=True)
        names, rows = np.array(frame.columns), len(frame)
        parts = [column.to_numpy() for column in frame.iter_columns()]
        are_numbers = all(part.dtype.kind in "iuf" for part in parts)
        cells = np.concatenate(parts, dtype=None if are_numbers else object)
    else:
        _inputs.refuse_masked(table, "the table of votes")
        array = np.asarray(table, object if isinstance(table, list | tuple) else None)
        if array.ndim != 2:
            raise ValueError("pass item, annotator and label, or a table of items × annotators")
        names, rows, cells = np.arange(array.shape[1]), len(array), array.ravel("F")
    return rows, np.tile(np.arange(rows), len(names)), names.repeat(rows), cells


def _coded(label: Any) -> tuple[Array, Array]:
    """The distinct labels, and each vote's place among them, or -1 for a gap."""
    if getattr(getattr(label, "dtype", None), "kind", "") == "O" and hasattr(label, "factorize"):
        return _labels.factorise(label)
    cells = _labels.vector(label, "label")
    if cells.dtype.kind in "OT":
        return _labels.factorise(cells.tolist())
    if cells.dtype.kind != "f":
        return _labels.unique(cells, "label")
    codes, present = np.full(len(cells), -1), ~np.isnan(cells)
    spellings, codes[present] = _labels.unique(cells[present], "label")
    return spellings, codes


def _without(abstain: Any, spellings: Array, codes: Array) -> Array:
    found = [code for code, spelling in enumerate(spellings.tolist()) if spelling == abstain]
    return np.where(np.isin(codes, found), -1, codes.astype(np.intp))


def _classes(spellings: Array, codes: Array) -> tuple[Array, Ids, Array | slice]:
    """The sorted classes, the class of each vote that was cast, and which those are."""
    cast = slice(None) if codes.min(initial=0) >= 0 else codes >= 0
    if len(codes := codes[cast]) == 0:
        raise ValueError("there are no votes")
    used = np.bincount(codes, minlength=len(spellings)) > 0
    places = np.zeros(len(spellings), np.uint32)
    classes, places[used] = _labels.classes(spellings[used])
    return classes, places.take(codes), cast


def _minus_one_abstains(classes: Array, annotator: Ids, label: Ids, is_matrix: bool) -> bool:
    found = _core.minus_one_abstains(_labels.spelt(classes), annotator, label, is_matrix)
    if found is None:
        raise ValueError("-1 may be a class or an abstention; pass abstain=None or abstain=-1")
    return found


def _positions(items: Array, rows: int, table_rows: int | None) -> Array:
    if table_rows not in (None, rows):
        raise ValueError(f"X has {rows} rows, but the table of votes has {table_rows}")
    are_whole = items.dtype.kind in "iuf" and np.all(items == items.round())
    if not (are_whole and items[0] >= 0 and items[-1] < rows):
        raise ValueError(
            f"with X, items are positions in X from 0 to {rows - 1}, but these run from "
            f"{items[:1].tolist()[0]!r} to {items[-1:].tolist()[0]!r}; "
            "X.index.get_indexer(item) turns a data frame's labels into positions"
        )
    return items
