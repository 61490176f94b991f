"""What an audit finds."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._inputs import Array, Floats


class Estimate(NamedTuple):
    """A figure with its 95% interval."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Audit:
    """Doubts about each label, in the order of the rows, from models that never saw the row."""

    p_wrong: Floats
    """The chance that the label is wrong; 0 or 1 for a checked row."""
    suggested: Array
    """The likeliest other class of a flagged row, and otherwise the given one."""
    flagged: NDArray[np.bool_]
    """Whether the label is more likely wrong than right."""
    summary: dict[str, Any]
    """Each class's flip rate with its interval, and how many flags are expected to be false."""
    checks: dict[str, Any] | None = None
    """What checked rows show. `random_needed` says how many more random ones the estimates need."""
    # The unchecked rows in the order to check them, and whether each is a random one.
    _queue: tuple[NDArray[np.int64], NDArray[np.bool_]] | None = field(default=None, repr=False)

    @property
    def n_wrong(self) -> Estimate | None:
        """How many labels as given are wrong, once enough rows from `next_rows` are checked."""
        return self._estimate("wrong")

    @property
    def accuracy(self) -> Estimate | None:
        """The model's accuracy on the true labels, from the same rows as `n_wrong`."""
        return self._estimate("accuracy")

    def next_rows(self, n: int) -> NDArray[np.int64]:
        """The positions of the `n` unchecked rows to check next: doubtful and random in turn.

        Keep `random_state` from one audit to the next, since it fixes the random ones.
        """
        return self._next(n)[0]

    def is_random(self, n: int) -> NDArray[np.bool_]:
        """Which of `next_rows(n)` are the random ones. Skipping those widens the intervals."""
        return self._next(n)[1]

    def _next(self, n: int) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        if self._queue is None:
            raise ValueError("rows to check come from alphaloss.audit(X, y), with X in memory")
        if n < 0:
            raise ValueError(f"n is {n}, but must be at least 0")
        rows, random = self._queue
        return rows[:n].copy(), random[:n].copy()

    def _estimate(self, name: str) -> Estimate | None:
        found = (self.checks or {}).get(name)
        return None if found is None else Estimate(found["value"], found["low"], found["high"])
