"""Seeded data sets whose labels follow a logistic or softmax model."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .data import Array


def labels(x: Any, seed: int, classes: int = 2, positives: float = 0.5) -> Array:
    """Classes drawn from random linear scores with a standard deviation of 3."""
    random = np.random.default_rng([seed, 1])
    weights = random.standard_normal((x.shape[1], 1 if classes == 2 else classes))
    scores = x @ weights
    scores = 3 * (scores - scores.mean(axis=0)) / scores.std(axis=0)
    if classes > 2:
        return np.asarray((scores + random.gumbel(size=scores.shape)).argmax(axis=1))
    noisy = scores[:, 0] + random.logistic(size=len(scores))
    return np.asarray(noisy > np.quantile(noisy, 1 - positives), np.int64)


def dense(
    rows: int, columns: int, correlation: float = 0.5, classes: int = 2, positives: float = 0.5
) -> tuple[Array, Array]:
    """Standard normal float32 columns, each with this correlation to the one before."""
    seed = rows + columns
    x = np.random.default_rng(seed).standard_normal((columns, rows), np.float32)
    for column in range(1, columns):
        x[column] = correlation * x[column - 1] + (1 - correlation**2) ** 0.5 * x[column]
    x = np.ascontiguousarray(x.T)
    return x, labels(x, seed, classes, positives)


def words(rows: int, columns: int, length: int, topics: int = 1) -> tuple[Any, Array]:
    """Float32 CSR rows of unit length, each with `length` distinct columns drawn by Zipf's law.

    With several topics, half of a row's draws follow its topic's own ranking of the columns.
    """
    seed = rows + columns
    random = np.random.default_rng(seed)
    ranks = (columns ** random.random((rows, 2 * length), np.float32)).astype(np.int32) - 1
    shifts = random.integers(topics, size=(rows, 1), dtype=np.int32) * (columns // topics)
    ranks[:, ::2] += shifts
    drawn = np.sort(random.permutation(columns).astype(np.int32)[ranks % columns], axis=1)
    priority = random.random(drawn.shape, np.float32)
    priority[:, 1:] += drawn[:, 1:] == drawn[:, :-1]
    kept = np.take_along_axis(drawn, priority.argpartition(length, axis=1)[:, :length], axis=1)
    values = np.full(kept.size, length**-0.5, np.float32)
    pointers = np.arange(rows + 1) * length
    x = sparse.csr_matrix((values, kept.ravel(), pointers), shape=(rows, columns))
    x.sum_duplicates()
    return x, labels(x, seed)


def topics(rows: int, classes: int) -> tuple[pd.DataFrame, Array]:
    """A column of texts: 30 words by Zipf's law, of which one in six is among its topic's 25."""
    random = np.random.default_rng([rows, classes])
    y = random.integers(classes, size=rows)
    ranks = (40_000 ** random.random((rows, 30))).astype(np.int64)
    own = 200 + 25 * y[:, None] + random.integers(25, size=ranks.shape)
    ranks = np.where(random.random(ranks.shape) < 1 / 6, own, ranks)
    return pd.DataFrame({"text": [" ".join(f"w{rank}" for rank in row) for row in ranks]}), y
