"""Writes peers.json: a small data set, and what scikit-learn makes of it."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import ElasticNet, Ridge
from sklearn.svm import SVC, LinearSVC

ROWS, COLUMNS, C = 120, 6, 0.5
LIBLINEAR = {"C": C, "fit_intercept": False, "tol": 1e-9, "max_iter": 10**6, "random_state": 0}

random = np.random.default_rng(0)
x = random.normal(size=(ROWS, COLUMNS)) @ random.normal(size=(COLUMNS, COLUMNS)) + 1
x = np.where(random.random(x.shape) < [0, 0, 0, 0.5, 0.8, 0.8], 0, x).round(2)
values = (x @ (1 / x.std(axis=0)) + random.normal(size=ROWS)).round(2)
three = np.digitize(values, np.quantile(values, [0.25, 0.6]))
two = three // 2
queries = random.integers(8, size=ROWS)
higher, lower = np.nonzero((three[:, None] > three) & (queries[:, None] == queries))
signs = np.resize([1, -1], len(higher))
differences = (x[higher] - x[lower]) * signs[:, None]


def linear(*models: Any) -> dict[str, Any]:
    """The models as the outputs of one."""
    weights = np.vstack([model.coef_ for model in models])
    intercepts = np.resize(np.hstack([model.intercept_ for model in models]), len(weights))
    return {"weights": weights.tolist(), "intercepts": intercepts.tolist()}


def libsvm(labels: Any) -> Any:
    """The hinge with a free intercept."""
    return SVC(C=C, kernel="linear", tol=1e-10).fit(x, labels)


lasso = ElasticNet(alpha=1 / (2 * 0.01 * ROWS), l1_ratio=0.8, tol=1e-14)
models = {
    "hinge": linear(libsvm(two)),
    "hinge, three classes": linear(*(libsvm(three == k) for k in range(3))),
    "hinge, no intercept": linear(LinearSVC(loss="hinge", **LIBLINEAR).fit(x, two)),
    "squared hinge, no intercept": linear(LinearSVC(**LIBLINEAR).fit(x, three)),
    "ridge": linear(Ridge(alpha=1 / (2 * C)).fit(x, values)),
    "elastic net": linear(lasso.fit(x, values)),
    "lda": linear(LinearDiscriminantAnalysis(solver="lsqr").fit(x, two)),
    "lda, three classes": linear(LinearDiscriminantAnalysis(solver="lsqr").fit(x, three)),
    "ranking hinge": linear(LinearSVC(loss="hinge", **LIBLINEAR).fit(differences, signs)),
    "ranking squared hinge": linear(LinearSVC(**LIBLINEAR).fit(differences, signs)),
}
adaboost = AdaBoostClassifier(n_estimators=30, random_state=0).fit(x, two)
result = {
    "scikit_learn": sklearn.__version__,
    "x": x.tolist(),
    "values": values.tolist(),
    "three": three.tolist(),
    "queries": queries.tolist(),
    "models": models,
    # Its steps are twice ours, and it scales the votes to lie between -2 and 2.
    "adaboost": (adaboost.decision_function(x) * adaboost.estimator_weights_.sum() / 4).tolist(),
}
Path(__file__).with_name("peers.json").write_text(json.dumps(result) + "\n", encoding="utf-8")
