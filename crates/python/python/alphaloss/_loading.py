"""Model files as fitted estimators."""

import json
import os
from typing import Any

import numpy as np

from . import _core, _labels
from ._classifiers import AlphaBoostClassifier, AlphaClassifier
from ._fitted import Fitted
from ._rankers import AlphaRanker, RankBoost
from ._regressor import AlphaRegressor
from ._scoring import Scorer
from ._trees import AlphaTreeClassifier, AlphaTreeRegressor

ESTIMATORS = {
    ("classify", "linear"): AlphaClassifier,
    ("classify", "stumps"): AlphaBoostClassifier,
    ("classify", "trees"): AlphaTreeClassifier,
    ("rank", "linear"): AlphaRanker,
    ("rank", "stumps"): RankBoost,
    ("regress", "linear"): AlphaRegressor,
    ("regress", "trees"): AlphaTreeRegressor,
}


def load(path: str | os.PathLike[str]) -> Any:
    """The fitted estimator in a file that `save` or `alphaloss train` wrote.

    Its parameters are those that the fit ended with. A file spells its classes as text: they come
    back as integers or booleans if they all look like those, and as strings otherwise.
    """
    model = _core.Model.load(path)
    task, training = json.loads(model.training())
    boosted = "stumps" if model.importances() is None else "trees"
    estimator = ESTIMATORS[task, boosted if model.weights() is None else "linear"]()
    goal = training.get("goal")
    training |= {
        "method": training.get("boost"),
        "class_weight": "balanced" if training["balanced"] else None,
        "goal": goal and goal.get("costs", goal),
        "random_state": training["seed"],
    }
    estimator.set_params(**{name: training[name] for name in training.keys() & vars(estimator)})
    classes = _labels.unspelt(model.classes())
    order = None if np.array_equal(classes, np.sort(classes)) else classes.argsort()
    scorer = Scorer(model, type(estimator).__name__)
    estimator._fitted = Fitted(scorer, classes=classes, order=order)
    return estimator
