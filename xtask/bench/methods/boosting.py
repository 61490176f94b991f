"""Boosted stumps beside scikit-learn and LightGBM, and under flipped labels."""

from collections.abc import Callable
from functools import partial
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import train_test_split

from alphaloss import AlphaBoostClassifier

from .. import synthetic
from ..data import Array, Data, flip
from ..session import Session
from ..tables import milliseconds, ratio
from ..timing import THREADS, best_of, forked, timed

# Training rows, test rows, training labels, test labels.
Split = tuple[Array, Array, Array, Array]

ADABOOST_ROUNDS = 50
LIGHTGBM_ROUNDS = 200
SEEDS = 3


def digits(data: Data, first: int = 1, second: int = 7) -> Split:
    (x, y), test = data.pair("mnist", first, second), data.pair("mnist", first, second, "test")
    return x, test[0], y, test[1]


def split(x: Array, y: Array) -> Split:
    x, test_x, y, test_y = train_test_split(x, y, test_size=0.25, random_state=0)
    return x, test_x, y, test_y


def table(name: str, data: Data) -> Split:
    frame, labels = data.table(name)
    x = np.ascontiguousarray(pd.get_dummies(frame).to_numpy(np.float32))
    return split(x, np.unique(labels, return_inverse=True)[1])


def boost(method: str, rounds: int | None, x: Array, y: Array) -> Any:
    return AlphaBoostClassifier(method, rounds=rounds, n_jobs=THREADS).fit(x, y)


def percent(predicted: Array, labels: Array) -> float:
    return float(100 * np.mean(predicted == labels))


def adaboost(make: Callable[[Data], Split], session: Session) -> list[str]:
    x, test_x, y, test_y = make(session.data)
    peer = AdaBoostClassifier(n_estimators=ADABOOST_ROUNDS, random_state=0)
    peer_seconds, _ = timed(partial(peer.fit, x, y))
    seconds, ours = best_of(partial(boost, "adaboost", ADABOOST_ROUNDS, x, y))
    predictions = peer.predict(test_x), ours.predict(test_x)
    return row(predictions, test_y, peer_seconds, seconds)


def stumps(make: Callable[[Data], Split], session: Session) -> list[str]:
    x, test_x, y, test_y = make(session.data)
    settings = {"objective": "binary", "num_leaves": 2, "learning_rate": 1, "verbose": -1}

    def peer(layout: str) -> tuple[float, Array]:
        chosen = settings | {layout: True, "num_threads": THREADS}
        seconds, model = best_of(
            lambda: lightgbm.train(chosen, lightgbm.Dataset(x, y), LIGHTGBM_ROUNDS), warm_up=False
        )
        return seconds, np.asarray(model.predict(test_x)) > 0.5

    runs = (forked(partial(peer, layout)) for layout in ("force_row_wise", "force_col_wise"))
    peer_seconds, predicted = min(filter(None, runs), key=lambda run: run[0])
    seconds, ours = best_of(partial(boost, "logitboost", LIGHTGBM_ROUNDS, x, y))
    return row((predicted, ours.predict(test_x)), test_y, peer_seconds, seconds)


def row(predictions: tuple[Array, Array], labels: Array, peer: float, ours: float) -> list[str]:
    accuracies = (f"{percent(predicted, labels):.2f}" for predicted in predictions)
    times = map(milliseconds, (peer, ours))
    same = f"{percent(*predictions):.1f}"
    return [*accuracies, same, *times, ratio(peer, ours)]


def flipped(make: Callable[[Data], Split], session: Session) -> list[str]:
    x, test_x, y, test_y = make(session.data)

    def accuracies(method: str) -> Array:
        models = (boost(method, None, x, flip(y, 0.2, seed)) for seed in range(SEEDS))
        return np.array([percent(model.predict(test_x), test_y) for model in models])

    found = [accuracies(method) for method in ("adaboost", "logitboost", "alpha")]
    gains = found[2] - found[0]
    spread = (f"{gain:+.2f}" for gain in (gains.mean(), gains.min(), gains.max()))
    return [*(f"{each.mean():.2f}" for each in found), *spread]


def run(session: Session) -> None:
    sets: dict[str, Callable[[Data], Split]] = {
        "MNIST 1 v 7": digits,
        "adult": partial(table, "adult"),
        "spambase": partial(table, "spambase"),
    }
    tall = {"150,000 × 50": lambda _: split(*synthetic.dense(200_000, 50))}
    rows = session.each(
        {f"AdaBoost, {name}": partial(adaboost, make, session) for name, make in sets.items()}
        | {
            f"LogitBoost, {name}": partial(stumps, make, session)
            for name, make in (sets | tall).items()
        }
    )
    header = ["Workload", "Peer, %", "Ours, %", "Same class, %", "Peer, ms", "Ours, ms"]
    session.table("boosting", [*header, "Ratio"], rows, ["scikit-learn", "lightgbm"])

    sets["MNIST 3 v 5"] = partial(digits, first=3, second=5)
    rows = session.each(
        {f"{name}, 20% flipped": partial(flipped, make, session) for name, make in sets.items()}
    )
    header = ["Data", "AdaBoost", "LogitBoost", "α-loss boosting", "Gain over AdaBoost"]
    session.table("boosting-flips", [*header, "Least gain", "Most"], rows, [])
