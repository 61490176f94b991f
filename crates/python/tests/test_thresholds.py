"""Training chooses a threshold that meets its goal on new rows, and every interface keeps to it."""

import io
import json

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from conftest import blobs
from numpy.testing import assert_array_equal
from scipy.special import expit
from sklearn.metrics import precision_score, recall_score

import alphaloss
from alphaloss import AlphaBoostClassifier, AlphaClassifier

COSTS = {"false_positive": 1, "false_negative": 9}


def leads(rows, seed):
    random = np.random.default_rng(seed)
    x = pd.DataFrame(random.normal(size=(rows, 3)), columns=list("abc"))
    return x, (random.random(rows) < expit(2 * x["a"] + x["b"] - 3)).astype(int)


@pytest.mark.parametrize(
    "model",
    [
        AlphaClassifier(alpha=1, C=1),
        AlphaClassifier(class_weight="balanced"),
        AlphaBoostClassifier(),
    ],
    ids=str,
)
def test_a_goal_is_met_on_new_rows(model):
    train, (x, y) = leads(10_000, 0), leads(20_000, 1)
    found = model.set_params(goal={"precision": 0.6}).fit(*train).predict(x)
    assert precision_score(y, found) == pytest.approx(0.6, abs=0.04)
    found = model.set_params(goal={"recall": 0.8}).fit(*train).predict(x)
    assert recall_score(y, found) == pytest.approx(0.8, abs=0.04)

    def cost(selected):
        return np.mean(np.where(selected, 1 - y, 9 * y))

    best = cost(expit(2 * x["a"] + x["b"] - 3) > 0.1)
    assert cost(model.set_params(goal=COSTS).fit(*train).predict(x)) < 1.1 * best


def test_with_denoising_the_goal_is_about_the_true_labels():
    random = np.random.default_rng(0)
    truth = random.random(8000) < 0.4
    x = random.normal(size=(8000, 2)) + 2.5 * truth[:, None]
    y = truth ^ (random.random(8000) < 0.2)
    model = AlphaClassifier(denoise=True, goal={"recall": 0.9}).fit(x, y)
    assert recall_score(truth, model.predict(x)) == pytest.approx(0.9, abs=0.04)


def test_every_interface_keeps_to_the_saved_threshold(command, tmp_path):
    x, y = leads(2000, 0)
    x.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    flags = ["--alpha", 1, "-C", 1, "--costs", "1,9", "--report", "train.html"]
    assert "for the least cost" in command("train", "t.csv", "-o", "m.json", *flags)
    model = alphaloss.load(tmp_path / "m.json")
    assert model.goal == COSTS and 0.03 < model.threshold_ < 0.2
    assert AlphaClassifier(alpha=1, C=1, goal=COSTS).fit(x, y).threshold_ == pytest.approx(
        model.threshold_
    )

    selected = model.predict_proba(x)[:, 1] >= model.threshold_
    assert_array_equal(model.predict(x), selected)
    assert_array_equal(model.decision_function(x) > 0, selected)
    written = pd.read_csv(io.StringIO(command("predict", "m.json", "t.csv")))
    assert_array_equal(written["prediction"], selected)
    written = pd.read_csv(io.StringIO(command("predict", "m.json", "t.csv", "--threshold", 0.5)))
    assert_array_equal(written["prediction"], written["p_1"] >= 0.5)
    inputs = {name: x[[name]].to_numpy() for name in x}
    [exported] = onnxruntime.InferenceSession(model.to_onnx()).run(["prediction"], inputs)
    assert_array_equal(exported == "1", selected)

    found = json.loads(command("evaluate", "m.json", "t.csv", "--json", "--report", "test.html"))
    assert found["cost"] == pytest.approx(np.mean(np.where(selected, 1 - y, 9 * y)))
    assert found["per_class"][1]["lift"] == pytest.approx(y[selected].mean() / y.mean())
    for name in "train.html", "test.html":
        page = (tmp_path / name).read_text("utf-8")
        assert "Lift" in page and "Cost against the threshold" in page


def test_a_goal_that_cannot_be_met_is_refused():
    x, y = np.array([[0.0], [1.0]] * 100), [0, 0, 0, 1] * 50
    for message, goal, data in [
        ("no threshold gives a precision of 0.99", {"precision": 0.99}, (x, y)),
        ("recall is 2, but must be", {"recall": 2}, (x, y)),
        ("false negative is 0", COSTS | {"false_negative": 0}, (x, y)),
        ("must be like", {"precision": 0.5, "recall": 0.5}, (x, y)),
        ("this model has 3", {"recall": 0.5}, blobs(classes=3)),
    ]:
        with pytest.raises(ValueError, match=message):
            AlphaClassifier(goal=goal).fit(*data)
