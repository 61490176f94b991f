"""Sets labelled by crowds or rules, with their true labels, and what cleanlab makes of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from lightgbm import LGBMClassifier
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from ..data import Data
from .peers import tune
from .sets import Labels, encoded

# The training file and the column of given labels. The true ones are in `gold`.
SETS = {
    "agnews-crowd": ("real-noise/agnews-crowd/train.csv.gz", "label"),
    "defects-derby": ("real-noise/defects-derby/train.csv", "label"),
    "hausa-news": ("real-noise/hausa-news/train.csv", "label"),
    "income-crowd": ("real-noise/income-crowd/train.csv", "label"),
    "income-crowd, majority": ("real-noise/income-crowd/train.csv", "majority"),
    "music-genre": ("real-noise/music-genre/train.csv", "label"),
    "music-genre, majority": ("real-noise/music-genre/train.csv", "majority"),
    "sentiment-polarity": ("sentiment-polarity/train.csv", "one_worker"),
    "sentiment-polarity, majority": ("sentiment-polarity/train.csv", "majority"),
    "trec-rules": ("real-noise/trec-rules/train.csv", "label"),
    "weather-tweets": ("real-noise/weather-tweets/train.csv", "label"),
}
LABEL_COLUMNS = ["label", "one_worker", "majority", "gold"]
MOST_CHECKS = 200


@dataclass(frozen=True)
class RealSet:
    """A set without a test file has `None` for `test`."""

    x: pd.DataFrame
    given: Labels
    gold: Labels
    test: tuple[pd.DataFrame, Labels] | None

    @classmethod
    def read(cls, data: Data, name: str) -> "RealSet":
        file, column = SETS[name]
        train = pd.read_csv(path := data.path(file))
        classes, gold = np.unique(train["gold"], return_inverse=True)
        x, test = train.drop(columns=LABEL_COLUMNS, errors="ignore"), None
        if path.with_name("test.csv").exists():
            rows = pd.read_csv(path.with_name("test.csv"))
            test = rows[x.columns], np.searchsorted(classes, rows["gold"])
        return cls(x, np.searchsorted(classes, train[column]), gold, test)

    @property
    def wrong(self) -> NDArray[np.bool_]:
        return np.asarray(self.given != self.gold)

    @property
    def checks(self) -> int:
        return min(MOST_CHECKS, len(self.given) // 5)


@dataclass(frozen=True)
class Peer:
    """cleanlab on one model. The accuracies are on the test rows, in percent."""

    out_of_fold: NDArray[np.float64]
    doubts: NDArray[np.float64]
    flagged: NDArray[np.bool_]
    # By checking its most doubtful rows.
    mended: int
    accuracy_mended: float
    accuracy_true: float


def run_cleanlab(real: RealSet) -> list[Peer]:
    """On words and on character n-grams for text, and on a linear model and trees for a table."""
    x_test, y_test = real.test or (real.x, real.gold)

    def peer(model: Any, out_of_fold: Any, x: Any, x_test: Any) -> Peer:
        def accuracy(labels: Labels) -> float:
            return 100 * float(clone(model).fit(x, labels).score(x_test, y_test))

        doubts = -get_label_quality_scores(real.given, out_of_fold)
        top, mended = np.argsort(-doubts, kind="stable")[: real.checks], real.given.copy()
        mended[top] = real.gold[top]
        flagged = find_label_issues(real.given, out_of_fold, n_jobs=1)
        found = int(real.wrong[top].sum())
        return Peer(out_of_fold, doubts, flagged, found, accuracy(mended), accuracy(real.gold))

    def on_terms(**terms: Any) -> Peer:
        encode = TfidfVectorizer(min_df=2, sublinear_tf=True, dtype=np.float32, **terms)
        x = encode.fit_transform(real.x["text"])
        tuned = tune("text", x, real.given)
        return peer(tuned.model, tuned.out_of_fold, x, encode.transform(x_test["text"]))

    if "text" in real.x:
        return [on_terms(), on_terms(analyzer="char_wb", ngram_range=(3, 4), max_features=20_000)]
    split = encoded(real.x, real.given, x_test, y_test)
    tuned = tune("table", split.x, real.given)
    trees = LGBMClassifier(num_leaves=15, learning_rate=0.05, colsample_bytree=0.5, verbose=-1)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    of_trees = cross_val_predict(trees, split.x, real.given, cv=folds, method="predict_proba")
    return [
        peer(tuned.model, tuned.out_of_fold, split.x, split.x_test),
        peer(trees, of_trees, split.x, split.x_test),
    ]
