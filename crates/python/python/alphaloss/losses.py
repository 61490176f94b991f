"""α-loss, the classical losses and the paper's theory, as functions of arrays.

Each returns float64 in the shape of its first argument. α is any number above 0, or infinity.

>>> margin_loss([-30.0, 0.0], alpha=2).round(3)
array([2.   , 0.586])
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._inputs import Floats, floats

__all__ = [
    "best_score",
    "inverse_link",
    "margin_loss",
    "minimum_risk",
    "probability_loss",
    "psi",
    "softmax_loss",
]


def margin_loss(
    margins: ArrayLike, alpha: float = 1.0, *, loss: str = "alpha", derivative: int = 0
) -> Floats:
    """The loss of each margin `y * score`, for labels ±1, or its derivative of that order.

    `loss` is "alpha", "logistic", "deviance", "exponential", "hinge", "squared-hinge", "squared"
    or "zero-one". Only the first uses `alpha`, and only it has a third derivative.
    """
    return _elementwise(lambda flat: _core.margin_loss(flat, loss, alpha, derivative), margins)


def probability_loss(p: ArrayLike, alpha: float) -> Floats:
    """`(1 - p**q) / q` with `q = 1 - 1/alpha`: the loss for giving the true label probability p."""
    return _elementwise(partial(_core.alpha_function, "of_probability", alpha=alpha), p)


def softmax_loss(scores: ArrayLike, classes: ArrayLike, alpha: float) -> Floats:
    """One loss for each row of `scores`, whose true class is the column given in `classes`."""
    return _core.softmax_loss(floats(scores), np.asarray(classes).tolist(), alpha)


def best_score(eta: ArrayLike, alpha: float) -> Floats:
    """The score of least expected loss where the positive class has probability `eta`."""
    return _elementwise(partial(_core.alpha_function, "best_score", alpha=alpha), eta)


def inverse_link(scores: ArrayLike, alpha: float) -> Floats:
    """The probability for which each score is the best one: `sigmoid(score / alpha)`."""
    return _elementwise(partial(_core.alpha_function, "probability", alpha=alpha), scores)


def minimum_risk(eta: ArrayLike, alpha: float) -> Floats:
    """The expected loss of the best score."""
    return _elementwise(partial(_core.alpha_function, "minimum_risk", alpha=alpha), eta)


def psi(excess_error: ArrayLike, alpha: float) -> Floats:
    """The calibration function: the least excess α-risk that this excess error implies."""
    return _elementwise(partial(_core.alpha_function, "psi", alpha=alpha), excess_error)


def _elementwise(function: Callable[[Floats], Floats], values: ArrayLike) -> Floats:
    array = floats(values)
    return function(array.ravel()).reshape(array.shape)
