"""The true classes that someone has found by looking at rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _labels
from ._inputs import Array

SHOWN_CLASSES = 5


def ids(checked: Any, classes: Array, rows: int) -> NDArray[np.int64] | None:
    """The place of each row's checked class among `classes`, or -1."""
    if checked is None:
        return None
    cells = np.array(checked.tolist() if np.ma.isMaskedArray(checked) else checked, object)
    if cells.shape != (rows,):
        raise ValueError(
            f"checked has {cells.size} entries, but must have one for each of the {rows} rows: "
            "its true class, or None if nobody has looked"
        )
    distinct, codes = _labels.factorise(cells.tolist())
    names = classes.tolist()
    place_of = {"": -1} | {name: place for place, name in enumerate(names)}
    for code, cell in enumerate(distinct.tolist()):
        # True equals 1, but among classes that are not booleans it says only that someone looked.
        is_mask = isinstance(cell, bool | np.bool_) and classes.dtype.kind != "b"
        if is_mask or cell not in place_of:
            shown = ", ".join(map(repr, names[:SHOWN_CLASSES]))
            raise ValueError(
                f"checked holds {cell!r} in row {np.argmax(codes == code)}, but must give the "
                f"row's true class, such as {shown}, or None if nobody has looked"
            )
    return np.array([*map(place_of.get, distinct.tolist()), -1], np.int64)[codes]
