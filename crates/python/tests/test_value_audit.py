"""The audit of numeric labels."""

import numpy as np
import pandas as pd
import pytest

from alphaloss import audit_values


@pytest.fixture(scope="module")
def curved():
    random = np.random.default_rng(0)
    x = pd.DataFrame(random.uniform(-2, 2, (1500, 2)), columns=["a", "b"])
    return x, 30 * (x.a > 0) * np.sign(x.b) + 2 * x.a + random.normal(size=1500)


def test_trees_find_errors_that_a_line_cannot(curved):
    x, y = curved
    wrong = np.flatnonzero((x.abs() > 0.3).all(axis=1))[:10]
    y = y + 12 * np.isin(np.arange(len(y)), wrong)
    y[wrong[0]] = 1e9
    found = audit_values(x, y)
    assert found.ranking[0] == wrong[0]
    assert found.flagged[wrong].all()
    assert found.flagged.sum() < 40
    assert audit_values(x, y, model="linear").flagged[wrong].sum() == 1


def test_a_row_without_weight_is_not_judged(curved):
    x, y = curved
    found = audit_values(x, y, sample_weight=np.arange(len(y)) > 0, model="linear")
    assert np.isnan(found.suggested[0])
    assert found.z[0] == 0
