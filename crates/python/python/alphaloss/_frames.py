"""pandas, polars and Arrow tables as typed columns for the Rust encoder, or as matrices."""

from collections.abc import Iterator, Mapping
from types import SimpleNamespace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.stable.v2 import dependencies
from sklearn.utils import check_array

from . import _inputs, _labels
from ._inputs import Array, contiguous, floats

# Has the fields of one variant of `Cells` in `table.rs`.
Cells = SimpleNamespace
Columns = list[tuple[str, Cells]]

# Rust checks each borrowed array against every other view of the same memory, so the columns of a
# table that is wider than this are copied.
MOST_VIEWS = 200


def is_frame(data: object) -> bool:
    if type(data) in _inputs.BORROWED:
        return False
    if dependencies.is_polars_lazyframe(data):
        raise TypeError("X is a lazy frame; pass X.collect()")
    return dependencies.is_into_dataframe(data)


def columns_of_frame(data: Any, wanted: set[str] | None = None) -> Columns:
    """Every column, or just the `wanted` ones if the frame has them all."""
    table = nw.from_native(data, eager_only=True)
    names = [str(label) for label in table.columns]
    if not (wanted and wanted.issubset(names)):
        wanted = set(names)
    pairs = zip(names, _series(table), strict=True)
    return _borrowable([(name, _cells(name, series)) for name, series in pairs if name in wanted])


def columns_of_array(array: Array, names: list[str]) -> Columns:
    """The columns of `as_array`, for a model that was fitted to a table."""
    is_numeric = array.dtype.kind in "biuf"
    pairs = zip(names, array.T, strict=True)
    return _borrowable(
        [(n, Cells(numbers=floats(c)) if is_numeric else _texts(n, c.tolist())) for n, c in pairs]
    )


def as_array(data: Any) -> Array:
    """Rows of numbers or objects, which may have gaps."""
    _inputs.refuse_masked(data, "X")
    # NumPy would spell out every cell of a list that holds a string, even None.
    dtype = object if isinstance(data, list | tuple) else None
    return np.asarray(check_array(data, dtype=dtype, ensure_all_finite=False))


def roles(columns: Columns, given: Mapping[Any, str]) -> dict[str, str]:
    """The given roles, over the categories that the frame itself declares."""
    named = {str(name): role for name, role in given.items()}
    if unknown := named.keys() - dict(columns):
        raise ValueError(f"columns names {min(unknown)!r}, but X has no column of that name")
    return {name: "categorical" for name, cells in columns if hasattr(cells, "declared")} | named


def matrix_of_frame(data: Any, names: list[str]) -> Any:
    """The named columns as a matrix, or `None` unless all are there and hold numbers."""
    table = nw.from_native(data, eager_only=True)
    place_of = {str(label): place for place, label in enumerate(table.columns)}
    if list(place_of) != names:
        if not place_of.keys() >= set(names):
            return None
        table = table[:, [place_of[name] for name in names]]
    if dependencies.is_pandas_dataframe(native := table.to_native()):
        is_numeric = all(dtype.kind in "biuf" for dtype in set(native.dtypes))
        return matrix_of_pandas(native) if is_numeric else None
    is_numeric = all(dtype.is_numeric() or dtype == nw.Boolean for dtype in table.schema.values())
    return _inputs.matrix(table.to_numpy()) if is_numeric else None


def matrix_of_pandas(frame: Any) -> Any:
    """Borrows the frame's memory if that is one block of a type that Rust reads."""
    types = set(frame.dtypes)
    dtype = types.pop() if len(types) == 1 and types <= {*_inputs.DENSE_TYPES} else np.float64
    return _inputs.matrix(frame.to_numpy(dtype))


def _series(table: nw.DataFrame[Any]) -> Iterator[Any]:
    if dependencies.is_pandas_dataframe(native := table.to_native()):
        return (series for _, series in native.items())
    return table.iter_columns()


def _cells(name: str, series: Any) -> Cells:
    if not isinstance(series, nw.Series):
        # Most of pandas' columns are NumPy's, and narwhals takes ten times as long to say so.
        if isinstance(series.dtype, np.dtype) and series.dtype.kind == "f":
            return Cells(numbers=floats(series.to_numpy()))
        if isinstance(series.dtype, np.dtype) and series.dtype.kind in "ib":
            field = "integers" if series.dtype.kind == "i" else "booleans"
            return Cells(**{field: contiguous(series.to_numpy(), np.int64)}, gaps=None)
        series = nw.from_native(series, series_only=True)

    dtype = series.dtype
    if dtype.is_float() or dtype == nw.Decimal:
        series = series.cast(nw.Float64) if dtype == nw.Decimal else series
        series = series.fill_null(np.nan) if series.null_count() else series
        return Cells(numbers=floats(series.to_numpy()))
    if dtype.is_integer() and dtype not in (nw.UInt64, nw.Int128, nw.UInt128):
        return _whole("integers", series, 0)
    if dtype == nw.Boolean:
        return _whole("booleans", series, False)
    if dtype in (nw.Datetime, nw.Date):
        return _whole("microseconds", series.dt.timestamp("us"), 0)
    if dtype == nw.Duration:
        return Cells(numbers=floats(series.to_numpy() / np.timedelta64(1, "D")))
    if dtype.is_nested() or dtype == nw.Binary:
        raise _unusable(name, dtype)
    native = series.to_native()
    if dependencies.is_polars_series(native) and dtype in (nw.String, nw.Categorical, nw.Enum):
        cells = _polars_texts(native)
    else:
        cells = _texts(name, native if hasattr(native, "factorize") else series.to_list())
    if dtype in (nw.Categorical, nw.Enum):
        cells.declared = True
    return cells


def _whole(field: str, series: nw.Series[Any], filler: int) -> Cells:
    gaps = None
    if series.null_count():
        series, gaps = series.fill_null(filler), contiguous(series.is_null().to_numpy(), np.bool_)
    return Cells(**{field: contiguous(series.to_numpy(), np.int64)}, gaps=gaps)


def _texts(name: str, cells: Any) -> Cells:
    try:
        distinct, codes = _labels.factorise(cells)
    except TypeError as error:
        raise _unusable(name, "lists or other containers") from error
    return Cells(codes=contiguous(codes, np.int64), texts=list(map(str, distinct)))


def _polars_texts(series: Any) -> Cells:
    """Lets polars number the cells, which is several times quicker than listing them."""
    polars, texts = dependencies.get_polars(), series.cast(str)
    distinct = texts.drop_nulls().unique().to_list()
    codes = texts.cast(polars.Enum(distinct)).to_physical().cast(int).fill_null(-1)
    return Cells(codes=contiguous(codes.to_numpy(), np.int64), texts=distinct)


def _unusable(name: str, content: object) -> TypeError:
    return TypeError(f"column {name!r} holds {content}; turn it into numbers or text, or drop it")


def _borrowable(columns: Columns) -> Columns:
    if len(columns) > MOST_VIEWS:
        for _, cells in columns:
            fields = vars(cells)
            fields |= {key: part.copy() for key, part in fields.items() if type(part) is np.ndarray}
    return columns
