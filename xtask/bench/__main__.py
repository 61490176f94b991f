"""Runs suites. `cargo xtask bench --help` describes the options."""

import argparse
import importlib
import pkgutil
from pathlib import Path

from . import ROOT, suites, summary
from .data import Data
from .session import Session


def main() -> None:
    known = [found.name for found in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="cargo xtask bench")
    parser.add_argument("suites", nargs="*", default=known)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--only", action="append", default=[])
    parser.add_argument("--cache", type=Path, default=ROOT / "target/bench/cache")
    parser.add_argument("--profile", default="release")
    for flag in ("--publish", "--alone", "--prepare"):
        parser.add_argument(flag, action="store_true")
    options = vars(parser.parse_args())

    chosen, folder = options.pop("suites"), options.pop("data")
    if unknown := [name for name in chosen if name not in known]:
        parser.error(f"no suite is called {unknown[0]}; there are {', '.join(known)}")
    if folder and not folder.is_dir():
        parser.error(f"{folder} is not a folder")
    for name in chosen:
        session = Session(suite=name, data=Data(folder), **options)
        importlib.import_module(f"{suites.__name__}.{name}").run(session)
        if session.publish:
            summary.publish()


if __name__ == "__main__":
    main()
