"""Runs the command."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..timing import THREADS

FIXED = ("--alpha", "1", "-C", "1", "--no-scale")

# A child starts with its parent's peak memory, so a small process has to stand between.
MEASURE = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def output_of(*command: object) -> str:
    """What a command prints. Its complaints are shown only if it fails."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode:
        raise ChildProcessError(f"{command}: {done.stderr}")
    return done.stdout


@dataclass(frozen=True)
class Program:
    """The built command, on the benchmark's number of threads."""

    path: Path

    def run(self, *arguments: object) -> str:
        return output_of(self.path, "--threads", THREADS, *arguments)

    def json(self, *arguments: object) -> Any:
        return json.loads(self.run(*arguments, "--json"))

    def peak_bytes(self, *arguments: object) -> int:
        command = (self.path, "--threads", THREADS, *arguments)
        peak = int(output_of(sys.executable, "-S", "-c", MEASURE, *command))
        return peak if sys.platform == "darwin" else 1024 * peak
