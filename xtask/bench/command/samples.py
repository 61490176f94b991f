"""Seeded files of two classes, written once into the cache."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from .. import synthetic
from ..data import Array
from ..logistic.problem import Problem
from ..session import Session

DECIMALS = 6


@dataclass(frozen=True)
class Sample:
    """A file, and how to make its matrix and labels."""

    file: str
    make: Callable[[], tuple[Any, Array]]

    def problem(self) -> Problem:
        x, y = self.make()
        x = x.astype(np.float64)
        values = x.data if sparse.issparse(x) else x
        values.round(DECIMALS, out=values)
        return Problem(x, y)

    def path(self, session: Session) -> Path:
        return session.file(self.file, self._write)

    def _write(self, path: Path) -> None:
        problem = self.problem()
        if self.file.endswith(".svm"):
            dump_svmlight_file(problem.x, 2 * problem.y - 1, str(path), zero_based=False)
        else:
            frame = pl.DataFrame(problem.x).with_columns(label=problem.y)
            frame.write_csv(path, float_precision=DECIMALS)


def table(rows: int, columns: int) -> Sample:
    return Sample(f"table-{rows}x{columns}.csv", lambda: synthetic.dense(rows, columns))


def words(rows: int, columns: int) -> Sample:
    return Sample(f"words-{rows}x{columns}.svm", lambda: synthetic.words(rows, columns, 50))


TALL, WIDE, WORDS = table(210_000, 50), table(10_500, 1_000), words(130_000, 100_000)
SAMPLES = {
    "CSV, 1,000 × 30": table(1_000, 30),
    "CSV, 20,000 × 30": table(20_000, 30),
    "CSV, 210,000 × 50": TALL,
    "svmlight, 500 rows": words(500, 2_000),
    "svmlight, 10,000 rows": words(10_000, 20_000),
    "svmlight, 130,000 rows": WORDS,
}
