"""Writes wide.csv and optima.json: scikit-learn's optimal objectives for the solver tests."""

import itertools
import json
from pathlib import Path

import numpy as np
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.utils.class_weight import compute_sample_weight

HERE = Path(__file__).parent
FILES = ["planted-label-flips/train.csv", "one-row-class/train.csv", "solver/wide.csv"]


def write_wide():
    random = np.random.default_rng(0)
    x = (random.standard_normal((30, 90)) + random.standard_normal((30, 1)) + 1).round(2)
    x[random.random(x.shape) < 0.5] = 0
    y = x[:, :5].sum(axis=1) + random.standard_normal(30) > 3
    header = ",".join([f"x{column}" for column in range(90)] + ["label"])
    np.savetxt(HERE / "wide.csv", np.c_[x, y], "%g", ",", header=header, comments="")


def optimum(file, c, l1_ratio, balanced, intercept):
    cells = np.loadtxt(HERE.parent / file, str, delimiter=",", skiprows=1)
    x, y = cells[:, :-1].astype(float), cells[:, -1]
    weights = compute_sample_weight("balanced" if balanced else None, y)
    model = LogisticRegression(
        C=c,
        l1_ratio=l1_ratio,
        fit_intercept=intercept,
        solver="saga" if l1_ratio else "newton-cg",
        tol=1e-12,
        max_iter=50_000,
        random_state=0,
    ).fit(x, y, weights)
    if model.n_iter_.max() >= model.max_iter:
        return None
    penalty = l1_ratio * abs(model.coef_).sum() + (1 - l1_ratio) * (model.coef_**2).sum() / 2
    return log_loss(y, model.predict_proba(x), sample_weight=weights) + penalty / (c * len(y))


if __name__ == "__main__":
    write_wide()
    names = ["file", "c", "l1_ratio", "balanced", "intercept"]
    variants = [(1.0, False, True), (5.0, True, True), (0.5, False, False)]
    lines = []
    for file, l1_ratio, (c, *rest) in itertools.product(FILES, [0.0, 0.5, 1.0], variants):
        case = dict(zip(names, [file, c, l1_ratio, *rest], strict=True))
        # A case in which scikit-learn does not converge has no reference value.
        if objective := optimum(**case):
            lines.append(json.dumps({**case, "objective": objective}))
    cases = ",\n".join(lines)
    (HERE / "optima.json").write_text(
        f'{{"scikit-learn": "{sklearn.__version__}", "cases": [\n{cases}\n]}}\n'
    )
