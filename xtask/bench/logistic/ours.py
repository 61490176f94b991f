"""Our side: the default solver and tolerance, on the matrix as it is given."""

from alphaloss import AlphaClassifier, _core

from ..timing import THREADS
from .problem import Problem, Solution


def solve_path(
    problem: Problem, cs: list[float], tol: float | None = None, folds: bytes | None = None
) -> list[Solution]:
    """`linmodel`'s solution for each C, and for each fold if there are folds."""
    fits = _core.solve(
        problem.x,
        problem.ids,
        cs,
        alpha=problem.alpha,
        l1_ratio=problem.l1_ratio,
        threads=THREADS,
        tol=tol,
        folds=folds,
    )
    return [Solution(*model, passes) for model, passes in fits]


def solve(problem: Problem, tol: float | None = None) -> Solution:
    """`linmodel`'s solution, input checks and set-up included."""
    return solve_path(problem, [problem.c], tol)[0]


def estimate(problem: Problem) -> Solution:
    """The same fit as a user of the Python package makes it."""
    model = AlphaClassifier(
        alpha=problem.alpha, C=problem.c, l1_ratio=problem.l1_ratio, scale=False, n_jobs=THREADS
    ).fit(problem.x, problem.y)
    return Solution(model.coef_, model.intercept_, 0)
