"""Clocks, thread pools and separate processes."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import TypeVar
from unittest import mock

from joblib import parallel_config
from joblib.externals.loky import get_reusable_executor
from threadpoolctl import ThreadpoolController

T = TypeVar("T")

THREADS = 2


def timed(job: Callable[[], T], clock: Callable[[], float] = time.perf_counter) -> tuple[float, T]:
    """The seconds that one call takes, and its result."""
    start = clock()
    result = job()
    return clock() - start, result


def best_of(job: Callable[[], T], repeats: int = 3, warm_up: bool = True) -> tuple[float, T]:
    """The least wall time of several calls, and the result of that call."""
    if warm_up:
        job()
    return min((timed(job) for _ in range(repeats)), key=lambda run: run[0])


@contextmanager
def thread_pools(numpy: int = THREADS, others: int = 1) -> Iterator[None]:
    """Limits NumPy's BLAS and every other pool. The defaults suit dense scikit-learn fits best."""
    pools = ThreadpoolController()
    own = [pool["filepath"] for pool in pools.info() if "numpy" in pool["filepath"]]
    with pools.limit(limits=others), pools.select(filepath=own).limit(limits=numpy):
        yield


@contextmanager
def joblib_backend(name: str) -> Iterator[None]:
    """Chooses what runs `n_jobs`, and ends its workers, for which a `forked` process would wait."""
    with parallel_config(name), mock.patch.dict(os.environ, PYTHONWARNINGS="ignore"):
        yield
    if multiprocessing.active_children():
        get_reusable_executor(reuse=True).terminate()


class OutOfTimeError(Exception):
    """A `forked` job ran past its `cpu_limit`."""


def forked(job: Callable[[], T]) -> T:
    """Runs `job` in a copy of this process, so that its threads cannot disturb later timings."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(job()))
    child.start()
    sender.close()
    try:
        result: T = receiver.recv()
    except EOFError:
        child.join()
        if child.exitcode == -signal.SIGPROF:
            raise OutOfTimeError from None
        raise ChildProcessError(f"a measurement ended with status {child.exitcode}") from None
    child.join()
    return result


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Ends the `forked` process if the block takes more processor time than this."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    yield
    signal.setitimer(signal.ITIMER_PROF, 0)


def in_fresh_process(job: Callable[[], T], environment: Mapping[str, str]) -> T:
    """Runs a picklable `job` in a new interpreter, for settings that libraries read on loading."""
    context = multiprocessing.get_context("spawn")
    with mock.patch.dict(os.environ, environment), ProcessPoolExecutor(1, context) as pool:
        return pool.submit(job).result()
