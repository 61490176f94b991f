"""The command from file to model and from file to predictions: its time and its memory."""

import json
import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..command import peers
from ..command.program import FIXED, Program, output_of
from ..command.samples import SAMPLES, TALL, WIDE, WORDS, Sample, table
from ..logistic.contest import excess_over_optimum
from ..logistic.problem import Solution
from ..race import PASSING_EXCESS
from ..session import Session
from ..tables import milliseconds, ratio
from ..timing import THREADS, best_of

MEGABYTE = 1e6
COMPARED = ("Fastest peer", "Peer, ms", "Ours, ms", "Ratio")
PACKAGES = ("scikit-learn", "pandas", "polars", "pyarrow")


def size(path: Path) -> str:
    return f"{path.stat().st_size / MEGABYTE:.3g} MB"


def compared(peer: tuple[float, str], ours: float) -> list[str]:
    return [peer[1], milliseconds(peer[0]), milliseconds(ours), ratio(peer[0], ours)]


def reading(session: Session, sample: Sample) -> list[str]:
    """Our reader in a running process, to an encoded matrix; the peers only to a data frame."""
    path = sample.path(session)
    example = ("--package", "alphaloss-datasets", "--example", "read", "--no-default-features")
    program = session.build(*example, "--profile", session.profile)
    printed = output_of("env", f"RAYON_NUM_THREADS={THREADS}", program, path, "--repeat", 4)
    peer = peers.fastest({name: partial(read, path) for name, read in peers.READERS.items()})
    return [size(path), *compared(peer, float(printed.rsplit("seconds:")[-1]))]


def saved_solution(model: Path, columns: int) -> Solution:
    linear = json.loads(model.read_text(encoding="utf-8"))["predictor"]["linear"]
    weights = np.array(linear["weights"][0])
    return Solution(np.pad(weights, (0, columns - len(weights))), linear["intercepts"], 0)


def end_to_end(
    session: Session, program: Program, scratch: Path, sample: Sample
) -> list[list[str]]:
    """A row for training and a row for predicting."""
    data, problem = sample.path(session), sample.problem()
    ours, theirs, out = scratch / "model.json", scratch / "peer", scratch / "out.csv"
    excess = excess_over_optimum(session, problem)
    if data.suffix == ".svm":
        trainers = peers.liblinear_trainers(session, problem, data, theirs)
        predictors = peers.liblinear_predictors(theirs, data, out)
    else:
        trainers = peers.scikit_learn_trainers(session, problem, excess, data, theirs)
        predictors = peers.scikit_learn_predictors(theirs, data, out)
    if session.prepare:
        return []

    training = best_of(partial(program.run, "train", data, "-o", ours, *FIXED))[0]
    if excess(saved_solution(ours, problem.x.shape[1])) > PASSING_EXCESS:
        raise ArithmeticError(f"the model of {data} is not at the optimum")
    predicting = best_of(partial(program.run, "predict", ours, data, "-o", out))[0]
    start_up = 0 if data.suffix == ".svm" else peers.start_up()

    def row(job: str, peer: tuple[float, str], seconds: float) -> list[str]:
        whole = ratio(start_up + peer[0], seconds)
        return [size(data), job, *compared(peer, seconds), whole]

    return [
        row("train", peers.fastest(trainers), training),
        row("predict", peers.fastest(predictors), predicting),
    ]


def memory(session: Session, program: Program, scratch: Path, sample: Sample) -> list[str]:
    """The matrix, and the peaks of training and of predicting on the rows and on ten copies."""
    data, model, longer = sample.path(session), scratch / "model.json", scratch / "longer"
    matrix = program.json("train", data, "-o", model, *FIXED)["data"]["matrix_bytes"]
    training = [program.peak_bytes("train", data, "-o", model, *flags) for flags in (FIXED, ())]
    with longer.open("wb") as copies:
        for copy in range(10):
            with data.open("rb") as rows:
                if copy and data.suffix == ".csv":
                    rows.readline()
                shutil.copyfileobj(rows, copies)
    predicting = [program.peak_bytes("predict", model, file) for file in (data, longer)]
    longer.unlink()
    return [f"{each / MEGABYTE:.0f}" for each in (matrix, *training, *predicting)]


def run(session: Session) -> None:
    program = Program(session.program())
    large = {"CSV, 210,000 × 50": TALL, "CSV, 10,500 × 1,000": WIDE}
    rows = session.each({f"read {n}": partial(reading, session, s) for n, s in large.items()})
    header = ["Job", "File", *COMPARED]
    session.table("reading", header, rows, PACKAGES[1:])

    with TemporaryDirectory() as folder:
        context = (session, program, Path(folder))
        pairs = session.each({n: partial(end_to_end, *context, s) for n, s in SAMPLES.items()})
        lines = ([name, *row] for name, pair in pairs.items() for row in pair)
        header = ["Data", "File", "Job", *COMPARED, "As programs"]
        session.table("end-to-end", header, lines, PACKAGES)

        large |= {"CSV, 3,000,000 × 2": table(3_000_000, 2), "svmlight, 130,000 rows": WORDS}
        rows = session.each(
            {f"memory: {n}": partial(memory, *context, s) for n, s in large.items()}
        )
        header = ["Peak, MB", "Matrix", "Train, fixed", "Train, automatic"]
        lines = ([name.removeprefix("memory: "), *row] for name, row in rows.items())
        session.table("command-memory", [*header, "Predict", "Predict 10×"], lines, ())
