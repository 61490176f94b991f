"""The time of the automatic fit with its audit, with 20% of the labels flipped."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegressionCV

from alphaloss import AlphaClassifier

from ..accuracy.flips import Noise
from ..accuracy.peers import PACKAGES, USUAL_C, clean_learning
from ..accuracy.sets import SETS, DataSet, Split, encoded
from ..data import Data
from ..session import Session
from ..tables import milliseconds, ratio
from ..timing import THREADS, best_of, thread_pools, timed

# A peer that takes longer than this many seconds is timed once.
SLOW = 1.0


def intents(data: Data, _seed: int) -> Split:
    train, test = (pd.read_csv(data.path(f"banking77/{part}.csv")) for part in ("train", "test"))
    y, y_test = (np.unique(part["category"], return_inverse=True)[1] for part in (train, test))
    return encoded(train[["text"]], y, test[["text"]], y_test)


TIMED = [
    *(data for data in SETS if data.group != "Extra"),
    DataSet("banking77", "text", intents, 1, "Development"),
]


def peer_seconds(job: Callable[[], object]) -> float:
    with thread_pools():
        first, _ = timed(job)
        return first if first > SLOW else best_of(job, warm_up=False)[0]


def measure(session: Session, data: DataSet) -> list[object]:
    split = data.split(session.data, 0)
    x, (y, _) = split.x, Noise("all", 0.2).apply(split, 0)
    ours, _ = best_of(lambda: AlphaClassifier(n_jobs=THREADS).fit(x, y).audit_)
    cells: list[object] = [f"{x.shape[0]:,} × {x.shape[1]:,}", milliseconds(ours)]
    peers: list[Callable[[], object]] = [
        lambda: clean_learning(USUAL_C[data.kind]).fit(x, y),
        lambda: LogisticRegressionCV(scoring="neg_log_loss").fit(x, y),
    ]
    for job in peers:
        seconds = None if session.alone else peer_seconds(job)
        cells += [milliseconds(seconds), ratio(seconds, ours)] if seconds else ["–", "–"]
    return cells


def run(session: Session) -> None:
    if session.prepare:
        return
    rows = session.each({data.name: partial(measure, session, data) for data in TIMED})
    header = [
        "Data",
        "Shape",
        "Ours, ms",
        "cleanlab, ms",
        "Ratio",
        "LogisticRegressionCV, ms",
        "Ratio",
    ]
    session.table("automatic-speed", header, rows, PACKAGES)
