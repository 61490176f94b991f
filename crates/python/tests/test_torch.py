"""The PyTorch losses are PyTorch's own at α = 1, and the Rust library's at every α."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

import alphaloss
from alphaloss import losses

torch = pytest.importorskip("torch")
AlphaLoss, BinaryAlphaLoss = alphaloss.torch.AlphaLoss, alphaloss.torch.BinaryAlphaLoss

ALPHAS = [0.5, 0.8, 1, 1 + 1e-9, 2, 8, np.inf]


def logits(*shape, scale=3):
    values = np.random.default_rng(0).normal(size=shape) * scale
    return torch.tensor(values, requires_grad=True)


def test_importing_alphaloss_loads_no_optional_library():
    loaded = "{'torch', 'lightgbm', 'xgboost', 'dask'} & sys.modules.keys()"
    subprocess.run(
        [sys.executable, "-c", f"import alphaloss, sys; assert not {loaded}"], check=True
    )


@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
@pytest.mark.parametrize("smoothing", [0, 0.2])
@pytest.mark.parametrize("weight", [None, torch.tensor([0.5, 2.0, 0.0, 1.0]).double()])
def test_alpha_one_is_the_cross_entropy(reduction, smoothing, weight):
    settings = {"weight": weight, "reduction": reduction, "label_smoothing": smoothing}
    for x in logits(4), logits(9, 4), logits(5, 4, 4, 3):
        axis = min(1, x.dim() - 1)
        classes = x.detach().flip(0).argmax(axis) if axis else torch.tensor(1)
        for target, ignored in (
            (classes, -100),
            (classes, 3),
            (x.detach().cos().softmax(axis), -100),
        ):
            found = AlphaLoss(1, ignore_index=ignored, **settings)(x, target)
            expected = torch.nn.CrossEntropyLoss(ignore_index=ignored, **settings)(x, target)
            torch.testing.assert_close(found, expected)


@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
def test_alpha_one_is_the_binary_cross_entropy(reduction):
    x = logits(9, 3)
    weights = {"weight": x.detach().abs(), "pos_weight": torch.tensor([1.0, 3.0, 0.5]).double()}
    for target in (x.detach().cos() > 0).double(), x.detach().cos().abs():
        for each in {}, weights:
            expected = torch.nn.BCEWithLogitsLoss(reduction=reduction, **each)(x, target)
            found = BinaryAlphaLoss(1, reduction=reduction, **each)(x, target)
            torch.testing.assert_close(found, expected)


@pytest.mark.parametrize("alpha", ALPHAS)
def test_the_values_and_slopes_are_those_of_rust(alpha):
    x, classes = logits(50, 4, scale=20), torch.arange(50) % 4
    found = AlphaLoss(alpha, reduction="none")(x, classes).detach()
    assert_allclose(found, losses.softmax_loss(x.detach(), classes, alpha), 1e-12, 1e-14)

    scores, signs = logits(200, scale=20), np.arange(200) % 2 * 2 - 1
    found = BinaryAlphaLoss(alpha, reduction="none")(scores, torch.tensor(signs > 0))
    margins = signs * scores.detach().numpy()
    assert_allclose(found.detach(), losses.margin_loss(margins, alpha), 1e-12)
    [slopes] = torch.autograd.grad(found.sum(), scores)
    assert_allclose(slopes, signs * losses.margin_loss(margins, alpha, derivative=1), 1e-12, 1e-14)


@pytest.mark.parametrize("alpha", ALPHAS)
def test_gradcheck(alpha):
    x, weight = logits(5, 3, scale=1), torch.tensor([0.5, 2.0, 1.0]).double()
    soft = x.detach().cos().softmax(1)
    for loss, target in [
        (AlphaLoss(alpha, weight, label_smoothing=0.1), torch.tensor([0, 2, -100, 1, 1])),
        (AlphaLoss(alpha), soft),
        (BinaryAlphaLoss(alpha, pos_weight=weight), soft.round()),
    ]:
        assert torch.autograd.gradcheck(loss, (x, target))
        assert torch.autograd.gradgradcheck(loss, (x, target))


@pytest.mark.parametrize("alpha", ALPHAS)
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_sure_and_right_rows_cost_nothing(alpha, dtype):
    x = torch.tensor([[1e4, -1e4], [0, -np.inf]], dtype=dtype, requires_grad=True)
    first = torch.tensor([[1, 0], [1, 0]], dtype=dtype)
    for loss in (
        AlphaLoss(alpha)(x, torch.tensor([0, 0])),
        AlphaLoss(alpha)(x, first),
        BinaryAlphaLoss(alpha)(x[0], first[0]),
    ):
        assert loss == 0 and not torch.autograd.grad(loss, x)[0].any()


def test_it_runs_on_another_device():
    loss = AlphaLoss(2, torch.ones(3), label_smoothing=0.1).to("meta")
    assert loss(torch.ones(4, 3, device="meta"), torch.ones(4, device="meta").long()).is_meta


def test_bad_arguments_are_refused():
    for settings in {"alpha": 0}, {"alpha": np.nan}, {"alpha": 2, "reduction": "avg"}:
        with pytest.raises(ValueError, match="but must be"):
            AlphaLoss(**settings)
    with pytest.raises(ValueError, match="shape"):
        BinaryAlphaLoss(2)(logits(4, 1), torch.ones(4))
    with pytest.raises(ValueError, match="each of the 3 classes"):
        AlphaLoss(2, torch.ones(2))(logits(4, 3), torch.ones(4).long())
