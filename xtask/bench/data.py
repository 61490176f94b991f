"""Real data sets, read with the peers' own tools so that no result rests on our readers."""

import csv
import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import ROOT

Array = NDArray[Any]
Collection = Literal["mnist", "fashion-mnist"]
Part = Literal["train", "test"]

SHIPPED = {"penguins/penguins.csv": "penguins.csv", "heart_scale/heart_scale": "heart_scale"}
DEBIAN = Path("/usr/share/datasets")

# The file, the label column and the options of `pandas.read_csv`.
TABLES: dict[str, tuple[str, str | int, dict[str, Any]]] = {
    "adult": (
        "adult/adult.data.gz",
        14,
        {"header": None, "skipinitialspace": True, "na_values": "?"},
    ),
    "bank-marketing": ("bank-marketing/bank-additional-full.csv.gz", "y", {"sep": ";"}),
    "credit-default": (
        "credit-default/credit-default.csv.gz",
        "default payment next month",
        {"header": 1},
    ),
    "hr-attrition": ("hr-attrition/HR_comma_sep.csv", "left", {}),
    "mammography": ("mammography/mammography.csv", 6, {"header": None}),
    "penguins": ("penguins/penguins.csv", "species", {}),
    "sms-spam": (
        "sms-spam/SMSSpamCollection",
        0,
        {"header": None, "sep": "\t", "quoting": csv.QUOTE_NONE},
    ),
    "spambase": ("spambase/spambase.data", 57, {"header": None}),
    "titanic": ("titanic/titanic.csv", "Survived", {}),
}


class MissingDataError(Exception):
    """A data set is not on this machine."""


@dataclass(frozen=True)
class Data:
    """The shipped files, the `--data` folder and Debian's data packages."""

    folder: Path | None

    def path(self, name: str) -> Path:
        """Finds a file by its place in the `--data` folder, such as `a9a/a9a.gz`."""
        places = [ROOT / "datasets" / SHIPPED.get(name, name), DEBIAN / name]
        for place in [*places, self.folder / name] if self.folder else places:
            if place.exists():
                return place
        raise MissingDataError(f"{name} is not in the --data folder")

    def images(self, collection: str, part: Part = "train") -> tuple[Array, Array]:
        """The pixels, as rows of 784 bytes, and the labels of `mnist` or `fashion-mnist`."""
        stem = f"{collection}/{'train' if part == 'train' else 't10k'}"
        pixels = gzip.decompress(self.path(f"{stem}-images-idx3-ubyte.gz").read_bytes())
        labels = gzip.decompress(self.path(f"{stem}-labels-idx1-ubyte.gz").read_bytes())
        return (
            np.frombuffer(pixels, np.uint8, offset=16).reshape(-1, 784),
            np.frombuffer(labels, np.uint8, offset=8).astype(np.int64),
        )

    def pair(
        self, collection: Collection, first: int, second: int, part: Part = "train"
    ) -> tuple[Array, Array]:
        """The pixels / 255 of two classes in float32, labelled 0 and 1."""
        shipped = collection == "mnist" and {first, second} == {1, 7}
        pixels, labels = self.images("mnist-1-7" if shipped else collection, part)
        rows = np.isin(labels, (first, second))
        return unit_pixels(pixels[rows]), (labels[rows] == second).astype(np.int64)

    def table(self, name: str) -> tuple[pd.DataFrame, Array]:
        """Every feature column and the labels of one of `TABLES`."""
        file, label, options = TABLES[name]
        frame = pd.read_csv(self.path(file), **options)
        labels = frame.pop(label).to_numpy()
        return frame.rename(columns=str), labels


def unit_pixels(pixels: Array) -> Array:
    """Bytes as float32 from 0 to 1."""
    return np.divide(pixels, 255, dtype=np.float32)


def flip(labels: Array, rate: float, seed: int) -> Array:
    """Moves each label 0, 1, ... to another class with chance `rate`."""
    random = np.random.default_rng(seed)
    classes = labels.max() + 1
    chosen = random.random(len(labels)) < rate
    return np.where(chosen, (labels + random.integers(1, classes, len(labels))) % classes, labels)
