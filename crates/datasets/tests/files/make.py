"""Writes the binary fixtures. Run it in this folder."""

import datetime
import decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import xlwt

values = np.array([[1, 2, 3], [4, 5, 7], [9, 8, 0], [2, 2, 1]])
for name, kind in {"u8": "u1", "i16-big": ">i2", "i64": "<i8", "f32": "<f4"}.items():
    np.save(f"{name}.npy", values.astype(kind))
for version, kind in {2: "<f2", 3: ">f2"}.items():
    with open(f"f16-version-{version}.npy", "wb") as file:
        np.lib.format.write_array(file, values.astype(kind), version=(version, 0))
np.save("byte-labels.npy", np.array([b"cat", b"ox", b"cat", b"ox"]))
np.save("fortran.npy", np.asfortranarray(values.astype("<f8")))
np.save("gap.npy", np.where(values == 4, np.nan, values))
np.save("labels.npy", np.array(["chat", "bête", "chat", "bête"]))
np.save("objects.npy", np.array(["a", 1], dtype=object))

moments = [datetime.datetime(2024, 1, day, 6) for day in (1, 2, 3, 4)]
table = pa.table(
    {
        "count": pa.array([1, None, 3, 4_000_000_000], pa.uint32()),
        "size": [0.1, 0.2, None, 0.7],
        "price": [decimal.Decimal(text) for text in ("1.25", "-2.10", "3.00", "4.99")],
        "member": [True, False, None, True],
        "day": [moment.date() for moment in moments],
        "seen": pa.array(moments, pa.timestamp("ns")),
        "plan": pa.array(["basic", None, "plus", "basic"]).dictionary_encode(),
        "tags": [["a"], [], ["b", "c"], None],
        "label": ["no", "yes", "yes", "no"],
    }
)
codecs = dict(zip(table.column_names, ["snappy", "zstd", "gzip", "lz4"], strict=False))
pq.write_table(table, "table.parquet", row_group_size=3, compression=codecs, store_schema=False)

numbers = np.arange(3000)
columns = {f"x{k}": numbers * k % 97 for k in range(1, 9)}
pq.write_table(pa.table(columns), "pages.parquet", data_page_size=1, write_batch_size=100)

times = [datetime.time(0, 1, 30), datetime.time(12)]
wide = [decimal.Decimal("-1.5"), decimal.Decimal(2**200)]
kinds = {
    "half": np.array([0.5, -3], "f2"),
    "wide": pa.array(wide, pa.decimal256(70, 1)),
    "small": pa.array(times, pa.time32("ms")),
    "large": pa.array(times, pa.time64("ns")),
    "legacy": [datetime.datetime(1969, 12, 31, 18), datetime.datetime(1970, 1, 1, 12)],
    "map": pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int8())),
    "nothing": [None, None],
    "point": [{"x": 1}, {"x": 2}],
    "label": np.array([0.1, 0.2], "f4"),
}
pq.write_table(
    pa.table(kinds), "kinds.parquet", use_deprecated_int96_timestamps=True, store_schema=False
)
pq.write_table(pa.table({"x": [1]}), "brotli.parquet", compression="brotli")

# Two frames end to end, so the index repeats.
part = pd.DataFrame({"x": np.arange(10) % 3, "shop": ["a", "b"] * 5, "sold": [0] * 5 + [1] * 5})
pd.concat([part, part]).set_index("shop", append=True).to_parquet("pandas.parquet")

# One table in every format that has types.
typed = pd.DataFrame(
    {
        "wait": pd.to_timedelta([36, -6, None, 0], "h"),
        "opens": [datetime.time(9), datetime.time(17, 30), datetime.time(9), None],
        "seen": pd.to_datetime(["2024-01-31 00:00", "2024-02-01 12:00", None, "2024-02-03 00:00"]),
        "member": [True, False, False, True],
        "plan": ['a "b", c', "größe", None, "größe"],
        "label": ["no", "yes", "yes", "no"],
    }
)
typed.to_csv("typed.csv", index=False)
typed.astype({"wait": "timedelta64[ms]"}).to_parquet("typed.parquet")
typed.to_feather("typed.feather", chunksize=3)
cells = [list(typed), *typed.astype(object).where(typed.notna(), None).values.tolist()]

book = openpyxl.Workbook()
book.active.title, book.active.sheet_state = "hidden", "hidden"
book.active.append(["secret"])
sheet = book.create_sheet("Data")
sheet.append([None, "Customers of the first quarter"])
sheet.append([])
for row in cells:
    sheet.append([None, *row])
other = book.create_sheet("Other")
for row in [["x", "label"], [1.5, "a"], ["#DIV/0!", "b"], [2.5, "b"]]:
    other.append(row)
book.active = 1
book.save("typed.xlsx")

far = openpyxl.Workbook()
far.active["A1"], far.active["XFD1048576"] = "x", 1
far.save("far-corner.xlsx")

old = xlwt.Workbook()
sheet = old.add_sheet("Data")
formats = ["[h]:mm:ss", "h:mm", "yyyy-mm-dd h:mm", "General", "General", "General"]
for row, values in enumerate(cells):
    for column, value in enumerate(values):
        value = value / pd.Timedelta(days=1) if isinstance(value, pd.Timedelta) else value
        sheet.write(row, column, value, xlwt.easyxf(num_format_str=formats[column]))
old.save("typed.xls")

lists = {
    "fixed": pa.array([[0.5, 1], [1.5, 3], [1, 2]], pa.list_(pa.float32(), 2)),
    "gappy": [[1.0, None], None, [3.0, 4.0]],
    "ragged": [[1], [1, 2], []],
    "id": pa.array([decimal.Decimal(10**18 + n) for n in range(3)], pa.decimal128(38, 18)),
    "label": [["a"], ["b"], ["a"]],
}
pq.write_table(pa.table(lists), "lists.parquet")
