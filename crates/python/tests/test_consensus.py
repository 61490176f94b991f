"""The consensus of votes, in every form that it takes."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from alphaloss import consensus

ACCURACIES = np.array([0.95, 0.8, 0.6, 0.55, 0.5])
NAMES = np.array(["bird", "cat", "dog"])


@pytest.fixture(scope="module")
def crowd():
    """The truth, and a table of votes with NaN for an abstention."""
    random = np.random.default_rng(0)
    truth = random.integers(3, size=600)
    right = random.random((600, 5)) < ACCURACIES
    table = (truth[:, None] + ~right * random.integers(1, 3, (600, 5))) % 3.0
    table[random.random(table.shape) < 0.3] = np.nan
    table[17] = np.nan
    return truth, table


def listed(table):
    item, annotator = np.nonzero(~np.isnan(table))
    return item, annotator, table[item, annotator].astype(int)


def test_it_beats_the_majority_and_measures_the_annotators(crowd):
    truth, table = crowd
    agreed = consensus(*listed(table))
    majority = (table[..., None] == np.arange(3)).sum(axis=1).argmax(axis=1)
    assert 17 not in agreed.items
    assert np.mean(agreed.labels == truth[agreed.items]) > np.mean(majority == truth) + 0.04
    assert_allclose(agreed.probabilities.sum(axis=1), 1)
    annotators = pd.DataFrame(agreed.annotators)
    assert_allclose(annotators.accuracy, ACCURACIES, atol=0.08)
    assert_array_equal(annotators.votes, (~np.isnan(table)).sum(axis=0))


def test_every_form_gives_the_same_probabilities(crowd):
    _, table = crowd
    item, annotator, label = listed(table)
    words = np.where(np.isnan(table), None, NAMES[np.nan_to_num(table).astype(int)])
    forms = [
        consensus(table),
        consensus(words.tolist()),
        consensus(pd.DataFrame(words)),
        consensus(pd.DataFrame(table).astype("Int64")),
        consensus(pl.DataFrame(words.tolist(), orient="row")),
        consensus(np.nan_to_num(table, nan=-1).astype(int)),
        consensus(np.nan_to_num(table, nan=9), abstain=9),
        consensus([f"{each:03}" for each in item], pl.Series(annotator), NAMES[label].tolist()),
        consensus(pd.Series(item), pd.Categorical(annotator), pd.Series(NAMES[label])),
    ]
    for agreed in forms:
        assert_array_equal(agreed.probabilities, consensus(item, annotator, label).probabilities)
    assert set(forms[-1].labels) == set(NAMES)
    assert forms[-1].annotators[4].confusions[0].voted in NAMES


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame])
def test_features_mend_labels(crowd, container):
    truth, table = crowd
    x = container(3 * np.eye(3)[truth] + np.random.default_rng(1).normal(size=(600, 3)))
    alone, helped = consensus(table), consensus(*listed(table), x)
    assert_array_equal(helped.items, alone.items)
    errors = [np.mean(agreed.labels != truth[agreed.items]) for agreed in (alone, helped)]
    assert errors[1] < errors[0] / 2


def test_too_few_items_for_a_model_warn():
    with pytest.warns(UserWarning, match="too few rows"):
        agreed = consensus([[0, 0, 1], [1, 1, 1]], X=[[0.0], [1.0]])
    assert agreed.labels.tolist() == [0, 1]


def test_minus_one_may_be_a_class():
    table = np.tile([[-1, -1, 0], [0, 0, 1], [1, 1, -1]], (10, 1))
    with pytest.raises(ValueError, match="abstain=None"):
        consensus(table)
    assert consensus(table, abstain=None).classes.tolist() == [-1, 0, 1]
    assert consensus(*listed(table)).classes.tolist() == [-1, 0, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 1], [0], [0, 1]), "one entry a vote"),
        (([0, None], [0, 1], [0, 1]), "item has no value in row 1"),
        (([0, 1], [0, 1], [None, None]), "no votes"),
        (([0, 1], [0, 1], [1, 1]), "one class"),
        (([0, 1], [0, 1], [0.5, 1.0]), "continuous"),
        (([1, 2], [0, 1], [0, 1], np.eye(2)), "positions in X"),
        ((["a", "b"], [0, 1], [0, 1], np.eye(2)), "positions in X"),
        (([0, 1],), "table of items"),
    ],
)
def test_bad_votes_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        consensus(*arguments)
