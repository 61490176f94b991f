"""SVMs, least squares and LDA."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.svm import LinearSVC

from alphaloss import AlphaClassifier, AlphaRegressor

from .. import synthetic
from ..data import Data
from ..logistic import peers
from ..logistic.problem import Problem, Solution
from ..logistic.workloads import digits, zipf
from ..race import BLAS, EVERY_POOL, Peer, Result
from ..session import Session
from ..tables import milliseconds, ratio
from ..timing import best_of, thread_pools
from .contest import PLAIN, contest, estimator, scores, solution

Maker = Callable[[Data], Problem]


def table(rows: int, columns: int, classes: int = 2) -> Maker:
    return lambda _: Problem(*synthetic.dense(rows, columns, classes=classes))


def margin_objective(problem: Problem, loss: str, model: Solution) -> float:
    """`C Σ loss + |w|² / 2`, each class against the rest, with a free intercept."""
    classes = np.arange(problem.outputs) + (problem.outputs == 1)
    shortfalls = 1 - np.where(problem.y[:, None] == classes, 1, -1) * scores(problem.x, model)
    if loss != "squared":
        shortfalls = shortfalls.clip(0)
    losses = shortfalls if loss == "hinge" else shortfalls**2
    return float(problem.c * losses.sum() + (model.weights**2).sum() / 2)


def svm_peers(problem: Problem, loss: str) -> list[Peer[Solution]]:
    """All but `-R` penalise the intercept; a larger constant column lets them pass anyway."""
    settings = {"loss": loss.replace("-", "_"), "max_iter": 10**6, "random_state": 0}
    scalings = (10, 3, 1) if len(problem.y) < 20_000 and problem.density < 1 else (1,)
    found = [
        estimator(
            f"`LinearSVC` {'dual' if dual else 'primal'}, `intercept_scaling={scaling}`",
            LinearSVC(dual=dual, intercept_scaling=scaling, **settings),
            problem,
            "CSR float64",
        )
        for dual in ([True] if loss == "hinge" else [False, True])
        for scaling in (scalings if dual else scalings[:1])
    ]
    solvers = ["-s 3"] if loss == "hinge" else ["-s 1", "-s 2 -R"]
    for options in solvers if problem.outputs == 1 else []:
        prepare = partial(peers.liblinear, problem, options)
        found.append(Peer(f"LIBLINEAR `{options}`", "CSR float64", prepare, 1e-1))
    return found


def ridge_peers(problem: Problem, kind: Any) -> list[Peer[Solution]]:
    """The most exact first."""
    layouts = peers.layouts(problem)
    choices = [(solver, x) for solver in ("sparse_cg", "lsqr") for x in reversed(layouts)]
    if layouts[0].startswith("rows"):
        choices = [("cholesky", "rows float64"), ("cholesky", layouts[0]), *choices]
    return [
        estimator(
            f"`{kind.__name__}` {solver}",
            kind(alpha=0.5 / problem.c, solver=solver),
            problem,
            layout,
            (BLAS, EVERY_POOL),
        )
        for solver, layout in choices
    ]


def classify(session: Session, make: Maker, loss: str) -> list[str]:
    problem = make(session.data)
    squared = loss == "squared"
    return contest(
        session,
        (problem.key, loss),
        lambda: solution(AlphaClassifier(loss=loss, **PLAIN).fit(problem.x, problem.y)),
        ridge_peers(problem, RidgeClassifier) if squared else svm_peers(problem, loss),
        partial(margin_objective, problem, loss),
    )


def regress(session: Session, make: Maker) -> list[str]:
    problem = make(session.data)
    random = np.random.default_rng(0)
    signal = problem.x @ random.standard_normal(problem.x.shape[1], np.float32)
    noise = random.standard_normal(len(signal), np.float32)
    problem = replace(problem, y=signal / signal.std() + noise / 2)

    def objective(model: Solution) -> float:
        errors = scores(problem.x, model)[:, 0] - problem.y
        return float(errors @ errors + (model.weights**2).sum() / 2)

    def ours() -> Solution:
        return solution(AlphaRegressor(**PLAIN).fit(problem.x, problem.y))

    return contest(session, (problem.key, "ridge"), ours, ridge_peers(problem, Ridge), objective)


def discriminate(session: Session, make: Maker) -> list[str]:
    problem = make(session.data)
    x, y = problem.x, problem.y
    peer = LinearDiscriminantAnalysis(solver="lsqr")
    exact = session.cached(
        (problem.key, "lda"), lambda: peer.fit(x.astype(np.float64), y).predict_proba(x)
    )
    if session.prepare:
        return []
    with thread_pools():
        peer_seconds, _ = best_of(partial(peer.fit, x, y))
    model = AlphaClassifier(loss="lda", **PLAIN).set_params(C=np.inf)
    seconds, _ = best_of(partial(model.fit, x, y))
    difference = np.abs(model.predict_proba(x) - exact).max()
    times = map(milliseconds, (peer_seconds, seconds))
    return [*times, f"{difference:.0e}", ratio(peer_seconds, seconds)]


def run(session: Session) -> None:
    race, ridge = partial(classify, session), partial(regress, session)
    rows = session.each(
        {
            "Hinge, MNIST 1 v 7": partial(race, digits, "hinge"),
            "Squared hinge, MNIST 1 v 7": partial(race, digits, "squared-hinge"),
            "Hinge, sparse, 200,000 × 100,000": partial(race, zipf, "hinge"),
            "Hinge, 3 classes, 5,000 × 20": partial(race, table(5_000, 20, 3), "hinge"),
            "Squared hinge, 20,000 × 100": partial(race, table(20_000, 100), "squared-hinge"),
            "Least squares, MNIST 1 v 7": partial(race, digits, "squared"),
            "Ridge regression, 200,000 × 50": partial(ridge, table(200_000, 50)),
            "Ridge regression, 20,000 × 500": partial(ridge, table(20_000, 500)),
            "Ridge regression, sparse, 200,000 × 100,000": partial(ridge, zipf),
        }
    )
    header = ["Workload", *Result.HEADER]
    session.table("svm", header, rows, peers.PACKAGES[1:3])

    lda = partial(discriminate, session)
    rows = session.each(
        {
            "LDA, MNIST 1 v 7": partial(lda, digits),
            "LDA, 5 classes, 100,000 × 100": partial(lda, table(100_000, 100, 5)),
        }
    )
    header = ["Workload", "Peer, ms", "Ours, ms", "Largest difference in p", "Ratio"]
    session.table("lda", header, rows)
