"""Parameters that follow scikit-learn's conventions, in the terms of the Rust library."""

import json
import math
import multiprocessing
import os
from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np
from joblib import cpu_count
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state

from ._inputs import Array

# `numbers.Integral` takes a microsecond to test.
WHOLE = (int, np.integer)
MOST_FOLDS = 255
# Rust's fold for the rows that are never held out, which makes the folds follow time.
EARLIEST_FOLD = 255


def written(options: dict[str, Any]) -> str:
    """The JSON of the Rust `Options`."""
    return json.dumps({name: _plain(value) for name, value in options.items()})


def goal(given: Any) -> dict[str, Any] | None:
    """The Rust `Goal`."""
    if given is None:
        return None
    names = set(given) if isinstance(given, Mapping) else None
    if names not in ({"precision"}, {"recall"}, {"false_positive", "false_negative"}):
        raise ValueError(
            f'goal is {given!r}, but must be like {{"precision": 0.8}}, {{"recall": 0.9}} or the '
            'costs {"false_positive": 1, "false_negative": 20}'
        )
    numbers = {name: _plain(value) for name, value in given.items()}
    return numbers if len(numbers) == 1 else {"costs": numbers}


def is_splitter(cv: Any) -> bool:
    return not (cv is None or isinstance(cv, WHOLE))


def folds(cv: Any, x: Any, y: Array, groups: ArrayLike | None) -> NDArray[np.uint8]:
    """The fold of each row under a scikit-learn splitter or a list of splits."""
    splits = list(islice(check_cv(cv).split(x, y, groups), MOST_FOLDS + 1))
    fold_count(len(splits))
    times_held_out = np.bincount(np.concatenate([test for _, test in splits]), minlength=len(y))
    follows_time = not times_held_out.all()
    if follows_time:
        # Rust numbers these from the latest, and each trains on the higher ones.
        splits.sort(key=lambda split: -len(split[0]))
    fold_of_row = np.full(len(y), EARLIEST_FOLD, np.uint8)
    for fold, (_, test) in enumerate(splits):
        fold_of_row[test] = fold
    trains = np.greater if follows_time else np.not_equal
    if times_held_out.max() > 1 or not all(
        np.array_equal(np.sort(train), np.flatnonzero(trains(fold_of_row, fold)))
        for fold, (train, _) in enumerate(splits)
    ):
        raise ValueError(
            "cv must hold out every row exactly once and train on the rest, as KFold does, or "
            "train on all earlier rows, as TimeSeriesSplit does without gap or max_train_size"
        )
    return fold_of_row


def fold_count(count: int) -> int:
    if not 0 < count <= MOST_FOLDS:
        raise ValueError(f"cv must have from 2 to {MOST_FOLDS} folds")
    return count


def seed(random_state: Any) -> int:
    if not isinstance(random_state, WHOLE):
        return int(check_random_state(random_state).randint(2**31 - 1))
    if not 0 <= int(random_state) < 2**64:
        raise ValueError(f"random_state is {random_state}, but must be from 0 to 2**64 - 1")
    return int(random_state)


def threads(n_jobs: int | None) -> int | None:
    """`None` leaves it to rayon. Negative numbers count back from all the cores, as in joblib."""
    if n_jobs is None:
        return _share_of_a_worker() if multiprocessing.parent_process() else None
    if not isinstance(n_jobs, WHOLE) or n_jobs == 0:
        raise ValueError(f"n_jobs is {n_jobs!r}, but must be None or a whole number other than 0")
    return int(n_jobs) if n_jobs > 0 else max(1, cpu_count() + 1 + int(n_jobs))


def _share_of_a_worker() -> int | None:
    """joblib and Dask tell each worker process its share of the cores in OpenMP's variable."""
    share = os.environ.get("OMP_NUM_THREADS", "")
    return int(share) if share.isdecimal() and "RAYON_NUM_THREADS" not in os.environ else None


def _plain(value: object) -> object:
    """A value that JSON can hold."""
    if isinstance(value, np.generic):
        value = value.item()
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
