"""Every contender's marks in one setting, and the tables made of many settings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from .flips import BY_FEATURES, CLEAN, Noise
from .sets import DataSet, Group
from .trial import Marks

Row = list[object]

# With this many splits, a margin is missed only if it is missed by two standard errors.
MANY_SPLITS = 20


@dataclass(frozen=True)
class Scores:
    """Each contender's marks, for each seed."""

    seeds: list[dict[str, Marks]]

    def marks(self, who: str, what: str) -> NDArray[np.float64]:
        return np.array([seed[who][what] for seed in self.seeds])

    def mean(self, who: str, what: str = "accuracy") -> float:
        """For cleanlab, at whichever C turns out best for this very measure."""
        if who != "cleanlab":
            return float(self.marks(who, what).mean())
        means = [self.mean(name, what) for name in self.seeds[0] if name.startswith("cleanlab ")]
        return min(means) if what.startswith("flagged") else max(means)

    def shortfall(self, who: str, what: str = "accuracy") -> float:
        return self.mean("ceiling", what) - self.mean(who, what)

    def cells(self) -> Row:
        """The accuracies and F1 of `ACCURACIES`."""
        accuracy = [
            self.mean(who) for who in ("ceiling", "scikit-learn", "cleanlab", "default", "denoise")
        ]
        f1 = [self.mean(who, "f1") for who in ("ceiling", "cleanlab", "default")]
        return [
            *(f"{each:.1f}" for each in accuracy),
            *(f"{each:.2f}" if any(f1) else "–" for each in f1),
        ]


@dataclass(frozen=True)
class Setting(Scores):
    """The scores of one data set under one kind of noise."""

    data: DataSet
    noise: Noise

    def harms(self) -> Iterator[str]:
        """The no-harm margins that this setting misses."""

        def exceeds(excess: NDArray[np.float64]) -> bool:
            many = len(excess) >= MANY_SPLITS
            return bool(
                excess.mean() > (2 * excess.std(ddof=1) / len(excess) ** 0.5 if many else 0)
            )

        for worse, better, margin in (("default", "scikit-learn", 0.5), ("denoise", "default", 1)):
            loss = self.marks(better, "accuracy") - self.marks(worse, "accuracy")
            if exceeds(loss - margin):
                yield f"{self.noise.name}: {worse} {-loss.mean():+.1f}"
        for labels in ("given", "true"):
            ours, theirs = (
                self.marks(who, f"log_loss_{labels}") for who in ("default", "scikit-learn")
            )
            if exceeds(ours - 1.02 * theirs):
                rise = ours.mean() / theirs.mean() - 1
                yield f"{self.noise.name}: log-loss of {labels} labels {rise:+.1%}"


def by(settings: Sequence[Setting], key: Callable[[Setting], str]) -> dict[str, list[Setting]]:
    found: dict[str, list[Setting]] = {}
    for setting in settings:
        found.setdefault(key(setting), []).append(setting)
    return found


def lost(settings: Sequence[Setting], ours: str, peer: str, what: str, least: float) -> str:
    """Our summed shortfall and the peer's, wherever the peer's is at least `least`."""
    counted = [each for each in settings if each.shortfall(peer, what) >= least]
    if not counted:
        return "–"
    mine, theirs = (sum(each.shortfall(who, what) for each in counted) for who in (ours, peer))
    digits = 2 if what == "f1" else 1
    text = f"{mine:.{digits}f} / {theirs:.{digits}f}"
    if mine > theirs:
        return f"{text} (peer wins)"
    return f"{text} (over half)" if 2 * mine > theirs else text


GAINS = [
    "Data",
    "Points lost: default / scikit-learn",
    "Points lost: denoise / cleanlab",
    "F1 lost: audit / cleanlab",
]


def gains(settings: Sequence[Setting]) -> Iterator[Row]:
    def row(name: str, flipped: Sequence[Setting]) -> Row:
        return [
            name,
            lost(flipped, "default", "scikit-learn", "accuracy", 1),
            lost(flipped, "denoise", "cleanlab", "accuracy", 1),
            lost(flipped, "default", "cleanlab", "f1", -np.inf),
        ]

    flipped = [each for each in settings if each.noise not in (CLEAN, BY_FEATURES)]
    for group in get_args(Group):
        members = [each for each in flipped if each.data.group == group]
        yield from (
            row(name, own) for name, own in by(members, lambda each: each.data.name).items()
        )
        if members:
            yield row(f"**{group}, in all**", members)


HARM = [
    "Data",
    "Splits",
    "Worst accuracy: default − scikit-learn",
    "Worst log-loss",
    "Worst accuracy: denoise − default",
    "Margins missed",
]


def harm(settings: Sequence[Setting]) -> Iterator[Row]:
    modelled = [each for each in settings if each.noise != BY_FEATURES]
    for name, own in by(modelled, lambda each: each.data.name).items():
        ratio = max(
            each.mean("default", "log_loss_given") / each.mean("scikit-learn", "log_loss_given")
            for each in own
        )
        yield [
            name,
            len(own[0].seeds),
            f"{min(each.mean('default') - each.mean('scikit-learn') for each in own):+.1f}",
            f"{ratio - 1:+.1%}",
            f"{min(each.mean('denoise') - each.mean('default') for each in own):+.1f}",
            "; ".join(missed for each in own for missed in each.harms()) or "none",
        ]


FALSE_ALARMS = [
    "Untouched data",
    "Flagged by cleanlab",
    "By the audit",
    "Of those, in the rarest class",
]


def false_alarms(settings: Sequence[Setting]) -> Iterator[Row]:
    for each in settings:
        if each.noise == CLEAN:
            theirs, ours = each.mean("cleanlab", "flagged"), each.mean("default", "flagged")
            verdict = " (over a quarter)" if 4 * ours > theirs else ""
            yield [
                each.data.name,
                f"{theirs:.1f}",
                f"{ours:.1f}{verdict}",
                f"{each.mean('default', 'flagged_rare'):.1f}",
            ]


ACCURACIES = [
    "Data",
    "Flips",
    "Ceiling",
    "scikit-learn",
    "cleanlab",
    "Default",
    "Denoise",
    "F1: ceiling",
    "cleanlab",
    "audit",
]


def accuracies(settings: Sequence[Setting]) -> Iterator[Row]:
    return ([each.data.name, each.noise.name, *each.cells()] for each in settings)
