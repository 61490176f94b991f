"""Shapes, penalties and storage other than the headline workloads'."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.datasets import load_breast_cancer, load_svmlight_file

from .. import limits
from ..data import Data
from ..logistic import contest, peers
from ..logistic.problem import Problem
from ..logistic.workloads import stored
from ..race import Result
from ..session import Session
from ..synthetic import dense, words
from ..timing import in_fresh_process

# Holds our kernels, both copies of OpenBLAS and NumPy's own loops to AVX2.
AVX2_ONLY = {
    "ALPHALOSS_SIMD": "avx2",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


def raw_scales(_: Data) -> Problem:
    x, y = dense(50_000, 40)
    return Problem((x + np.arange(40) % 5 * 3) * np.logspace(-2, 3, 40), y)


def pixel_bytes(data: Data) -> Problem:
    pixels, labels = data.images("mnist")
    rows = np.isin(labels, (4, 9))
    return Problem(pixels[rows], (labels[rows] == 9).astype(np.int64), c=0.1 / 255**2)


def census(data: Data) -> Problem:
    x, y = load_svmlight_file(data.path("a9a/a9a.gz"), dtype=np.float32)
    x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
    return Problem(x, (y > 0).astype(np.int64))


SHAPES: dict[str, Callable[[Data], Problem]] = {
    "200 × 10": lambda _: Problem(*dense(200, 10)),
    "569 × 30, raw columns, float64": lambda _: Problem(*load_breast_cancer(return_X_y=True)),
    "3,000 × 101": lambda _: Problem(*dense(3_000, 101)),
    "200,000 × 17": lambda _: Problem(*dense(200_000, 17)),
    "5,000,000 × 3": lambda _: Problem(*dense(5_000_000, 3)),
    "20,000 × 333": lambda _: Problem(*dense(20_000, 333)),
    "5,000 × 2,001": lambda _: Problem(*dense(5_000, 2_001), c=0.1),
    "500 × 20,000": lambda _: Problem(*dense(500, 20_000), c=0.01),
    "100 classes, 10,000 × 100": lambda _: Problem(*dense(10_000, 100, classes=100), c=0.1),
    "3 classes, 100,000 × 29": lambda _: Problem(*dense(100_000, 29, classes=3)),
    "1% positives, 200,000 × 61": lambda _: Problem(*dense(200_000, 61, positives=0.01)),
    "Weak penalty, C = 10,000, 10,000 × 300": lambda _: Problem(*dense(10_000, 300, 0.95), c=1e4),
    "Strong penalty, C = 0.0001, 50,000 × 300": lambda _: Problem(*dense(50_000, 300), c=1e-4),
    "Dense L1, 20,000 × 200": lambda _: Problem(*dense(20_000, 200), c=0.01, l1_ratio=1),
    "Float64, 100,000 × 150": lambda _: stored("rows float64", 100_000, 150),
    "Column order, 100,000 × 150": lambda _: stored("columns float32", 100_000, 150),
    "Scales from 0.01 to 1,000, 50,000 × 40": raw_scales,
    "Bytes, MNIST 4 v 9": pixel_bytes,
    "Sparse text, 20 topics, 50,000 × 30,000": lambda _: Problem(
        *words(50_000, 30_000, 80, 20), 10
    ),
    "Sparse, C = 0.1, 100,000 × 50,000": lambda _: Problem(*words(100_000, 50_000, 60), 0.1),
    "Sparse, C = 100, 50,000 × 300,000": lambda _: Problem(*words(50_000, 300_000, 60), 100),
    "Sparse, C = 2, 150,000 × 1,000,000": lambda _: Problem(*words(150_000, 1_000_000, 40), 2),
    "Sparse census, a9a": census,
    "AVX2 only, 50,000 × 250": lambda _: Problem(*dense(50_000, 250, 0.8)),
    "AVX2 only, 10 classes, 20,000 × 200": lambda _: Problem(*dense(20_000, 200, classes=10)),
}


def measure(session: Session, name: str) -> list[object]:
    problem = SHAPES[name](session.data)
    result = contest.single(session, problem, variant=name)
    if not result:
        return []
    passes = result.ours.solution.passes
    iterations = result.peer.solution.passes if result.peer else 0
    share = limits.share(problem, result.ours.seconds / passes)
    return [name, *result.cells(), passes, iterations or "-", share]


def run(session: Session) -> None:
    def case(name: str) -> list[object]:
        job = partial(measure, session, name)
        return in_fresh_process(job, AVX2_ONLY) if name.startswith("AVX2") else job()

    rows = session.each({name: partial(case, name) for name in SHAPES})
    header = ["Shape", *Result.HEADER, "Our passes", "Peer's iterations", "Whole fit, per pass"]
    session.table("shapes", header, rows.values(), peers.PACKAGES)
