"""The same jobs by pandas or polars with scikit-learn, and by LIBLINEAR's own programs."""

import pickle
import shutil
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from sklearn.linear_model import LogisticRegression

from ..data import Array, MissingDataError
from ..logistic.problem import Problem, Solution
from ..race import BLAS, PASSING_EXCESS, TOLERANCES
from ..session import Session
from ..timing import best_of, thread_pools
from .program import output_of

# Each parses a whole table; only `matrix` below turns it into an array.
READERS: dict[str, Callable[[Path], pd.DataFrame | pl.DataFrame]] = {
    "polars": pl.read_csv,
    "pandas with pyarrow": partial(pd.read_csv, engine="pyarrow"),
    "pandas": pd.read_csv,
}


def fastest(jobs: dict[str, Callable[[], object]]) -> tuple[float, str]:
    """The best time of any of the jobs, and its name."""

    def measure(job: Callable[[], object]) -> float:
        with thread_pools(BLAS.numpy, BLAS.others):
            return best_of(job)[0]

    return min((measure(job), name) for name, job in jobs.items())


def matrix(reader: str, path: Path) -> tuple[Array, Array]:
    """The features, in the layout that costs the reader least, and the last column."""
    frame = READERS[reader](path)
    if isinstance(frame, pl.DataFrame):
        return frame.drop("label").to_numpy(), frame["label"].to_numpy()
    labels = frame.pop("label")
    return frame.to_numpy(), labels.to_numpy()


def scikit_learn_trainers(
    session: Session, problem: Problem, excess: Callable[[Solution], float], data: Path, model: Path
) -> dict[str, Callable[[], object]]:
    """Each reader with each solver and precision, at the loosest tolerance that passes."""

    def fit(x: Array, y: Array, solver: str, dtype: str, tol: float) -> LogisticRegression:
        estimator = LogisticRegression(solver=solver, tol=tol, max_iter=10_000)
        return estimator.fit(x.astype(dtype, copy=False), y)

    def loosest(solver: str, dtype: str) -> float | None:
        fits = ((tol, fit(problem.x, problem.y, solver, dtype, tol)) for tol in TOLERANCES)
        passing = (
            tol for tol, m in fits if excess(Solution(m.coef_, m.intercept_, 0)) <= PASSING_EXCESS
        )
        return next(passing, None)

    def train(reader: str, solver: str, dtype: str, tol: float) -> None:
        model.write_bytes(pickle.dumps(fit(*matrix(reader, data), solver, dtype, tol)))

    quickest_reader = fastest({name: partial(matrix, name, data) for name in READERS})[1]
    trainers: dict[str, Callable[[], object]] = {}
    for solver in ("lbfgs", "newton-cholesky"):
        for dtype in ("float32", "float64"):
            key = ("from a file", problem.key, solver, dtype)
            if tol := session.cached(key, partial(loosest, solver, dtype)):
                job = partial(train, quickest_reader, solver, dtype, tol)
                trainers[f"{quickest_reader}, {solver}, {dtype}"] = job
    return trainers


def scikit_learn_predictors(model: Path, data: Path, out: Path) -> dict[str, Callable[[], object]]:
    """Each reader, then the columns of `alphaloss predict` written by polars, the faster writer."""

    def predict(reader: str) -> None:
        estimator = pickle.loads(model.read_bytes())
        scores = estimator.decision_function(matrix(reader, data)[0])
        chances = 1 / (1 + np.exp(-scores))
        columns = {"prediction": np.where(scores > 0, 1, 0), "score": scores}
        pl.DataFrame({**columns, "p_0": 1 - chances, "p_1": chances}).write_csv(out)

    return {reader: partial(predict, reader) for reader in READERS}


@cache
def start_up() -> float:
    """What a script pays before its first line of work: the interpreter and the fewest imports."""
    script = "import polars, sklearn.linear_model"
    return best_of(partial(output_of, sys.executable, "-c", script), repeats=2)[0]


def liblinear(name: str) -> str:
    if program := shutil.which(f"liblinear-{name}"):
        return program
    raise MissingDataError(f"liblinear-{name} is not installed; Debian has it in liblinear-tools")


def liblinear_trainers(
    session: Session, problem: Problem, data: Path, model: Path
) -> dict[str, Callable[[], object]]:
    """The primal and the dual solver. Each is judged on its own objective, which penalises b."""
    program = liblinear("train")

    def train(solver: int, tol: float) -> None:
        output_of(program, "-q", "-B", 1, "-s", solver, "-e", tol, data, model)

    def objective(solver: int, tol: float) -> float:
        train(solver, tol)
        *found, intercept = np.loadtxt(model, skiprows=6)
        weights = np.pad(found, (0, problem.x.shape[1] - len(found)))
        return problem.objective(Solution(weights, intercept, 0)) + float(intercept) ** 2 / 2

    def loosest() -> dict[int, float]:
        passing = (1 + PASSING_EXCESS) * objective(0, 1e-7)
        return {
            solver: next(
                tol for tol in TOLERANCES if tol <= top and objective(solver, tol) <= passing
            )
            for solver, top in ((0, 0.1), (7, 10))
        }

    tolerances = session.cached(("LIBLINEAR's programs", problem.key), loosest)
    return {f"`liblinear-train -s {s}`": partial(train, s, tol) for s, tol in tolerances.items()}


def liblinear_predictors(model: Path, data: Path, out: Path) -> dict[str, Callable[[], object]]:
    job = partial(output_of, liblinear("predict"), "-q", "-b", 1, data, model, out)
    return {"`liblinear-predict -b 1`": job}
