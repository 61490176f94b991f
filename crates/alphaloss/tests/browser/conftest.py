"""Runs `alphaloss review` in a scratch folder, with a headless Chromium to visit it."""

import csv
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[4]
PROGRAM = os.environ.get("ALPHALOSS_COMMAND", str(ROOT / "target/debug/alphaloss"))
SCREENSHOTS = ROOT / "target/screenshots"


@pytest.fixture(scope="session")
def browser():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert chromium, "these tests need chromium on the path, or its location in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


class Tab:
    """The page, as someone at the keyboard uses it."""

    def __init__(self, page):
        self.page = page

    def row(self):
        return int(self.page.locator("#row-name").inner_text().removeprefix("Row "))

    def press(self, key):
        """Presses a key that leads to another row, and waits for that."""
        before = self.page.locator("#row-name").inner_text()
        self.page.keyboard.press(key)
        expect(self.page.locator("#row-name")).not_to_have_text(before)

    def shows(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text, use_inner_text=True)

    def photograph(self, name):
        self.page.screenshot(path=SCREENSHOTS / f"{name}.png")


class Desk:
    def __init__(self, folder, browser):
        self.folder, self.browser = folder, browser
        self.process = self.address = None
        self.tabs, self.errors = [], []

    def write(self, name, rows):
        with open(self.folder / name, "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)

    def read(self, name):
        with open(self.folder / name, newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def answers(self):
        lines = self.read("checks.csv")
        return {int(line["row"]): line["checked"] for line in lines if line["checked"]}

    def start(self, *arguments):
        line = [PROGRAM, "review", *map(str, arguments), "--corrections", "checks.csv", "--no-open"]
        self.process = subprocess.Popen(line, cwd=self.folder, stdout=subprocess.PIPE, text=True)
        self.address = re.search(r"http://\S+", self.process.stdout.readline())[0]

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None

    def open(self, width=1000, height=560, scheme="light"):
        size = {"width": width, "height": height}
        page = self.browser.new_page(viewport=size, color_scheme=scheme)
        page.on("pageerror", self.errors.append)
        page.on("console", lambda said: "Policy" in said.text and self.errors.append(said.text))
        page.goto(self.address)
        expect(page.locator("#row")).to_be_visible()
        self.tabs.append(page)
        return Tab(page)


@pytest.fixture
def desk(tmp_path, browser):
    desk = Desk(tmp_path, browser)
    yield desk
    desk.kill()
    for page in desk.tabs:
        page.close()
    assert desk.errors == []
