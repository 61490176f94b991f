"""A value means the same in a frame and in each of the frame's files."""

import datetime
import decimal
import io
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from alphaloss import AlphaClassifier, load

STEP = np.arange(60) % 6
LABELS = (STEP > 2).astype(int)
MOMENTS = pd.Timestamp("2024-01-01") + pd.to_timedelta(STEP * 37, "h")
FIXED = {"alpha": 1, "C": 1, "tol": 1e-12}


def periods(frequency):
    return pd.period_range("2019-11-30", periods=6, freq=frequency)[STEP]


COLUMNS = {
    "float32": (STEP / 10).astype("f4"),
    "uint64": STEP.astype("u8"),
    "nullable": pd.array([None, *STEP[1:]], "Int16"),
    "boolean": pd.array([None, *(STEP[1:] > 2)], "boolean"),
    "decimal": [decimal.Decimal(f"{step}.250") for step in STEP],
    "padded": [f"{step * 20:03}" for step in STEP],
    "date": [moment.date() for moment in MOMENTS],
    "timestamp": MOMENTS.astype("datetime64[ns]"),
    "zoned": MOMENTS.tz_localize("Asia/Kolkata"),
    "time": [datetime.time(9 + step, 30, 0, 250 * step) for step in STEP],
    "duration": pd.to_timedelta(STEP * 13 - 20, "h").astype("timedelta64[ns]"),
    "days": pd.to_timedelta(STEP, "D").astype("timedelta64[s]"),
    "duration objects": pd.Series([datetime.timedelta(hours=int(9 * s)) for s in STEP], dtype="O"),
    "categories": pd.Categorical(np.array(list("abcdef"))[STEP]),
    "uuid": [uuid.UUID(int=int(step)) for step in STEP],
    "embedding": list(np.stack([STEP / 4, STEP % 2, -STEP], axis=1)),
    "list": [None, *([int(step), 0.5] for step in STEP[1:])],
    **{f"period {unit}": periods(unit) for unit in ["Y", "Q", "M", "W", "W-THU", "D", "h"]},
}


def scores(command, model, file):
    return pd.read_csv(io.StringIO(command("predict", model, file)))["p_1"]


@pytest.mark.filterwarnings("ignore:.*missing value")
@pytest.mark.parametrize("kind", COLUMNS)
def test_a_frame_and_its_files_give_one_model(kind, command, tmp_path):
    frame = pd.DataFrame({"v": COLUMNS[kind], "noise": np.arange(60) % 7 / 2})
    table = frame.assign(label=LABELS)
    table.to_csv(tmp_path / "t.csv", index=False)
    table.to_parquet(tmp_path / "t.parquet")
    table.to_feather(tmp_path / "t.feather")
    model = AlphaClassifier(**FIXED).fit(frame, LABELS)
    model.save(tmp_path / "frame.json")
    expected = model.predict_proba(frame)[:, 1]
    assert model.score(frame, LABELS) > 0.9
    assert_allclose(model.predict_proba(pa.table(frame))[:, 1], expected, atol=1e-6)
    for file in ["t.csv", "t.parquet", "t.feather"]:
        assert_allclose(scores(command, "frame.json", file), expected, atol=1e-6, err_msg=file)
        command("train", file, "-o", "m.json", "--alpha", 1, "-C", 1, "--tol", 1e-12)
        found = load(tmp_path / "m.json").predict_proba(frame)[:, 1]
        assert_allclose(found, expected, atol=1e-5, err_msg=file)


@pytest.mark.filterwarnings("ignore:.*missing value")
def test_polars_and_chunks_give_what_pandas_gives():
    kinds = [kind for kind in COLUMNS if kind != "uuid" and "period" not in kind]
    frame = pd.DataFrame({kind: COLUMNS[kind] for kind in kinds})
    frame["user"] = [{"age": int(step), "plan": "ab"[step % 2]} for step in STEP]
    table = pa.table(frame)
    expected = AlphaClassifier(**FIXED).fit(frame, LABELS)
    assert {"user.age", "user.plan=a"} <= {*expected.encoded_names_}
    chunked = pa.concat_tables([table[:1], table[1:25], table[25:]])
    for other in [pl.from_arrow(table), chunked, table.to_pandas(types_mapper=pd.ArrowDtype)]:
        found = AlphaClassifier(**FIXED).fit(other, LABELS)
        assert_allclose(found.coef_, expected.coef_, atol=1e-6)


def test_categories_of_dates_match_in_any_unit_and_file(command, tmp_path):
    def frame(unit):
        return pd.DataFrame({"v": pd.Categorical(MOMENTS.astype(f"datetime64[{unit}]"))})

    model = AlphaClassifier(**FIXED).fit(frame("us"), LABELS)
    model.save(tmp_path / "m.json")
    expected = model.predict_proba(frame("us"))[:, 1]
    assert_array_equal(model.predict_proba(frame("ns"))[:, 1], expected)
    frame("s").to_csv(tmp_path / "t.csv")
    frame("ms").to_parquet(tmp_path / "t.parquet")
    for file in ["t.csv", "t.parquet"]:
        assert_allclose(scores(command, "m.json", file), expected)


def test_an_index_is_no_feature_in_a_frames_files(command, tmp_path):
    frame = pd.DataFrame({"a": STEP, "label": LABELS}, pd.date_range("2020", periods=60))
    frame.to_csv(tmp_path / "t.csv")
    frame.rename_axis("day").to_parquet(tmp_path / "t.parquet")
    for file in ["t.csv", "t.parquet"]:
        command("train", file, "-o", "m.json", "--alpha", 1, "-C", 1)
        assert load(tmp_path / "m.json").score(frame, LABELS) == 1


def test_a_record_batch_has_its_columns_found_by_name():
    table = pa.table({"a": STEP, "b": np.arange(60) % 7})
    model = AlphaClassifier(**FIXED).fit(table.to_batches()[0], LABELS)
    swapped = table.select(["b", "a"]).to_batches()[0]
    assert_array_equal(model.predict_proba(swapped), model.predict_proba(table))


@pytest.mark.parametrize("kind", [pd.Series, pl.Series, list, np.array])
def test_a_lone_column_of_strings_is_text(kind):
    model = AlphaClassifier(**FIXED).fit(kind(["good film", "bad film"] * 3), [1, 0] * 3)
    assert_array_equal(model.predict(kind(["so good", "bad"])), [1, 0])
    assert_array_equal(model.predict(pd.Series(["bad"], name="other")), [0])


def test_characters_are_taken_only_where_they_do_better():
    stems, labels = ["good", "bad"] * 100, [1, 0] * 100
    inflected = [f"a {stem}x{row}" for row, stem in enumerate(stems)]
    model = AlphaClassifier().fit(inflected, labels)
    assert_array_equal(model.predict(["the goodest", "badly"]), [1, 0])
    assert any("characters" in note for note in model.notes_)
    spaced = [f"a {stem} x{row}" for row, stem in enumerate(stems)]
    assert "text:good" in AlphaClassifier().fit(spaced, labels).encoded_names_


def test_cells_that_lose_their_value_are_warned_of():
    values = np.where(np.arange(60) % 10, STEP / 2, -999)
    frame = pd.DataFrame({"a": values, "b": ["oops", *map(str, np.arange(59) / 4)]})
    with pytest.warns(UserWarning) as caught:
        AlphaClassifier(**FIXED).fit(frame, LABELS)
    assert all(any(cell in str(each.message) for each in caught) for cell in ["-999", "oops"])


def test_onnx_knows_vectors_and_codes_for_gaps(command, tmp_path):
    runtime = pytest.importorskip("onnxruntime")
    a = np.where(np.arange(60) % 10, STEP / 2, -999)
    vectors = np.stack([STEP / 4, STEP % 2], axis=1)
    pd.DataFrame({"a": a, "v": [None, *vectors[1:]], "label": LABELS}).to_parquet(tmp_path / "t")
    command("train", "t", "-o", "m.json", "--alpha", 1, "-C", 1, "--missing", "0.5")
    vectors[0] = np.nan
    session = runtime.InferenceSession(load(tmp_path / "m.json").to_onnx())
    [found] = session.run(["probabilities"], {"a": a[:, None], "v": vectors})
    assert_allclose(found[:, 1], scores(command, "m.json", "t"))
