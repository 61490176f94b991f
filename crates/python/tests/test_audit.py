import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict, cross_val_score

from alphaloss import AlphaClassifier, AutoClassifier, audit

NAMES = np.array(["billing", "bug", "idea"])


def labelled_by_a_rule(rows, seed):
    """A rule calls a bug "billing" whenever the last column is positive."""
    x = np.random.default_rng(seed).normal(size=(rows, 8))
    truth = x[:, :3].argmax(axis=1)
    return x, NAMES[np.where((truth == 1) & (x[:, -1] > 0), 0, truth)], NAMES[truth]


X, Y, TRUTH = labelled_by_a_rule(2000, 0)
P = cross_val_predict(LogisticRegression(), X, Y, method="predict_proba")


@pytest.fixture(scope="module")
def checked():
    answers = np.full(len(Y), None)
    for _ in range(4):
        rows = audit(X, Y, checked=answers, model="linear").next_rows(50)
        assert all(answer is None for answer in answers[rows])
        answers[rows] = TRUTH[rows]
    return answers


def test_checked_rows_mend_others_and_count_the_wrong_labels(checked):
    assert audit(X, Y).n_wrong is None
    found, wrong = audit(X, Y, checked=checked), np.sum(Y != TRUTH)
    assert np.sum(found.suggested != TRUTH) < wrong / 3
    seen = pd.notna(checked)
    assert np.array_equal(found.suggested[seen], TRUTH[seen])
    assert np.array_equal(found.p_wrong[seen], Y[seen] != TRUTH[seen])
    estimate, low, high = found.n_wrong
    assert low < estimate < high < low + 0.16 * len(Y) and low < wrong < high
    assert found.is_random(10).sum() == 5 and len(found.next_rows(10**6)) == 1800
    assert np.array_equal(pickle.loads(pickle.dumps(found)).next_rows(9), found.next_rows(9))


@pytest.mark.parametrize("kind", [AlphaClassifier, AutoClassifier])
def test_checked_rows_train_for_the_true_labels(checked, kind):
    x, _, truth = labelled_by_a_rule(2000, 1)
    model = kind().fit(X, Y, checked=checked)
    accuracy = model.score(x, truth)
    assert accuracy > 0.93 > 0.87 > kind().fit(X, Y).score(x, truth)
    assert model.audit_.accuracy.low < accuracy < model.audit_.accuracy.high


def test_checked_follows_the_rows_through_cross_validation(checked):
    assert np.isfinite(cross_val_score(AlphaClassifier(), X, Y, params={"checked": checked})).all()


def test_rows_picked_by_hand_give_no_count():
    found = audit(X, Y, checked=np.where(Y != TRUTH, TRUTH, None))
    assert found.n_wrong is None and found.checks["random_needed"] > 15


def test_every_spelling_of_an_unchecked_row_is_the_same(checked):
    expected = audit(None, Y, P, checked).p_wrong
    series = pd.Series(checked)
    for spelt in (
        list(checked),
        series.astype("string"),
        series.astype("category"),
        series.fillna(""),
    ):
        assert np.array_equal(audit(None, Y, P, spelt).p_wrong, expected)
    numbers = series.map({name: number for number, name in enumerate(NAMES)})
    for spelt in (numbers.to_numpy(float), numbers.astype("Int64"), np.ma.masked_invalid(numbers)):
        assert np.array_equal(audit(None, NAMES.searchsorted(Y), P, spelt).p_wrong, expected)


def test_a_frame_of_probabilities_is_read_by_its_names():
    expected = audit(None, Y, P).p_wrong
    for names in (NAMES, [f"p_{name}" for name in NAMES]):
        frame = pd.DataFrame(P, columns=names).iloc[:, ::-1]
        assert np.array_equal(audit(None, Y, frame).p_wrong, expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pred_probs": P * 0.9}, "sum to 0.900"),
        ({"pred_probs": np.log(P)}, "not a probability"),
        ({"pred_probs": P[:, :2]}, "2 columns, but y has 3 classes"),
        ({"pred_probs": P[1:]}, "1999 rows"),
        ({"pred_probs": pd.DataFrame(P, columns=["bug", "idea", "x"])}, "no column for 'billing'"),
        ({"checked": ["bug"]}, "checked has 1 entries"),
        ({"checked": ["bgu"] * 2000}, "'bgu' in row 0"),
        ({"checked": Y == TRUTH}, "true class"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        audit(X, Y, **arguments)


def test_probabilities_of_a_model_that_saw_the_rows_are_refused():
    memorised = RandomForestClassifier(50, random_state=0).fit(X, Y).predict_proba(X)
    with pytest.raises(ValueError, match="in-sample"):
        audit(None, Y, memorised)
    with pytest.raises(ValueError, match="X is None"):
        audit(None, Y)
