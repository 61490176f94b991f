"""An objective that every side minimises, evaluated in float64 by none of them."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

from ..data import Array


class Solution(NamedTuple):
    """Weights as outputs × columns, and the passes or iterations that a solver reports."""

    weights: Array
    intercepts: Array
    passes: int


@dataclass
class Problem:
    """`C Σ loss + l1_ratio |w|₁ + (1 - l1_ratio) |w|² / 2`, with a free intercept."""

    # A NumPy array or a CSR matrix, which our side takes as it is.
    x: Any
    y: Array
    c: float = 1.0
    l1_ratio: float = 0.0
    alpha: float = 1.0
    _layouts: dict[str, Any] = field(default_factory=dict, init=False)

    @cached_property
    def outputs(self) -> int:
        classes = int(self.y.max()) + 1
        return 1 if classes == 2 else classes

    @cached_property
    def ids(self) -> Array:
        """The labels as `linmodel` takes them."""
        return self.y.astype(np.uint32)

    @cached_property
    def density(self) -> float:
        stored = self.x.nnz if sparse.issparse(self.x) else np.count_nonzero(self.x)
        return float(stored / np.prod(self.x.shape))

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Identifies the problem in the cache."""
        first = self.x[:50]
        sample = first.data if sparse.issparse(first) else first
        digest = hashlib.sha256(self.y.tobytes() + sample.tobytes()).hexdigest()
        return digest, self.x.shape, self.c, self.l1_ratio, self.alpha

    def layout(self, name: str) -> Any:
        """The same values as `rows`, `columns`, `CSR` or `CSC`, followed by a NumPy type."""
        if name not in self._layouts:
            order, dtype = name.split()
            if order in ("rows", "columns"):
                convert = np.ascontiguousarray if order == "rows" else np.asfortranarray
            else:
                convert = sparse.csr_matrix if order == "CSR" else sparse.csc_matrix
            self._layouts[name] = convert(self.x, dtype=dtype)
        return self._layouts[name]

    def objective(self, solution: Solution) -> float:
        weights = np.asarray(solution.weights, np.float64).reshape(self.outputs, -1)
        if sparse.issparse(self.x):
            scores = self.x @ weights.T
        else:
            blocks = np.array_split(self.x, 1 + self.x.size // 2**18)
            scores = np.concatenate([block.astype(np.float64) @ weights.T for block in blocks])
        scores += solution.intercepts
        if self.outputs == 1:
            log_loss = np.logaddexp(0, (1 - 2 * self.y) * scores[:, 0])
        else:
            log_loss = logsumexp(scores, axis=1) - scores[np.arange(len(scores)), self.y]
        q = 1 - 1 / self.alpha
        loss = -np.expm1(-q * log_loss) / q if q else log_loss
        penalty = self.l1_ratio * np.abs(weights) + (1 - self.l1_ratio) / 2 * weights**2
        return float(self.c * loss.sum() + penalty.sum())
