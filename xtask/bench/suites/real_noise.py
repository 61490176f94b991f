"""Labels that people and rules got wrong, before and after some rows are checked."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from statistics import fmean

import numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.metrics import average_precision_score, f1_score

from alphaloss import Audit, AutoClassifier, audit

from ..accuracy.peers import tune
from ..accuracy.real import SETS, Peer, RealSet, run_cleanlab
from ..accuracy.results import Row
from ..data import Array, unit_pixels
from ..session import Session

PACKAGES = ("scikit-learn", "cleanlab", "lightgbm")
ROUNDS = 8
INTERVAL_SEEDS = 20
TOP = 100

UNCHECKED = [
    "Data",
    "Rows",
    "Wrong",
    "Average precision: cleanlab",
    "audit",
    "audit of the same probabilities",
    "F1: cleanlab",
    "audit",
]
CHECKED = [
    "Data",
    "Checked",
    "Labels mended: cleanlab",
    "audit",
    "Accuracy: true labels",
    "cleanlab",
    "`checked=`",
    "Intervals that cover",
    "Width",
]


def review(real: RealSet, run: Callable[..., Audit]) -> tuple[Audit, Audit, Array]:
    """The first audit, the one after the rows that it asked for were checked, and the checks."""
    checked = np.full(len(real.given), np.nan)
    first = found = run()
    for part in np.array_split(np.arange(real.checks), ROUNDS):
        rows = found.next_rows(len(part))
        checked[rows] = real.gold[rows]
        found = run(checked=checked)
    return first, found, checked


def intervals(real: RealSet, peer: Peer) -> Row:
    """The width is relative to Wilson's for as many rows, all drawn at random."""
    covered, widths, rows, wrong = 0, [], len(real.given), real.wrong.sum()
    for seed in range(INTERVAL_SEEDS):
        run = partial(audit, None, real.given, peer.out_of_fold, random_state=seed)
        _, low, high = review(real, run)[1].n_wrong or (0, 0, rows)
        covered += low <= wrong <= high
        widths.append((high - low) / rows)
    share, spread = wrong / rows, 1.96**2 * (1 - real.checks / rows) / real.checks
    plain = np.sqrt(4 * spread * share * (1 - share) + spread**2) / (1 + spread)
    return [f"{covered / INTERVAL_SEEDS:.0%}", f"{fmean(widths) / plain:.2f}"]


@dataclass(frozen=True)
class Outcome:
    unchecked: Row
    checked: Row


def measure(session: Session, name: str) -> Outcome:
    real = RealSet.read(session.data, name)
    peers = session.cached(("real", name), lambda: run_cleanlab(real))
    if session.prepare:
        return Outcome([], [])
    first, last, checked = review(real, partial(audit, real.x, real.given))
    precision = partial(average_precision_score, real.wrong)
    best = max(peers, key=lambda peer: precision(peer.doubts))
    scores = [
        *map(precision, (best.doubts, first.p_wrong)),
        precision(audit(None, real.given, best.out_of_fold).p_wrong),
        max(f1_score(real.wrong, peer.flagged) for peer in peers),
        f1_score(real.wrong, first.flagged),
    ]
    accuracies = ["–"] * 3
    if real.test:
        ours = 100 * AutoClassifier().fit(real.x, real.given, checked=checked).score(*real.test)
        true = max(peer.accuracy_true for peer in peers)
        theirs = max(peer.accuracy_mended for peer in peers)
        accuracies = [f"{each:.1f}" for each in (true, theirs, ours)]
    mended = real.wrong.sum() - np.sum(last.suggested != real.gold)
    return Outcome(
        [f"{len(real.given):,}", f"{real.wrong.mean():.0%}", *(f"{each:.2f}" for each in scores)],
        [real.checks, max(p.mended for p in peers), mended, *accuracies, *intervals(real, best)],
    )


def known_errors(session: Session) -> Row:
    """Both sides rank the 10,000 test images by five-fold linear models of those images alone."""
    votes = json.loads(session.data.path("mnist-label-errors/mnist_mturk.json").read_text())
    confirmed = [each["id"] for each in votes if each["mturk"]["given"] < 3]
    pixels, labels = session.data.images("mnist", "test")
    x = unit_pixels(pixels)

    def found(doubts: Array) -> int:
        top = np.argsort(-doubts, kind="stable")[:TOP]
        return int(np.isin(confirmed, top).sum())

    quality = session.cached(
        "known errors",
        lambda: get_label_quality_scores(labels, tune("pixels", x, labels).out_of_fold),
    )
    return [len(confirmed), found(-quality), found(audit(x, labels, model="linear").p_wrong)]


def run(session: Session) -> None:
    found = session.each({name: partial(measure, session, name) for name in SETS})
    session.table("real-unchecked", UNCHECKED, {n: o.unchecked for n, o in found.items()}, PACKAGES)
    session.table("real-checked", CHECKED, {n: o.checked for n, o in found.items()}, PACKAGES)
    rows = session.each({"MNIST test set": partial(known_errors, session)})
    header = ["Data", "Confirmed errors", f"In cleanlab's top {TOP}", "In the audit's"]
    session.table("known-errors", header, rows, PACKAGES)
