"""Held-out accuracy of the command's defaults on public files exactly as they are published."""

import gzip
import io
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from ..command.program import Program
from ..data import TABLES, Array, unit_pixels
from ..session import Session

FOLDS = 5
CS = np.logspace(-3, 4, 8)


@dataclass(frozen=True)
class File:
    """A published file. Without a `test` file, its lines are split into folds `repeats` times."""

    path: str
    label: str | int | None = None
    # The options of `pandas.read_csv`, or `None` for svmlight.
    reading: dict[str, Any] | None = None
    test: str | None = None
    repeats: int = 1
    # What an analyst would tell scikit-learn. The command is told only the label.
    identifiers: Sequence[str] = ()
    text: Sequence[str | int] = ()
    test_reading: dict[str, Any] = field(default_factory=dict)


def table(name: str, **more: Any) -> File:
    return File(*TABLES[name], **more)


FILES = {
    "adult": table("adult", test="adult/adult.test", test_reading={"skiprows": 1}),
    "bank-marketing": table("bank-marketing"),
    "bank-marketing, small": File("bank-marketing/bank.csv", "y", {"sep": ";"}, repeats=2),
    "titanic": table("titanic", repeats=4, identifiers=("PassengerId", "Name", "Ticket")),
    "penguins": table("penguins", repeats=4),
    "penguins, raw": File(
        "penguins/penguins-raw.csv",
        "Species",
        {},
        repeats=4,
        identifiers=("Sample Number", "Individual ID"),
    ),
    "spambase": table("spambase", repeats=2),
    "sms-spam": table("sms-spam", text=(1,)),
    "a9a": File("a9a/a9a.gz", test="a9a/a9a.t"),
    "heart_scale": File("heart_scale/heart_scale", repeats=4),
}


def content(path: Path) -> bytes:
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def tuned_accuracy(train: Any, labels: Array, test: Any, truth: Array, cs: Array = CS) -> float:
    """Logistic regression with the C of the best cross-validated accuracy."""
    folds = StratifiedKFold(FOLDS if len(labels) < 50_000 else 3, shuffle=True, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        search = GridSearchCV(LogisticRegression(max_iter=300), {"C": cs}, cv=folds)
        return float(search.fit(train, labels).score(test, truth))


def peer_accuracy(file: File, train: Path, test: Path) -> float:
    if file.reading is None:
        x, labels = load_svmlight_file(io.BytesIO(content(train)))
        return tuned_accuracy(x, labels, *load_svmlight_file(str(test), n_features=x.shape[1]))
    frames = [
        pd.read_csv(train, **file.reading),
        pd.read_csv(test, **file.reading, **file.test_reading),
    ]
    labels, truth = (f.pop(file.label).astype(str).str.rstrip(".").to_numpy() for f in frames)
    known, unknown = (f.drop(columns=list(file.identifiers)).rename(columns=str) for f in frames)
    text = list(map(str, file.text))
    numbers = list(known.select_dtypes("number"))
    categories = [name for name in known if name not in numbers + text]
    encoder = make_column_transformer(
        (make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore"), categories),
        *((TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), name) for name in text),
    )
    known, unknown = (f.astype(dict.fromkeys(categories, object)) for f in (known, unknown))
    return tuned_accuracy(encoder.fit_transform(known), labels, encoder.transform(unknown), truth)


def splits(session: Session, file: File, scratch: Path) -> list[tuple[Path, Path]]:
    """Training and test files whose lines are those of the original, in their order."""
    path = session.data.path(file.path)
    if file.test:
        return [(path, session.data.path(file.test))]
    lines = content(path).splitlines(keepends=True)
    header = [lines.pop(0)] if file.reading is not None and "header" not in file.reading else []
    found = []
    for seed in range(file.repeats):
        for fold, parts in enumerate(KFold(FOLDS, shuffle=True, random_state=seed).split(lines)):
            pair = (scratch / f"train-{seed}-{fold}", scratch / f"test-{seed}-{fold}")
            for part, rows in zip(pair, parts, strict=True):
                part.write_bytes(b"".join(header + [lines[row] for row in rows]))
            found.append(pair)
    return found


def row(ours: Sequence[float], theirs: Sequence[float]) -> list[object]:
    gaps = 100 * (np.array(ours) - theirs)
    error = f"{gaps.std(ddof=1) / len(gaps) ** 0.5:.2f}" if len(gaps) > 1 else "-"
    accuracies = (f"{100 * np.mean(each):.2f}" for each in (theirs, ours))
    return [len(gaps), *accuracies, f"{gaps.mean():+.2f}", error]


def run(session: Session) -> None:
    program = Program(session.program())

    def accuracy(train: Sequence[object], test: Sequence[object]) -> float:
        program.run("train", *train, "-o", scratch / "model.json")
        return float(program.json("evaluate", scratch / "model.json", *test)["accuracy"])

    def published(file: File) -> list[object]:
        pairs = splits(session, file, scratch)
        theirs = session.cached(
            ("real file", file), lambda: [peer_accuracy(file, *p) for p in pairs]
        )
        label = file.label + 1 if isinstance(file.label, int) else file.label
        flags = ["--label", label] if label else []
        return row([accuracy([train, *flags], [test]) for train, test in pairs], theirs)

    def digits() -> list[object]:
        def peer() -> float:
            (x, y), (test, truth) = (
                session.data.images("mnist"),
                session.data.images("mnist", "test"),
            )
            return tuned_accuracy(
                unit_pixels(x), y, unit_pixels(test), truth, np.logspace(-2, 0, 3)
            )

        def files(part: str) -> list[object]:
            images, labels = (
                f"mnist/{part}-{name}-ubyte.gz" for name in ("images-idx3", "labels-idx1")
            )
            return [session.data.path(images), "--labels", session.data.path(labels)]

        return row(
            [accuracy(files("train"), files("t10k"))], [session.cached("real file MNIST", peer)]
        )

    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        cases: dict[str, Callable[[], list[object]]]
        cases = {name: partial(published, file) for name, file in FILES.items()}
        rows = session.each({**cases, "MNIST": digits})
    header = ["File", "Test sets", "scikit-learn, %", "alphaloss, %", "Difference, points"]
    session.table("real-files", [*header, "Standard error"], rows)
