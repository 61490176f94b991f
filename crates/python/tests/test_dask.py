"""Fits on a real cluster of worker processes, which the tests start on the loopback interface."""

import os
import pickle
import signal
import threading
import time
from contextlib import contextmanager

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from conftest import PLAIN, blobs
from dask.distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold

import alphaloss
from alphaloss import AlphaClassifier
from alphaloss._dask.partitions import Partitions

# A worker takes half of this to import its libraries.
MEMORY_LIMIT = 600e6
WORKERS = 2


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=WORKERS,
            threads_per_worker=1,
            memory_limit=MEMORY_LIMIT,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def cluster(client):
    with dask.config.set(scheduler="distributed"):
        yield client


@pytest.fixture(autouse=True)
def one_thread():
    """Tests that do not ask for the cluster run on Dask's local scheduler, which is quicker."""
    with dask.config.set(scheduler="synchronous"):
        yield


@contextmanager
def before_round(number, action, monkeypatch):
    ask = Partitions._ask

    def asking(self, question):
        if self.traffic["rounds"] == number:
            action()
        return ask(self, question)

    with monkeypatch.context() as patch:
        patch.setattr(Partitions, "_ask", asking)
        yield


def chunked(x, y, lengths):
    return da.from_array(x, (lengths, -1)), da.from_array(y, (lengths,))


def framed(x, y, partitions=3):
    frame = pd.DataFrame(x).add_prefix("x").assign(y=y)
    return frame, dd.from_pandas(frame, partitions)


def flipped(rows=1500):
    """Well-separated classes, with the rows whose label is wrong."""
    random = np.random.default_rng(0)
    x = random.standard_normal((rows, 4))
    truth = x[:, 0] + x[:, 1] + 0.2 * np.sin(1e3 * x[:, 2]) > 0
    wrong = random.random(rows) < 0.15
    return x, np.where(truth ^ wrong, "spam", "ham"), wrong


def assert_same_model(found, expected, tolerance=1e-6):
    assert_array_equal(found.classes_, expected.classes_)
    assert_allclose(found.coef_, expected.coef_, atol=tolerance)
    assert_allclose(found.intercept_, expected.intercept_, atol=tolerance)


@pytest.mark.parametrize("classes", [2, 3])
def test_empty_and_one_class_partitions_give_the_one_process_weights(cluster, classes):
    x, y = blobs(600, classes=classes)
    x, y = x[y.argsort()], np.sort(y)
    found = AlphaClassifier(**PLAIN).fit(*chunked(x, y, (0, 1, 150, 0, 349, 100)))
    assert_same_model(found, AlphaClassifier(**PLAIN).fit(x, y))
    peer = LogisticRegression(solver="newton-cholesky", tol=1e-12).fit(x, y)
    assert_allclose(found.coef_, peer.coef_, atol=1e-6)


def test_automatic_settings_and_the_audit_are_those_of_one_process(cluster):
    x, y, wrong = flipped()
    parts = chunked(x, y, (700, 0, 800))
    expected = AlphaClassifier(denoise=True, tol=1e-9).fit(x, y)
    found = AlphaClassifier(denoise=True, tol=1e-9).fit(*parts)
    assert (found.alpha_, found.C_) == (expected.alpha_, expected.C_)
    assert found.alpha_ > 1
    assert_allclose(found.coef_, expected.coef_, atol=1e-3 * abs(expected.coef_).max())
    assert_allclose(found.noise_rates_, expected.noise_rates_, atol=0.005)
    assert (found.predict(parts[0]).compute() == expected.predict(x)).mean() > 0.995

    settings = {"alpha": 2, "C": 1, "tol": 1e-10}
    audit, expected = alphaloss.audit(*parts, **settings), alphaloss.audit(x, y, **settings)
    p_wrong, suggested, flagged = dask.compute(audit.p_wrong, audit.suggested, audit.flagged)
    assert_allclose(p_wrong, expected.p_wrong, atol=1e-3)
    assert_array_equal(suggested != y, flagged)
    assert audit.summary["flagged"] == flagged.sum()
    assert (flagged == wrong).mean() > 0.95


def test_the_scheduler_cannot_change_a_bit(client):
    # More partitions than are summed at once.
    x, y = blobs(2000)
    parts = chunked(x, y, (100,) * 20)
    fits = []
    for scheduler in "distributed", "threads", "synchronous":
        with dask.config.set(scheduler=scheduler):
            fits.append(AlphaClassifier(**PLAIN, n_jobs=1).fit(*parts))
    for fit in fits:
        assert_array_equal(fit.coef_, fits[0].coef_)
    assert_same_model(fits[0], AlphaClassifier(**PLAIN).fit(x, y))


def test_what_travels_does_not_grow_with_the_rows():
    def traffic(rows):
        parts = chunked(*blobs(rows), (rows // 2,) * 2)
        return AlphaClassifier(alpha=1, C=1).fit(*parts).summary_["dask"]

    for each in traffic(1000), traffic(100_000):
        assert each["rounds"] <= 15
        assert each["sent"] + each["returned"] < 1000 * each["rounds"]


def test_parquet_larger_than_the_workers_memory(cluster, tmp_path):
    random = np.random.default_rng(0)
    x = random.standard_normal((25_000, 50))
    y = (x[:, :5].sum(axis=1) + random.logistic(size=len(x)) > 0).astype(int)
    frame, _ = framed(x, y)
    first, copies = tmp_path / "0.parquet", 122
    frame.to_parquet(first, compression=None, use_dictionary=False)
    for copy in range(1, copies):
        os.link(first, tmp_path / f"{copy}.parquet")
    assert copies * min(first.stat().st_size, x.nbytes) > WORKERS * MEMORY_LIMIT

    workers = set(cluster.run(os.getpid).values())
    table = dd.read_parquet(tmp_path)
    settings = {"alpha": 1, "C": 1}
    found = AlphaClassifier(**settings).fit(table.drop(columns="y"), table["y"])
    assert set(cluster.run(os.getpid).values()) == workers
    assert_same_model(found, AlphaClassifier(**settings).fit(x, y, float(copies)), 5e-3)


def test_ctrl_c_ends_a_round_that_hangs(cluster, monkeypatch):
    def hang():
        # A shell starts background jobs with the signal ignored.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        cluster.submit(time.sleep, 60, resources={"that no worker has": 1}).result()

    parts = chunked(*blobs(), (200, 200))
    with before_round(2, hang, monkeypatch), pytest.raises(KeyboardInterrupt):
        AlphaClassifier(**PLAIN).fit(*parts)
    assert_same_model(AlphaClassifier(**PLAIN).fit(*parts), AlphaClassifier(**PLAIN).fit(*blobs()))


def test_a_worker_killed_in_the_middle_of_a_fit_changes_nothing(cluster, monkeypatch):
    x, y = blobs(1200)
    parts, killed = chunked(x, y, (200,) * 6), []

    def kill():
        held = cluster.has_what()
        address = max(held, key=lambda worker: len(held[worker]))
        assert held[address]
        killed.append(cluster.run(os.getpid, workers=[address])[address])
        os.kill(killed[0], signal.SIGKILL)

    with before_round(4, kill, monkeypatch):
        found = AlphaClassifier(**PLAIN).fit(*parts)
    cluster.wait_for_workers(WORKERS)
    assert killed and killed[0] not in cluster.run(os.getpid).values()
    assert_same_model(found, AlphaClassifier(**PLAIN).fit(x, y))


def test_a_frame_gives_the_model_of_the_same_pandas_frame(tmp_path, command):
    x, y = blobs()
    frame, table = framed(x, np.where(y, "yes", "no"))
    frame["x1"], table["x1"] = frame["x1"].astype("Int64"), table["x1"].astype("Int64")
    kept, table = frame[frame["x0"] > 0], table[table["x0"] > 0]
    found = AlphaClassifier(**PLAIN).fit(table.drop(columns="y"), table["y"])
    expected = AlphaClassifier(**PLAIN).fit(kept.drop(columns="y"), kept["y"])
    assert_same_model(found, expected)
    assert_array_equal(found.feature_names_in_, expected.feature_names_in_)
    assert_array_equal(found.predict(table[table.columns[::-1]]).compute(), expected.predict(kept))
    assert found.score(table, table["y"]) == expected.score(kept, kept["y"])

    found.save(tmp_path / "model.json")
    kept.to_csv(tmp_path / "rows.csv", index=False)
    lines = command("predict", "model.json", "rows.csv").splitlines()[1:]
    assert [line.split(",")[0] for line in lines] == expected.predict(kept).tolist()


def test_labels_follow_their_rows_through_a_shuffle(cluster):
    frame, table = framed(*blobs(), partitions=4)
    table = table.shuffle("x0")
    found = AlphaClassifier(**PLAIN).fit(table.drop(columns="y"), table["y"])
    assert_same_model(found, AlphaClassifier(**PLAIN).fit(frame.drop(columns="y"), frame["y"]))


def test_labels_and_weights_may_be_partitioned_in_any_way():
    x, y = blobs()
    weights = np.arange(len(y)) % 3
    expected = AlphaClassifier(**PLAIN).fit(x, y, weights)
    _, table = framed(x, y)
    rows = table.drop(columns="y")
    for data in da.from_array(x, (150, 2)), rows, rows.to_dask_array():
        for labels in y, da.from_array(y[:, None], 70), table["y"], framed(x, y, 1)[1]["y"]:
            found = AlphaClassifier(**PLAIN).fit(data, labels, da.from_array(weights, 90))
            assert_same_model(found, expected)


@pytest.mark.parametrize("convert", [np.float32, np.uint8, np.int64, sparse.csr_array])
def test_every_storage(convert):
    x, y = blobs()
    rows, labels = chunked(x, y, (150, 0, 250))
    found = AlphaClassifier(**PLAIN).fit(rows.map_blocks(convert), labels)
    assert_same_model(found, AlphaClassifier(**PLAIN).fit(x, y))


@pytest.mark.parametrize(
    "settings",
    [
        {"alpha": 3},
        {"loss": "squared-hinge"},
        {"alpha": 1, "l1_ratio": 1.0},
        {"alpha": 1, "class_weight": "balanced"},
        {"alpha": 1, "class_weight": {0: 2, 1: 1, 2: 0.5}},
        {"alpha": 1, "C": "auto", "cv": 3, "random_state": 5},
    ],
    ids=str,
)
def test_settings_mean_the_same(settings):
    x, y = blobs(classes=3)
    settings = {"C": 0.1, "tol": 1e-12} | settings
    found = AlphaClassifier(**settings).fit(*chunked(x, y, (150, 250)))
    assert_same_model(found, AlphaClassifier(**settings).fit(x, y), 1e-4)


@pytest.mark.parametrize("classes", [2, 3])
def test_predictions_are_lazy_and_the_model_is_free_of_dask(classes):
    x, y = blobs(classes=classes)
    rows, labels = chunked(x, y, (150, 0, 250))
    model = AlphaClassifier(**PLAIN).fit(rows, labels)
    assert b"_dask" not in pickle.dumps(model)
    for method in "predict", "predict_proba", "predict_log_proba", "decision_function":
        lazy, expected = getattr(model, method)(rows), getattr(model, method)(x)
        assert (type(lazy), lazy.shape, lazy.dtype) == (da.Array, expected.shape, expected.dtype)
        assert_allclose(lazy.compute(), expected)
    assert model.score(rows, labels, y + 1) == pytest.approx(model.score(x, y, y + 1))


@pytest.mark.parametrize(
    "model",
    [
        alphaloss.AlphaRegressor(C=1),
        alphaloss.AlphaRanker(alpha=1, C=1),
        alphaloss.AlphaBoostClassifier(alpha=1, rounds=3),
        AlphaClassifier(loss="lda", C=1),
    ],
    ids=str,
)
def test_other_models_predict_on_dask_but_refuse_to_fit(model):
    x, y = blobs()
    rows, labels = chunked(x, y, (150, 250))
    with pytest.raises(ValueError, match="cannot be fitted on Dask|rows in one process"):
        model.fit(rows, labels)
    assert_allclose(model.fit(x, y).predict(rows).compute(), model.predict(x))


def test_bad_input_is_named():
    x, y = blobs()
    rows, labels = chunked(x, y, (150, 250))
    _, table = framed(x, y)
    gap = x.copy()
    gap[160, 2] = np.nan
    for message, data, given, settings in [
        ("partition 1: row 10, column 2: NaN", da.from_array(gap, rows.chunks), labels, {}),
        ("column 'x0' must hold numbers", table.astype({"x0": str}), table["y"], {}),
        ("X has 400 rows, but y has 399", rows, labels[1:], {}),
        ("partition them alike", table, table["y"][table["x0"] > 0], {}),
        ("y has no value in row 1", rows, ["a", np.nan] * 200, {}),
        ("only one class", rows, labels * 0, {}),
        ("no rows", table[table["x0"] < 0], table["y"][table["x0"] < 0], {}),
        ("a splitter as cv cannot", rows, labels, {"cv": KFold(3)}),
        ("columns cannot", table, table["y"], {"columns": {"y": "ignore"}}),
        ("two dimensions", labels, labels, {}),
    ]:
        with pytest.raises(ValueError, match=message):
            AlphaClassifier(**settings).fit(data, given)
    with pytest.raises(ValueError, match="but the classes are like"):
        AlphaClassifier(**PLAIN).fit(rows, labels).score(rows, y.astype(str))
    with pytest.raises(ValueError, match="groups cannot be used on Dask"):
        AlphaClassifier().fit(rows, labels, groups=labels)
