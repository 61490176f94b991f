"""Test accuracy, log-loss and the audit's F1 when training labels are flipped."""

from functools import cache, partial

from ..accuracy import results
from ..accuracy.flips import BY_FEATURES, NOISES, Noise
from ..accuracy.ours import run_ours
from ..accuracy.peers import PACKAGES, Tuned, run_peers, tune
from ..accuracy.results import Setting
from ..accuracy.sets import SETS, DataSet, Split
from ..accuracy.trial import Marks, Trial
from ..session import Session
from ..timing import thread_pools


def measure(session: Session, data: DataSet) -> list[Setting]:
    @cache
    def split(seed: int) -> Split:
        return data.split(session.data, seed)

    @cache
    def ceiling(seed: int) -> Tuned:
        return tune(data.kind, split(seed).x, split(seed).y)

    def marks(noise: Noise, seed: int) -> dict[str, Marks]:
        split_seed = 0 if data.same_split else seed
        trial = Trial(data.kind, split(split_seed), *noise.apply(split(split_seed), seed))
        transitions = noise.transitions(trial.test_chances.shape[1])
        peers = session.cached(
            ("accuracy", data.name, noise.name, seed),
            lambda: run_peers(trial, ceiling(split_seed), transitions),
        )
        return peers if session.prepare else peers | run_ours(trial)

    return [
        Setting([marks(noise, seed) for seed in range(data.seeds)], data, noise) for noise in NOISES
    ]


def run(session: Session) -> None:
    with thread_pools(numpy=1):
        measured = session.each({data.name: partial(measure, session, data) for data in SETS})
    if session.prepare:
        return
    settings = [setting for own in measured.values() for setting in own]
    by_features = [each for each in settings if each.noise == BY_FEATURES]
    others = [each for each in settings if each.noise != BY_FEATURES]
    for name, header, rows in (
        ("gains", results.GAINS, results.gains(settings)),
        ("harm", results.HARM, results.harm(settings)),
        ("false-alarms", results.FALSE_ALARMS, results.false_alarms(settings)),
        ("by-features", results.ACCURACIES, results.accuracies(by_features)),
        ("settings", results.ACCURACIES, results.accuracies(others)),
    ):
        session.table(f"accuracy-{name}", header, rows, PACKAGES)
