"""The short tables of `docs/benchmarks.md`, which are computed from those of `docs/results.md`."""

import re
from collections.abc import Iterator
from statistics import fmean, median

from . import ROOT, tables

PAGE = ROOT / "docs/benchmarks.md"

# The table, the job and its peers. Workloads that the solver was tuned on would flatter it.
RACES = [
    ("automatic-speed", "Automatic linear fit with its audit", "One `CleanLearning` fit"),
    ("choice-audit", "Automatic choice of model with its audit", "`CleanLearning` on LightGBM"),
    ("trees-fit", "Fitting trees", "LightGBM, XGBoost"),
    ("trees-predict", "Predicting with trees", "LightGBM, XGBoost"),
    ("consensus-speed", "Consensus", "crowd-kit"),
    ("shapes", "Logistic regression", "scikit-learn, LIBLINEAR, Snap ML, skglm"),
    ("svm", "SVMs and least squares", "scikit-learn, LIBLINEAR"),
    ("boosting", "Boosted stumps", "scikit-learn, LightGBM"),
    ("ranking", "Linear rankers", "scikit-learn on pairs"),
    ("end-to-end", "The command, from file to file", "scikit-learn, LIBLINEAR"),
    ("reading", "Reading CSV", "polars, pandas, pyarrow"),
    ("latency", "Predicting one row", "scikit-learn"),
    ("dask-speed", "Logistic regression on Dask", "dask-ml"),
]

# The table, the measure, our column, the peer and its column.
MEASURES = [
    (
        "real-files",
        "Accuracy on published files, %",
        "alphaloss, %",
        "scikit-learn",
        "scikit-learn, %",
    ),
    ("choice-accuracy", "Accuracy on tables, %", "Ours", "LightGBM", "LightGBM"),
    (
        "real-unchecked",
        "Ranking real mistakes, average precision",
        "audit",
        "cleanlab",
        "Average precision: cleanlab",
    ),
    (
        "real-checked",
        "Labels mended by up to 200 checks",
        "audit",
        "cleanlab",
        "Labels mended: cleanlab",
    ),
    ("real-checked", "Accuracy after those checks, %", "`checked=`", "cleanlab", "cleanlab"),
    ("consensus", "Errors in a consensus, %", "Ours", "crowd-kit", "Dawid-Skene"),
    (
        "accuracy-false-alarms",
        "Rows flagged with none flipped",
        "By the audit",
        "cleanlab",
        "Flagged by cleanlab",
    ),
]
NUMBER = re.compile(r"-?[\d.]+")


def quality() -> Iterator[list[object]]:
    """Our mean and the peer's, over the data sets that have a figure for both."""
    for name, measure, ours, peer, theirs in MEASURES:
        if table := tables.published(name):
            every = zip(table.column(ours), table.column(theirs), strict=True)
            pairs = [pair for pair in every if all(map(NUMBER.fullmatch, pair))]
            own, other = map(mean, zip(*pairs, strict=True))
            link = f"[{measure}](results.md#{table.anchor})"
            yield [link, len(pairs), own, peer, other, table.version]


def races() -> Iterator[list[object]]:
    """The spread of each table's ratios. A run that has none shows as the least."""
    for name, job, peers in RACES:
        if not (table := tables.published(name)):
            continue
        cells = table.column("Ratio")
        failed = [cell for cell in cells if not cell.endswith("×")]
        ratios = [float(cell.removesuffix("×")) for cell in cells if cell not in failed]
        least, middle, most = (f"{pick(ratios):.3g}×" for pick in (min, median, max))
        link = f"[{job}](results.md#{table.anchor})"
        yield [link, peers, len(cells), failed[0] if failed else least, middle, most, table.version]


def flips() -> Iterator[list[object]]:
    """The header, then the mean over the data sets for each kind of flip."""
    settings, by_features = map(tables.published, ("accuracy-settings", "accuracy-by-features"))
    assert settings and by_features, "the accuracy suite has been published"
    yield [*settings.header[1:], "Version"]
    for table in (settings, by_features):
        for kind in dict.fromkeys(table.column("Flips")):
            columns = zip(*(row[2:] for row in table.rows if row[1] == kind), strict=True)
            yield [kind, *map(mean, columns), table.version]


def mean(cells: tuple[str, ...]) -> str:
    """To as many decimals as the cells have."""
    decimals = len(cells[0].partition(".")[2])
    return "–" if "–" in cells else f"{fmean(map(float, cells)):.{decimals}f}"


def publish() -> None:
    header = ["Measure", "Sets", "Ours", "Peer", "The peer's", "Version"]
    tables.publish("quality", tables.markdown(header, list(quality())) + "\n", PAGE)
    header = ["Job", "Peers", "Cases", "Least", "Median", "Most", "Version"]
    tables.publish("races", tables.markdown(header, list(races())) + "\n", PAGE)
    first, *rows = flips()
    tables.publish("flips", tables.markdown(list(map(str, first)), rows) + "\n", PAGE)


if __name__ == "__main__":
    publish()
