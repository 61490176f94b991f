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


def verdict(ratio: float, target: float) -> str:
    """A ratio, marked if it falls short of its target."""
    return f"{ratio:.1f}×" if ratio >= target else f"{ratio:.2f}× (missed)"


def publish(name: str, text: str) -> None:
    """Replaces the table called `name` in the page of `docs/` that has a place for it."""
    opening = f"<!-- table: {name} -->\n"
    place = re.compile(f"{re.escape(opening)}.*?(?=<!-- /table -->)", re.DOTALL)
    for page in sorted((ROOT / "docs").rglob("*.md")):
        updated, found = place.subn(lambda _: opening + text, page.read_text(encoding="utf-8"))
        if found:
            page.write_text(updated, encoding="utf-8")
            return
    raise LookupError(f"no page in docs/ has {opening.strip()} and <!-- /table -->")
