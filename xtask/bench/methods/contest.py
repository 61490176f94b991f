"""What the races of every method share."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from ..data import Array
from ..logistic.problem import Problem, Solution
from ..race import SERIAL, Peer, Threads, race
from ..session import Session
from ..timing import THREADS, forked, thread_pools

PLAIN: dict[str, Any] = {"C": 1, "scale": False, "n_jobs": THREADS}


def solution(model: Any) -> Solution:
    """The weights of a fitted estimator."""
    intercepts = np.ravel(getattr(model, "intercept_", 0.0))
    return Solution(np.atleast_2d(model.coef_).astype(np.float64), intercepts, 0)


def scores(x: Any, model: Solution) -> Array:
    """Rows × outputs, in float64."""
    return np.asarray(x @ np.atleast_2d(model.weights).T + model.intercepts)


def estimator(
    name: str,
    model: Any,
    problem: Problem,
    layout: str,
    threads: Sequence[Threads] = (SERIAL,),
) -> Peer[Solution]:
    """A scikit-learn estimator with a `tol`."""

    def prepare() -> Callable[[float, int], Solution]:
        x = problem.layout(layout)
        return lambda tol, _: solution(clone(model).set_params(tol=tol).fit(x, problem.y))

    return Peer(name, layout, prepare, 1e-2, threads)


def contest(
    session: Session,
    key: object,
    ours: Callable[[], Solution],
    peers: Sequence[Peer[Solution]],
    objective: Callable[[Solution], float],
) -> list[str]:
    """The cells under `Result.HEADER`. The optimum is the first peer's at a tight tolerance."""

    def optimum() -> float:
        warnings.simplefilter("ignore")
        with thread_pools(1, 1):
            return objective(peers[0].prepare()(1e-5, 1))

    best = session.cached(("optimum", key), lambda: forked(optimum))
    assert best is not None, "there is no limit to run out of"
    result = race(session, key, ours, peers, lambda model: objective(model) / best - 1)
    return result.cells() if result else []
