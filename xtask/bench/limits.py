"""What this machine can do at best: read memory, and multiply matrices."""

from functools import cache

import numpy as np
from scipy import sparse

from .logistic.problem import Problem
from .timing import best_of, forked, thread_pools


@cache
def bandwidth(size: int) -> float:
    """The bytes a second at which NumPy's BLAS reads about `size` bytes again and again."""
    values = np.ones(max(size // 8, 2**16))
    square = values[: len(values) // 512 * 512].reshape(-1, 512)

    def fastest() -> float:
        with thread_pools():
            by_dot = best_of(lambda: values @ values, repeats=7)[0]
            return min(by_dot, best_of(lambda: square @ values[:512], repeats=7)[0])

    return values.nbytes / forked(fastest)


@cache
def gemm_peak() -> float:
    """The operations a second of NumPy's float32 matrix product."""
    square = np.ones((1536, 1536), np.float32)

    def fastest() -> float:
        with thread_pools():
            return best_of(lambda: square @ square, repeats=5)[0]

    return 2 * 1536**3 / forked(fastest)


def matrix_bytes(problem: Problem) -> int:
    x = problem.x
    return int(x.data.nbytes + x.indices.nbytes if sparse.issparse(x) else x.nbytes)


def operations(problem: Problem, models: int) -> int:
    """The multiplications and additions of the two matrix products of a pass."""
    return int(4 * problem.x.size * problem.outputs * models)


def share(problem: Problem, seconds: float, models: int = 1) -> str:
    """The time of one loss-and-gradient pass against the tighter of the two limits."""
    size = matrix_bytes(problem)
    reading = size / bandwidth(size)
    arithmetic = operations(problem, models) / gemm_peak()
    least, limit = max((reading, "bandwidth"), (arithmetic, "GEMM peak"))
    return f"{least / seconds:.0%} of {limit}"
