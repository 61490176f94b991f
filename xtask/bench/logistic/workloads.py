"""The problems that several suites time."""

from .. import synthetic
from ..data import Data
from .problem import Problem


def digits(data: Data) -> Problem:
    return Problem(*data.pair("mnist", 1, 7))


def zipf(_: Data, l1_ratio: float = 0.0) -> Problem:
    return Problem(*synthetic.words(200_000, 100_000, 50), l1_ratio=l1_ratio)


def stored(layout: str, rows: int, columns: int) -> Problem:
    """Generated rows that our side gets in this layout."""
    problem = Problem(*synthetic.dense(rows, columns))
    return Problem(problem.layout(layout), problem.y)
