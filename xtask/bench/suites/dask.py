"""Fits on a local Dask cluster: against dask-ml, what travels, and an estimate for a large one."""

import math
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.distributed import Client, LocalCluster, wait

from alphaloss import AlphaClassifier

from .. import synthetic
from ..data import Array
from ..logistic import ours
from ..logistic.problem import Problem, Solution
from ..race import PASSING_EXCESS, Result, Run
from ..session import Session, note
from ..timing import THREADS, best_of, timed

PEERS = ("dask-ml", "dask", "distributed")
PARTITIONS = 4
SHAPES = [(1_000_000, 50), (100_000, 200), (20_000, 20)]
SOLVERS = ("newton", "lbfgs", "admm")
MOST_ITERATIONS = 64

# The rows, workers and partitions of the estimate.
LARGE = 10**9, 100, 1000


def run(session: Session) -> None:
    local = LocalCluster(
        n_workers=THREADS,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with local, Client(local):
        races = {f"{shape[0]:,} × {shape[1]}": partial(_race, session, *shape) for shape in SHAPES}
        rows = {name: result.cells() for name, result in session.each(races).items()}
        session.table("dask-speed", ["Data", *Result.HEADER], rows, PEERS)
        if not session.prepare:
            session.each({"Traffic": partial(_traffic, session)})


def _scattered(*arrays: Array, partitions: int = PARTITIONS) -> list[Any]:
    """The arrays in equal partitions, the same rows of each on one worker."""
    client, collections = Client.current(), []
    workers = sorted(client.nthreads())
    for array in arrays:
        blocks = []
        for at, part in enumerate(np.array_split(array, partitions)):
            future = client.scatter(part, workers=[workers[at % len(workers)]], hash=False)
            blocks.append(da.from_delayed(future, part.shape, meta=part[:0]))
        collections.append(da.concatenate(blocks))
    persisted = list(dask.persist(*collections))
    wait(persisted)
    return persisted


def _race(session: Session, rows: int, columns: int) -> Result[Solution]:
    x, y = synthetic.dense(rows, columns)
    problem = Problem(x.astype(np.float64), y)
    optimum = problem.objective(ours.solve(problem, tol=1e-12))

    def excess(solution: Solution) -> float:
        return problem.objective(solution) / optimum - 1

    # The peer's column for the intercept is added before the clock starts.
    parts, extended, labels = _scattered(problem.x, np.c_[problem.x, np.ones(rows)], y)

    def fit() -> Solution:
        model = AlphaClassifier(alpha=1, C=1, scale=False).fit(parts, labels)
        return Solution(model.coef_, model.intercept_, 0)

    best = None
    if not session.alone:
        key = ("dask-ml", problem.key, PARTITIONS)
        solver, iterations = session.cached(key, partial(_fastest, extended, labels, excess))
        if not session.prepare:
            seconds, solution = best_of(partial(_peer, extended, labels, solver, iterations))
            best = Run(f"{solver}, max_iter={iterations}", seconds, excess(solution), solution)
    seconds, solution = best_of(fit)
    return Result(Run("alphaloss", seconds, excess(solution), solution), best)


def _peer(x: Any, y: Any, solver: str, iterations: int) -> Solution:
    from dask_ml.linear_model import LogisticRegression

    model = LogisticRegression(
        solver=solver,
        max_iter=iterations,
        tol=1e-12,
        fit_intercept=False,
        solver_kwargs={"normalize": False},
    )
    with warnings.catch_warnings(action="ignore"):
        weights = model.fit(x, y).coef_
    return Solution(weights[:-1], weights[-1:], iterations)


def _fastest(x: Any, y: Any, excess: Callable[[Solution], float]) -> tuple[str, int]:
    """The quickest solver, and the fewest iterations with which it passes."""
    best = math.inf, "", 0
    # The first call imports and compiles on every worker.
    _peer(x, y, SOLVERS[0], 1)
    for solver in SOLVERS:
        failing, passing, iterations = 0, math.inf, 1
        while failing + 1 < passing and iterations <= MOST_ITERATIONS:
            seconds, solution = timed(partial(_peer, x, y, solver, iterations))
            gap = excess(solution)
            note(f"  search: {solver}, {iterations}: {seconds:.2f} s, excess {gap:.0e}")
            if gap <= PASSING_EXCESS:
                passing, best = iterations, min(best, (seconds, solver, iterations))
            elif seconds > best[0]:
                break
            else:
                failing = iterations
            iterations = 2 * failing if passing == math.inf else int(failing + passing) // 2
    return best[1:]


def _traffic(session: Session) -> None:
    rows, columns = 400_000, 50
    fits: dict[str, tuple[int, dict[str, Any]]] = {
        "α = 1, C = 1": (2, {"alpha": 1, "C": 1}),
        "α = 2, C = 1": (2, {"alpha": 2, "C": 1}),
        "Automatic α and C": (2, {}),
        "5 classes, α = 1, C = 1": (5, {"alpha": 1, "C": 1}),
    }
    task = _seconds_for_a_task()
    many_rows, workers, partitions = LARGE
    measured, estimated = [], []
    for name, (classes, settings) in fits.items():
        x, y = synthetic.dense(rows, columns, classes=classes)
        y = np.where(np.random.default_rng(0).random(rows) < 0.1, (y + 1) % classes, y)
        seconds, model = timed(partial(AlphaClassifier(**settings).fit, *_scattered(x, y)))
        rounds, sent, returned = (model.summary_["dask"][n] for n in ("rounds", "sent", "returned"))
        measured.append(
            [name, rounds, f"{sent / 1e3:,.1f}", f"{returned / 1e3:,.1f}", f"{seconds:.2f}"]
        )
        computing = seconds * THREADS / workers * many_rows / rows
        scheduling = rounds * partitions * task
        megabytes = partitions * (sent + returned) / 1e6
        estimated.append([name, *(f"{n:,.0f}" for n in (megabytes, computing, scheduling))])
    header = ["Fit", "Rounds", "kB to a partition", "kB from it", "Seconds"]
    session.table("dask-traffic", header, measured, PEERS[1:])
    header = ["Fit", "MB in all", "Computing, s", f"Scheduling at {task * 1e3:.1f} ms a task, s"]
    session.table("dask-estimate", header, estimated, PEERS[1:])


def _seconds_for_a_task() -> float:
    """What a partition adds to a round, when it has too few rows for their arithmetic to count."""
    partitions = 100
    parts = _scattered(*synthetic.dense(100 * partitions, 5), partitions=partitions)
    seconds, model = best_of(partial(AlphaClassifier(alpha=1, C=1).fit, *parts), repeats=1)
    return float(seconds / (model.summary_["dask"]["rounds"] * partitions))
