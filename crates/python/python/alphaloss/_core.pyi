from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float64]
_Ids: TypeAlias = NDArray[np.uint32]
_Weights: TypeAlias = tuple[_Floats, _Floats]
# A NumPy array or a SciPy CSR matrix.
_Matrix: TypeAlias = Any

VERSION: str

def instruction_set() -> str: ...
def margin_loss(margins: _Floats, loss: str, alpha: float, derivative: int) -> _Floats: ...
def alpha_function(name: str, values: _Floats, alpha: float) -> _Floats: ...
def softmax_loss(scores: _Floats, classes: Sequence[int], alpha: float) -> _Floats: ...
def solve(
    x: _Matrix,
    ids: _Ids,
    cs: Sequence[float],
    *,
    alpha: float,
    l1_ratio: float,
    threads: int,
    tol: float | None = None,
    folds: bytes | None = None,
) -> list[tuple[_Weights, int]]: ...
def descend(
    x: _Matrix, ids: _Ids, runs: Sequence[tuple[float, float, int]], steps: int, threads: int
) -> tuple[list[_Weights], float]: ...
