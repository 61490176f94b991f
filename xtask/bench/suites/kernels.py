"""The loss-and-gradient pass: beside NumPy in float32, and against the limits of the machine."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.preprocessing import normalize

from alphaloss import _core

from .. import limits, synthetic
from ..data import Array, unit_pixels
from ..logistic.peers import numpy_pass
from ..logistic.problem import Problem
from ..logistic.workloads import zipf
from ..session import Session
from ..tables import milliseconds, ratio
from ..timing import THREADS, best_of, forked, thread_pools

# The α, learning rate and seed of each model.
Runs = list[tuple[float, float, int]]

STEPS = 16
ONE_MODEL: Runs = [(2.0, 1.0, 0)]
SWEEP: Runs = [(alpha, 1.0, seed) for alpha in (1, 1.1, 1.2, 1.5, 2) for seed in range(20)]


def descend(problem: Problem, runs: Runs, steps: int = STEPS) -> tuple[Array, float]:
    """Our models, each as weights and then intercept, and the seconds that the steps took."""
    models, seconds = _core.descend(problem.x, problem.ids, runs, steps, THREADS)
    return np.array([np.append(*model) for model in models]), seconds


def pass_seconds(problem: Problem, runs: Runs) -> float:
    """The mean time of a step, which is a pass and an update, in the best of four descents."""
    return forked(lambda: min(descend(problem, runs)[1] for _ in range(4))) / STEPS


def numpy_descent(problem: Problem, runs: Runs, starts: Array) -> Array:
    signs = (2 * problem.y - 1).astype(np.float32)
    models = starts.astype(np.float32)
    for model, (alpha, rate, _) in zip(models, runs, strict=True):
        for _ in range(STEPS):
            model -= rate * numpy_pass(problem.x, signs, alpha, model)[1]
    return models


def beside_numpy(session: Session, runs: Runs, as_bytes: bool = False) -> list[object]:
    x, y = session.data.pair("mnist", 1, 7)
    problem = Problem(normalize(x), y)
    seconds, (ends, _) = forked(lambda: best_of(lambda: descend(problem, runs)))
    per = STEPS if len(runs) == 1 else 1
    if per > 1:
        timed = Problem(session.data.images("mnist-1-7")[0], y) if as_bytes else problem
        seconds = pass_seconds(timed, runs) * STEPS
    if session.alone:
        return ["-", milliseconds(seconds / per), "-", "-"]
    starts = forked(lambda: descend(problem, runs, steps=0)[0])

    def peer() -> tuple[float, Array]:
        with thread_pools():
            return best_of(lambda: numpy_descent(problem, runs, starts))

    theirs, their_ends = forked(peer)
    difference = np.abs(ends - their_ends).max()
    faster = ratio(theirs, seconds) if difference < 1e-4 else "other weights"
    times = [milliseconds(theirs / per), milliseconds(seconds / per)]
    return [*times, "-" if as_bytes else f"{difference:.0e}", faster]


def against_limits(make: Callable[[], Problem], runs: Runs = ONE_MODEL) -> list[object]:
    problem = make()
    seconds = pass_seconds(problem, runs)
    size = limits.matrix_bytes(problem)
    rates = (
        size / seconds,
        limits.bandwidth(size),
        limits.operations(problem, len(runs)) / seconds,
    )
    share = limits.share(problem, seconds, len(runs))
    return [f"{size / 1e6:.0f}", milliseconds(seconds), *(f"{x / 1e9:.0f}" for x in rates), share]


def run(session: Session) -> None:
    if session.prepare:
        return
    rows = session.each(
        {
            "One loss-and-gradient pass, α = 2": partial(beside_numpy, session, ONE_MODEL),
            "The same, ours on the pixels as bytes": partial(
                beside_numpy, session, ONE_MODEL, as_bytes=True
            ),
            "Sweep of 100 models × 16 steps": partial(beside_numpy, session, SWEEP),
        }
    )
    header = ["MNIST 1 v 7", "NumPy, ms", "Ours, ms", "Weights differ by", "Ratio"]
    session.table("kernels", header, rows, peers=())

    def digits(layout: str) -> Callable[[], Problem]:
        def make() -> Problem:
            pixels, labels = session.data.images("mnist-1-7")
            x = pixels if layout == "rows uint8" else unit_pixels(pixels)
            return Problem(Problem(x, labels).layout(layout), (labels == 7).astype(np.int64))

        return make

    def generated(*shape: int, classes: int = 2) -> Callable[[], Problem]:
        return lambda: Problem(*synthetic.dense(shape[0], shape[1], classes=classes))

    layouts = ("rows float32", "columns float32", "rows float64", "rows uint8", "CSR float32")
    cases = {f"1 v 7, {layout}": partial(against_limits, digits(layout)) for layout in layouts}
    cases |= {
        "1 v 7, 100 models": partial(against_limits, digits("rows float32"), SWEEP),
        "1,000,000 × 50": partial(against_limits, generated(1_000_000, 50)),
        "2,000,000 × 3": partial(against_limits, generated(2_000_000, 3)),
        "10 classes, 60,000 × 784": partial(against_limits, generated(60_000, 784, classes=10)),
        "CSR, 200,000 × 100,000": partial(against_limits, partial(zipf, session.data)),
    }
    rows = session.each(cases)
    if rows:
        peak = f"GFLOP/s (GEMM: {limits.gemm_peak() / 1e9:.0f})"
        header = ["Pass", "MB", "ms", "GB/s", "Bandwidth at this size", peak, "Share"]
        session.table("limits", header, rows, peers=())
