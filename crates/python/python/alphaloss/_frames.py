"""pandas, polars and Arrow tables as typed columns for the Rust encoder."""

from types import SimpleNamespace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.stable.v2.dependencies import is_into_dataframe
from numpy.typing import NDArray
from sklearn.utils import check_array

from . import _inputs

# Has the fields of one variant of `Cells` in `table.rs`.
Cells = SimpleNamespace
Columns = list[tuple[str, Cells]]


def is_frame(data: object) -> bool:
    return type(data) not in _inputs.BORROWED and is_into_dataframe(data)


def columns_of_frame(data: Any) -> Columns:
    table = nw.from_native(data, eager_only=True)
    return [(str(name), _cells(table.get_column(name))) for name in table.columns]


def categories_of_frame(data: Any) -> list[str]:
    """The columns that the frame itself declares to be categories, whatever they hold."""
    schema = nw.from_native(data, eager_only=True).schema
    return [str(name) for name, dtype in schema.items() if dtype in (nw.Categorical, nw.Enum)]


def cells_of_array(data: Any) -> list[Cells]:
    """The columns of an array of numbers or objects, for a model that was fitted to a table."""
    array = check_array(data, dtype=None, ensure_all_finite=False)
    if array.dtype.kind in "fiub":
        return [Cells(numbers=_inputs.floats(column)) for column in array.T]
    return [_texts(column.tolist(), _inputs.gaps(column)) for column in array.T]


def _cells(series: nw.Series[Any]) -> Cells:
    dtype = series.dtype
    if dtype.is_nested() or dtype in (nw.Binary, nw.Duration):
        remedy = "turn it into numbers or text, or drop it"
        raise TypeError(f"column {series.name!r} holds {dtype}; {remedy}")
    if dtype.is_float() or dtype == nw.Decimal:
        return Cells(numbers=_values(series.cast(nw.Float64), np.float64))
    gaps = _values(series.is_null(), np.bool_)
    if dtype in (nw.Datetime, nw.Date):
        return Cells(microseconds=_whole(series.dt.timestamp("us"), 0), gaps=gaps)
    if dtype == nw.Boolean:
        return Cells(booleans=_whole(series, False), gaps=gaps)
    if dtype.is_integer() and dtype not in (nw.UInt64, nw.Int128, nw.UInt128):
        return Cells(integers=_whole(series, 0), gaps=gaps)
    return _texts(series.to_list(), gaps)


def _texts(cells: list[object], gaps: NDArray[np.bool_] | list[int]) -> Cells:
    code_of: dict[str, int] = {}
    codes = np.array([code_of.setdefault(str(cell), len(code_of)) for cell in cells], np.int64)
    codes[gaps] = -1
    return Cells(codes=codes, texts=list(code_of))


def _whole(series: nw.Series[Any], filler: int) -> NDArray[np.int64]:
    return _values(series.fill_null(filler) if series.null_count() else series, np.int64)


def _values(series: nw.Series[Any], dtype: type) -> NDArray[Any]:
    return np.require(series.to_numpy(), dtype, ["C_CONTIGUOUS", "ALIGNED"])
