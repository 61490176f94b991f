"""Data frames go in as they are, and give what the same table in a CSV file gives."""

import datetime
import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import PENGUINS, PLAIN
from numpy.testing import assert_allclose, assert_array_equal

from alphaloss import AlphaClassifier


def customers(rows=120):
    """A column of each type, with gaps, as plain lists."""
    random = np.random.default_rng(0)

    def pick(*values):
        return [values[index] for index in random.integers(len(values), size=rows)]

    days = [datetime.datetime(2024, 1, 1) + datetime.timedelta(days=9 * n) for n in range(40)]
    columns = {
        "id": [f"c{row:05}" for row in range(rows)],
        "spend": pick(*random.uniform(0, 99, 50).round(2).tolist(), None),
        "visits": pick(0, 1, 2, 5, 11, None),
        "plan": pick("basic", "plus", "größe", None),
        "active": pick(True, False, None),
        "joined": pick(*days, None),
    }
    return columns, pick("stays", "leaves")


FRAMES = {
    "pandas": pd.DataFrame,
    "pandas objects": lambda data: pd.DataFrame(data, dtype=object),
    "pandas nullable": lambda data: pd.DataFrame(data).convert_dtypes(),
    "pandas arrow": lambda data: pa.table(data).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas categories": lambda data: pd.DataFrame(data).astype({"plan": "category"}),
    "pandas reindexed": lambda data: pd.DataFrame(data, index=np.arange(120)[::-1] % 7),
    "polars": pl.DataFrame,
    "polars narrow": lambda data: pl.DataFrame(data).cast(
        {"plan": pl.Categorical, "joined": pl.Date, "visits": pl.UInt64}
    ),
    "arrow": pa.table,
}


@pytest.mark.parametrize("kind", FRAMES)
def test_a_frame_gives_the_result_of_its_csv_file(kind, command, tmp_path):
    columns, labels = customers()
    pl.DataFrame(columns | {"label": labels}).write_csv(tmp_path / "train.csv")
    command("train", "train.csv", "-o", "m.json", "--alpha", 1, "-C", 1, "--tol", 1e-14)
    expected = pd.read_csv(io.StringIO(command("predict", "m.json", "train.csv")))

    frame = FRAMES[kind](columns)
    model = AlphaClassifier(alpha=1, C=1, tol=1e-14).fit(frame, labels)
    assert_allclose(model.predict_proba(frame)[:, 1], expected["p_stays"], atol=1e-9)
    assert model.feature_names_in_.tolist() == list(columns)
    assert any("id" in note and "identifier" in note for note in model.notes_)
    assert model.coef_.shape == (1, len(model.encoded_names_))


def test_scoring_finds_columns_by_name_and_arrays_by_position(penguins):
    x, y = penguins
    model = AlphaClassifier(**PLAIN).fit(x, y)
    expected = model.predict_proba(x)
    assert_array_equal(model.predict_proba(x.iloc[:, ::-1].assign(extra="x")), expected)
    assert_array_equal(model.predict_proba(pl.read_csv(PENGUINS, null_values="NA")), expected)
    assert_array_equal(model.predict_proba(x.to_numpy()), expected)
    assert_allclose(model.predict_proba(x.iloc[[3]]), expected[[3]], rtol=1e-12)
    with pytest.raises(ValueError, match="island"):
        model.predict(x.drop(columns="island"))


def test_columns_can_be_given_roles():
    frame = pd.DataFrame(
        {
            "zip": [10, 20, 30] * 20,
            "size": pd.Categorical([1, 2, 4] * 20),
            "review": ["good film", "bad film"] * 30,
            "leak": [1, 0] * 30,
        }
    )
    roles = {"zip": "categorical", "review": "text", "leak": "ignore"}
    names = set(AlphaClassifier(**PLAIN, columns=roles).fit(frame, frame["leak"]).encoded_names_)
    assert {"zip=20", "size=4", "review:good"} <= names and "leak" not in names
    with pytest.raises(ValueError, match="must be text, categorical"):
        AlphaClassifier(columns={"zip": "words"}).fit(frame, frame["leak"])


def test_unnamed_columns_and_unusable_ones():
    x = np.random.default_rng(0).standard_normal((50, 3))
    y = x[:, 0] > 0
    from_frame = AlphaClassifier(**PLAIN).fit(pd.DataFrame(x), y)
    from_array = AlphaClassifier(**PLAIN).fit(x, y)
    assert_allclose(from_frame.predict_proba(x), from_array.predict_proba(pd.DataFrame(x)))
    with pytest.raises(TypeError, match="'tags' holds List"):
        AlphaClassifier().fit(pl.DataFrame({"tags": [[1], [2]]}), [0, 1])
    with pytest.raises(ValueError, match='"b".*finite'):
        AlphaClassifier().fit(pd.DataFrame({"a": x[:, 0], "b": np.where(y, np.inf, x[:, 1])}), y)
