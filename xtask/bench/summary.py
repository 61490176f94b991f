"""The short tables of `docs/benchmarks.md`, which are computed from those of `docs/results.md`."""

from collections.abc import Iterator
from statistics import fmean, median

from . import ROOT, tables

PAGE = ROOT / "docs/benchmarks.md"

# The table, the job and its peers. Workloads that the solver was tuned on would flatter it.
RACES = [
    ("automatic-speed", "Automatic linear fit with its audit", "One `CleanLearning` fit"),
    ("shapes", "Logistic regression", "scikit-learn, LIBLINEAR, Snap ML, skglm"),
    ("svm", "SVMs and least squares", "scikit-learn, LIBLINEAR"),
    ("boosting", "Boosted stumps", "scikit-learn, LightGBM"),
    ("ranking", "Linear rankers", "scikit-learn on pairs"),
    ("end-to-end", "The command, from file to file", "scikit-learn, LIBLINEAR"),
    ("reading", "Reading CSV", "polars, pandas, pyarrow"),
    ("latency", "Predicting one row", "scikit-learn"),
    ("dask-speed", "Logistic regression on Dask", "dask-ml"),
]


def races() -> Iterator[list[object]]:
    """The spread of each table's ratios. A run that has none shows as the least."""
    for name, job, peers in RACES:
        table = tables.published(name)
        cells = table.column("Ratio")
        failed = [cell for cell in cells if not cell.endswith("×")]
        ratios = [float(cell.removesuffix("×")) for cell in cells if cell not in failed]
        least, middle, most = (f"{pick(ratios):.3g}×" for pick in (min, median, max))
        link = f"[{job}](results.md#{table.anchor})"
        yield [link, peers, len(cells), failed[0] if failed else least, middle, most, table.version]


def flips() -> Iterator[list[object]]:
    """The header, then the mean over the data sets for each kind of flip."""
    settings, by_features = map(tables.published, ("accuracy-settings", "accuracy-by-features"))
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
    header = ["Job", "Peers", "Cases", "Least", "Median", "Most", "Version"]
    tables.publish("races", tables.markdown(header, list(races())) + "\n", PAGE)
    first, *rows = flips()
    tables.publish("flips", tables.markdown(list(map(str, first)), rows) + "\n", PAGE)


if __name__ == "__main__":
    publish()
