"""Folds that follow time train on earlier rows only, and judge on later ones."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.model_selection import TimeSeriesSplit

from alphaloss import (
    AlphaBoostClassifier,
    AlphaClassifier,
    AlphaRanker,
    AlphaRegressor,
    AlphaTreeClassifier,
    AutoClassifier,
)

ROWS, SPLITS = 1500, TimeSeriesSplit(4)


def drifting():
    """The effect of b changes sign halfway."""
    random = np.random.default_rng(0)
    x = random.normal(size=(ROWS, 2))
    score = 2 * x[:, 0] + np.linspace(-3, 3, ROWS) * x[:, 1]
    return x, (random.random(ROWS) < expit(score)).astype(int), score


def test_the_measures_are_those_of_a_walk_forward():
    x, y, score = drifting()
    splits, later = list(SPLITS.split(x)), slice(ROWS // 5, None)
    found = AlphaClassifier(alpha=1, C=1e6, cv=SPLITS, goal={"recall": 0.5}).fit(x, y).summary_
    peer = LogisticRegression(C=1e6, tol=1e-10)
    chances = np.concatenate([peer.fit(x[a], y[a]).predict_proba(x[b]) for a, b in splits])
    assert found["cross_validation"]["log_loss"] == pytest.approx(log_loss(y[later], chances), 0.01)
    assert np.sum(found["cross_validation"]["confusion"]) == len(y[later])

    found = AlphaRegressor(cv=SPLITS).fit(x, score).summary_["cross_validation"]
    values = np.concatenate([Ridge().fit(x[a], score[a]).predict(x[b]) for a, b in splits])
    assert found["rmse"] == pytest.approx(np.sqrt(np.mean((values - score[later]) ** 2)), 0.1)


def changing():
    """Each period has a strong column of its own. The weak one that all share gets 65% right."""
    x = np.random.default_rng(0).normal(size=(ROWS, 6))
    x[:, :5] *= 2 * np.eye(5)[np.arange(ROWS) // 300]
    return x, x.sum(axis=1) > 0


@pytest.mark.parametrize(
    "model",
    [
        AutoClassifier(),
        AlphaTreeClassifier(),
        AlphaBoostClassifier(),
        AlphaClassifier(),
        AlphaClassifier(loss="lda"),
        AlphaClassifier(loss="hinge"),
    ],
    ids=str,
)
def test_no_model_sees_the_future(model):
    assert model.fit(*changing()).summary_["cross_validation"]["accuracy"] > 0.85
    found = model.set_params(cv=SPLITS).fit(*changing()).summary_["cross_validation"]
    assert found["accuracy"] == pytest.approx(0.65, abs=0.05)


def test_the_command_follows_a_column_of_dates(command, tmp_path):
    x, y = changing()
    days = pd.date_range("2020-01-01", periods=ROWS).strftime("%d.%m.%Y")
    table = pd.DataFrame(x).add_prefix("x").assign(day=days, y=y)
    table.sample(frac=1, random_state=0).to_csv(tmp_path / "t.csv", index=False)
    flags = ["--label", "y", "--time", "day", "--folds", 4, "--json"]
    found = json.loads(command("train", "t.csv", "-o", "m.json", *flags))
    assert found["cross_validation"]["accuracy"] == pytest.approx(0.65, abs=0.05)
    assert np.sum(found["cross_validation"]["confusion"]) == ROWS - 300
    assert found["model"]["features"] == 6


@pytest.mark.parametrize("model", [AlphaClassifier, AlphaBoostClassifier])
def test_a_steady_rule_is_tuned_and_learnt(model):
    x, *_ = drifting()
    y = x[:, 0] > 0.3
    assert model(cv=SPLITS).fit(x, y).score(x, y) > 0.97


def test_other_walks_are_refused():
    x, y, _ = drifting()
    for cv in TimeSeriesSplit(3, gap=5), TimeSeriesSplit(3, max_train_size=100):
        with pytest.raises(ValueError, match="without gap or max_train_size"):
            AlphaClassifier(cv=cv).fit(x, y)
    with pytest.raises(ValueError, match="cannot follow time"):
        AlphaRanker(cv=SPLITS).fit(x, y)
