"""The estimators keep scikit-learn's conventions and reach its optima."""

import pickle

import numpy as np
import pytest
import sklearn
from conftest import PLAIN, blobs
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import accuracy_score, ndcg_score
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, ShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils.estimator_checks import parametrize_with_checks

from alphaloss import (
    AlphaBoostClassifier,
    AlphaClassifier,
    AlphaRanker,
    AlphaRegressor,
    RankBoost,
    audit,
)


@parametrize_with_checks(
    [
        AlphaClassifier(),
        AlphaClassifier(alpha=2, C=1),
        AlphaClassifier(denoise=True),
        AlphaBoostClassifier(),
        AlphaRanker(),
        RankBoost(),
        AlphaRegressor(),
    ]
)
def test_check_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3.0}])
def test_the_plain_model_is_logistic_regression(classes, class_weight):
    x, y = blobs(classes=classes)
    weights = np.random.default_rng(1).uniform(0, 3, len(y))
    ours = AlphaClassifier(**PLAIN, class_weight=class_weight).fit(x, y, weights)
    theirs = LogisticRegression(solver="newton-cholesky", tol=1e-12, class_weight=class_weight)
    theirs.fit(x, y, weights)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)
    assert_allclose(ours.predict_proba(x), theirs.predict_proba(x), atol=1e-6)
    assert (ours.alpha_, ours.C_, ours.audit_) == (1, 1, None)
    assert np.isnan(ours.noise_rates_).all()


def test_regression_is_ridge():
    x, y = blobs(classes=5)
    ours, theirs = AlphaRegressor(C=0.01, scale=False).fit(x, y), Ridge(alpha=50).fit(x, y)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, abs=1e-6)


def test_the_weights_are_in_the_units_of_the_input():
    x, y = blobs()
    x = x * np.logspace(-3, 3, x.shape[1]) + 50
    model = AlphaClassifier().fit(x, y)
    assert_allclose(model.decision_function(x), x @ model.coef_[0] + model.intercept_, atol=1e-7)


def test_the_audit_finds_planted_flips():
    random = np.random.default_rng(0)
    truth = random.integers(2, size=2000)
    x = random.standard_normal((2000, 5)) + 3 * truth[:, None]
    flipped = random.random(2000) < np.where(truth, 0.25, 0.05)
    names = np.array(["no", "yes"])
    y = names[truth ^ flipped]

    found = audit(x, y)
    assert (found.flagged == flipped).mean() > 0.99
    assert (found.suggested == names[truth]).mean() > 0.99
    assert found.p_wrong[flipped].mean() > 0.95
    assert found.summary["flagged"] == found.flagged.sum()
    model = AlphaClassifier(denoise=True).fit(x, y)
    assert_allclose(model.noise_rates_, [0.05, 0.25], atol=0.04)
    assert_array_equal(model.audit_.flagged, found.flagged)
    assert audit(x, y, alpha=2, C=1).flagged.sum() == pytest.approx(flipped.sum(), rel=0.05)


def test_pipelines_searches_and_cross_validation():
    x, y = blobs()
    pipeline = make_pipeline(PolynomialFeatures(), AlphaClassifier(C=1))
    search = GridSearchCV(pipeline, {"alphaclassifier__alpha": np.array([1, 2, np.inf])}, cv=3)
    baseline = cross_val_score(LogisticRegression(), x, y, cv=3).mean()
    assert search.fit(x, y).best_score_ > baseline - 0.03
    assert cross_val_score(AlphaClassifier(), x, y, cv=3, n_jobs=2).mean() > baseline - 0.03


@pytest.mark.parametrize("ranker", [AlphaRanker(), RankBoost(rounds=20)])
def test_rankers_score_by_query(ranker):
    x, grades = blobs(classes=3)
    qid = np.arange(len(x)) % 20
    scores = ranker.fit(x, grades, qid=qid).predict(x)
    each = [ndcg_score([2.0 ** grades[qid == q] - 1], [scores[qid == q]], k=10) for q in range(20)]
    assert ranker.score(x, grades, qid) == pytest.approx(np.mean(each))
    with pytest.raises(ValueError, match="score needs qid"):
        ranker.score(x, grades)
    with sklearn.config_context(enable_metadata_routing=True):
        params = {"qid": qid, "groups": qid}
        assert cross_val_score(ranker, x, grades, cv=GroupKFold(2), params=params).min() > 0.7


def test_the_score_is_scikit_learns_accuracy():
    x, y = blobs(classes=4)
    model, weights = AlphaClassifier(**PLAIN).fit(x[y > 0], y[y > 0]), x[:, 0]
    for each in None, weights:
        expected = accuracy_score(y, model.predict(x), sample_weight=each)
        assert model.score(x, y, each) == pytest.approx(expected)


def test_routing_gives_the_groups_to_the_inner_folds_too():
    x, y = blobs()
    groups = np.arange(len(y)) // 25
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(AlphaClassifier(), {"alpha": [1]}, cv=GroupKFold(2))
        found = search.fit(x, y, groups=groups).best_estimator_.summary_
    assert found == AlphaClassifier(alpha=1).fit(x, y, groups=groups).summary_
    assert found != AlphaClassifier(alpha=1).fit(x, y).summary_


def test_folds_can_be_counted_or_given():
    x, y = blobs()
    fits = [AlphaClassifier(cv=cv).fit(x, y) for cv in (None, 5, 3, KFold(3))]
    loss = [fit.summary_["cross_validation"]["log_loss"] for fit in fits]
    assert loss[0] == loss[1] and len(set(loss)) == 3
    with pytest.raises(ValueError, match="exactly once"):
        AlphaClassifier(cv=ShuffleSplit(3, test_size=0.2, random_state=0)).fit(x, y)


def test_a_pickle_predicts_the_same_bits(penguins):
    x, y = penguins
    model = AlphaClassifier().fit(x, y)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(x), model.predict_proba(x))


def test_separable_classes_without_a_penalty_warn():
    with pytest.warns(ConvergenceWarning, match="separable"):
        AlphaClassifier(alpha=1, C=np.inf).fit([[0], [1], [2], [3]], [0, 0, 1, 1])


@pytest.mark.parametrize("name", ["coef_", "alpha_", "C_", "noise_rates_", "summary_", "audit_"])
def test_fitted_attributes_need_a_fit(name):
    with pytest.raises(NotFittedError):
        getattr(AlphaClassifier(), name)
