"""α-loss for PyTorch, in plain tensor operations that run on any device.

α = 1 is the cross-entropy. Above 1, rows that the network finds very unlikely count for less.
Below 1 the loss grows exponentially with a wrong logit, and can overflow.

>>> logits, classes = torch.tensor([[2.0, 0.0], [-30.0, 30.0]]), torch.tensor([0, 0])
>>> AlphaLoss(2, reduction="none")(logits, classes)
tensor([0.1230, 2.0000])
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

__all__ = ["AlphaLoss", "BinaryAlphaLoss"]

_REDUCTIONS = ("mean", "sum", "none")


class _Loss(nn.Module):
    weight: Tensor | None

    def __init__(self, alpha: float, weight: Tensor | None, reduction: str) -> None:
        super().__init__()
        if not alpha > 0:
            raise ValueError(f"alpha is {alpha}, but must be above 0")
        if reduction not in _REDUCTIONS:
            raise ValueError(f"reduction is {reduction!r}, but must be one of {_REDUCTIONS}")
        self.alpha, self.reduction = float(alpha), reduction
        self.register_buffer("weight", weight)

    def extra_repr(self) -> str:
        return f"alpha={self.alpha}"

    def _of_log_loss(self, log_loss: Tensor) -> Tensor:
        """`(1 - p**q) / q` from `-ln p`, which keeps its digits near α = 1."""
        q = 1 - 1 / self.alpha
        return log_loss if q == 0 else torch.expm1(-q * log_loss) / -q

    def _weighted(self, shares: Tensor, log_loss: Tensor) -> Tensor:
        """A class with no share adds nothing, even where its loss would be infinite."""
        return shares * self._of_log_loss(log_loss.masked_fill(shares == 0, 0))

    def _reduced(self, losses: Tensor, total_weight: Tensor | int) -> Tensor:
        if self.reduction == "none":
            return losses
        return losses.sum() / total_weight if self.reduction == "mean" else losses.sum()


class AlphaLoss(_Loss):
    """`torch.nn.CrossEntropyLoss` with α-loss in place of log-loss.

    `alpha` is any number above 0, or infinity. The other parameters, the shapes, and targets as
    classes or as probabilities are as there.
    """

    def __init__(
        self,
        alpha: float,
        weight: Tensor | None = None,
        *,
        ignore_index: int = -100,
        reduction: str = "mean",
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__(alpha, weight, reduction)
        if not 0 <= label_smoothing <= 1:
            raise ValueError(f"label_smoothing is {label_smoothing}, but must be from 0 to 1")
        self.ignore_index, self.label_smoothing = ignore_index, label_smoothing

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        axis, smoothing = min(1, input.dim() - 1), self.label_smoothing
        log_p, classes = functional.log_softmax(input, axis), input.shape[axis]
        if self.weight is not None and self.weight.shape != (classes,):
            raise ValueError(f"weight must have one entry for each of the {classes} classes")
        weight = log_p.new_ones(classes) if self.weight is None else self.weight
        by_class = weight.reshape(classes, *[1] * (input.dim() - 1 - axis))
        if target.is_floating_point():
            _check_shapes(input, target)
            shares = by_class * ((1 - smoothing) * target + smoothing / classes)
            losses = self._weighted(shares, -log_p).sum(axis)
            return self._reduced(losses, losses.numel())

        log_loss = functional.nll_loss(
            log_p, target, ignore_index=self.ignore_index, reduction="none"
        )
        kept = target != self.ignore_index
        weights = weight[target.long() * kept] * kept
        losses = self._weighted((1 - smoothing) * weights, log_loss)
        if smoothing:
            shares = by_class * kept.unsqueeze(axis) * (smoothing / classes)
            losses = losses + self._weighted(shares, -log_p).sum(axis)
        return self._reduced(losses, weights.sum())


class BinaryAlphaLoss(_Loss):
    """`torch.nn.BCEWithLogitsLoss` with α-loss in place of log-loss: one logit for each label."""

    pos_weight: Tensor | None

    def __init__(
        self,
        alpha: float,
        weight: Tensor | None = None,
        *,
        reduction: str = "mean",
        pos_weight: Tensor | None = None,
    ) -> None:
        super().__init__(alpha, weight, reduction)
        self.register_buffer("pos_weight", pos_weight)

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        _check_shapes(input, target)
        target = target.to(input.dtype)
        positive = target if self.pos_weight is None else target * self.pos_weight
        losses = self._weighted(positive, -functional.logsigmoid(input))
        losses = losses + self._weighted(1 - target, -functional.logsigmoid(-input))
        losses = losses if self.weight is None else losses * self.weight
        return self._reduced(losses, losses.numel())


def _check_shapes(logits: Tensor, target: Tensor) -> None:
    if logits.shape != target.shape:
        raise ValueError(f"the target has shape {target.shape}, but the input has {logits.shape}")
