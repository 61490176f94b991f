"""pandas, polars and Arrow tables as typed columns for the Rust encoder, or as matrices.

Rust converts Arrow's columns as it does Parquet's. pandas need not have Arrow, so its other
columns go as plain numbers and timestamps, or as the text that their CSV file would hold.
"""

import datetime
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.stable.v2 import dependencies
from sklearn.utils import check_array

from . import _inputs, _labels
from ._inputs import Array, contiguous, floats

# Has the fields of one variant of `Cells` in `table.rs`, and any `role` that its type declares.
Cells = SimpleNamespace
Columns = list[tuple[str, Cells]]

# Rust checks each borrowed array against every other view of the same memory, so the columns of a
# table that is wider than this are copied.
MOST_VIEWS = 200
# How pandas, polars and Arrow start the names of these types.
CATEGORIES = ("category", "Categorical", "Enum", "dictionary")
RECORDS = ("Struct", "struct")
# Rust leaves out a column of these.
NESTED = "[…]"
LISTS = (list, tuple, np.ndarray)


def is_frame(data: object) -> bool:
    """Whether `data` is a table, or a lone column of texts or lists."""
    if type(data) in _inputs.BORROWED and getattr(data, "ndim", 2) == 2:
        return False
    if dependencies.is_polars_lazyframe(data):
        raise TypeError("X is a lazy frame; pass X.collect()")
    return dependencies.is_into_dataframe(_unbatched(data)) or _is_lone_column(data)


def columns_of_frame(data: Any, wanted: set[str] | None = None) -> Columns:
    """Every column, or just the `wanted` ones if the frame has them all."""
    if _is_lone_column(data):
        # A model of one column takes it under any name.
        name = next(iter(wanted)) if wanted and len(wanted) == 1 else getattr(data, "name", None)
        cells = _cells(data)
        if isinstance(_first_value(data), str):
            vars(cells).setdefault("role", "text")
        return [(str(name or "text"), cells)]
    columns = list(_flattened(_named_columns(_unbatched(data))))
    if wanted and wanted.issubset(name for name, _ in columns):
        columns = [(name, column) for name, column in columns if name in wanted]
    return _borrowable([(name, _cells(column)) for name, column in columns])


def columns_of_array(array: Array, names: list[str]) -> Columns:
    """The columns of `as_array`, for a model that was fitted to a table."""
    is_numeric = array.dtype.kind in "biuf"
    pairs = zip(names, array.T, strict=True)
    return _borrowable(
        [(n, Cells(numbers=floats(c)) if is_numeric else _objects(c.tolist())) for n, c in pairs]
    )


def as_array(data: Any) -> Array:
    """Rows of numbers or objects, which may have gaps."""
    _inputs.refuse_masked(data, "X")
    # NumPy would spell out every cell of a list that holds a string, even None.
    dtype = object if isinstance(data, list | tuple) else None
    return np.asarray(check_array(data, dtype=dtype, ensure_all_finite=False))


def roles(columns: Columns, given: Mapping[Any, str]) -> dict[str, str]:
    """The given roles, over those that the frame itself declares."""
    named = {str(name): role for name, role in given.items()}
    if unknown := named.keys() - dict(columns):
        raise ValueError(f"columns names {min(unknown)!r}, but X has no column of that name")
    return {name: cells.role for name, cells in columns if hasattr(cells, "role")} | named


def matrix_of_frame(data: Any, names: list[str]) -> Any:
    """The named columns as a matrix, or `None` unless all are there and hold numbers."""
    if _is_lone_column(data):
        return None
    table = nw.from_native(_unbatched(data), eager_only=True)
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


def _unbatched(data: Any) -> Any:
    arrow = dependencies.get_pyarrow()
    is_batch = arrow is not None and isinstance(data, arrow.RecordBatch)
    return arrow.Table.from_batches([data]) if is_batch else data


def _is_lone_column(data: Any) -> bool:
    """A list of lists is a matrix, and one column of numbers is a mistake, as in scikit-learn."""
    if isinstance(data, LISTS):
        return getattr(data, "ndim", 1) == 1 and isinstance(_first_value(data), str)
    return dependencies.is_into_series(data) and isinstance(_first_value(data), (str, *LISTS))


def _first_value(column: Any) -> Any:
    values = map(_plain, column)
    return next((cell for cell in values if not _is_gap(cell)), None)


def _plain(cell: Any) -> Any:
    """Arrow wraps each cell, and polars gives a list as a series."""
    if hasattr(cell, "as_py"):
        return cell.as_py()
    return cell.to_list() if dependencies.is_polars_series(cell) else cell


def _is_gap(cell: Any) -> bool:
    return not isinstance(cell, LISTS) and _labels.is_missing(cell)


def _type_name(column: Any) -> str:
    is_arrow = dependencies.is_pyarrow_chunked_array(column)
    dtype = column.type if is_arrow else getattr(column, "dtype", "object")
    # NumPy is slow to name its types, and only one of them matters.
    return ("object" if dtype.kind == "O" else "") if isinstance(dtype, np.dtype) else str(dtype)


def _named_columns(data: Any) -> Iterable[tuple[Any, Any]]:
    if dependencies.is_polars_dataframe(data):
        return zip(data.columns, data.get_columns(), strict=True)
    if dependencies.is_pyarrow_table(data):
        return zip(data.column_names, data.columns, strict=True)
    if not dependencies.is_pandas_dataframe(data):
        data = nw.from_native(data, eager_only=True).to_pandas()
    return list(data.items())


def _flattened(columns: Iterable[tuple[Any, Any]]) -> Iterator[tuple[str, Any]]:
    """A column of records gives one for each field, such as `user.age`, as it does in a file."""
    for name, column in columns:
        kind = _type_name(column)
        if kind.startswith(RECORDS) or kind == "object" and isinstance(_first_value(column), dict):
            records = [cell if isinstance(cell, dict) else {} for cell in map(_plain, column)]
            keys = dict.fromkeys(key for record in records for key in record)
            fields = ((f"{name}.{key}", [record.get(key) for record in records]) for key in keys)
            yield from _flattened(fields)
        else:
            yield str(name), column


def _cells(column: Any) -> Cells:
    if dependencies.is_pandas_series(column):
        cells = _pandas_cells(column)
    elif isinstance(column, LISTS) or _type_name(column) in ("Object", "Int128", "UInt128"):
        # Arrow has no type for these of polars.
        cells = _objects(list(column))
    else:
        cells = Cells(arrow=column.__arrow_c_stream__())
    if _type_name(column).startswith(CATEGORIES):
        cells.role = "categorical"
    return cells


def _pandas_cells(series: Any) -> Cells:
    if isinstance(series.array, dependencies.get_pandas().arrays.ArrowExtensionArray):
        return Cells(arrow=series.array.__arrow_array__().__arrow_c_stream__())
    kind, is_numpy = series.dtype.kind, isinstance(series.dtype, np.dtype)
    if kind == "f":
        values = series.to_numpy() if is_numpy else series.to_numpy(float, na_value=np.nan)
        if values.dtype == np.float32:
            return Cells(singles=contiguous(values, np.float32))
        return Cells(numbers=floats(values))
    if kind == "M":
        moments = series.to_numpy("datetime64[us]")
        gaps = contiguous(np.isnat(moments), np.bool_)
        return Cells(microseconds=contiguous(moments.view(np.int64), np.int64), gaps=gaps)
    if kind in "ib" or kind == "u" and not (series > np.iinfo(np.int64).max).any():
        values = series.to_numpy() if is_numpy else series.to_numpy(np.int64, na_value=0)
        field = "booleans" if kind == "b" else "integers"
        absent = None if is_numpy else contiguous(series.isna().to_numpy(), np.bool_)
        return Cells(**{field: contiguous(values, np.int64)}, gaps=absent)
    with suppress(TypeError):
        codes, distinct = series.factorize()
        return _coded(codes, distinct.tolist())
    return _objects(series.tolist())


def _objects(cells: list[Any]) -> Cells:
    if isinstance(first := _first_value(cells), LISTS):
        with suppress(TypeError, ValueError):
            gap = np.full(len(first), np.nan)
            rows = np.array([gap if _is_gap(cell) else cell for cell in cells])
            if rows.ndim == 2 and rows.size and rows.dtype.kind in "iuf":
                return Cells(vectors=floats(rows))
    with suppress(TypeError):
        distinct, codes = _labels.factorise(cells)
        return _coded(codes, distinct)
    return _objects([None if _is_gap(cell) else _spelt(cell) for cell in cells])


def _coded(codes: Array, distinct: Iterable[Any]) -> Cells:
    return Cells(codes=contiguous(codes, np.int64), texts=list(map(_spelt, distinct)))


def _spelt(cell: Any) -> str:
    """As Rust spells the same value from Arrow."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, LISTS):
        items = cell.tolist() if isinstance(cell, np.ndarray) else cell
        if any(isinstance(item, (dict, *LISTS)) for item in items):
            return NESTED
        joined = ", ".join(map(str, items))
        return joined if not items or any(isinstance(i, str) for i in items) else f"[{joined}]"
    if type(cell) is datetime.timedelta:
        return f"{cell.days} days +{cell - datetime.timedelta(cell.days)}"
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return NESTED if isinstance(cell, dict) else str(cell)


def _borrowable(columns: Columns) -> Columns:
    if len(columns) > MOST_VIEWS:
        for _, cells in columns:
            fields = vars(cells)
            fields |= {key: part.copy() for key, part in fields.items() if type(part) is np.ndarray}
    return columns
