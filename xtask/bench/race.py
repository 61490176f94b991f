"""A fit beside its fastest peer at equal quality.

A search in processor time, which a busy machine hardly disturbs, finds the loosest tolerance at
which each peer passes. It is cached. Only the best few peers then run against the wall clock.
"""

import math
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from .session import Session, note
from .tables import milliseconds, ratio
from .timing import (
    THREADS,
    OutOfTimeError,
    best_of,
    cpu_limit,
    forked,
    joblib_backend,
    thread_pools,
    timed,
)

S = TypeVar("S")

PASSING_EXCESS = 1e-4
TOLERANCES = [float(f"{digit}e{power}") for power in range(1, -11, -1) for digit in (5, 2, 1)]
FINALISTS = 3
# A peer is dropped once it has taken this many times as long as the leader.
PATIENCE = 1.5
FIRST_PEER_SECONDS = 120.0


class Threads(NamedTuple):
    """The threads of NumPy's BLAS and of other pools, the peer's `n_jobs` and what runs them."""

    numpy: int = 1
    others: int = 1
    jobs: int = 1
    backend: str = "threading"


SERIAL, BLAS, EVERY_POOL = Threads(), Threads(THREADS), Threads(THREADS, THREADS)


@dataclass(frozen=True)
class Peer(Generic[S]):
    """One solver on one layout of the data."""

    solver: str
    layout: str
    # Converts the data, which is not timed, and gives `fit(tolerance, jobs)`.
    prepare: Callable[[], Callable[[float, int], S]]
    first_tolerance: float
    # The likeliest first. Only the winner tries the others.
    threads: Sequence[Threads] = (SERIAL,)

    @property
    def cores(self) -> int:
        return max(self.threads[0][:3])


@dataclass(frozen=True)
class Run(Generic[S]):
    """A timed solution, and its relative distance above the optimal objective."""

    name: str
    seconds: float
    excess: float
    solution: S


@dataclass(frozen=True)
class Result(Generic[S]):
    """Our run, and that of the fastest peer that passed."""

    ours: Run[S]
    peer: Run[S] | None

    HEADER = ("Fastest peer", "Peer, ms", "Ours, ms", "Excess", "Ratio")

    def cells(self) -> list[str]:
        """The cells under `HEADER`."""
        ours, peer = self.ours, self.peer
        return [
            *([peer.name, milliseconds(peer.seconds)] if peer else ["none", "-"]),
            milliseconds(ours.seconds),
            f"{ours.excess:.0e}",
            self.ratio(ours),
        ]

    def ratio(self, ours: Run[S]) -> str:
        """How many times faster than the peer a run of ours is."""
        if not ours.excess <= PASSING_EXCESS:
            return "not at the optimum"
        return ratio(self.peer.seconds, ours.seconds) if self.peer else "-"


def race(
    session: Session,
    key: object,
    ours: Callable[[], S],
    peers: Sequence[Peer[S]],
    excess: Callable[[S], float],
) -> Result[S] | None:
    """Times `ours` and the best of `peers`, listed likeliest first, on the problem named `key`.

    Gives `None` under `--prepare`.
    """
    finalists = [] if session.alone else _finalists(session, key, peers, excess)
    if session.prepare:
        return None
    best: Run[S] | None = None
    for peer, rung in finalists:
        if run := _contest(peer, rung, peer.threads[0], excess, best):
            best, winner = run, (peer, rung)
    if best:
        for threads in winner[0].threads[1:]:
            best = _contest(*winner, threads, excess, best) or best
    return Result(time_ours(ours, excess), best)


def time_ours(fit: Callable[[], S], excess: Callable[[S], float]) -> Run[S]:
    """Our side of a race, which like the peers runs in a process of its own."""
    seconds, solution = forked(lambda: best_of(fit))
    return Run("alphaloss", seconds, excess(solution), solution)


def _finalists(
    session: Session, key: object, peers: Sequence[Peer[S]], excess: Callable[[S], float]
) -> list[tuple[Peer[S], int]]:
    """The most promising peers, each with the position of its tolerance."""
    passed: list[tuple[float, Peer[S], int]] = []
    rung_of_solver: dict[str, int] = {}
    for peer in peers:
        limit = PATIENCE * passed[0][0] * peer.cores if passed else FIRST_PEER_SECONDS
        start = rung_of_solver.get(peer.solver, TOLERANCES.index(peer.first_tolerance))
        search = partial(_search, peer, start, limit + 0.2, excess)
        if found := session.cached((key, peer.solver, peer.layout), search):
            seconds, rung_of_solver[peer.solver] = found
            passed.append((seconds / peer.cores, peer, found[1]))
            passed.sort(key=lambda entry: entry[0])
    close = [(peer, rung) for seconds, peer, rung in passed if seconds <= 2.5 * passed[0][0]]
    return close[:FINALISTS]


def _search(
    peer: Peer[S], rung: int, limit: float, excess: Callable[[S], float]
) -> tuple[float, int] | None:
    """The processor time and position of the loosest tolerance that passes within `limit`."""
    fit = peer.prepare()

    def trial() -> tuple[float, S]:
        warnings.simplefilter("ignore")
        job = partial(fit, TOLERANCES[rung], 1)
        with thread_pools(1, 1):
            with cpu_limit(limit):
                seconds, solution = timed(job, time.process_time)
            # A short first call mostly measures lazy imports and page faults.
            if seconds < 0.1:
                seconds = min(timed(job, time.process_time)[0] for _ in range(2))
            # Under a limit, processor time moves in ticks of the scheduler.
            if seconds < 0.02:
                seconds = best_of(job, repeats=5)[0]
        return seconds, solution

    found, too_loose, tight_enough = None, -1, len(TOLERANCES)
    timeouts = failures = 0
    while too_loose + 1 < tight_enough and timeouts < 2:
        rung = min(max(rung, too_loose + 1), tight_enough - 1)
        try:
            seconds, solution = forked(trial)
        except OutOfTimeError:
            timeouts, tight_enough = timeouts + 1, rung
            rung = max(rung - 5, (too_loose + rung) // 2)
            continue
        gap = excess(solution)
        # The excess goes roughly as the square of the tolerance.
        rungs = min(6, int(1.5 * abs(math.log10(max(gap, 1e-12) / PASSING_EXCESS))))
        if gap <= PASSING_EXCESS:
            found, tight_enough = (seconds, rung), rung
            rung -= max(1, rungs)
        else:
            failures, too_loose = failures + 1, rung
            rung += max(failures, rungs)
    outcome = f"{milliseconds(found[0])} ms at {TOLERANCES[found[1]]:g}" if found else "out"
    note(f"  search: {peer.solver}, {peer.layout}: {outcome}")
    return found


def _contest(
    peer: Peer[S], rung: int, threads: Threads, excess: Callable[[S], float], best: Run[S] | None
) -> Run[S] | None:
    """The peer's run, if it passes and beats `best`."""
    fit = peer.prepare()
    to_beat = best.seconds if best else math.inf

    def measure(tolerance: float) -> tuple[float, S]:
        warnings.simplefilter("ignore")
        job = partial(fit, tolerance, threads.jobs)
        with thread_pools(threads.numpy, threads.others), joblib_backend(threads.backend):
            first = timed(job)
            start_up = 5.0 if threads.backend == "loky" else 0.1
            hopeless = first[0] > PATIENCE * to_beat + start_up
            return first if hopeless else best_of(job, warm_up=False)

    # Threads change the rounding, which can tip a peer that only just passed.
    for tolerance in TOLERANCES[rung : rung + 3]:
        seconds, solution = forked(partial(measure, tolerance))
        run = Run(f"{peer.solver}, {peer.layout}", seconds, excess(solution), solution)
        note(f"  {run.name}, {threads}: {milliseconds(run.seconds)} ms, excess {run.excess:.0e}")
        if run.seconds >= to_beat:
            break
        if run.excess <= PASSING_EXCESS:
            return run
    return None
