"""The data sets of the accuracy suite, split and encoded once for every contender."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from ..data import Data, unit_pixels

Labels = NDArray[np.int64]
Kind = Literal["pixels", "table", "text"]
# The held-out sets had no part in choosing the defaults.
Group = Literal["Development", "Held out", "Extra"]

LEFT_OUT = {"titanic": ["PassengerId", "Name", "Ticket", "Cabin"], "bank-weak": ["duration"]}


@dataclass(frozen=True)
class Split:
    """Features (dense or CSR, float32) and true labels."""

    x: Any
    y: Labels
    x_test: Any
    y_test: Labels


@dataclass(frozen=True)
class DataSet:
    """A named source of splits, one for each seed unless it has the `same_split` for all."""

    name: str
    kind: Kind
    split: Callable[[Data, int], Split]
    seeds: int
    group: Group
    same_split: bool = False


def pictures(
    collection: str, classes: tuple[int, ...], rows: int | None, data: Data, _seed: int
) -> Split:
    def part(pixels: Any, labels: Labels, limit: int | None = None) -> tuple[Any, Labels]:
        keep = np.flatnonzero(np.isin(labels, classes))[:limit]
        return unit_pixels(pixels[keep]), np.searchsorted(classes, labels[keep])

    return Split(*part(*data.images(collection), rows), *part(*data.images(collection, "test")))


@cache
def read_table(name: str, data: Data) -> tuple[pd.DataFrame, Labels]:
    match name:
        case "heart":
            x, labels = load_svmlight_file(str(data.path("heart_scale/heart_scale")))
            frame = pd.DataFrame(x.toarray()).rename(columns=str)
        case "bank-small" | "bank-weak":
            frame = pd.read_csv(data.path("bank-marketing/bank.csv"), sep=";")
            labels = frame.pop("y")
        case _:
            frame, labels = data.table(name)
    frame = frame.drop(columns=LEFT_OUT.get(name, []))
    if name == "sms-spam":
        frame.columns = ["text"]
    return frame, np.unique(np.asarray(labels), return_inverse=True)[1]


def encoder(frame: pd.DataFrame) -> Any:
    if list(frame.columns) == ["text"]:
        return make_column_transformer((TfidfVectorizer(), "text"), sparse_threshold=1)
    numbers = list(frame.select_dtypes("number").columns)
    return make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), numbers),
        remainder=OneHotEncoder(handle_unknown="ignore"),
        sparse_threshold=0,
    )


def encoded(train: pd.DataFrame, y: Labels, test: pd.DataFrame, y_test: Labels) -> Split:
    encode = encoder(train).fit(train)
    return Split(
        encode.transform(train).astype(np.float32),
        y,
        encode.transform(test).astype(np.float32),
        y_test,
    )


def table(name: str, rows: float, data: Data, seed: int) -> Split:
    """`rows` is the number or share of training rows. Up to 10,000 others are the test set."""
    frame, y = read_table(name, data)
    train, test, y, y_test = train_test_split(
        frame, y, train_size=rows, stratify=y, random_state=seed
    )
    return encoded(train, y, test[:10_000], y_test[:10_000])


def sentiment(data: Data) -> tuple[Split, dict[str, Labels]]:
    """The split with gold labels, and the crowd's labels of its training rows."""
    train, test = (
        pd.read_csv(data.path(f"sentiment-polarity/{part}.csv")) for part in ("train", "test")
    )

    def positive(column: pd.Series) -> Labels:
        return np.asarray(column == "pos", np.int64)

    split = encoded(
        train[["text"]], positive(train["gold"]), test[["text"]], positive(test["gold"])
    )
    return split, {name: positive(train[name]) for name in ("one_worker", "majority")}


def pair(collection: str, first: int, second: int, group: Group) -> DataSet:
    name = f"{collection.split('-')[0]}-{first}v{second}"
    split = partial(pictures, collection, (first, second), None)
    return DataSet(name, "pixels", split, 3, group, same_split=True)


def whole(name: str, seeds: int, group: Group = "Development", kind: Kind = "table") -> DataSet:
    return DataSet(name, kind, partial(table, name, 0.7), seeds, group)


ALL_DIGITS = partial(pictures, "mnist", tuple(range(10)), 10_000)

SETS = [
    pair("mnist", 1, 7, "Development"),
    pair("mnist", 3, 5, "Development"),
    pair("mnist", 4, 9, "Development"),
    DataSet("mnist-10", "pixels", ALL_DIGITS, 2, "Development", same_split=True),
    whole("adult", 3),
    whole("bank-marketing", 3),
    whole("penguins", 20),
    whole("sms-spam", 5, kind="text"),
    pair("fashion-mnist", 0, 6, "Held out"),
    pair("fashion-mnist", 2, 4, "Held out"),
    pair("fashion-mnist", 7, 9, "Held out"),
    whole("spambase", 5, "Held out"),
    whole("titanic", 20, "Held out"),
    whole("heart", 20, "Extra"),
    whole("bank-small", 5, "Extra"),
    DataSet("adult-300", "table", partial(table, "adult", 300), 20, "Extra"),
    DataSet("bank-weak-500", "table", partial(table, "bank-weak", 500), 20, "Extra"),
]
