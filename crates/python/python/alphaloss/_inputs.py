"""What users pass, in the forms that the compiled module borrows.

Arrays that are already in such a form skip scikit-learn's checks, which can take longer than a
small fit. Rust checks their values as it reads them.
"""

import numbers
from typing import Any

import numpy as np
from joblib import cpu_count
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.model_selection import check_cv
from sklearn.utils import check_array, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

Array = NDArray[Any]

FLOAT_TYPES: tuple[np.dtype[Any], ...] = (np.dtype(np.float64), np.dtype(np.float32))
DENSE_TYPES = (*FLOAT_TYPES, np.dtype(np.uint8))
BORROWED = {np.ndarray: DENSE_TYPES, sparse.csr_matrix: FLOAT_TYPES, sparse.csr_array: FLOAT_TYPES}
MOST_FOLDS = 255


def matrix(x: Any) -> Any:
    """An array or a CSR matrix, which is `x` itself if Rust can read that."""
    types = BORROWED.get(type(x))
    if not (types and x.dtype in types and x.ndim == 2 and 0 not in x.shape):
        if np.ma.is_masked(x):
            raise ValueError("X has masked values; fill them, or pass a data frame with gaps")
        types = FLOAT_TYPES if sparse.issparse(x) else DENSE_TYPES
        x = check_array(x, accept_sparse="csr", dtype=types, ensure_all_finite=False)
    if isinstance(x, np.ndarray):
        return x if x.flags.aligned else x.copy()
    flags = (x.data.flags, x.indices.flags, x.indptr.flags)
    return x if all(flag.aligned and flag.c_contiguous for flag in flags) else x.copy()


def vector(y: Any) -> Array:
    """One value for each row."""
    if y is None:
        raise ValueError("this estimator requires y to be passed, but the target y is None")
    if type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "iubU":
        return y
    values = np.asarray(y)
    if values.dtype == object and (missing := gaps(values.ravel())):
        raise ValueError(f"y has no value in row {missing[0]}; fill it or drop the row")
    values = check_array(values, ensure_2d=False, dtype=None, input_name="y")
    return np.asarray(column_or_1d(values, warn=True))


def gaps(values: Array) -> list[int]:
    # NaN and NaT differ from themselves, and pandas' NA is neither equal nor unequal.
    return [
        row
        for row, value in enumerate(values.tolist())
        if value is None or not isinstance(same := value == value, bool | np.bool_) or not same
    ]


def classes(y: Any) -> tuple[Array, NDArray[np.uint32]]:
    """The sorted distinct labels, and each row's position among them."""
    y = vector(y)
    if y.dtype.kind not in "iubU":
        check_classification_targets(y)
    elif y.dtype.kind != "U" and len(y) and y.min() >= 0 and y.max() < 2**16:
        # Counting is many times quicker than the sort in `np.unique`.
        values = y.astype(np.intp, copy=False)
        present = np.bincount(values).astype(bool)
        labels = np.flatnonzero(present).astype(y.dtype)
        if len(labels) == len(present):
            return labels, values.astype(np.uint32)
        return labels, (np.cumsum(present, dtype=np.uint32) - np.uint32(1))[values]
    labels, ids = np.unique(y, return_inverse=True)
    return labels, ids.astype(np.uint32)


def floats(values: ArrayLike) -> NDArray[np.float64]:
    return np.require(values, np.float64, ["C_CONTIGUOUS", "ALIGNED", "ENSUREARRAY"])


def weights(sample_weight: ArrayLike | None, rows: int) -> NDArray[np.float64] | None:
    if sample_weight is None:
        return None
    given = floats(sample_weight)
    if given.shape not in ((), (rows,)):
        raise ValueError(f"sample_weight has shape {given.shape}, but there are {rows} rows")
    return given if given.ndim else np.full(rows, given)


def ids(values: ArrayLike | None, name: str) -> NDArray[np.uint32] | None:
    """Groups or queries, numbered in order of first appearance as the command line numbers them."""
    if values is None:
        return None
    given = np.asarray(column_or_1d(np.asarray(values)))
    if given.dtype.kind in "OfM" and (missing := gaps(given)):
        raise ValueError(f"{name} has no value in row {missing[0]}; fill it or drop the row")
    _, first, inverse = np.unique(given, return_index=True, return_inverse=True)
    return first.argsort().argsort().astype(np.uint32)[inverse]


def folds(cv: Any, x: Any, y: Array, groups: ArrayLike | None) -> NDArray[np.uint8]:
    """The fold of each row under a scikit-learn splitter or a list of splits."""
    fold_of_row, times_held_out = np.zeros((2, len(y)), np.int64)
    for fold, (train, test) in enumerate(check_cv(cv).split(x, y, groups)):
        if fold >= MOST_FOLDS or len(train) + len(test) != len(y):
            raise ValueError(f"cv must have up to {MOST_FOLDS} folds, each training on the others")
        fold_of_row[test] = fold
        times_held_out[test] += 1
    if (times_held_out != 1).any():
        raise ValueError("cv must hold out every row exactly once, as KFold does")
    return fold_of_row.astype(np.uint8)


def seed(random_state: Any) -> int:
    if type(random_state) is int or isinstance(random_state, numbers.Integral):
        if not 0 <= int(random_state) < 2**64:
            raise ValueError(f"random_state is {random_state}, but must be from 0 to 2**64 - 1")
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def threads(n_jobs: int | None) -> int | None:
    """`None` for every core. Negative numbers count back from all the cores, as in joblib."""
    if n_jobs is None:
        return None
    if not isinstance(n_jobs, numbers.Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs is {n_jobs!r}, but must be None or a whole number other than 0")
    return int(n_jobs) if n_jobs > 0 else max(1, cpu_count() + 1 + int(n_jobs))
