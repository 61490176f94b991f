"""The automatic choice of model on real tables, with their own labels and with flipped ones."""

import warnings
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from cleanlab.classification import CleanLearning
from lightgbm import LGBMClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from alphaloss import AutoClassifier

from ..data import Array
from ..session import Session
from ..tables import milliseconds, ratio
from ..timing import THREADS, forked, thread_pools, timed
from .sets import TABLES, Rows, Split, split
from .speed import quickest

PACKAGES = ("scikit-learn", "lightgbm", "cleanlab")
# The share of the even and of the odd classes that is flipped.
FLIPS = {"20% and 20%": (0.2, 0.2), "5% and 35%": (0.05, 0.35)}
# Small tables are split again until about this many rows have been tested, or five times.
TEST_ROWS = 4000


def flipped(y: Array, rates: tuple[float, float], seed: int) -> Array:
    random, classes = np.random.default_rng(seed), y.max() + 1
    chosen = random.random(len(y)) < np.array(rates)[y % 2]
    return np.where(chosen, (y + random.integers(1, classes, len(y))) % classes, y)


def percent(model: Any, data: Split) -> float:
    return float(100 * np.mean(model.predict(data.test_x) == data.test_y))


def lightgbm() -> Any:
    return LGBMClassifier(n_jobs=THREADS, verbose=-1)


def clean_learning() -> Any:
    return CleanLearning(lightgbm(), seed=0, find_label_issues_kwargs={"n_jobs": 1})


def logistic(data: Split) -> float:
    both = pd.get_dummies(pd.concat([pd.DataFrame(data.x), pd.DataFrame(data.test_x)]))
    x, test_x = np.split(both.to_numpy(float), [len(data.y)])
    tuned = LogisticRegressionCV(Cs=np.logspace(-3, 2, 6), scoring="neg_log_loss", max_iter=200)
    with thread_pools(1, 1), warnings.catch_warnings(action="ignore"):
        model = make_pipeline(SimpleImputer(), StandardScaler(), tuned).fit(x, data.y)
    return percent(model, data._replace(test_x=test_x))


def peers(data: Split, seed: int) -> list[float]:
    """Logistic regression and LightGBM on the given labels, then cleanlab under each of `FLIPS`."""
    cleaned = (clean_learning().fit(data.x, flipped(data.y, of, seed)) for of in FLIPS.values())
    models = [lightgbm().fit(data.x, data.y), *cleaned]
    return [logistic(data), *(percent(model, data) for model in models)]


def ours(data: Split, seed: int) -> tuple[list[float], str]:
    """The default on the given labels, then `denoise` under each of `FLIPS`; and its kind."""
    clean = AutoClassifier(n_jobs=THREADS).fit(data.x, data.y)
    labels = (flipped(data.y, rates, seed) for rates in FLIPS.values())
    denoised = (AutoClassifier(denoise=True, n_jobs=THREADS).fit(data.x, y) for y in labels)
    return [percent(model, data) for model in [clean, *denoised]], clean.model_


def accuracies(session: Session, name: str, rows: Rows) -> list[object]:
    x, y = rows(session.data)
    own, theirs, kinds = [], [], []
    for seed in range(min(5, max(1, round(4 * TEST_ROWS / len(y))))):
        data = split(x, y, seed)
        run_peers = partial(forked, partial(peers, data, seed))
        theirs.append(session.cached(("choice", name, seed), run_peers))
        if not session.prepare:
            found, kind = forked(partial(ours, data, seed))
            own.append(found)
            kinds.append(kind)
    if session.prepare:
        return []
    (clean, *denoised), (linear, boosted, *cleaned) = np.mean(own, axis=0), np.mean(theirs, axis=0)
    pairs = (value for pair in zip(denoised, cleaned, strict=True) for value in pair)
    figures = (f"{value:.2f}" for value in (clean, linear, boosted, *pairs))
    return [f"{kinds.count('trees')} of {len(kinds)}", *figures]


def audits(session: Session, rows: Rows) -> list[object]:
    x, y = rows(session.data)

    def own() -> tuple[float, int]:
        model = AutoClassifier(n_jobs=THREADS)
        seconds = quickest(lambda: model.fit(x, y))
        assert model.audit_ is not None
        return seconds, int(model.audit_.flagged.sum())

    def peer() -> tuple[float, int]:
        lightgbm().fit(x[:200], y[:200])
        seconds, model = timed(lambda: clean_learning().fit(x, y))
        return seconds, int(model.get_label_issues()["is_label_issue"].sum())

    (seconds, flags), (peer_seconds, peer_flags) = forked(own), forked(peer)
    times = [milliseconds(seconds), milliseconds(peer_seconds), ratio(peer_seconds, seconds)]
    return [f"{len(y):,} × {x.shape[1]}", flags, peer_flags, *times]


def run(session: Session) -> None:
    found = session.each(
        {name: partial(accuracies, session, name, rows) for name, rows in TABLES.items()}
    )
    header = ["Data", "Trees chosen", "Ours", "Logistic", "LightGBM"]
    header += [f"{name}, {rates}" for rates in FLIPS for name in ("Ours", "cleanlab")]
    session.table("choice-accuracy", header, found, PACKAGES)
    if session.prepare or session.alone:
        return
    found = session.each({name: partial(audits, session, rows) for name, rows in TABLES.items()})
    header = ["Data", "Shape", "Our flags", "cleanlab's", "Ours, ms", "cleanlab, ms", "Ratio"]
    session.table("choice-audit", header, found, PACKAGES)
