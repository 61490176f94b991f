"""Fitting releases the GIL, answers Ctrl-C, survives fork and respects n_jobs."""

import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import blobs
from numpy.testing import assert_array_equal
from scipy import sparse

from alphaloss import AlphaBoostClassifier, AlphaClassifier, RankBoost, losses

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses fork and /proc")


def forked(job):
    """The result of `job` in a forked child, which is killed if it hangs."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(job()))
    child.start()
    sender.close()
    try:
        assert receiver.poll(60), "the child hangs"
        return receiver.recv()
    finally:
        child.kill()
        child.join()


def everything(n_jobs=None):
    """Work of each kind that is large enough to use threads."""
    x, y = blobs(6000, 100)
    model = AlphaClassifier(n_jobs=n_jobs).fit(sparse.csr_array(x), y)
    small = AlphaClassifier(alpha=1, C=1, n_jobs=n_jobs).fit(*blobs(500, 50, classes=20))
    return np.concatenate([model.predict_proba(x).ravel(), small.coef_.ravel()])


def test_a_child_of_a_process_that_has_fitted_can_fit():
    def job():
        return np.append(everything(), losses.margin_loss(np.linspace(-9, 9, 100_000), 2))

    assert_array_equal(job(), forked(job))


@pytest.mark.parametrize(("n_jobs", "threads"), [(1, 1), (3, 3), (None, 5)])
def test_n_jobs_or_a_workers_share_sets_the_threads_and_not_the_result(
    n_jobs, threads, monkeypatch
):
    monkeypatch.setenv("OMP_NUM_THREADS", "5")
    monkeypatch.delenv("RAYON_NUM_THREADS", raising=False)

    def job():
        result = everything(n_jobs)
        names = [task.read_text() for task in Path("/proc/self/task").glob("*/comm")]
        ours = [name for name in names if name.startswith("alphaloss")]
        return result, len(ours), len(names) - len(ours)

    result, ours, others = forked(job)
    assert (ours, others) == (threads, 1)
    assert_array_equal(result, everything())


def test_python_threads_can_fit_at_once():
    with ThreadPoolExecutor(3) as pool:
        for result in pool.map(everything, [None, 1, None]):
            assert_array_equal(result, everything())


@pytest.mark.parametrize(
    "estimator",
    [
        AlphaClassifier(l1_ratio=0.5, cv=255),
        AlphaBoostClassifier(alpha=2, rounds=100_000),
        RankBoost(rounds=100_000),
    ],
)
def test_another_thread_runs_during_a_fit_and_interrupts_it(estimator):
    random = np.random.default_rng(0)
    x, y = random.standard_normal((20_000, 300), np.float32), random.integers(30, size=20_000)

    def job():
        # A test run started in the background inherits an ignored SIGINT.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            estimator.fit(x, y)
        except KeyboardInterrupt:
            return hasattr(estimator, "n_features_in_"), AlphaClassifier().fit(*blobs()).C_ > 0
        return "the fit ended by itself"

    # Uninterrupted, each of these fits takes far longer than the child is given.
    assert forked(job) == (False, True)
