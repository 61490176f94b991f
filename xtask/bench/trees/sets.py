"""Tables as a user of LightGBM would hold them: frames with categories and missing values."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.model_selection import train_test_split

from ..data import Array, Data

MOST_TEST_ROWS = 100_000
# Columns that name a row, or that are free text.
LEFT_OUT = ["ID", "PassengerId", "Name", "Ticket", "Cabin"]


class Split(NamedTuple):
    x: Any
    test_x: Any
    y: Array
    test_y: Array

    @property
    def shape(self) -> str:
        return f"{self.x.shape[0]:,} × {self.x.shape[1]:,}"


Rows = Callable[[Data], tuple[Any, Array]]


def split(x: Any, y: Array, seed: int = 0) -> Split:
    size = min(len(y) // 4, MOST_TEST_ROWS)
    return Split(*train_test_split(x, y, test_size=size, random_state=seed, stratify=y))


def table(name: str, data: Data) -> tuple[Any, Array]:
    """Without repeated rows, which would put copies of test rows among the training rows."""
    frame, labels = data.table(name)
    frame = frame.drop(columns=LEFT_OUT, errors="ignore")
    first = ~frame.duplicated().to_numpy()
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))
    return frame[first].reset_index(drop=True), np.unique(labels[first], return_inverse=True)[1]


def curved(rows: int, columns: int, classes: int, _: Data) -> tuple[Array, Array]:
    """Normal columns, with classes drawn from a small random network of a few columns a unit."""
    random = np.random.default_rng([rows, columns, classes])
    x = random.standard_normal((rows + min(rows // 3, MOST_TEST_ROWS), columns), np.float32)
    inner = random.standard_normal((columns, 16)) * (random.random((columns, 16)) < 4 / columns)
    units = np.tanh(x @ inner.astype(np.float32) + random.standard_normal(16, np.float32))
    scores = 1.5 * units @ random.standard_normal((16, classes), np.float32)
    return x, (scores - scores.mean(axis=0) + random.gumbel(size=scores.shape)).argmax(axis=1)


def digit_pair(data: Data) -> tuple[Array, Array]:
    return data.pair("mnist", 3, 5)


TABLES: dict[str, Rows] = {
    name: partial(table, name)
    for name in (
        "adult",
        "bank-marketing",
        "credit-default",
        "hr-attrition",
        "mammography",
        "penguins",
        "spambase",
        "titanic",
    )
} | {
    "breast cancer": lambda _: load_breast_cancer(return_X_y=True),
    "small digits": lambda _: load_digits(return_X_y=True),
}
