"""Contributions add up to the score, under the input's own names, in Python and the command."""

import io

import numpy as np
import pandas as pd
import pytest
from conftest import PLAIN, blobs
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import alphaloss
from alphaloss import AlphaClassifier

pytestmark = pytest.mark.filterwarnings("ignore:.* has .* missing value")


def customers(rows=300):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "year": random.integers(2000, 2020, rows),
            "spend": np.where(random.random(rows) < 0.1, np.nan, random.lognormal(0, 2, rows)),
            "plan": random.choice(["basic", "plus", "=gold"], rows),
            "note": random.choice(["a great help to us", "an awful mess for us", "it is so"], rows),
        }
    )
    score = 2.0 * (table["plan"] == "plus") + 3 * table["note"].str.contains("great")
    return table, score + 0.1 * (table["year"] - 2010) + random.normal(size=rows)


@pytest.mark.parametrize(
    ("flags", "classes"),
    [
        ("--alpha 2", 2),
        ("--alpha 2 --positive 0", 2),
        ("--loss lda", 3),
        ("--boost alpha", 3),
        ("--regress -C 1", 9),
        ("--model trees --rounds 20", 2),
        ("--model trees --rounds 20", 3),
        ("--regress --model trees --rounds 20", 9),
        ("--rank -C 1", 3),
        ("--rank --boost rankboost", 3),
    ],
)
def test_contributions_add_up_to_the_score(flags, classes, command, tmp_path):
    x, score = customers()
    x.assign(y=pd.qcut(score, classes, labels=False)).to_csv(tmp_path / "t.csv", index=False)
    command("train", "t.csv", "-o", "m.json", "--text", "note", *flags.split())
    written = pd.read_csv(io.StringIO(command("predict", "m.json", "t.csv", "--explain", 2)))
    parts = written[["base", "contribution_1", "contribution_2", "rest"]]
    scores = written["prediction" if "--regress" in flags else "score"]
    assert_allclose(parts.sum(axis=1), scores, atol=1e-5)
    assert (parts["contribution_1"].abs() >= parts["contribution_2"].abs()).all()

    model = alphaloss.load(tmp_path / "m.json")
    found, sign = model.explain(x), -1 if "--positive" in flags else 1
    assert_allclose(found.scores, sign * scores, atol=1e-9)
    assert_allclose(found.base + found.contributions.sum(axis=1), found.scores, atol=1e-5)
    assert {"year", "spend", "plan", "note:great"} <= set(found.names)
    assert [next(iter(row), "") for row in found.top(2)] == written["reason_1"].fillna("").tolist()
    assert "plan" in set(written["reason_1"]) | set(written["reason_2"])
    if found.classes is not None:
        assert_array_equal(found.classes, model.predict(x) if classes > 2 else 1)


def test_a_column_counts_from_its_mean_and_a_sparse_feature_from_zero():
    x, y = blobs()
    model = AlphaClassifier(**PLAIN).fit(x + 1000, y)
    assert_allclose(model.explain(x + 1000).contributions, (x - x.mean(0)) * model.coef_, atol=1e-9)

    wide = sparse.hstack([sparse.csr_array(x), sparse.csr_array((len(y), 2000))]).tocsr()
    found = model.fit(wide, y).explain(wide)
    assert_allclose(found.contributions.toarray(), wide.toarray() * model.coef_)
    assert_allclose(found.base, model.intercept_[0])


def test_the_encoded_matrix_gives_the_scores():
    x, score = customers()
    model = AlphaClassifier(**PLAIN, columns={"note": "text"}).fit(x, score > 1)
    matrix, names, coef = model.encode(x)
    assert_allclose(matrix @ coef[0] + model.intercept_, model.decision_function(x), atol=1e-9)
    assert_array_equal(matrix[:, names == "plan=plus"][:, 0], x["plan"] == "plus")
