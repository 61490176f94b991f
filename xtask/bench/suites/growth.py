"""What ten times the rows, columns or classes cost the automatic fits. Needs Linux."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from alphaloss import AlphaRanker, AutoClassifier

from ..data import flip
from ..machine import resident
from ..session import Session
from ..synthetic import dense, topics
from ..tables import milliseconds
from ..timing import THREADS, forked, timed

Fit = Callable[[], object]


def classifier(x: Any, y: Any) -> Fit:
    return partial(AutoClassifier(n_jobs=THREADS).fit, x, flip(y, 0.1, 0))


def ranker(queries: int) -> Fit:
    x, grades = dense(40 * queries, 30, classes=4)
    return partial(AlphaRanker(n_jobs=THREADS).fit, x, grades, qid=np.arange(len(x)) // 40)


# Each makes a fit of the size in its name, times a factor on the first number.
CASES: dict[str, Callable[[int], Fit]] = {
    "10,000 texts of 2 topics": lambda times: classifier(*topics(10_000 * times, 2)),
    "5 topics in 5,000 texts": lambda times: classifier(*topics(5_000, 5 * times)),
    "20 topics in 10,000 texts": lambda times: classifier(*topics(10_000, 20 * times)),
    "5,000 rows of 200 columns": lambda times: classifier(*dense(5_000 * times, 200)),
    "200 columns of 5,000 rows": lambda times: classifier(*dense(5_000, 200 * times)),
    "500 queries of 40 rows, ranking": lambda times: ranker(500 * times),
}


def cost(make: Callable[[int], Fit], times: int) -> tuple[float, int]:
    """The seconds of one fit, and how far it raises the resident memory of its process."""
    fit = make(times)
    Path("/proc/self/clear_refs").write_text("5")
    before = resident("VmRSS")
    return timed(fit)[0], resident("VmHWM") - before


def measure(make: Callable[[int], Fit]) -> list[object]:
    small, large = (forked(partial(cost, make, times)) for times in (1, 10))
    times = [milliseconds(small[0]), milliseconds(large[0]), f"{large[0] / small[0]:.1f}"]
    sizes = [f"{each[1] / 1e6:.0f}" for each in (small, large)]
    return [*times, *sizes, f"{large[1] / small[1]:.1f}"]


def run(session: Session) -> None:
    if session.prepare:
        return
    rows = session.each({name: partial(measure, make) for name, make in CASES.items()})
    header = ["Data", "ms", "Ten times, ms", "Growth of time", "MB", "Ten times, MB", "Of memory"]
    session.table("growth", header, rows, peers=())
