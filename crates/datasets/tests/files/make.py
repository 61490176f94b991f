"""Writes the binary fixtures with NumPy and PyArrow. Run it in this folder."""

import datetime
import decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

values = np.array([[1, 2, 3], [4, 5, 7], [9, 8, 0], [2, 2, 1]])
for name, kind in {"u8": "u1", "i16-big": ">i2", "i64": "<i8", "f32": "<f4"}.items():
    np.save(f"{name}.npy", values.astype(kind))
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
