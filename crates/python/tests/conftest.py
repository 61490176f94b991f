import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

# Read as SciPy loads. Without it scikit-learn skips one of its checks.
os.environ["SCIPY_ARRAY_API"] = "1"

ROOT = Path(__file__).resolve().parents[3]
PENGUINS = ROOT / "datasets/penguins.csv"

# Nothing is tuned, scaled or recalibrated.
PLAIN = {"alpha": 1, "C": 1, "scale": False, "tol": 1e-14}


def blobs(rows=400, columns=6, classes=2, seed=0):
    """Overlapping classes of whole numbers, which every storage type holds exactly."""
    random = np.random.default_rng(seed)
    y = random.integers(classes, size=rows)
    centres = random.integers(0, 4, size=(classes, columns))
    x = centres[y] + random.integers(-2, 3, size=(rows, columns))
    return x.clip(0).astype(np.float64), y


@pytest.fixture
def penguins():
    frame = pd.read_csv(PENGUINS)
    return frame.drop(columns="species"), frame["species"]


@pytest.fixture
def command(tmp_path):
    """Runs the `alphaloss` command in the test's folder, and gives its standard output."""
    program = os.environ.get("ALPHALOSS_COMMAND", ROOT / "target/debug/alphaloss")

    def run(*arguments):
        line = [program, *map(str, arguments)]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, encoding="utf-8")
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    return run
