"""A fit's memory beyond the caller's matrix, and what ten times the rows cost. Needs Linux."""

import ctypes
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from .. import limits
from ..logistic import ours
from ..logistic.problem import Problem
from ..logistic.workloads import stored
from ..machine import resident
from ..session import Session
from ..synthetic import dense, words
from ..tables import milliseconds
from ..timing import best_of, forked


def as_bytes(rows: int) -> Problem:
    x, y = dense(rows, 400)
    return Problem(np.clip(128 + 32 * x, 0, 255).astype(np.uint8), y, c=1e-3)


# Each makes a problem with that many rows.
CASES: dict[str, Callable[[int], Problem]] = {
    "Float32, 100 columns": partial(stored, "rows float32", columns=100),
    "Float32 in column order": partial(stored, "columns float32", columns=100),
    "Float64": partial(stored, "rows float64", columns=100),
    "Bytes, 400 columns": as_bytes,
    "10 classes, 100 columns": lambda rows: Problem(*dense(rows, 100, classes=10)),
    "CSR, 20,000 columns, 50 a row": lambda rows: Problem(*words(rows, 20_000, 50)),
    "The same CSR, L1": lambda rows: Problem(*words(rows, 20_000, 50), l1_ratio=1),
}
ROWS = 50_000


def cost(problem: Problem) -> tuple[float, int]:
    """The seconds of a fit, and how far it raises the resident memory of its process."""

    def measure() -> tuple[float, int]:
        # Starts the threads and loads the code, then gives back memory that the fit could reuse.
        ours.solve(Problem(problem.x[:2000], problem.y[:2000], l1_ratio=problem.l1_ratio))
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        before = resident("VmRSS")
        ours.solve(problem)
        added = resident("VmHWM") - before
        return best_of(lambda: ours.solve(problem), warm_up=False)[0], added

    return forked(measure)


def measure(make: Callable[[int], Problem]) -> list[object]:
    large = make(10 * ROWS)
    size = limits.matrix_bytes(large)
    small_seconds, small_added = cost(make(ROWS))
    seconds, added = cost(large)
    # Below a megabyte the figure is the allocator's noise.
    growth = max(added, 1e6) / max(small_added, 1e6)
    return [
        *(f"{amount / 1e6:.1f}" for amount in (size, added)),
        f"{added / size:.2f}",
        milliseconds(seconds),
        f"{seconds / small_seconds:.2f}",
        f"{growth:.2f}",
    ]


def run(session: Session) -> None:
    if session.prepare:
        return
    rows = session.each({name: partial(measure, make) for name, make in CASES.items()})
    header = [f"{10 * ROWS:,} rows", "Matrix, MB", "Added, MB", "Added / matrix", "ms"]
    header += [f"{what} / that of {ROWS:,} rows" for what in ("Time", "Memory")]
    session.table("memory", header, rows, peers=())
