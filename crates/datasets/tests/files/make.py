"""Writes the binary fixtures with NumPy, pandas and PyArrow. Run it in this folder."""

import datetime
import decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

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
