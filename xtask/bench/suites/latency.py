"""Predicting one row from Python."""

import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

from sklearn.linear_model import LogisticRegression

from alphaloss import AlphaClassifier

from ..data import Array
from ..session import Session
from ..synthetic import dense, words
from ..tables import ratio

CALLS = 300
CASES: dict[str, Callable[[], tuple[Any, Array]]] = {
    "30 columns": lambda: dense(1000, 30),
    "784 columns": lambda: dense(1000, 784),
    "784 columns, 10 classes": lambda: dense(1000, 784, classes=10),
    "CSR, 50 of 100,000 columns": lambda: words(1000, 100_000, 50),
}


def measure(make: Callable[[], tuple[Any, Array]]) -> list[str]:
    x, y = make()
    models = LogisticRegression().fit(x, y), AlphaClassifier(alpha=1, C=1, scale=False).fit(x, y)
    cells = []
    for method in ("predict", "predict_proba"):
        calls = (partial(getattr(model, method), x[:1]) for model in models)
        theirs, ours = (min(timeit.repeat(call, number=CALLS, repeat=4)) / CALLS for call in calls)
        cells += [f"{theirs * 1e6:.1f}", f"{ours * 1e6:.1f}", ratio(theirs, ours)]
    return cells


def run(session: Session) -> None:
    if session.prepare:
        return
    rows = session.each({name: partial(measure, make) for name, make in CASES.items()})
    header = ["One row"]
    for method in ("predict", "predict_proba"):
        header += [f"`{method}`: scikit-learn, µs", "Ours, µs", "Ratio"]
    session.table("latency", header, rows)
