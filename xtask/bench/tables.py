"""Markdown tables, and their places in the manual."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from . import ROOT

RESULTS = ROOT / "docs/results.md"


def markdown(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """A table with one line for each row."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def milliseconds(seconds: float) -> str:
    """A time in milliseconds, to at least three figures."""
    return f"{seconds * 1e3:,.0f}" if seconds >= 0.1 else f"{seconds * 1e3:#.3g}"


def ratio(peer: float, ours: float) -> str:
    """How many times faster we are, given both times. Under 1×, the peer is faster."""
    return f"{peer / ours:.1f}×" if peer >= 2 * ours else f"{peer / ours:.2f}×"


class Published(NamedTuple):
    """A table of the results, the anchor of its section and the version that it measured."""

    header: list[str]
    rows: list[list[str]]
    anchor: str
    version: str

    def column(self, name: str) -> list[str]:
        return [row[self.header.index(name)] for row in self.rows]


def published(name: str) -> Published | None:
    """Reads back the table called `name`, unless it has yet to be measured."""
    before, text, _ = _split(name, RESULTS)
    if not text:
        return None
    header, _rule, *rows = (line.split(" | ") for line in re.findall(r"(?m)^\| (.*) \|$", text))
    heading = re.findall(r"(?m)^#+ (.*)", before)[-1]
    anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
    return Published(header, rows, anchor, re.findall(r"; alphaloss ([^,]+),", text)[-1])


def publish(name: str, text: str, page: Path = RESULTS) -> None:
    """Replaces the table called `name`."""
    before, _, after = _split(name, page)
    page.write_text(before + text + after, encoding="utf-8")


def _split(name: str, page: Path) -> tuple[str, str, str]:
    """What precedes a table, the table, and what follows it."""
    opening, closing = f"<!-- table: {name} -->\n", "<!-- /table -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(opening)
    text, closed, after = rest.partition(closing)
    if not closed:
        raise LookupError(f"{page} lacks {opening.strip()} and {closing}")
    return before + opening, text, closing + after
