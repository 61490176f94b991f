"""Data frames go in as they are, and give what the same table in a CSV file gives."""

import datetime
import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import PENGUINS, PLAIN, blobs
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression

from alphaloss import AlphaBoostClassifier, AlphaClassifier, AlphaRanker, load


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
    with pytest.warns(UserWarning, match='identifiers: "id"'):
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
    model = AlphaClassifier(**PLAIN, columns=roles).fit(frame, frame["leak"])
    weights = dict(zip(model.encoded_names_, model.coef_[0], strict=True))
    assert {"zip=20", "size=4", "review:good"} <= weights.keys() and weights["leak"] == 0
    # The command would take this for a position, and count from 1.
    with pytest.raises(ValueError, match="no column of that name"):
        AlphaClassifier(columns={1: "ignore"}).fit(frame, frame["leak"])
    with pytest.raises(ValueError, match="must be text, categorical"):
        AlphaClassifier(columns={"zip": "words"}).fit(frame, frame["leak"])


def test_unnamed_columns_and_unusable_ones():
    x = np.random.default_rng(0).standard_normal((50, 3))
    y = x[:, 0] > 0
    from_frame = AlphaClassifier(**PLAIN).fit(pd.DataFrame(x), y)
    from_array = AlphaClassifier(**PLAIN).fit(x, y)
    assert_allclose(from_frame.predict_proba(x), from_array.predict_proba(pd.DataFrame(x)))
    for kind in (pd.DataFrame, pl.DataFrame):
        model = AlphaClassifier(**PLAIN).fit(kind({"a": x[:, 0], "tags": [[1], [2, 3]] * 25}), y)
        assert 'unequal length: "tags"' in str(model.notes_)
    with pytest.raises(TypeError, match="collect"):
        from_array.predict(pl.LazyFrame(x))
    with pytest.raises(ValueError, match=f'^X, row {y.argmax()}, column "b".*finite'):
        AlphaClassifier().fit(pd.DataFrame({"a": x[:, 0], "b": np.where(y, np.inf, x[:, 1])}), y)


def test_weights_line_up_with_numeric_columns_even_if_some_are_left_out(tmp_path):
    x, y = blobs()
    frame = pd.DataFrame(x, columns=list("abcdef")).assign(a=1.0, d=0.0)
    model = AlphaClassifier(**PLAIN).fit(frame, y)
    peer = LogisticRegression(solver="newton-cholesky", tol=1e-12).fit(frame, y)
    assert_allclose(model.coef_, peer.coef_, atol=1e-6)
    assert model.encoded_names_.tolist() == list("abcdef")
    chosen = [SelectFromModel(each).fit(frame, y).get_support() for each in (model, peer)]
    assert_array_equal(*chosen)
    model.save(tmp_path / "model.json")
    assert_array_equal(load(tmp_path / "model.json").coef_, model.coef_)


@pytest.mark.parametrize(
    "model", [AlphaClassifier(**PLAIN), AlphaBoostClassifier(rounds=30), AlphaRanker(C=1)], ids=str
)
def test_numbers_score_alike_with_and_without_the_encoder(model):
    x, y = blobs()
    frame = pd.DataFrame(x, columns=list("abcdef")).assign(b=x[:, 1] > 1, c=7, d=x[:, 3] + 0.1)
    model.fit(frame, y)
    score = getattr(model, "decision_function", model.predict)
    expected, array = score(frame.astype(str)), frame.to_numpy(float)
    for data in (
        frame,
        frame.iloc[:, ::-1].assign(tags=[[1]] * len(y)),
        frame.convert_dtypes(),
        pl.from_pandas(frame),
        pa.table(frame),
        array,
        sparse.csr_array(array),
    ):
        assert_allclose(score(data), expected, atol=1e-9)
    for name in "adef":
        filled = score(frame.assign(**{name: frame[name].mean()}))
        assert_allclose(score(frame.assign(**{name: np.nan})), filled, atol=1e-9)


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_duration_is_a_number_of_days(kind):
    days = [0.5, 3.0, None, 1.25] * 10
    spans = [day and datetime.timedelta(day) for day in days]
    fits = [AlphaClassifier(**PLAIN).fit(kind({"wait": v}), [0, 1] * 20) for v in (days, spans)]
    assert_array_equal(fits[0].coef_, fits[1].coef_)


def test_remedies_are_never_options_of_the_command():
    y, noise = [0, 1] * 20, np.random.default_rng(0).random(40)
    notes = AlphaClassifier().fit(pd.DataFrame({"a": ["x", "X", "y", "y"] * 10}), y).notes_
    assert notes and "--" not in str(notes)
    for cells in (
        ["01/02/2024", "03/04/2024"] * 20,
        ["1,25", "2.5"] * 20,
        [*map(str, noise[1:]), "inf"],
        [1.0] * 40,
    ):
        with pytest.raises(ValueError, match='"a"') as caught:
            AlphaClassifier().fit(pd.DataFrame({"a": cells}), y)
        assert "--" not in str(caught.value)
