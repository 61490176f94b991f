"""Model files as fitted estimators."""

import json
import os
import re
from decimal import Decimal
from typing import Any

import numpy as np

from . import _core
from ._classifiers import AlphaBoostClassifier, AlphaClassifier
from ._inputs import Array
from ._rankers import AlphaRanker, RankBoost
from ._regressor import AlphaRegressor

# Not a code with leading zeros.
NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]*)(\.[0-9]*)?([eE][+-]?[0-9]{1,3})?")

# By task, and by whether the model is boosted.
ESTIMATORS = {
    ("classify", False): AlphaClassifier,
    ("classify", True): AlphaBoostClassifier,
    ("rank", False): AlphaRanker,
    ("rank", True): RankBoost,
    ("regress", False): AlphaRegressor,
}


def load(path: str | os.PathLike[str]) -> Any:
    """The fitted estimator in a file that `save` or `alphaloss train` wrote.

    Its parameters are those that the fit ended with. A file spells its classes as text: they come
    back as integers or booleans if they all look like those, and as strings otherwise.
    """
    model = _core.Model.load(path)
    task, training = json.loads(model.training())
    estimator = ESTIMATORS[task, model.weights() is None]()
    training |= {
        "method": training.get("boost"),
        "class_weight": "balanced" if training["balanced"] else None,
        "random_state": training["seed"],
    }
    estimator.set_params(**{name: training[name] for name in training.keys() & vars(estimator)})
    estimator._adopt(model)
    if task == "classify":
        estimator.classes_ = _labels(model.classes())
    return estimator


def _labels(names: list[str]) -> Array:
    if all(NUMBER.fullmatch(name) for name in names):
        values = [Decimal(name) for name in names]
        whole = all(abs(value) < 2**63 and value == int(value) for value in values)
        if whole and len(set(values)) == len(names):
            return np.array([int(value) for value in values])
    if set(names) == {"False", "True"}:
        return np.array([name == "True" for name in names])
    return np.array(names)
