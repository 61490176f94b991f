"""What α-loss adds to trees under flipped labels, with everything else held equal."""

from functools import partial
from typing import Any

import numpy as np

from alphaloss import AlphaTreeClassifier

from ..data import flip
from ..session import Session
from ..timing import THREADS, forked
from .sets import TABLES, Rows, split

ALPHAS, ROUNDS, SEEDS = (1, 3), (30, 100, 300), 2
SHAPE: dict[str, Any] = {"column_share": 0.35, "leaf_penalty": 100, "n_jobs": THREADS}


def accuracies(session: Session, rows: Rows) -> list[str]:
    def accuracy(alpha: float, rounds: int, seed: int) -> float:
        data = split(x, y, seed)
        model = AlphaTreeClassifier(alpha, rounds, **SHAPE).fit(data.x, flip(data.y, 0.2, seed))
        return 100 * model.score(data.test_x, data.test_y)

    def mean(alpha: float, rounds: int) -> float:
        return float(np.mean([accuracy(alpha, rounds, seed) for seed in range(SEEDS)]))

    x, y = rows(session.data)
    return forked(lambda: [f"{mean(alpha, rounds):.2f}" for rounds in ROUNDS for alpha in ALPHAS])


def run(session: Session) -> None:
    names = ("adult", "hr-attrition", "spambase", "small digits")
    found = session.each({name: partial(accuracies, session, TABLES[name]) for name in names})
    header = ["Data", *(f"{rounds} rounds, α = {alpha}" for rounds in ROUNDS for alpha in ALPHAS)]
    session.table("trees-alpha", header, found, peers=())
