"""Several annotators: our consensus beside the majority, Dawid-Skene and cleanlab's CROWDLAB."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from cleanlab.multiannotator import get_label_quality_multiannotator
from crowdkit.aggregation import DawidSkene
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.preprocessing import scale

from alphaloss import consensus

from ..data import Array
from ..session import Session
from ..tables import milliseconds, ratio
from ..timing import best_of

PEERS = ("crowd-kit", "cleanlab")
REAL = {
    **{name: f"real-noise/votes/{name}" for name in ("bluebird", "dog", "product", "web")},
    **{name: f"real-noise/{name}" for name in ("income-crowd", "music-genre", "trec-rules")},
    "sentiment-polarity": "sentiment-polarity",
}
# Items, annotators and classes. Each item has five votes.
SIZES = [(20_000, 200, 5), (200_000, 200, 5), (200_000, 2_000, 5), (20_000, 200, 50)]


@dataclass
class Crowd:
    """`votes` has crowd-kit's columns. Classes are numbers, and -1 is an unknown truth."""

    votes: pd.DataFrame
    truth: Array
    features: pd.DataFrame | None = None

    def ours(self, x: Any = None) -> Any:
        return consensus(self.votes.task, self.votes.worker, self.votes.label, x)

    def dawid_skene(self) -> Array:
        return np.asarray(DawidSkene().fit_predict(self.votes).sort_index())

    def error(self, labels: Array) -> float:
        return 100 * float(np.mean((labels != self.truth)[self.truth >= 0]))


def real(session: Session, folder: str) -> Crowd:
    answers = pd.read_csv(session.data.path(f"{folder}/answers.csv"))
    labels, classes = pd.factorize(answers.label, sort=True)
    workers = pd.factorize(answers.worker)[0]
    votes = pd.DataFrame({"task": answers.row, "worker": workers, "label": labels})
    if "/votes/" in folder:
        gold = pd.read_csv(session.data.path(f"{folder}/gold.csv"), index_col="row").gold
        return Crowd(votes, classes.get_indexer(gold.reindex(range(votes.task.max() + 1))))
    table = pd.read_csv(session.data.path(f"{folder}/train.csv"))
    features = table.drop(columns=["label", "majority", "one_worker", "gold"], errors="ignore")
    return Crowd(votes, classes.get_indexer(table.gold), features)


def generated(items: int, annotators: int, classes: int) -> Crowd:
    random = np.random.default_rng(0)
    truth, task = random.integers(classes, size=items), np.arange(items).repeat(5)
    worker = (random.integers(annotators, size=items)[task] + np.arange(len(task)) % 5) % annotators
    knows = random.random(len(task)) < random.beta(4, 3, annotators)[worker]
    label = np.where(knows, truth[task], random.integers(classes, size=len(task)))
    return Crowd(pd.DataFrame({"task": task, "worker": worker, "label": label}), truth)


def crowdlab(crowd: Crowd, features: pd.DataFrame, majority: Array) -> float:
    """With the out-of-fold probabilities of logistic regression, at the C that turns out best."""
    if features.shape[1] == 1:
        x = TfidfVectorizer(ngram_range=(1, 2), min_df=2).fit_transform(features.iloc[:, 0])
    else:
        x = scale(pd.get_dummies(features).astype(float)) / np.sqrt(features.shape[1])
    table = crowd.votes.pivot(index="task", columns="worker", values="label").to_numpy(float)
    folds, errors = KFold(5, shuffle=True, random_state=0), []
    for c in (1, 10):
        model = LogisticRegression(C=c, max_iter=1000)
        chances = cross_val_predict(model, x, majority, cv=folds, method="predict_proba")
        found = get_label_quality_multiannotator(
            table, chances, return_detailed_quality=False, return_annotator_stats=False
        )
        errors.append(crowd.error(found["label_quality"].consensus_label.to_numpy(int)))
    return min(errors)


def accuracy(session: Session, folder: str) -> list[str]:
    crowd = real(session, folder)
    votes, known = crowd.votes, crowd.truth >= 0
    counts = pd.crosstab(votes.task, votes.label).to_numpy()
    top = counts == counts.max(axis=1, keepdims=True)
    credit = top[np.arange(len(top)), crowd.truth] / top.sum(axis=1)
    peer = session.cached(("Dawid-Skene", folder), crowd.dawid_skene)
    agreed = crowd.ours()
    errors = [100 * (1 - credit[known].mean()), crowd.error(peer), np.nan]
    errors += [crowd.error(agreed.labels), np.nan]
    if (features := crowd.features) is not None:
        majority = (counts + np.random.default_rng(0).random(counts.shape) / 2).argmax(axis=1)
        errors[2] = session.cached(
            ("CROWDLAB", folder), partial(crowdlab, crowd, features, majority)
        )
        agreed = crowd.ours(features)
        errors[4] = crowd.error(agreed.labels)

    judged = votes[known[votes.task]]
    right = (judged.label == crowd.truth[judged.task]).groupby(judged.worker).mean()
    ends = (
        pd.DataFrame(agreed.annotators).set_index("annotator").join(right.rename("true")).dropna()
    )
    covered = ends.true.between(ends.low - 1e-9, ends.high + 1e-9).mean()
    return [*("–" if np.isnan(error) else f"{error:.1f}" for error in errors), f"{covered:.0%}"]


def speed(session: Session, crowd: Crowd, with_peer: bool = True) -> list[str]:
    ours, _ = best_of(crowd.ours)
    row = [f"{len(crowd.votes):,}", milliseconds(ours)]
    if session.alone or not with_peer:
        return [*row, "–", "–"]
    peer, _ = best_of(crowd.dawid_skene, repeats=2, warm_up=False)
    return [*row, milliseconds(peer), ratio(peer, ours)]


def run(session: Session) -> None:
    rows = session.each({name: partial(accuracy, session, path) for name, path in REAL.items()})
    header = ["Data", "Majority", "Dawid-Skene", "CROWDLAB", "Ours", "With features", "Covered"]
    session.table("consensus", header, rows, PEERS)

    def on_real(folder: str) -> list[str]:
        return speed(session, real(session, folder))

    cases = {name: partial(on_real, path) for name, path in REAL.items()}
    cases["generated"] = partial(lambda size: speed(session, generated(*size)), SIZES[0])
    header = ["Data", "Votes", "Ours, ms", "Dawid-Skene, ms", "Ratio"]
    session.table("consensus-speed", header, session.each(cases), PEERS[:1])

    def on_generated(size: tuple[int, int, int]) -> list[str]:
        return speed(session, generated(*size), with_peer=False)[:2]

    name = "{:,} items, {:,} annotators, {} classes".format
    rows = session.each({name(*size): partial(on_generated, size) for size in SIZES})
    session.table("consensus-growth", header[:3], rows, ())
