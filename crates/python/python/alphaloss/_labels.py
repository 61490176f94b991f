"""Classes, grades, groups and queries: one value for each row, as numbers for Rust."""

import re
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import column_or_1d

from . import _core, _inputs
from ._inputs import Array, Floats, Ids

# Not a code with leading zeros.
NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]*)(\.[0-9]*)?([eE][+-]?[0-9]{1,3})?")


def classes(y: Any) -> tuple[Array, Ids]:
    """The sorted distinct labels, and each row's position among them."""
    labels, ids = unique(y, "y")
    kind = labels.dtype.kind
    if kind == "S" or kind == "f" and not np.all(np.isfinite(labels) & (labels == labels.round())):
        raise ValueError(
            "Unknown label type: y is continuous or holds bytes; "
            "classes are strings, booleans or whole numbers"
        )
    return labels, ids


def are_names(labels: Array) -> bool:
    """Whether labels are text, which says that they are classes even if they spell numbers."""
    return labels.dtype.kind not in "iuf"


def values(y: Any) -> Floats:
    """Grades, or the targets of a regression."""
    given = vector(y, "y")
    if given.dtype.kind not in "biuf":
        distinct, ids = unique(given, "y")
        if distinct.dtype.kind in "mM":
            raise ValueError(f"y must hold numbers, not {distinct.dtype}")
        given = _inputs.floats(distinct)[ids]
    return _inputs.floats(given)


def groups(given: ArrayLike | None, name: str) -> Ids | None:
    """Groups or queries, numbered in order of first appearance as the command line numbers them."""
    if given is None:
        return None
    distinct, ids = unique(given, name)
    first = np.full(len(distinct), len(ids))
    np.minimum.at(first, ids, np.arange(len(ids)))
    return first.argsort().argsort().astype(np.uint32)[ids]


def vector(given: Any, name: str) -> Array:
    """One value for each row, as it was given."""
    if type(given) is np.ndarray and given.ndim == 1:
        return given
    if given is None:
        raise ValueError("this estimator requires y to be passed, but the target y is None")
    _inputs.refuse_masked(given, name)
    array = np.asarray(given)
    if array.dtype.kind == "U" and isinstance(given, list | tuple) and {*map(type, given)} != {str}:
        # NumPy has spelt out any NaN or number among the strings.
        array = np.array(given, object)
    return array if array.ndim == 1 else np.asarray(column_or_1d(array, warn=True))


def factorise(cells: Any) -> tuple[Array, NDArray[np.intp]]:
    """The distinct cells of a pandas column or a list, and each one's place there, or -1."""
    if hasattr(cells, "factorize"):
        codes, distinct = cells.factorize()
        return np.asarray(distinct), codes
    code_of = dict.fromkeys(cells, -1)
    present = [cell for cell in code_of if not is_missing(cell)]
    code_of.update(zip(present, range(len(present)), strict=True))
    return np.fromiter(present, object), np.fromiter(map(code_of.__getitem__, cells), np.intp)


def spelt(labels: Array) -> list[str]:
    """Classes as a file would spell them."""
    return [str(int(label) if isinstance(label, float) else label) for label in labels.tolist()]


def unspelt(names: list[str]) -> Array:
    """A file's classes as integers or booleans, if they are all spelt like those."""
    if all(NUMBER.fullmatch(name) for name in names):
        numbers = [Decimal(name) for name in names]
        whole = all(abs(number) < 2**63 and number == int(number) for number in numbers)
        if whole and len(set(numbers)) == len(names):
            return np.array([int(number) for number in numbers])
    if sorted(map(str.lower, names)) == ["false", "true"]:
        return np.array([name.lower() == "true" for name in names])
    return np.array(names)


def unique(given: Any, name: str) -> tuple[Array, Ids]:
    """`np.unique(given, return_inverse=True)`, without sorting the rows where that is slow."""
    is_coded = hasattr(given, "factorize") and given.dtype.kind == "O"
    cells = given if is_coded else vector(given, name)
    if cells.dtype.kind in "OT":
        distinct, codes = factorise(cells if is_coded else cells.tolist())
        _refuse_gaps(codes < 0, name)
        labels, order = np.unique(_of_one_kind(distinct, name), return_inverse=True)
        return labels, order.astype(np.uint32)[codes]
    is_whole = cells.dtype.kind in "biu" and cells.dtype != np.uint64
    if is_whole and (found := _core.tally(cells.astype(np.int64))):
        return found[0].astype(cells.dtype, copy=False), found[1]
    if cells.dtype.kind == "c":
        raise ValueError(f"Complex data not supported in {name}")
    if cells.dtype.kind in "fmM":
        _refuse_gaps(np.isnan(cells), name)
    labels, ids = np.unique(cells, return_inverse=True)
    return labels, ids.astype(np.uint32)


def _of_one_kind(distinct: Array, name: str) -> Array:
    """Objects that are all numbers or all booleans, as an array of those."""
    cells = distinct.tolist()
    texts = [cell for cell in cells if isinstance(cell, str)]
    if 0 < len(texts) < len(cells):
        other = next(cell for cell in cells if not isinstance(cell, str))
        raise ValueError(f"{name} mixes text such as {texts[0]!r} with values such as {other!r}")
    return np.array(cells) if not texts and all(map(np.isscalar, cells)) else distinct


def _refuse_gaps(gaps: NDArray[np.bool_], name: str) -> None:
    if gaps.any():
        raise ValueError(f"{name} has no value in row {gaps.argmax()}; fill it or drop the row")


def is_missing(cell: object) -> bool:
    # NaN and NaT differ from themselves, and pandas' NA is neither equal nor unequal.
    return cell is None or not isinstance(same := cell == cell, bool | np.bool_) or not same
