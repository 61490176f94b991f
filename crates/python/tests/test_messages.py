"""Python warns of what the command warns of, and gives advice in its own terms."""

import warnings

import numpy as np
import pandas as pd
import pytest
from conftest import blobs

from alphaloss import AlphaBoostClassifier, AlphaClassifier, AlphaRanker

X, Y = blobs(200)
TABLE = pd.DataFrame(X).add_prefix("x")


@pytest.mark.parametrize(
    ("finding", "x", "y", "settings"),
    [
        ("too few rows or groups to cross-validate", TABLE[:2], [0, 1], {}),
        ("40 numbers were taken as classes", TABLE, np.arange(200) % 40, {"alpha": 1, "C": 1}),
        ('"copy" alone gives the label away', TABLE.assign(copy=np.where(Y, "p", "q")), Y, {}),
        ("the classes are separable", TABLE, X[:, 0] > 1, {"alpha": 1, "C": np.inf}),
    ],
    ids=["few", "quantity", "leak", "separable"],
)
def test_both_warn_in_training(finding, x, y, settings, command, tmp_path):
    x.assign(label=y).to_csv(tmp_path / "train.csv", index=False)
    flags = ["--alpha", 1, "-C", settings["C"]] if settings else []
    assert finding.replace('"', '\\"') in command("train", "train.csv", "-o", "m", "--json", *flags)
    with pytest.warns(UserWarning, match=finding) as caught:
        AlphaClassifier(**settings).fit(x, y)
    assert not any(" -" in str(each.message) for each in caught)


def test_text_says_that_many_numbers_are_classes():
    with warnings.catch_warnings(action="error"):
        AlphaClassifier(alpha=1, C=1).fit(X, [f"{row % 40}.5" for row in range(200)])


@pytest.mark.parametrize(
    ("model", "advice"),
    [
        (AlphaClassifier(loss="hinge", alpha=2), "leave alpha at its default"),
        (AlphaClassifier(C=np.inf, l1_ratio=1), "leave l1_ratio at its default, or set C"),
        (AlphaClassifier(cv=1), "set cv"),
        (AlphaBoostClassifier("rankboost"), "use AlphaRanker or RankBoost, or set method"),
        (AlphaRanker(loss="lda"), "set loss, or use AlphaRegressor"),
    ],
    ids=str,
)
def test_a_conflict_names_parameters(model, advice):
    with pytest.raises(ValueError, match=advice):
        model.fit(X, Y)


def test_a_column_named_like_an_option_keeps_its_name():
    with pytest.raises(ValueError, match='"--loss" holds values too large.*"ignore"'):
        AlphaClassifier().fit(TABLE.assign(**{"--loss": X[:, 0] * 1e200}), Y)
