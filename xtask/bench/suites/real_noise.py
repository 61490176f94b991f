"""Labels that people got wrong: crowd labels of sentences, and known errors in MNIST."""

import json
from functools import partial

import numpy as np
from cleanlab.rank import get_label_quality_scores

from alphaloss import audit

from ..accuracy.ours import run_ours
from ..accuracy.peers import PACKAGES, run_peers, tune
from ..accuracy.results import ACCURACIES, Row, Scores
from ..accuracy.sets import sentiment
from ..accuracy.trial import Trial
from ..data import Array, unit_pixels
from ..session import Session

TOP = 100


def crowd(session: Session, column: str) -> Row:
    split, labels = sentiment(session.data)
    given = labels[column]
    transitions = np.array(
        [np.bincount(given[split.y == k]) / np.sum(split.y == k) for k in (0, 1)]
    )
    trial = Trial("text", split, given, transitions[split.y_test])
    peers = session.cached(
        ("crowd", column), lambda: run_peers(trial, tune("text", split.x, split.y), transitions)
    )
    return [f"{np.mean(given != split.y):.1%}", *Scores([peers | run_ours(trial)]).cells()]


def known_errors(session: Session) -> Row:
    """Both sides rank the 10,000 test images by five-fold models of those images alone."""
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
    return [len(confirmed), found(-quality), found(audit(x, labels).p_wrong)]


def run(session: Session) -> None:
    rows = session.each(
        {name: partial(crowd, session, name) for name in ("one_worker", "majority")}
    )
    header = ["Labels", "Wrong", *ACCURACIES[2:]]
    session.table("crowd-labels", header, rows, PACKAGES)
    rows = session.each({"MNIST test set": partial(known_errors, session)})
    header = ["Data", "Confirmed errors", f"In cleanlab's top {TOP}", "In the audit's"]
    session.table("known-errors", header, rows, PACKAGES)
