"""Fitting and predicting at equal rounds, leaves and rate, and the memory of a fit."""

import ctypes
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.metrics import log_loss
from xgboost import XGBClassifier

from alphaloss import AlphaTreeClassifier

from ..machine import resident
from ..session import Session
from ..tables import milliseconds, ratio
from ..timing import THREADS, best_of, forked, timed
from .sets import TABLES, Rows, Split, curved, digit_pair, split

LEAVES, RATE = 31, 0.1
# A fit that takes longer than this many seconds is timed once.
SLOW = 1.0

# The rows and the rounds.
CASES: dict[str, tuple[Rows, int]] = {
    **{name: (TABLES[name], 100) for name in ("spambase", "hr-attrition", "adult")},
    "MNIST 3 v 5": (digit_pair, 100),
    "Synthetic, small": (partial(curved, 5000, 30, 2), 100),
    "Synthetic, 7 classes": (partial(curved, 50_000, 30, 7), 100),
    "Synthetic, 26 classes": (partial(curved, 20_000, 16, 26), 100),
    "Synthetic, middling": (partial(curved, 200_000, 50, 2), 100),
    "Synthetic, tall": (partial(curved, 2_000_000, 28, 2), 40),
}


class Run(NamedTuple):
    fit: float
    predict: float
    log_loss: float
    added_bytes: int


def ours(rounds: int) -> Any:
    """With every column in every tree, as the peers have."""
    return AlphaTreeClassifier(1, rounds, LEAVES, RATE, column_share=1, n_jobs=THREADS)


def lightgbm(rounds: int) -> Any:
    shape: dict[str, Any] = {"num_leaves": LEAVES, "learning_rate": RATE}
    return LGBMClassifier(n_estimators=rounds, n_jobs=THREADS, verbose=-1, **shape)


def xgboost(rounds: int) -> Any:
    shape = {"max_leaves": LEAVES, "max_depth": 0, "grow_policy": "lossguide"}
    return XGBClassifier(
        n_estimators=rounds, learning_rate=RATE, n_jobs=THREADS, enable_categorical=True, **shape
    )


def quickest(job: Callable[[], object]) -> float:
    first, _ = timed(job)
    return first if first > SLOW else best_of(job, warm_up=False)[0]


def measure(model: Any, data: Split) -> Run:
    """In a process of its own, so that no idle thread of one library disturbs another."""

    def run() -> Run:
        # Loads the code, then gives back memory that the fit could reuse.
        clone(model).fit(data.x[:2000], data.y[:2000])
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        before = resident("VmRSS")
        fit = quickest(lambda: model.fit(data.x, data.y))
        added = resident("VmHWM") - before
        predict = quickest(lambda: model.predict_proba(data.test_x))
        return Run(fit, predict, log_loss(data.test_y, model.predict_proba(data.test_x)), added)

    return forked(run)


def race(session: Session, rows: Rows, rounds: int) -> tuple[list[object], list[Run]]:
    data = split(*rows(session.data))
    makers = [ours] if session.alone else [ours, lightgbm, xgboost]
    runs = [measure(make(rounds), data) for make in makers]
    return [data.shape, rounds], runs


def times(runs: list[Run], field: str) -> list[str]:
    own, *peers = seconds = [getattr(run, field) for run in runs]
    return [*map(milliseconds, seconds), ratio(min(peers, default=own), own)]


def run(session: Session) -> None:
    found = session.each({name: partial(race, session, *case) for name, case in CASES.items()})
    names = ["Ours"] if session.alone else ["Ours", "LightGBM", "XGBoost"]
    in_ms, packages = [f"{name}, ms" for name in names], ["lightgbm", "xgboost-cpu"]
    fits = {name: [*shape, *times(runs, "fit")] for name, (shape, runs) in found.items()}
    session.table("trees-fit", ["Data", "Shape", "Rounds", *in_ms, "Ratio"], fits, packages)

    predictions = {
        name: [*times(runs, "predict"), *(f"{run.log_loss:.4f}" for run in runs)]
        for name, (_, runs) in found.items()
    }
    header = ["Data", *in_ms, "Ratio", *(f"{name}, log-loss" for name in names)]
    session.table("trees-predict", header, predictions, packages)

    memory = {
        name: [shape[0], *(f"{run.added_bytes / 1e6:.0f}" for run in runs)]
        for name, (shape, runs) in found.items()
        if name in list(CASES)[-2:]
    }
    header = ["Data", "Shape", *(f"{name}, MB" for name in names)]
    session.table("trees-memory", header, memory, packages)
