"""Every other solver that can minimise a `Problem`, on each layout that could suit it."""

import ctypes
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import optimize, sparse

from .. import ROOT
from ..data import Array
from ..race import BLAS, EVERY_POOL, SERIAL, Peer, Threads
from ..session import Session
from ..timing import THREADS, thread_pools
from .problem import Problem, Solution

Fit = Callable[[float, int], Solution]

PACKAGES = ("scipy", "scikit-learn", "liblinear-official", "snapml", "skglm")
MANY_ITERATIONS = 10_000
SPARSE_BELOW = 0.3


def layouts(problem: Problem) -> list[str]:
    """Row layouts, likeliest first. Dense float64 is tried on small data and on float64 data."""
    orders = [] if sparse.issparse(problem.x) else ["rows"]
    if not orders or problem.density < SPARSE_BELOW:
        orders.append("CSR")
    doubles = problem.x.size < 3e6 or problem.x.dtype == np.float64
    return [
        f"{order} {dtype}"
        for order in orders
        for dtype in ("float32", "float64")
        if dtype == "float32" or doubles or order == "CSR"
    ]


def thread_settings(layout: str, problem: Problem) -> tuple[Threads, ...]:
    if layout.startswith("rows") and problem.x.size > 1e5:
        return BLAS, EVERY_POOL
    return SERIAL, EVERY_POOL


def peers(session: Session, problem: Problem) -> list[Peer[Solution]]:
    """All the peers of a problem, likeliest first."""
    if problem.alpha != 1:
        return [
            _peer("NumPy with SciPy L-BFGS-B", layout, problem, scipy_lbfgs)
            for layout in layouts(problem)
        ]
    if problem.l1_ratio:
        return list(_l1_peers(problem))
    return [*_l2_peers(problem), *([] if sparse.issparse(problem.x) else linfa(session, problem))]


def scikit_learn_solvers(problem: Problem) -> list[str]:
    unknowns = problem.x.shape[1] * problem.outputs
    if unknowns <= 200:
        return ["newton-cholesky", "lbfgs", "newton-cg"]
    return ["lbfgs", "newton-cg", *["newton-cholesky"] * (unknowns <= 2000)]


def _peer(name: str, layout: str, problem: Problem, solver: Callable[..., Fit]) -> Peer[Solution]:
    prepare = partial(solver, problem, layout)
    return Peer(name, layout, prepare, 2e-4, thread_settings(layout, problem))


def _l2_peers(problem: Problem) -> Iterator[Peer[Solution]]:
    for solver in scikit_learn_solvers(problem):
        fit = partial(scikit_learn, solver=solver)
        yield from (_peer(f"scikit-learn {solver}", x, problem, fit) for x in layouts(problem))
    if problem.outputs == 1:
        yield from _snap_ml_peers(problem, dual=True)
        yield from _snap_ml_peers(problem, dual=False)
        # Only the primal solvers can leave the intercept unpenalised.
        yield _liblinear_peer(problem, "-s 0 -R", 1e-2)
        yield _liblinear_peer(problem, "-s 7", 5e-1)


def _l1_peers(problem: Problem) -> Iterator[Peer[Solution]]:
    if problem.l1_ratio == 1:
        yield _liblinear_peer(problem, "-s 6 -R", 1e-3)
        yield from _snap_ml_peers(problem, dual=False)
    layout = "CSC float64" if sparse.issparse(problem.x) else "columns float64"
    yield Peer("skglm", layout, partial(skglm, problem, layout), 1e-4)
    layout = layouts(problem)[0]
    yield Peer("scikit-learn saga", layout, partial(scikit_learn, problem, layout, "saga"), 1e-2)


def scikit_learn(problem: Problem, layout: str, solver: str) -> Fit:
    from sklearn.linear_model import LogisticRegression

    x = problem.layout(layout)
    settings = {"C": problem.c, "l1_ratio": problem.l1_ratio, "max_iter": MANY_ITERATIONS}

    def fit(tolerance: float, _jobs: int) -> Solution:
        model = LogisticRegression(solver=solver, tol=tolerance, random_state=0, **settings)
        model.fit(x, problem.y)
        return Solution(model.coef_, model.intercept_, int(model.n_iter_[0]))

    return fit


def _liblinear_peer(problem: Problem, options: str, tolerance: float) -> Peer[Solution]:
    name = f"LIBLINEAR `{options}`"
    return Peer(name, "CSR float64", partial(liblinear, problem, options), tolerance)


def liblinear(problem: Problem, options: str) -> Fit:
    from liblinear.liblinear import liblinear as library
    from liblinear.liblinear import parameter, toPyModel
    from liblinear.liblinear import problem as rows_of

    rows = rows_of(2.0 * problem.y - 1, problem.layout("CSR float64"), bias=1)
    settings = parameter(f"{options} -B 1 -c {problem.c} -q")
    library.set_print_string_function(settings.print_func)

    def fit(tolerance: float, _jobs: int) -> Solution:
        settings.eps = tolerance
        model = toPyModel(library.train(rows, settings))
        weights = np.ctypeslib.as_array(model.w, (rows.n,)) * model.label[0]
        return Solution(weights[:-1], weights[-1:], 0)

    return fit


def _snap_ml_peers(problem: Problem, dual: bool) -> Iterator[Peer[Solution]]:
    orders = ("CSR", "CSC") if problem.density < SPARSE_BELOW else ("rows", "columns")
    layout = f"{orders[not dual]} float32"
    # Its threads change its iterates, so each count has a tolerance of its own.
    for jobs in (THREADS, 1):
        name = f"Snap ML {'dual' if dual else 'primal'}, n_jobs={jobs}"
        prepare = partial(snap_ml, problem, layout, dual, jobs)
        yield Peer(name, layout, prepare, 1e-2, [Threads(others=jobs)])


def snap_ml(problem: Problem, layout: str, dual: bool, jobs: int) -> Fit:
    from snapml import LogisticRegression

    x, y = problem.layout(layout), problem.y.astype(np.float32)
    settings = {
        "regularizer": 1 / problem.c,
        "penalty": "l1" if problem.l1_ratio else "l2",
        "fit_intercept": True,
        "max_iter": MANY_ITERATIONS,
        "random_state": 0,
    }

    def fit(tolerance: float, _jobs: int) -> Solution:
        model = LogisticRegression(dual=dual, n_jobs=jobs, tol=tolerance, **settings)
        model.fit(x, y)
        return Solution(model.coef_, np.ravel(model.intercept_), int(np.max(model.n_iter_)))

    return fit


def skglm(problem: Problem, layout: str) -> Fit:
    from skglm import SparseLogisticRegression

    x = problem.layout(layout)
    penalty = 1 / (problem.c * len(problem.y))

    def fit(tolerance: float, _jobs: int, rounds: int = 200) -> Solution:
        model = SparseLogisticRegression(penalty, problem.l1_ratio, tolerance, max_iter=rounds)
        model.fit(x, problem.y)
        return Solution(model.coef_, np.ravel(model.intercept_), int(model.n_iter_))

    # Compiles it once, here, and not in every process that times it.
    with warnings.catch_warnings(action="ignore"), thread_pools(1, 1):
        fit(1e-9, 1, rounds=1)
    return fit


def numpy_pass(x: Any, signs: Array, alpha: float, unknowns: Array) -> tuple[float, Array]:
    """The mean α-loss of weights and then an intercept, and its gradient, in the precision of x."""
    q = 1 - 1 / alpha
    margins = signs * (x @ unknowns[:-1].astype(x.dtype) + float(unknowns[-1]))
    log_loss = np.maximum(-margins, 0) + np.log1p(np.exp(-np.abs(margins)))
    power = np.exp(-q * log_loss)
    factors = signs * power * np.expm1(-log_loss) / len(signs)
    value = (1 - power.mean(dtype=np.float64)) / q if q else log_loss.mean(dtype=np.float64)
    return value, np.append(x.T @ factors, factors.sum())


def scipy_lbfgs(problem: Problem, layout: str) -> Fit:
    """Two-class α-loss as a careful NumPy user would write it."""
    x = problem.layout(layout)
    signs = (2 * problem.y - 1).astype(x.dtype)
    penalty = 1 / (problem.c * len(signs))

    def value_and_gradient(unknowns: Array) -> tuple[float, Array]:
        value, gradient = numpy_pass(x, signs, problem.alpha, unknowns)
        weights = np.append(unknowns[:-1], 0)
        return value + penalty / 2 * (weights @ weights), gradient + penalty * weights

    def fit(tolerance: float, _jobs: int) -> Solution:
        options = {"gtol": tolerance, "ftol": 0, "maxiter": MANY_ITERATIONS}
        start = np.zeros(x.shape[1] + 1)
        end = optimize.minimize(
            value_and_gradient, start, jac=True, method="L-BFGS-B", options=options
        )
        return Solution(end.x[:-1], end.x[-1:], end.nfev)

    return fit


def linfa(session: Session, problem: Problem) -> list[Peer[Solution]]:
    """linfa-logistic, which takes dense rows only."""
    return [
        Peer("linfa-logistic", layout, partial(_linfa, session, problem, layout), 1e-1)
        for layout in ("rows float64", "rows float32")
    ]


def _linfa(session: Session, problem: Problem, layout: str) -> Fit:
    manifest, target = ROOT / "xtask/bench/linfa/Cargo.toml", ROOT / "target/bench/linfa"
    built = session.build(
        "--release", "-q", f"--manifest-path={manifest}", f"--target-dir={target}"
    )
    x, y = problem.layout(layout), problem.y.astype(np.uintp)
    train: Any = ctypes.CDLL(str(built))[f"fit_{x.dtype}"]
    train.argtypes = [ctypes.c_void_p] * 3 + [ctypes.c_size_t] * 3 + [ctypes.c_double] * 2

    def fit(tolerance: float, _jobs: int) -> Solution:
        # A fit that fails leaves these zeros, which do not pass.
        model = np.zeros((problem.outputs, x.shape[1] + 1))
        pointers = (array.ctypes.data for array in (x, y, model))
        train(*pointers, *x.shape, problem.outputs, 1 / problem.c, tolerance)
        return Solution(model[:, :-1], model[:, -1], 0)

    return fit
