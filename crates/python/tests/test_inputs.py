"""Arrays go in without a copy, and bad input is an ordinary exception that names its cause."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import PLAIN, blobs
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from alphaloss import AlphaClassifier, AlphaRanker, load


def unsorted(x, index=np.int32):
    csr = sparse.csr_array(x[:, ::-1])
    indices = (x.shape[1] - 1 - csr.indices).astype(index)
    return sparse.csr_array((csr.data, indices, csr.indptr.astype(index)), shape=x.shape)


def repeated(x):
    """Each value as two entries of one place, which SciPy adds up."""
    csr = sparse.csr_array(x)
    return sparse.csr_array(
        (csr.data.repeat(2) / 2, csr.indices.repeat(2), 2 * csr.indptr), x.shape
    )


def unaligned(x):
    moved = np.empty(x.nbytes + 1, np.uint8)[1:].view(x.dtype).reshape(x.shape)
    moved[:] = x
    return moved


BORROWED = {
    **{
        f"{dtype} {order}": lambda x, dtype=dtype, order=order: np.array(x, dtype, order=order)
        for dtype in ("float64", "float32", "uint8")
        for order in "CF"
    },
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "reversed": lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
    "csr_matrix": sparse.csr_matrix,
    "csr_array float32": lambda x: sparse.csr_array(x, dtype=np.float32),
    "unsorted": unsorted,
    "repeated": repeated,
    "unsorted int64": lambda x: unsorted(x, np.int64),
}
CONVERTED = {
    "list": np.ndarray.tolist,
    "int64": lambda x: x.astype(np.int64),
    "float16": lambda x: x.astype(np.float16),
    "big-endian": lambda x: x.astype(">f8"),
    "unaligned": unaligned,
    "csc": sparse.csc_array,
    "csr of bytes": lambda x: sparse.csr_array(x.astype(np.uint8)),
}


@pytest.mark.parametrize("form", [*BORROWED, *CONVERTED])
def test_every_form_gives_the_same_model(form):
    x, y = blobs(classes=3)
    other = (BORROWED | CONVERTED)[form](x)
    model = AlphaClassifier(**PLAIN | {"scale": True})
    expected = model.fit(x, y).predict_proba(x)
    assert_allclose(model.fit(other, y).predict_proba(other), expected, atol=1e-6)


@pytest.mark.parametrize("form", BORROWED)
def test_python_makes_no_copy(form):
    x, y = blobs(2000, 400)
    x = BORROWED[form](x)
    before = x.indices.copy() if sparse.issparse(x) else x.copy()
    model = AlphaClassifier(alpha=1, C=1).fit(x[:50], y[:50])
    tracemalloc.start()
    model.fit(x, y).predict(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200_000
    assert_array_equal(x.indices if sparse.issparse(x) else x, before)


@pytest.mark.parametrize(
    "classes",
    [
        [False, True],
        [-1, 1],
        [3, 70_000],
        [2, 5, 9],
        [0.0, 1.0],
        ["10", "9"],
        ["A", "a"],
        ["1", "1.0"],
        ["NA", "None", "EU"],
        ["", " x"],
    ],
)
def test_labels_come_back_as_they_were_given(classes, tmp_path):
    ids = np.arange(60) % len(classes)
    x, y = np.eye(len(classes))[ids], np.array(classes)[ids]
    model = AlphaClassifier().fit(x, y)
    assert_array_equal(model.classes_, np.unique(y), strict=True)
    assert_array_equal(model.predict(x), y, strict=True)
    model.save(tmp_path / "model.json")
    loaded = load(tmp_path / "model.json").predict(x)
    assert_array_equal(loaded.astype(y.dtype), y)


@pytest.mark.parametrize("classes", [["b", "c", "a"], [5, -3, 4], [True, False]])
@pytest.mark.parametrize(
    "hold",
    [
        list,
        pd.Series,
        pl.Series,
        pd.array,
        lambda y: np.array(y, object),
        lambda y: pd.Series(y, dtype=object),
        lambda y: pd.Series(pd.Categorical(y, list(dict.fromkeys(y)))),
    ],
)
def test_labels_may_come_in_any_container(classes, hold):
    ids = np.arange(60) % len(classes)
    x, y = np.eye(len(classes))[ids], [classes[each] for each in ids]
    model = AlphaClassifier(**PLAIN).fit(x, hold(y))
    assert model.classes_.tolist() == sorted(classes)
    assert model.predict(x).tolist() == y
    assert model.score(x, hold(y)) == 1


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"alpha": 0}, "alpha: .*positive"),
        ({"alpha": np.nan}, "alpha: .*positive"),
        ({"C": "big"}, "C: .*positive"),
        ({"loss": "hing"}, "loss: .*hinge"),
        ({"loss": "hinge", "alpha": 2}, "leave alpha at its default"),
        ({"l1_ratio": 2}, "l1_ratio"),
        ({"scale": "no"}, "scale"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"cv": 1}, "at least 2 folds.*cv"),
        ({"cv": 1000}, "cv must"),
        ({"random_state": -1}, "random_state"),
        ({"class_weight": "even"}, "class_weight"),
        ({"columns": {"a": "text"}}, "data frame"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        AlphaClassifier(**parameters).fit(*blobs())


def test_bad_data_is_located():
    x, y = blobs()
    model, holed = AlphaClassifier(**PLAIN).fit(x, y), x.copy()
    holed[7, 2] = np.nan
    wild = sparse.csr_array(x)
    wild.indices[wild.indptr[5]] = 99
    labels = pd.Series(y, dtype="Int64").astype("string").mask(np.arange(len(y)) == 4)
    for message, call in {
        "row 7, column 2": lambda: AlphaClassifier().fit(holed, y),
        "row 7, column 2: NaN": lambda: model.predict(holed),
        "masked": lambda: model.predict(np.ma.masked_equal(x, 0)),
        "row 5: sparse column index 99": lambda: AlphaClassifier().fit(wild, y),
        "row 0: the weight -1": lambda: AlphaClassifier().fit(x, y, sample_weight=-np.ones(400)),
        "y has no value in row 4": lambda: AlphaClassifier().fit(x, labels),
        "y has no value in row 7": lambda: AlphaClassifier().fit(x, holed[:, 2]),
        "y has no value in row 1": lambda: AlphaClassifier().fit(x, ["a", np.nan] * 200),
        "y mixes text": lambda: AlphaClassifier().fit(x, ["1", 1] * 200),
        "y has masked": lambda: AlphaClassifier().fit(x, np.ma.masked_equal(y, 0)),
        "y holds '0', but the classes": lambda: model.score(x, y.astype(str)),
        "qid has no value in row 7": lambda: AlphaRanker().fit(x, y, qid=holed[:, 2]),
        "400 rows, but y has 399": lambda: AlphaClassifier().fit(x, y[1:]),
        "one class": lambda: AlphaClassifier().fit(x, 0 * y),
        "found 3": lambda: AlphaRanker().fit(x, y, qid=[1, 2, 3]),
    }.items():
        with pytest.raises(ValueError, match=message):
            call()


def test_bad_files_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent.json"):
        load(tmp_path / "absent.json")
    with pytest.raises(FileNotFoundError, match="absent"):
        AlphaClassifier().fit(*blobs()).save(tmp_path / "absent" / "model.json")
    (tmp_path / "other.json").write_text("{}")
    with pytest.raises(ValueError, match="not an alphaloss model"):
        load(tmp_path / "other.json")


def test_a_sparse_row_scores_the_same_alone():
    x = sparse.random(300, 2000, 0.01, "csr", random_state=0)
    model = AlphaClassifier(**PLAIN).fit(x, np.arange(300) % 3)
    assert_allclose(model.decision_function(x[:1]), x[:1] @ model.coef_.T + model.intercept_)
    assert_allclose(model.decision_function(x[:1]), model.decision_function(x)[:1])
