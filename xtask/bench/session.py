"""What a suite gets: its options, data, cache and a place for its tables."""

import hashlib
import json
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from . import ROOT, machine, tables
from .data import Data, MissingDataError

T = TypeVar("T")

PEERS = ("scikit-learn", "liblinear-official", "snapml", "skglm", "cleanlab", "lightgbm")


def note(text: str) -> None:
    """Shows progress on standard error."""
    print(text, file=sys.stderr, flush=True)


@dataclass
class Session:
    """One run of one suite."""

    suite: str
    data: Data
    only: list[str]
    cache: Path
    profile: str
    publish: bool
    alone: bool
    prepare: bool
    skipped: list[str] = field(default_factory=list)

    def each(self, cases: Mapping[str, Callable[[], T]]) -> dict[str, T]:
        """Runs the cases that `--only` selects. One whose data is missing is skipped and named."""
        results = {}
        for name, case in cases.items():
            if self.only and not any(part.lower() in name.lower() for part in self.only):
                continue
            note(f"{self.suite}: {name}")
            try:
                results[name] = case()
            except MissingDataError as missing:
                note(f"  skipped: {missing}")
                self.skipped.append(name)
        return results

    def cached(self, key: object, compute: Callable[[], T]) -> T:
        """`compute()`, kept on disk for this processor and these versions of the peers.

        `repr(key)` must hold everything else that the result depends on. It is for peers only.
        """
        identity = repr((key, machine.processor(), machine.versions(PEERS)))
        name = hashlib.sha256(identity.encode()).hexdigest()[:32]
        path = self.file(name, lambda path: path.write_bytes(pickle.dumps(compute())))
        result: T = pickle.loads(path.read_bytes())
        return result

    def file(self, name: str, write: Callable[[Path], object]) -> Path:
        """A file in the cache. `write` makes it if it is not there, whole or not at all."""
        path = self.cache / name
        if not path.exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            write(partial := path.with_suffix(".partial"))
            partial.replace(path)
        return path

    def table(
        self,
        name: str,
        header: Sequence[str],
        rows: Iterable[Sequence[object]] | Mapping[str, Sequence[object]],
        peers: Sequence[str] = ("scikit-learn",),
    ) -> None:
        """Prints a table with the hardware and the versions of the `peers` packages, and saves it.

        The keys of a mapping are the first column. `--publish` also puts the table between
        `<!-- table: NAME -->` and `<!-- /table -->` in `docs/results.md`.
        """
        if isinstance(rows, Mapping):
            rows = [[first, *others] for first, others in rows.items()]
        rows, skipped, self.skipped = list(rows), self.skipped, []
        if not rows or self.prepare:
            return
        source = f"`cargo xtask bench {self.suite}` on {machine.describe(peers)}."
        if skipped:
            source += f" Skipped for want of data: {'; '.join(skipped)}."
        text = f"{tables.markdown(header, rows)}\n\n{source}\n"
        print(f"\n{text}", flush=True)
        saved = ROOT / "target/bench" / f"{name}.md"
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.write_text(text, encoding="utf-8")
        if self.publish:
            tables.publish(name, text)

    def program(self) -> Path:
        """Builds the `alphaloss` command."""
        return self.build("--package", "alphaloss", "--bin", "alphaloss", "--profile", self.profile)

    def build(self, *arguments: str) -> Path:
        """Runs `cargo build`, and returns the last file that it makes."""
        command = ["cargo", "build", "--message-format=json-render-diagnostics", *arguments]
        output = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
        messages = [json.loads(line) for line in output.splitlines()]
        return Path([each["filenames"][0] for each in messages if "filenames" in each][-1])
