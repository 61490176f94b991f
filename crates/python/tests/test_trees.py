"""Boosted trees, and the choice between them and a linear model."""

import numpy as np
import pandas as pd
import pytest
from conftest import PENGUINS, blobs
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss
from sklearn.utils.estimator_checks import parametrize_with_checks
from test_onnx import run

import alphaloss
from alphaloss import AlphaClassifier, AlphaTreeClassifier, AlphaTreeRegressor, AutoClassifier


def crooked(rows, seed):
    """A table whose label needs a set of levels, a gap and a product, and has 5% of flips."""
    random = np.random.default_rng(seed)
    level, (a, b) = random.integers(30, size=rows), random.standard_normal((2, rows))
    gap = random.random(rows) < 0.2
    y = (level % 3 == 0) ^ (gap | (a > 0.3)) ^ (random.random(rows) < 0.05)
    town = pd.Categorical([f"town {each}" for each in level])
    return pd.DataFrame({"town": town, "a": np.where(gap, np.nan, a), "idle": b}), y


@parametrize_with_checks([AlphaTreeClassifier(), AlphaTreeRegressor(), AutoClassifier()])
def test_check_estimator(estimator, check):
    check(estimator)


def test_categories_and_gaps_do_as_well_as_in_scikit_learn():
    (x, y), (test_x, test_y) = crooked(3000, 0), crooked(3000, 1)
    ours, theirs = AutoClassifier().fit(x, y), HistGradientBoostingClassifier().fit(x, y)
    assert ours.model_ == "trees"
    assert ours.summary_["choice"]["gain"]["low"] > 0
    assert log_loss(test_y, ours.predict_proba(test_x)) < log_loss(
        test_y, theirs.predict_proba(test_x)
    )
    importances = ours.feature_importances_
    assert importances.sum() == pytest.approx(1)
    assert importances[2] < 0.1 < importances[:2].min()
    assert_allclose(
        run(ours.to_onnx(), test_x.astype({"town": str}))["probabilities"],
        ours.predict_proba(test_x),
        atol=1e-5,
    )


def test_where_a_line_will_do_the_choice_is_the_linear_model():
    y = np.arange(1000) % 3
    x = np.random.default_rng(0).standard_normal((1000, 6)) + np.eye(6)[y]
    chosen = AutoClassifier().fit(x, y)
    assert chosen.model_ == "linear"
    assert_array_equal(chosen.predict_proba(x), AlphaClassifier().fit(x, y).predict_proba(x))
    assert AutoClassifier(model="trees").fit(x, y).model_ == "trees"


def test_nan_in_an_array_is_a_gap():
    (frame, y), (test_frame, test_y) = crooked(2000, 2), crooked(1000, 3)
    x, test_x = (
        np.column_stack([each["a"], each["town"].str[5:].astype(int) % 3])
        for each in (frame, test_frame)
    )
    assert AlphaTreeClassifier().fit(x, y).score(test_x, test_y) > 0.92


def test_storage_and_threads_change_no_bit():
    x, y = blobs(5000, classes=3)
    x[np.abs(x) < 2] = 0
    expected = AlphaTreeClassifier(n_jobs=1).fit(x, y).predict_proba(x)
    for other in (np.asfortranarray(x), sparse.csr_array(x)):
        found = AlphaTreeClassifier(n_jobs=3).fit(other, y).predict_proba(other)
        assert_array_equal(found, expected)


@pytest.mark.parametrize(
    ("estimator", "flags"),
    [
        (AlphaTreeClassifier(leaves=5), "--label species --leaves 5"),
        (AlphaTreeRegressor(), "--label year --regress --model trees"),
    ],
)
def test_the_command_grows_the_same_trees(estimator, flags, command, tmp_path):
    x = pd.read_csv(PENGUINS)
    y = x.pop(flags.split()[1])
    command("train", PENGUINS, "-o", "model.json", *flags.split())
    loaded = alphaloss.load(tmp_path / "model.json")
    assert type(loaded) is type(estimator)
    assert_array_equal(loaded.predict(x), estimator.fit(x, y).predict(x))
    assert_array_equal(loaded.feature_importances_, estimator.feature_importances_)
