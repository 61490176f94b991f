"""Matrices and weights, in the forms that the compiled module borrows.

Arrays that are already in such a form skip scikit-learn's checks, which can take longer than a
small fit. Rust checks their values as it reads them.
"""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.utils import check_array

Array = NDArray[Any]
Floats = NDArray[np.float64]
Ids = NDArray[np.uint32]

FLOAT_TYPES: tuple[np.dtype[Any], ...] = (np.dtype(np.float64), np.dtype(np.float32))
DENSE_TYPES = (*FLOAT_TYPES, np.dtype(np.uint8))
BORROWED = {np.ndarray: DENSE_TYPES, sparse.csr_matrix: FLOAT_TYPES, sparse.csr_array: FLOAT_TYPES}


def matrix(x: Any) -> Any:
    """An array or a CSR matrix, which is `x` itself if Rust can read that."""
    types = BORROWED.get(type(x))
    if not (types and x.dtype in types and x.ndim == 2 and 0 not in x.shape):
        refuse_masked(x, "X")
        types = FLOAT_TYPES if sparse.issparse(x) else DENSE_TYPES
        x = check_array(x, accept_sparse="csr", dtype=types, ensure_all_finite=False)
    if isinstance(x, np.ndarray):
        return x if x.flags.aligned else x.copy()
    flags = (x.data.flags, x.indices.flags, x.indptr.flags)
    return x if all(flag.aligned and flag.c_contiguous for flag in flags) else x.copy()


def is_dask(data: object) -> bool:
    return hasattr(type(data), "__dask_graph__")


def refuse_masked(values: object, name: str) -> None:
    """Converting a masked array would bring back the values under its mask."""
    if isinstance(values, np.ma.MaskedArray) and np.any(values.mask):
        raise ValueError(f"{name} has masked values; fill them or drop their rows")


def contiguous(values: ArrayLike, dtype: type) -> Array:
    return np.require(values, dtype, ["C_CONTIGUOUS", "ALIGNED", "ENSUREARRAY"])


def floats(values: ArrayLike) -> Floats:
    return contiguous(values, np.float64)


def weights(sample_weight: ArrayLike | None, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    refuse_masked(sample_weight, "sample_weight")
    given = floats(sample_weight)
    if given.shape not in ((), (rows,)):
        raise ValueError(f"sample_weight has shape {given.shape}, but there are {rows} rows")
    return given if given.ndim else np.full(rows, given)


def weighed(weights: Floats | None, factors: Floats | None, ids: Ids) -> Floats | None:
    """The weights of the rows, times the factors of their classes."""
    if factors is None:
        return weights
    return factors[ids] if weights is None else factors[ids] * weights


def check_indexes(x: Any, **vectors: Any) -> None:
    """Warns of a pandas vector that has the rows of `x` in another order."""
    for name, vector in vectors.items():
        if is_reordered(getattr(x, "index", None), getattr(vector, "index", None)):
            warnings.warn(reordered(name), stacklevel=3)


def is_reordered(first: Any, second: Any) -> bool:
    """Whether both are pandas indexes, with the same entries but not in the same order."""
    if not all(hasattr(index, "nlevels") for index in (first, second)) or first.equals(second):
        return False
    if (len(first), first.nlevels) != (len(second), second.nlevels):
        return False
    return bool(first.isin(second).all() and second.isin(first).all())


def reordered(name: str) -> str:
    return (
        f"{name} has the index of X in another order, but rows are paired by position; pass "
        f"{name}.loc[X.index] to pair them by index, or {name}.values to keep the positions"
    )


def check_rows(x: Any, y: Any) -> None:
    rows = x.shape[0] if hasattr(x, "shape") else len(x)
    if rows != len(y):
        raise ValueError(f"X has {rows} rows, but y has {len(y)}")
