"""Rows stay with their labels, columns with their weights, and scores with their classes."""

import sys
import threading
import warnings

import dask
import dask.dataframe as dd
import numpy as np
import onnxruntime
import pandas as pd
import pytest
import sklearn
from conftest import PLAIN, blobs
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_selection import SelectFromModel
from sklearn.metrics import ndcg_score
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from alphaloss import AlphaClassifier, AlphaRanker, AlphaRegressor, RankBoost, audit


@pytest.fixture
def table():
    """Column a gives the label, and the key has many ties."""
    x = np.random.default_rng(0).normal(size=(400, 3))
    frame = pd.DataFrame(x, columns=list("abc"))
    return frame.assign(label=(frame["a"] > 0).astype(int), key=np.arange(400) * 7 % 40)


SHUFFLES = {
    "set_index": lambda rows: rows.set_index("key"),
    "shuffle": lambda rows: rows.shuffle("key"),
    "sort_values": lambda rows: rows.sort_values("key"),
    "merge": lambda rows: rows.merge(dd.from_dict({"key": range(40)}, 4), broadcast=False),
}


@pytest.mark.parametrize("shuffle", SHUFFLES)
def test_labels_in_any_form_follow_their_rows_through_a_shuffle(table, shuffle):
    expected = AlphaClassifier(alpha=1, C=1).fit(table[["a", "b"]], table["label"])
    with dask.config.set(scheduler="threads", num_workers=4):
        rows = SHUFFLES[shuffle](dd.from_pandas(table, 8))
        x, y = rows[["a", "b"]], rows["label"]
        for pair in (x, rows[["label"]]), (x, y.values), (x.values, y), (x.values, y.values):
            found = AlphaClassifier(alpha=1, C=1).fit(*pair)
            assert_allclose(found.coef_, expected.coef_, atol=0.1)
            assert found.score(*pair) > 0.98


def test_labels_computed_apart_from_a_shuffle_are_doubted(table):
    rows = dd.from_pandas(table, 8).set_index("key", shuffle_method="disk")
    with pytest.warns(UserWarning, match="out of a shuffle"):
        AlphaClassifier(alpha=1, C=1).fit(rows[["a", "b"]], rows["label"].compute().to_numpy())


def test_partitions_may_order_their_columns_differently(table, tmp_path):
    x, y = table[["a", "b"]], table["label"].to_numpy()
    x[:200].to_csv(tmp_path / "0.csv", index=False)
    x[200:][["b", "a"]].to_csv(tmp_path / "1.csv", index=False)
    files, expected = dd.read_csv(tmp_path / "*.csv"), AlphaClassifier(**PLAIN).fit(x.values, y)
    assert_allclose(AlphaClassifier(**PLAIN).fit(files, y).coef_, expected.coef_, atol=1e-6)
    assert_array_equal(expected.predict(files).compute(), expected.predict(x))

    x[200:].rename(columns={"b": "z"}).to_csv(tmp_path / "1.csv", index=False)
    with pytest.raises(ValueError, match="column 'b'"):
        AlphaClassifier(**PLAIN).fit(dd.read_csv(tmp_path / "*.csv"), y)


def test_an_index_in_another_order_is_named(table):
    x, y, key = table[["a", "b"]].sort_values("b"), table["label"], table["key"]
    model, paired = AlphaClassifier(alpha=1, C=1), y.loc[x.index]
    for name, call in [
        ("y", lambda: model.fit(x, y)),
        ("y", lambda: model.score(x, y)),
        ("y", lambda: audit(x, y, alpha=1, C=1)),
        ("y", lambda: AlphaRegressor(C=1).fit(x, y)),
        ("y", lambda: model.fit(dd.from_pandas(x, 2), paired)),
        ("groups", lambda: model.fit(x, paired, groups=key)),
        ("sample_weight", lambda: model.fit(x, paired, key)),
        ("qid", lambda: AlphaRanker(alpha=1, C=1).fit(x, paired, qid=key)),
    ]:
        with pytest.warns(UserWarning, match=f"^{name} has the index of X in another order"):
            call()
    with pytest.raises(ValueError, match="index of X in another order"):
        model.fit(dd.from_pandas(x, 1, sort=False), dd.from_pandas(y, 1))
    with warnings.catch_warnings(action="error"):
        model.fit(x, paired).fit(x, paired.to_list())
        model.fit(x[:300].reset_index(drop=True), paired[:300])


def test_a_prediction_during_a_refit_is_wholly_of_one_model():
    x, y = blobs(classes=3)
    labels = [np.array(["a", "b"])[y % 2], np.array(["x", "y", "z"])[y]]
    model = AlphaClassifier(alpha=1, C=1)
    answers = [model.fit(x, each).predict(x) for each in labels]
    refits = threading.Thread(target=lambda: [model.fit(x, each) for each in labels * 200])
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        refits.start()
        while refits.is_alive():
            found = model.predict(x)
            assert any((found == answer).all() for answer in answers)
    finally:
        sys.setswitchinterval(interval)
        refits.join()


@pytest.mark.parametrize("levels", [["a", "b"], ["none", "some"]])
def test_onnx_takes_none_for_a_gap(levels):
    plans = [*levels, None]
    model = AlphaClassifier(**PLAIN).fit(pd.DataFrame({"plan": plans * 20}), [0, 0, 1] * 20)
    session = onnxruntime.InferenceSession(model.to_onnx())
    cells = np.array([*plans, np.nan, pd.NA], object)[:, None]
    [found] = session.run(["probabilities"], {"plan": cells})
    assert_allclose(found, model.predict_proba(cells), atol=1e-9)


@pytest.mark.parametrize("ranker", [AlphaRanker(alpha=1, C=1), RankBoost(rounds=9)], ids=str)
def test_a_ranker_scores_in_a_pipeline(ranker):
    x, grades = blobs(classes=3)
    qid, pipeline = np.arange(len(x)) % 20, make_pipeline(StandardScaler(), ranker)
    with sklearn.config_context(enable_metadata_routing=True):
        scores = pipeline.fit(x, grades, qid=qid).predict(x)
        found = pipeline.score(x, grades, qid=qid)
        search = GridSearchCV(pipeline, {"standardscaler__with_std": [True]}, cv=GroupKFold(2))
        assert search.fit(x, grades, qid=qid, groups=qid).best_score_ > 0.7
    gains, scores = (each.reshape(-1, 20).T for each in (2.0**grades - 1, scores))
    assert found == pytest.approx(ndcg_score(gains, scores, k=10))
    weighted = ranker.score(pipeline[0].transform(x), grades, qid, sample_weight=qid)
    assert weighted == pytest.approx(ndcg_score(gains, scores, k=10, sample_weight=range(20)))


@pytest.mark.parametrize("model", [AlphaClassifier, AlphaRegressor, AlphaRanker])
def test_a_selector_picks_the_useful_column(table, model):
    x = table[["b", "a", "c"]].assign(b=table["b"].mask(table.index % 9 == 0), d=1.0)
    one = {"max_features": 1, "threshold": -np.inf}
    selector = SelectFromModel(model(C=1), **one).fit(x, table["label"])
    assert selector.get_feature_names_out().tolist() == ["a"]
    assert selector.estimator_.encoded_names_.tolist() == list(x)

    x = x.assign(b=np.array(["p", "q", "r", "s"])[table["key"] % 4])
    selector = SelectFromModel(model(C=1), importance_getter="feature_importances_", **one)
    assert selector.fit(x, table["label"]).get_feature_names_out().tolist() == ["a"]


def test_scoring_warns_of_what_the_command_warns_of(penguins):
    x, y = penguins
    model, complete = AlphaClassifier(alpha=1, C=1).fit(x, y), x.dropna()
    with pytest.warns(UserWarning, match='"island" has values that training never saw.*Anvers'):
        model.predict(complete.assign(island="Anvers"))
    with pytest.warns(UserWarning, match='"bill_depth_mm" has .* missing value'):
        model.predict_proba(complete.assign(bill_depth_mm=np.nan))
    with warnings.catch_warnings(action="error"):
        model.predict(complete)
