"""The hardware and the versions that a figure belongs to."""

import os
import platform
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from alphaloss import _core


def processor() -> str:
    """The model of the processor."""
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    facts = {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}
    if "model name" not in facts:
        return platform.machine()
    return f"{facts['model name']} (family {facts['cpu family']})"


def resident(field: str) -> int:
    """This process's `VmRSS` or `VmHWM` in bytes, on Linux."""
    status = Path("/proc/self/status").read_text()
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", status)[0])


def versions(packages: Sequence[str]) -> str:
    """Each package with its installed version."""
    return ", ".join(f"{name} {version(name)}" for name in packages)


def describe(peers: Sequence[str]) -> str:
    """The line that goes under a table."""
    hardware = f"{os.cpu_count()} cores of {processor()}, {_core.instruction_set()}"
    return f"{hardware}; {versions(['alphaloss', 'numpy', *peers])}"
