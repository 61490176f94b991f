"""Rankers beside scikit-learn on explicit pairs, and beside LightGBM on LETOR."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import lightgbm
import numpy as np
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import ndcg_score
from sklearn.svm import LinearSVC

from alphaloss import AlphaRanker, RankBoost

from .. import synthetic
from ..data import Array, Data, flip
from ..logistic.problem import Problem, Solution
from ..machine import resident
from ..race import BLAS, EVERY_POOL, Result
from ..session import Session
from ..tables import milliseconds
from ..timing import THREADS, forked, thread_pools, timed
from .contest import PLAIN, contest, estimator, solution

Scorer = Callable[[Array], Array]

SEEDS = 5
WRONG_SHARES = (0, 0.2, 0.4)
LOSSES: dict[str, Callable[[Array], Array]] = {
    "logistic": lambda margins: np.logaddexp(0, -margins),
    "hinge": lambda margins: (1 - margins).clip(0),
    "squared-hinge": lambda margins: (1 - margins).clip(0) ** 2,
}


class Graded(NamedTuple):
    x: Array
    grades: Array
    queries: Array

    def members(self) -> list[Array]:
        return [np.flatnonzero(self.queries == query) for query in np.unique(self.queries)]

    def differences(self) -> Problem:
        """Every pair as a row, with every other one turned round to make two classes."""
        pairs = [
            rows[np.argwhere(self.grades[rows, None] > self.grades[rows])]
            for rows in self.members()
        ]
        higher, lower = np.concatenate(pairs).T
        labels = np.arange(len(higher)) % 2
        signs = (2 * labels - 1).astype(self.x.dtype)
        return Problem((self.x[higher] - self.x[lower]) * signs[:, None], labels)

    def ndcg(self, scorer: Scorer) -> Array:
        """NDCG@10 of each query that has a relevant row, by scikit-learn."""
        gains, scores = 2.0**self.grades - 1, scorer(self.x)
        judged = (rows for rows in self.members() if gains[rows].any())
        return np.array([ndcg_score([gains[rows]], [scores[rows]], k=10) for rows in judged])


def letor(data: Data, file: str = "train.txt.gz") -> Graded:
    path = str(data.path(f"mq2008/{file}"))
    x, grades, queries = load_svmlight_file(path, n_features=46, query_id=True)
    return Graded(x.toarray(), grades.astype(np.int64), queries)


def one_query(real_valued: bool, _: Data) -> Graded:
    x, labels = synthetic.dense(800 if real_valued else 1200, 20)
    noise = np.random.default_rng(0).standard_normal(len(x))
    return Graded(x, x.sum(axis=1) + 3 * noise if real_valued else labels, np.zeros(len(x), int))


def race(session: Session, make: Callable[[Data], Graded], loss: str) -> list[str]:
    graded = make(session.data)
    pairs = graded.differences()
    if loss == "logistic":
        models = {
            solver: LogisticRegression(solver=solver, fit_intercept=False, max_iter=10_000)
            for solver in ("newton-cholesky", "lbfgs")
        }
        layouts = ["rows float64", "rows float32"]
    else:
        settings = {"fit_intercept": False, "max_iter": 10**5, "random_state": 0}
        svm = LinearSVC(loss=loss.replace("-", "_"), dual=loss == "hinge", **settings)
        models, layouts = {"`LinearSVC`": svm}, ["rows float64"]
    peers = [
        estimator(f"scikit-learn {name}", model, pairs, layout, (BLAS, EVERY_POOL))
        for name, model in models.items()
        for layout in layouts
    ]

    def objective(model: Solution) -> float:
        weights = model.weights[0]
        margins = (2 * pairs.y - 1) * (pairs.x @ weights)
        return float(LOSSES[loss](margins).sum() + weights @ weights / 2)

    def ours() -> Solution:
        return solution(AlphaRanker(loss=loss, **PLAIN).fit(*graded))

    return contest(session, (pairs.key, "pairs", loss), ours, peers, objective)


def growth(model: Any, rows: int) -> list[str]:
    """The time and added memory of one query in which every row has a grade of its own."""
    x, _ = synthetic.dense(rows, 10)
    grades = x.sum(axis=1) + np.random.default_rng(0).standard_normal(rows)

    def measure() -> list[str]:
        before = resident("VmRSS")
        seconds, _ = timed(partial(model.fit, x, grades))
        return [milliseconds(seconds), f"{(resident('VmHWM') - before) / 1e6:.0f}"]

    return forked(measure) or []


def pairwise_baseline(train: Graded, validation: Graded) -> Scorer:
    """Logistic regression on explicit pairs, at the C of the best validation NDCG@10."""
    pairs = train.differences()
    model = partial(LogisticRegression, solver="newton-cholesky", fit_intercept=False)
    fits = (model(C=10.0**power).fit(pairs.x, pairs.y) for power in range(-4, 3))
    best = max(fits, key=lambda fit: validation.ndcg(fit.decision_function).mean())
    return lambda x: np.asarray(best.decision_function(x))


def lambdarank(train: Graded, validation: Graded) -> Scorer:
    """LightGBM's defaults, stopped by the validation NDCG@10."""

    def dataset(graded: Graded) -> lightgbm.Dataset:
        members = graded.members()
        rows = np.concatenate(members)
        return lightgbm.Dataset(graded.x[rows], graded.grades[rows], group=list(map(len, members)))

    settings = {"objective": "lambdarank", "eval_at": [10], "num_threads": 1, "verbose": -1}
    stop = lightgbm.early_stopping(50, verbose=False)
    model = lightgbm.train(settings, dataset(train), 1000, [dataset(validation)], callbacks=[stop])
    return lambda x: np.asarray(model.predict(x))


def tuned(model: Any, train: Graded, validation: Graded) -> Scorer:
    """Our rankers tune by folds, so they take the validation queries as more training queries."""
    model.fit(*map(np.concatenate, zip(train, validation, strict=True)))
    return lambda x: np.asarray(model.predict(x))


def quality(session: Session) -> list[list[str]]:
    train, validation, test = (
        letor(session.data, file) for file in ("train.txt.gz", "vali.txt", "test.txt")
    )
    ranker = partial(AlphaRanker, n_jobs=THREADS)
    peers = {"scikit-learn on pairs": pairwise_baseline, "LightGBM lambdarank": lambdarank}
    ours = {
        "Default (pairwise α-loss)": ranker(),
        "RankNet (α = 1)": ranker(alpha=1),
        "Pairwise α-loss, α = 4": ranker(alpha=4),
        "RankSVM (hinge)": ranker(loss="hinge"),
        "RankBoost": RankBoost(n_jobs=THREADS),
    }

    def measure(fit: Callable[[Graded, Graded], Scorer]) -> list[Array]:
        """NDCG@10 by query for each share of wrong grades, as a mean over the seeds."""

        def once(rate: float, seed: int) -> Array:
            spoilt = (
                part._replace(grades=flip(part.grades, rate, 2 * seed + index))
                for index, part in enumerate((train, validation))
            )
            with thread_pools(1, 1):
                return test.ndcg(fit(*spoilt))

        return [
            np.mean([once(rate, seed) for seed in range(SEEDS if rate else 1)], axis=0)
            for rate in WRONG_SHARES
        ]

    found = {
        name: session.cached(("mq2008", name, SEEDS), partial(measure, fit))
        for name, fit in peers.items()
    } | {name: measure(partial(tuned, model)) for name, model in ours.items()}

    def cells(own: Array, baseline: Array) -> list[str]:
        gains = own - baseline
        error = gains.std(ddof=1) / np.sqrt(len(gains))
        beside = [f"{gains.mean():+.4f}", f"{error:.4f}"] if error else ["-", "-"]
        return [f"{own.mean():.4f}", *beside]

    baseline = found["scikit-learn on pairs"]
    return [
        [f"{rate:.0%}", name, *cells(each[at], baseline[at])]
        for at, rate in enumerate(WRONG_SHARES)
        for name, each in found.items()
    ]


def run(session: Session) -> None:
    bipartite, real_valued = partial(one_query, False), partial(one_query, True)
    rows = session.each(
        {
            "RankNet, MQ2008": partial(race, session, letor, "logistic"),
            "RankSVM, hinge, MQ2008": partial(race, session, letor, "hinge"),
            "RankSVM, squared hinge, MQ2008": partial(race, session, letor, "squared-hinge"),
            "RankNet, bipartite, 1,200 × 20": partial(race, session, bipartite, "logistic"),
            "RankSVM, squared hinge, real-valued, 800 × 20": partial(
                race, session, real_valued, "squared-hinge"
            ),
        }
    )
    header = ["Workload", *Result.HEADER]
    session.table("ranking", header, rows)

    models = {
        "RankNet": AlphaRanker(alpha=1, **PLAIN),
        "RankSVM, squared hinge": AlphaRanker(loss="squared-hinge", **PLAIN),
    }
    rows = session.each(
        {
            f"One query of {count:,} rows, {name}": partial(growth, model, count)
            for name, model in models.items()
            for count in (100_000, 1_000_000)
        }
    )
    header = ["Workload", "Time, ms", "Added memory, MB"]
    session.table("ranking-growth", header, rows, [])

    for table in session.each({"NDCG on LETOR": partial(quality, session)}).values():
        header = ["Wrong grades", "Ranker", "NDCG@10", "Beside scikit-learn", "Standard error"]
        session.table("ranking-letor", header, table, ["scikit-learn", "lightgbm"])
