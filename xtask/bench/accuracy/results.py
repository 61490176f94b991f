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


def by(settings: Sequence[Setting], key: Callable[[Setting], str]) -> dict[str, list[Setting]]:
    found: dict[str, list[Setting]] = {}
    for setting in settings:
        found.setdefault(key(setting), []).append(setting)
    return found


def lost(settings: Sequence[Setting], ours: str, peer: str, what: str, least: float) -> Row:
    """Our summed shortfall and the peer's, wherever the peer's is at least `least`."""
    counted = [each for each in settings if each.shortfall(peer, what) >= least]
    if not counted:
        return ["–", "–"]
    sums = (sum(each.shortfall(who, what) for each in counted) for who in (ours, peer))
    return [f"{total:.{2 if what == 'f1' else 1}f}" for total in sums]


GAINS = [
    "Data",
    "Points lost: default",
    "scikit-learn",
    "Points lost: denoise",
    "cleanlab",
    "F1 lost: audit",
    "cleanlab",
]


def gains(settings: Sequence[Setting]) -> Iterator[Row]:
    def row(name: str, flipped: Sequence[Setting]) -> Row:
        return [
            name,
            *lost(flipped, "default", "scikit-learn", "accuracy", 1),
            *lost(flipped, "denoise", "cleanlab", "accuracy", 1),
            *lost(flipped, "default", "cleanlab", "f1", -np.inf),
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
    "Worst log-loss of true labels",
    "Worst accuracy: denoise − default",
]


def harm(settings: Sequence[Setting]) -> Iterator[Row]:
    modelled = [each for each in settings if each.noise != BY_FEATURES]
    for name, own in by(modelled, lambda each: each.data.name).items():
        ratios = (
            max(each.mean("default", what) / each.mean("scikit-learn", what) for each in own)
            for what in ("log_loss_given", "log_loss_true")
        )
        yield [
            name,
            len(own[0].seeds),
            f"{min(each.mean('default') - each.mean('scikit-learn') for each in own):+.1f}",
            *(f"{ratio - 1:+.1%}" for ratio in ratios),
            f"{min(each.mean('denoise') - each.mean('default') for each in own):+.1f}",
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
            yield [
                each.data.name,
                f"{theirs:.1f}",
                f"{ours:.1f}",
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
