"""Intervals agree with statsmodels, and hold the true value nineteen times in twenty."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from conftest import blobs
from numpy.testing import assert_allclose
from scipy.special import expit
from statsmodels.stats.proportion import proportion_confint

import alphaloss
from alphaloss import AlphaClassifier, AlphaRanker, AlphaRegressor

UNPENALISED = {"loss": "logistic", "C": np.inf, "tol": 1e-12}


def patients(rows=800):
    random = np.random.default_rng(0)
    x = pd.DataFrame(
        {
            "born": random.normal(1970, 12, rows),
            "dose": random.lognormal(size=rows),
            "ward": random.choice(list("abc"), rows),
        }
    )
    chance = expit((1970 - x["born"]) / 20 - 0.3 * x["dose"] + (x["ward"] == "c"))
    return x, (random.random(rows) < chance).astype(int)


@pytest.mark.parametrize("weighted", [False, True])
def test_odds_ratios_are_those_of_statsmodels(weighted):
    x, y = patients()
    weights = np.arange(len(y)) % 3 + 1 if weighted else np.ones(len(y))
    data = {"data": x.assign(y=y), "family": sm.families.Binomial(), "freq_weights": weights}
    peer = smf.glm("y ~ born + dose + ward", **data).fit()
    order = ["born", "dose", "ward[T.b]", "ward[T.c]"]
    expected = np.exp(pd.concat([peer.params, peer.conf_int()], axis=1).loc[order])
    found = pd.DataFrame(AlphaClassifier(**UNPENALISED).fit(x, y, weights).odds_ratios())
    assert_allclose(found[["odds_ratio", "low", "high"]], expected, rtol=1e-4)
    assert found["against"].fillna("").tolist() == ["", "", "ward=a", "ward=a"]


def test_inspect_gives_the_same_ratios_or_says_why_not(command, tmp_path):
    x, y = patients()
    x.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    expected = pd.DataFrame(AlphaClassifier(**UNPENALISED).fit(x, y).odds_ratios())
    plain = ["--loss", "logistic", "-C", "inf", "--tol", 1e-12]
    command("train", "t.csv", "-o", "m.json", *plain)
    found = json.loads(command("inspect", "m.json", "--json"))["odds_ratios"]
    pd.testing.assert_frame_equal(pd.DataFrame(found["ratios"]), expected, check_like=True)
    assert not found["notes"] and "ward=c, against ward=a" in command("inspect", "m.json")

    command("train", "t.csv", "-o", "m.json", *plain, "--positive", 0)
    loaded = pd.DataFrame(alphaloss.load(tmp_path / "m.json").odds_ratios())
    pd.testing.assert_frame_equal(loaded, expected, rtol=1e-4)
    command("train", "t.csv", "-o", "m.json", "--alpha", 2, "-C", 1)
    assert "not fitted by log-loss" in command("inspect", "m.json")


def test_odds_ratios_come_with_their_limits():
    x, y = patients()
    with pytest.warns(UserWarning, match="penalty pulls"):
        AlphaClassifier(loss="logistic", C=1).fit(x, y).odds_ratios()
    with pytest.warns(UserWarning, match="others can stand in"):
        found = AlphaClassifier(**UNPENALISED).fit(x.assign(mg=x["dose"] * 8), y).odds_ratios()
    assert [each["feature"] for each in found if each["low"] is None] == ["dose", "mg"]
    with pytest.warns(UserWarning, match="no intervals"):
        AlphaClassifier(**UNPENALISED).fit(x, y, groups=np.arange(len(y)) // 4).odds_ratios()

    random = np.random.default_rng(0)
    x = random.normal(size=(3000, 2))
    flipped = AlphaClassifier().fit(x, (x[:, 0] > 0) ^ (random.random(3000) < 0.2))
    with pytest.raises(ValueError, match="allows for flipped labels"):
        flipped.odds_ratios()


def test_the_interval_of_accuracy_is_wilsons(command, tmp_path):
    x, y = patients()
    model = AlphaClassifier(alpha=1, C=1).fit(x, y)
    found = model.evaluate(x, y)
    expected = proportion_confint((model.predict(x) == y).sum(), len(y), method="wilson")
    assert_allclose(
        [found["intervals"]["accuracy"][end] for end in ("low", "high")], expected, 1e-5
    )

    model.save(tmp_path / "m.json")
    x.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    theirs = json.loads(command("evaluate", "m.json", "t.csv", "--label", "y", "--json"))
    for name, interval in found["intervals"].items():
        assert theirs["intervals"][name] == pytest.approx(interval)
    assert "95% intervals" in command("evaluate", "m.json", "t.csv", "--label", "y")


@pytest.mark.parametrize(
    ("model", "classes", "weighted", "measures"),
    [
        (AlphaClassifier(alpha=1, C=1), 2, False, 6),
        (AlphaClassifier(alpha=1, C=1), 4, True, 4),
        (AlphaRegressor(C=1), 9, True, 2),
        (AlphaRanker(alpha=1, C=1), 4, False, 4),
    ],
    ids=str,
)
def test_intervals_cover_the_value_on_all_the_rows(model, classes, weighted, measures):
    samples, size = 300, 300
    x, y = blobs(samples * size, columns=3, classes=classes, seed=3)
    extra = {"sample_weight": np.arange(len(y)) % 5 + 0.5} if weighted else {}
    if isinstance(model, AlphaRanker):
        extra["qid"] = np.arange(len(y)) // 10
    model.fit(x[:500], y[:500])

    def intervals(rows):
        parts = {name: each[rows] for name, each in extra.items()}
        return model.evaluate(x[rows], y[rows], **parts)["intervals"]

    truth = intervals(slice(None))
    found = [intervals(slice(at, at + size)) for at in range(0, len(y), size)]
    assert len(truth) == measures
    for name, true in truth.items():
        covered = np.mean(
            [each[name]["low"] <= true["value"] <= each[name]["high"] for each in found]
        )
        assert 0.9 < covered < 0.99, name


def test_no_mistake_in_a_few_rows_is_no_certainty():
    x, y = np.arange(20.0)[:, None], np.arange(20) >= 10
    found = AlphaClassifier(alpha=1, C=1).fit(x, y).evaluate(x, y)["intervals"]
    assert all(found[name]["low"] < 0.9 for name in ("accuracy", "balanced_accuracy", "auc"))
