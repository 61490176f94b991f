"""Tuned scikit-learn, cleanlab and the ceiling."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from cleanlab.classification import CleanLearning
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold

from .sets import Kind, Labels
from .trial import Marks, Trial

PACKAGES = ("scikit-learn", "cleanlab")

# cleanlab is timed at one C. For accuracy it gets the best of these and the tuned one.
USUAL_C: dict[Kind, float] = {"pixels": 0.01, "table": 1.0, "text": 1.0}
CLEANLAB_CS: dict[Kind, tuple[float, ...]] = {
    "pixels": (0.01,),
    "table": (0.01, 1.0),
    "text": (1.0, 10.0),
}


@dataclass(frozen=True)
class Tuned:
    """Logistic regression at the C of least five-fold log-loss, and its held-out probabilities."""

    model: Any
    out_of_fold: NDArray[np.float64]


def logistic(c: float = 1.0) -> Any:
    return LogisticRegression(C=c, max_iter=300, warm_start=True)


def tune(kind: Kind, x: Any, y: Labels) -> Tuned:
    """Walks up the half decades of C with warm starts, until two in a row do worse."""
    folds = [
        (logistic(), x[train], y[train], test)
        for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(x, y)
    ]
    path: list[tuple[float, float, NDArray[np.float64]]] = []
    for c in 10 ** np.arange(-2 if kind == "text" else -3.5, 4.1, 0.5):
        out_of_fold = np.empty((len(y), y.max() + 1), np.float32)
        for model, x_train, y_train, test in folds:
            out_of_fold[test] = model.set_params(C=c).fit(x_train, y_train).predict_proba(x[test])
        path.append((log_loss(y, out_of_fold), c, out_of_fold))
        best = min(range(len(path)), key=lambda step: path[step][0])
        if best + 2 < len(path):
            break
    _, c, out_of_fold = path[best]
    return Tuned(logistic(c).fit(x, y), out_of_fold)


def clean_learning(c: float) -> Any:
    return CleanLearning(LogisticRegression(C=c), seed=0, find_label_issues_kwargs={"n_jobs": 1})


def run_peers(trial: Trial, ceiling: Tuned, transitions: NDArray[np.float64]) -> dict[str, Marks]:
    split, given = trial.split, trial.given
    tuned = ceiling if np.array_equal(given, split.y) else tune(trial.kind, split.x, given)
    joint = ceiling.out_of_fold * transitions[:, given].T
    ceiling_flags = joint[np.arange(len(given)), given] < joint.sum(axis=1) / 2
    marks = {
        "ceiling": trial.mark_probabilities(ceiling.model.predict_proba(split.x_test))
        | trial.mark_flags(ceiling_flags),
        "scikit-learn": trial.mark_probabilities(tuned.model.predict_proba(split.x_test))
        | {"C": tuned.model.C},
    }
    for name, c in {"tuned": tuned.model.C, **{str(c): c for c in CLEANLAB_CS[trial.kind]}}.items():
        cleaner = clean_learning(c).fit(split.x, given)
        flags = cleaner.get_label_issues()["is_label_issue"].to_numpy()
        probabilities = np.zeros_like(trial.test_chances)
        probabilities[:, cleaner.clf.classes_] = cleaner.predict_proba(split.x_test)
        marks[f"cleanlab {name}"] = trial.mark_probabilities(probabilities) | trial.mark_flags(
            flags
        )
    return marks
