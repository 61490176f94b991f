"""The vectorised losses, against the high-precision tables of `alpha-loss`."""

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from numpy.testing import assert_allclose

from alphaloss import losses


def reference(name):
    return pd.read_csv(ROOT / "crates/alpha-loss/tests/reference" / name)


def assert_close(found, expected):
    assert_allclose(found, expected, rtol=1e-9, atol=1e-300)


def test_margin_losses_and_their_derivatives():
    for alpha, rows in reference("alpha_margin.csv").groupby("alpha"):
        for order, column in enumerate(["loss", "d1", "d2", "d3"]):
            found = losses.margin_loss(rows["z"], alpha, derivative=order)
            assert_allclose(found, rows[column], rtol=1e-9, atol=1e-15)
    for name, rows in reference("classical.csv").groupby("name"):
        for order, column in enumerate(["loss", "d1", "d2"]):
            found = losses.margin_loss(rows["z"], loss=name.replace("_", "-"), derivative=order)
            assert_close(found, rows[column])


def test_the_theory():
    for alpha, rows in reference("alpha_theory.csv").groupby("alpha"):
        assert_close(losses.best_score(rows["eta"], alpha), rows["f_star"])
        assert_close(losses.minimum_risk(rows["eta"], alpha), rows["min_risk"])
    eta = np.linspace(0.01, 0.99, 9)
    assert_close(losses.inverse_link(losses.best_score(eta, 3), 3), eta)
    assert_close(losses.psi(eta, 0.5), 1 - np.sqrt(1 - eta**2))
    assert_close(losses.probability_loss(eta, 2), 2 - 2 * np.sqrt(eta))


def test_softmax():
    for alpha, rows in reference("multiclass.csv").groupby("alpha"):
        assert_close(losses.softmax_loss(rows[["s0", "s1", "s2"]], rows["y"], alpha), rows["loss"])


@pytest.mark.parametrize("shape", [(), (0,), (3, 4), (300, 200)])
def test_the_shape_is_kept(shape):
    margins = np.random.default_rng(0).standard_normal(shape).T
    assert_allclose(losses.margin_loss(margins), np.logaddexp(0, -margins), strict=True)


@pytest.mark.parametrize(
    "call",
    [
        lambda: losses.margin_loss([0], alpha=0),
        lambda: losses.margin_loss([0], loss="cubic"),
        lambda: losses.margin_loss([0], loss="hinge", derivative=3),
        lambda: losses.probability_loss([1.5], 2),
        lambda: losses.inverse_link([0], np.inf),
        lambda: losses.softmax_loss([[0, 1]], [2], 1),
        lambda: losses.softmax_loss([[0, 1]], [0, 1], 1),
    ],
)
def test_bad_arguments_are_refused(call):
    with pytest.raises(ValueError):
        call()
