"""Markdown tables, and their places in the manual."""

import re
from collections.abc import Sequence

from . import ROOT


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


def publish(name: str, text: str) -> None:
    """Replaces the table called `name` in the page of results."""
    page, opening = ROOT / "docs/results.md", f"<!-- table: {name} -->\n"
    place = re.compile(f"{re.escape(opening)}.*?(?=<!-- /table -->)", re.DOTALL)
    updated, found = place.subn(lambda _: opening + text, page.read_text(encoding="utf-8"))
    if not found:
        raise LookupError(f"{page} lacks {opening.strip()} and <!-- /table -->")
    page.write_text(updated, encoding="utf-8")
