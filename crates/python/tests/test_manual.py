"""The manual's links lead somewhere, and its summary agrees with its results."""

import re
import sys

import pytest
from conftest import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_anchors_exist(page):
    for path, anchor in re.findall(r"\]\(<?(?!https?:)([^)>#]*)#?([^)>]*)>?\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_benchmarks_summarise_the_published_results(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(ROOT / "xtask"), *sys.path])
    from bench import summary

    committed, copy = summary.PAGE.read_text("utf-8"), tmp_path / "benchmarks.md"
    copy.write_text(committed, "utf-8")
    monkeypatch.setattr(summary, "PAGE", copy)
    summary.publish()
    assert copy.read_text("utf-8") == committed
