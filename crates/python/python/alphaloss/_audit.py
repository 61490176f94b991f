"""Finds the labels that are probably wrong."""

import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _inputs, _labels, _settings
from ._base import Seed, warn
from ._classifiers import AlphaClassifier, Classifier
from ._inputs import Array, Floats
from ._issues import Audit
from ._trees import AlphaTreeClassifier, AutoClassifier


def audit(
    X: Any,
    y: ArrayLike,
    pred_probs: Any = None,
    checked: ArrayLike | None = None,
    random_state: Seed = 0,
    *,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    **parameters: Any,
) -> Audit:
    """Finds the labels that are probably wrong, and learns from rows that someone has checked.

    Parameters
    ----------
    X : the features, or None with `pred_probs`
    y : the labels as given
    pred_probs : any model's out-of-fold probabilities, in place of ours
        A column for each class, in sorted order; a data frame's may be named for the classes.
    checked : for each row its true class, or None or NaN if nobody has looked
        Fill it in also where the label was right.
    random_state : fixes the folds and the random rows; keep it from one round of checks to the next
    parameters : those of `AutoClassifier`, `AlphaClassifier` or `AlphaTreeClassifier`

    Examples
    --------
    >>> x = [[row] for row in range(200)]
    >>> truth = np.arange(200) >= 100
    >>> y, checked = truth ^ (np.arange(200) % 20 == 5), np.full(200, None)
    >>> rows = audit(x, y).next_rows(60)
    >>> checked[rows] = truth[rows]
    >>> _, low, high = audit(x, y, checked=checked).n_wrong
    >>> low <= 10 <= high
    True
    """
    classifier = _classifier(parameters | {"random_state": random_state})
    if _inputs.is_dask(X):
        if pred_probs is not None:
            raise ValueError("pred_probs cannot be used on Dask; pass None or X.compute() as X")
        found = classifier._fit(X, y, sample_weight, groups, checked, audit=True).audit_
        assert found is not None, "a fit that cannot cross-validate fails"
        return found
    if X is None and pred_probs is None:
        raise ValueError("X is None, so pred_probs must give a model's out-of-fold probabilities")

    indexed = y if X is None else X
    _inputs.check_indexes(indexed, pred_probs=pred_probs)
    classes, ids, rows = classifier._rows(indexed, y, sample_weight, groups, checked)
    chances = None if pred_probs is None else _probabilities(pred_probs, classes, len(ids))
    data, _, roles, rows = (
        (None, None, {}, rows) if X is None else classifier._data(X, ids, rows, groups)
    )
    options = classifier._written(
        classifier._shared_options() | {"classify": _labels.are_names(classes)}
    )
    audited = _core.audit(data, rows, options, roles, _settings.threads(classifier.n_jobs), chances)
    warn(audited.warnings)
    p_wrong, suggested, flagged = audited.doubts
    summary, checks = json.loads(audited.summary), json.loads(audited.checks)
    return Audit(p_wrong, classes[suggested], flagged, summary, checks, audited.queue)


def _classifier(parameters: dict[str, Any]) -> Classifier:
    """The most general classifier that has all the `parameters`."""
    if parameters.keys() <= AutoClassifier().get_params().keys():
        return AutoClassifier(**parameters)
    own = {name: value for name, value in parameters.items() if name != "model"}
    is_linear = own.keys() <= AlphaClassifier().get_params().keys()
    model = parameters.get("model", "linear" if is_linear else "trees")
    if model not in ("linear", "trees"):
        raise ValueError(f'model is {model!r}, but these parameters need "linear" or "trees"')
    return AlphaClassifier(**own) if model == "linear" else AlphaTreeClassifier(**own)


def _probabilities(given: Any, classes: Array, rows: int) -> Floats:
    """Rows × classes."""
    table, names = np.asarray(given, np.float64), _labels.spelt(classes)
    if table.ndim != 2 or len(table) != rows:
        raise ValueError(
            f"pred_probs has {len(np.atleast_1d(table))} rows and the shape {table.shape}, but "
            f"must have a row for each of the {rows} labels and a column for each class"
        )
    columns = list(getattr(given, "columns", []))
    for prefix in ("", "p_"):
        place_of = {str(column): place for place, column in enumerate(columns)}
        places = [place_of.get(prefix + name, -1) for name in names]
        if min(places) >= 0:
            return np.ascontiguousarray(table[:, places])
        if max(places) >= 0 and all(isinstance(column, str) for column in columns):
            raise ValueError(f"pred_probs has no column for {names[places.index(-1)]!r}")
    if table.shape[1] != len(classes):
        raise ValueError(
            f"pred_probs has {table.shape[1]} columns, but y has {len(classes)} classes; "
            "give one for each class, in sorted order"
        )
    return np.ascontiguousarray(table)
