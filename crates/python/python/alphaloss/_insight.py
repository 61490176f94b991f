"""What a fitted model makes of rows, beyond its predictions."""

import json
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from . import _core, _inputs, _labels, _settings
from ._fitted import Fitted
from ._inputs import Array, Floats

# Wider matrices are those of text or of sparse input, and are handed over as sparse arrays.
WIDEST_ARRAY = 1000


@dataclass(frozen=True, eq=False)
class Explanation:
    """Each row's score as `base` plus the sum of its `contributions`."""

    names: NDArray[np.object_]
    """The columns that the model uses, with each word of a text as `column:word`."""
    contributions: Any
    """Rows × names: an array or, with over a thousand names, a sparse array."""
    base: Floats
    """The score of a typical row."""
    scores: Floats
    """The model's score, which for a regression is the prediction."""
    classes: Array | None
    """The class that each score speaks for: the positive one of two, or else the predicted one."""

    def top(self, n: int = 3) -> list[dict[str, float]]:
        """For each row, its `n` largest contributions by name, largest in size first."""
        rows = sparse.csr_array(self.contributions)
        spans = (np.arange(start, end) for start, end in pairwise(rows.indptr))
        largest = (at[np.argsort(-abs(rows.data[at]), kind="stable")[:n]] for at in spans)
        return [
            dict(zip(self.names[rows.indices[at]], rows.data[at].tolist(), strict=True))
            for at in largest
        ]


class Encoded(NamedTuple):
    """Rows as a model sees them."""

    matrix: Any
    """Rows × names: an array or, with over a thousand names, a sparse array."""
    names: NDArray[np.object_]
    """Such as `age`, `plan=basic` or `review:good`."""
    coef: Floats | None
    """A linear model's weights, outputs × names."""


def explain(fitted: Fitted, n_jobs: int | None, x: Any) -> Explanation:
    method = partial(_core.explain, fitted.model)
    names, parts, base, scores, outputs = fitted.scorer.apply(method, n_jobs, _in_memory(x))
    contributions, classes = _matrix(*parts, len(names)), None
    if len(fitted.classes) > 2:
        classes = fitted.classes[outputs]
    elif len(fitted.classes):
        classes = np.full(len(scores), fitted.by_sorted_class(fitted.classes)[1])
        if fitted.order is not None:
            contributions, base, scores = -contributions, -base, -scores
    return Explanation(np.array(names, object), contributions, base, scores, classes)


def encode(fitted: Fitted, n_jobs: int | None, x: Any) -> Encoded:
    parts = fitted.scorer.apply(partial(_core.encode, fitted.model), n_jobs, _in_memory(x))
    names = np.array(fitted.model.feature_names(), object)
    coef = None if fitted.model.weights() is None else fitted.weights()
    return Encoded(_matrix(*parts, len(names)), names, coef)


def evaluate(
    fitted: Fitted, n_jobs: int | None, x: Any, y: Any, sample_weight: Any, qid: ArrayLike | None
) -> dict[str, Any]:
    _inputs.check_indexes(_in_memory(x), y=y, sample_weight=sample_weight, qid=qid)
    if len(fitted.classes):
        given, ids = _labels.classes(y)
        place_of = {label: place for place, label in enumerate(fitted.classes.tolist())}
        if unknown := [label for label in given.tolist() if label not in place_of]:
            raise ValueError(f"y holds {unknown[0]!r}, which is not one of the classes")
        labels = _inputs.floats([place_of[label] for label in given.tolist()])[ids]
    else:
        labels = _labels.values(y)
    scores = fitted.scorer("scores", n_jobs, x)
    _inputs.check_rows(scores, labels)
    weights, queries = _inputs.weights(sample_weight, len(labels)), _labels.groups(qid, "qid")
    found = _core.evaluate(
        fitted.model, scores, labels, weights, queries, _settings.threads(n_jobs)
    )
    return dict(json.loads(found))


def _in_memory(x: Any) -> Any:
    if _inputs.is_dask(x):
        raise ValueError("this needs the rows in memory; pass X.compute(), or one partition")
    return x


def _matrix(values: Floats, columns: Array, ends: Array, width: int) -> Any:
    pointers = np.append(0, ends.astype(np.int64))
    matrix = sparse.csr_array((values, columns, pointers), (len(ends), width))
    if width <= WIDEST_ARRAY:
        return matrix.toarray()
    matrix.sort_indices()
    return matrix
