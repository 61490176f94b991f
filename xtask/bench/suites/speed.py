"""The headline workloads: one fit on data in memory, beside the fastest peer at equal quality."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.preprocessing import scale

from .. import synthetic
from ..data import Array, Data, flip, unit_pixels
from ..logistic import contest, ours, peers
from ..logistic.problem import Problem
from ..logistic.workloads import digits, zipf
from ..race import Result, time_ours
from ..session import Session
from ..tables import milliseconds

SHIRT = 6
FOLDS = 5


def with_lambda(x: Array, y: Array, penalty: float, alpha: float = 1.0) -> Problem:
    return Problem(x, y, c=1 / (penalty * len(y)), alpha=alpha)


def flipped_digits(data: Data) -> Problem:
    x, y = data.pair("mnist", 1, 7)
    return with_lambda(x, flip(y, 0.2, seed=0), 1e-3, alpha=2)


def shirts(data: Data) -> Problem:
    pixels, labels = data.images("fashion-mnist")
    return with_lambda(unit_pixels(pixels), (labels == SHIRT).astype(np.int64), 1e-3)


def all_digits(data: Data) -> Problem:
    pixels, labels = data.images("mnist")
    return with_lambda(unit_pixels(pixels), labels, 1e-3)


def tall(_: Data) -> Problem:
    return Problem(*synthetic.dense(1_000_000, 50, correlation=0.9))


def tiny(_: Data) -> Problem:
    x, y = load_breast_cancer(return_X_y=True)
    return Problem(scale(x), y)


def one_fit(session: Session, make: Callable[[Data], Problem]) -> list[object]:
    problem = make(session.data)
    if not (result := contest.single(session, problem)):
        return []
    excess = contest.excess_over_optimum(session, problem)
    python = time_ours(partial(ours.estimate, problem), excess)
    estimator = [milliseconds(python.seconds), result.ratio(python)]
    return [*result.cells(), result.ours.solution.passes, *estimator]


def grid(session: Session) -> list[object]:
    problem = digits(session.data)
    folds = np.random.default_rng(0).permutation(np.arange(len(problem.y)) % FOLDS)
    if not (result := contest.grid(session, problem, folds, np.logspace(-3, 1, 10).tolist())):
        return []
    passes = sum(each.passes for each in result.ours.solution) // FOLDS
    return [*result.cells(), f"{passes} a fold", "-", "-"]


def beside_linfa(session: Session, make: Callable[[Data], Problem]) -> list[object]:
    problem = make(session.data)
    result = contest.single(session, problem, peers.linfa(session, problem), "linfa")
    return [*result.cells(), result.ours.solution.passes, "-", "-"] if result else []


def run(session: Session) -> None:
    one, rust = partial(one_fit, session), partial(beside_linfa, session)
    rows = session.each(
        {
            "MNIST 1 v 7, 13,007 × 784": partial(one, digits),
            "1 v 7, α = 2, 20% flips, λ = 0.001": partial(one, flipped_digits),
            "1 v 7, 5 folds × 10 penalties": partial(grid, session),
            "Tall, 1,000,000 × 50, correlated": partial(one, tall),
            "Fashion-MNIST shirt v rest, 60,000 × 784, λ = 0.001": partial(one, shirts),
            "MNIST, 10-class softmax, λ = 0.001": partial(one, all_digits),
            "Sparse, 200,000 × 100,000, L2": partial(one, zipf),
            "Sparse, 200,000 × 100,000, L1": partial(one, partial(zipf, l1_ratio=1.0)),
            "Tiny, 569 × 30": partial(one, tiny),
            "Rust peer only: digits 1 and 7": partial(rust, digits),
            "Rust peer only: 569 × 30": partial(rust, tiny),
        }
    )
    header = ["Workload", *Result.HEADER, "Our passes", "`AlphaClassifier`, ms", "Its ratio"]
    session.table("speed", header, rows, peers.PACKAGES)
