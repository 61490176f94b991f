"""The objectives work in the real LightGBM and XGBoost, through both interfaces of each."""

import pickle

import lightgbm
import numpy as np
import pytest
import xgboost
from conftest import blobs
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from alphaloss import losses, objectives

ROUNDS = 8
LIGHTGBM = {"verbose": -1, "n_jobs": 1, "boost_from_average": False}
XGBOOST = {"n_jobs": 1, "base_score": 0.5}


def lightgbm_estimator(objective, x, y, weights):
    model = lightgbm.LGBMClassifier(objective=objective, n_estimators=ROUNDS, **LIGHTGBM)
    return pickle.loads(pickle.dumps(clone(model).fit(x, y, weights))).predict(x, raw_score=True)


def lightgbm_native(objective, x, y, weights):
    settings = LIGHTGBM | {"objective": objective, "num_class": y.max() + 1 if y.max() > 1 else 1}
    model = lightgbm.train(settings, lightgbm.Dataset(x, y, weight=weights), ROUNDS)
    return pickle.loads(pickle.dumps(model)).predict(x, raw_score=True)


def xgboost_estimator(objective, x, y, weights):
    objective = objective or "binary:logistic"
    model = xgboost.XGBClassifier(objective=objective, n_estimators=ROUNDS, **XGBOOST)
    model = clone(model).fit(x, y, sample_weight=weights)
    return pickle.loads(pickle.dumps(model)).predict(x, output_margin=True)


def xgboost_native(objective, x, y, weights):
    many = {"objective": "multi:softprob", "num_class": y.max() + 1}
    settings = XGBOOST | (many if y.max() > 1 else {"objective": "binary:logistic"})
    data = xgboost.DMatrix(x, y, weight=weights)
    return xgboost.train(settings, data, ROUNDS, obj=objective).predict(data, output_margin=True)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("objective", "estimator", "native"),
    [
        (objectives.lightgbm, lightgbm_estimator, lightgbm_native),
        (objectives.xgboost, xgboost_estimator, xgboost_native),
    ],
)
def test_alpha_one_is_the_librarys_own_log_loss(objective, estimator, native, classes, weighted):
    x, y = blobs(classes=classes)
    data = x, y, np.random.default_rng(0).uniform(0.5, 3, len(y)) if weighted else None
    assert_allclose(estimator(objective(1), *data), estimator(None, *data), atol=1e-4)
    assert_allclose(native(objective(1), *data), estimator(None, *data), atol=1e-4)
    assert_allclose(native(objective(3), *data), estimator(objective(3), *data), atol=1e-6)


@pytest.mark.parametrize("alpha", [0.5, 1, 3, np.inf])
def test_the_gradient_is_that_of_the_loss_and_the_curvature_is_positive(alpha):
    scores = np.random.default_rng(0).normal(size=(90, 3)) * 3
    y, step = np.arange(90) % 3, 1e-4 * np.eye(3)
    gradients, curvatures = objectives.lightgbm(alpha)(y, scores)
    above, below = ([losses.softmax_loss(scores + by, y, alpha) for by in s] for s in (step, -step))
    assert_allclose(gradients, np.subtract(above, below).T / 2e-4, rtol=1e-4, atol=1e-6)
    assert (curvatures > 0).all()

    signs = y % 2 * 2 - 1
    gradients, curvatures = objectives.xgboost(alpha)(y % 2, scores[:, 0], sample_weight=y + 1)
    slopes = signs * losses.margin_loss(signs * scores[:, 0], alpha, derivative=1)
    assert_allclose(gradients, (y + 1) * slopes, rtol=1e-4)
    assert (curvatures > 0).all()


def flipped(rows, seed, classes=2):
    """Clean classes, and their labels with a quarter drawn anew."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 5))
    truth = x[:, :classes].argmax(axis=1)
    other = (truth + random.integers(1, classes, rows)) % classes
    return x, truth, np.where(random.random(rows) < 0.25, other, truth)


def test_alpha_resists_the_flips_that_log_loss_learns():
    (x, _, y), (later, truth, _) = flipped(2000, 0), flipped(2000, 1)

    def accuracy(objective):
        model = lightgbm.LGBMClassifier(objective=objective, n_estimators=200, **LIGHTGBM)
        return np.mean((model.fit(x, y).predict(later, raw_score=True) > 0) == truth)

    assert accuracy(objectives.lightgbm(3)) > accuracy(None) + 0.01


@pytest.mark.parametrize("classes", [2, 3])
def test_the_metric_stops_both_libraries_early(classes):
    (x, _, y), (x_held, _, y_held) = flipped(600, 0, classes), flipped(300, 1, classes)
    objective, stop = objectives.lightgbm(2), [lightgbm.early_stopping(3, verbose=False)]
    model = lightgbm.LGBMClassifier(objective=objective, metric="None", **LIGHTGBM)
    model.fit(x, y, eval_X=x_held, eval_y=y_held, eval_metric=objective.metric, callbacks=stop)
    data = lightgbm.Dataset(x, y)
    outputs = classes if classes > 2 else 1
    settings = LIGHTGBM | {"objective": objective, "metric": "None", "num_class": outputs}
    held = [data.create_valid(x_held, y_held)]
    native = lightgbm.train(settings, data, valid_sets=held, feval=objective.metric, callbacks=stop)
    assert 1 < model.best_iteration_ == native.best_iteration < 90

    objective = objectives.xgboost(2)
    model = xgboost.XGBClassifier(objective=objective, eval_metric=objective.metric, **XGBOOST)
    model.set_params(early_stopping_rounds=3).fit(x, y, eval_set=[(x_held, y_held)], verbose=False)
    scores = model.predict(x_held, output_margin=True)
    given = objectives.calibrate(scores, y_held).predict_proba(scores)[range(300), y_held]
    assert model.best_iteration < 90
    assert model.best_score == pytest.approx(-np.log(given).mean(), abs=1e-4)


@pytest.mark.parametrize("outputs", [1, 2, 3])
def test_calibration_gives_the_given_or_the_true_labels(outputs):
    x, truth, y = flipped(4000, 0, max(2, outputs))
    scores, names = x[:, 1] - x[:, 0] if outputs == 1 else x[:, :outputs], np.array(list("abc"))
    for denoise, expected in (False, 0.75), (True, 1):
        link = pickle.loads(pickle.dumps(objectives.calibrate(scores, names[y], denoise=denoise)))
        assert np.median(link.predict_proba(scores).max(axis=1)) == pytest.approx(
            expected, abs=0.03
        )
        assert np.mean(link.predict(scores) == names[truth]) > 0.98
    assert_array_equal(link.classes_, names[: max(2, outputs)])


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="above 0"):
        objectives.lightgbm(0)
    for labels in [0, 2], [-1, 1], [0.5, 1]:
        with pytest.raises(ValueError, match="class numbers 0 to 1.*num_class"):
            objectives.lightgbm(2)(labels, np.zeros(2))
    with pytest.raises(ValueError, match="3 classes, but scores has shape"):
        objectives.calibrate(np.zeros(3), [0, 1, 2])
