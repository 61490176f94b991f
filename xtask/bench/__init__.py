"""The benchmarks of `cargo xtask bench`. Each module in `suites` defines `run(session)`."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
