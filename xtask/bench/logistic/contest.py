"""Races on one `Problem`, and on a grid of folds and penalties."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import PredefinedSplit

from ..data import Array
from ..race import BLAS, Peer, Result, Threads, race
from ..session import Session
from ..timing import THREADS, forked, thread_pools
from . import ours, peers
from .problem import Problem, Solution


def excess_over_optimum(session: Session, problem: Problem) -> Callable[[Solution], float]:
    """Gives a solution's relative distance above the optimal objective."""
    optimum = session.cached(("optimum", problem.key), lambda: forked(partial(_optimum, problem)))
    if problem.alpha > 1 and not session.prepare:
        optimum = min(optimum, problem.objective(ours.solve(problem, tol=1e-12)))
    return lambda solution: problem.objective(solution) / optimum - 1


def _optimum(problem: Problem) -> float:
    """The objective that a peer reaches in float64 at a tight tolerance."""
    warnings.simplefilter("ignore")
    layout = peers.layouts(problem)[-1].replace("float32", "float64")
    if problem.alpha != 1:
        fit, tolerance = peers.scipy_lbfgs(problem, layout), 1e-9
    elif problem.l1_ratio == 1:
        fit, tolerance = peers.liblinear(problem, "-s 6 -R"), 1e-6
    elif problem.l1_ratio:
        fit, tolerance = peers.scikit_learn(problem, layout, "saga"), 1e-7
    else:
        few = problem.x.shape[1] * problem.outputs <= 400
        solver = "newton-cholesky" if few else "newton-cg"
        fit, tolerance = peers.scikit_learn(problem, layout, solver), 1e-10 if few else 1e-8
    with thread_pools(1, 1):
        return problem.objective(fit(tolerance, 1))


def single(
    session: Session, problem: Problem, entrants: Sequence[Peer[Solution]] = (), variant: str = ""
) -> Result[Solution] | None:
    """One fit beside the `entrants`, or else every peer. Each `variant` has a search of its own."""
    entrants = entrants or peers.peers(session, problem)
    excess = excess_over_optimum(session, problem)
    return race(session, (problem.key, variant), partial(ours.solve, problem), entrants, excess)


def grid(
    session: Session, problem: Problem, folds: Array, cs: list[float]
) -> Result[list[Solution]] | None:
    """A fit for each C and fold, in that order. The worst of them must pass."""
    x = problem.layout(peers.layouts(problem)[-1])
    parts = [Problem(x[folds != fold], problem.y[folds != fold]) for fold in np.unique(folds)]
    checks = [excess_over_optimum(session, replace(part, c=c)) for c in cs for part in parts]

    def excess(solutions: list[Solution]) -> float:
        return max(check(each) for check, each in zip(checks, solutions, strict=True))

    entrants = [
        Peer(
            f"`LogisticRegressionCV` {solver}",
            layout,
            partial(_scikit_learn_grid, problem, layout, solver, folds, cs),
            1e-5,
            [Threads(jobs=THREADS), Threads(jobs=THREADS, backend="loky"), BLAS],
        )
        for solver in peers.scikit_learn_solvers(problem)
        for layout in reversed(peers.layouts(problem))
    ]
    fit = partial(ours.solve_path, problem, cs, folds=folds.astype(np.uint8).tobytes())
    return race(session, (problem.key, folds.tobytes(), cs), fit, entrants, excess)


def _scikit_learn_grid(
    problem: Problem, layout: str, solver: str, folds: Array, cs: list[float]
) -> Callable[[float, int], list[Solution]]:
    x = problem.layout(layout)

    def fit(tolerance: float, jobs: int) -> list[Solution]:
        model = LogisticRegressionCV(
            Cs=cs,
            l1_ratios=(0,),
            cv=PredefinedSplit(folds),
            scoring="accuracy",
            solver=solver,
            tol=tolerance,
            max_iter=peers.MANY_ITERATIONS,
            n_jobs=jobs,
            refit=False,
            use_legacy_attributes=False,
        ).fit(x, problem.y)
        paths = model.coefs_paths_[:, 0].swapaxes(0, 1).reshape(-1, x.shape[1] + 1)
        return [Solution(path[:-1], path[-1:], 0) for path in paths]

    return fit
