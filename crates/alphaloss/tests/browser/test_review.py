import json
import random
import shlex
import subprocess

from conftest import PROGRAM, ROOT
from playwright.sync_api import expect

TOPICS = {
    "billing": ["invoice", "refund", "charge", "payment", "receipt"],
    "delivery": ["parcel", "courier", "tracking", "package", "shipment"],
    "login": ["password", "username", "account", "passcode", "sign-in"],
}
KEYS = {name: str(place) for place, name in enumerate(TOPICS, 1)}
OPENINGS = ["Hello,", "Good morning.", "Sorry to write again, but", "Quick question:", "Urgent:"]
TROUBLES = ["is missing", "looks wrong", "has not worked since Monday", "was changed last week"]


def tickets(desk, rows=600):
    """Support tickets whose labels err in a pattern, and at random. Returns the true classes."""
    draw, lines, truths = random.Random(0), [["ticket", "plan", "topic"]], {}
    for row in range(1, rows + 1):
        truths[row] = draw.choice(list(TOPICS))
        first, second = draw.sample(TOPICS[truths[row]], 2)
        text = f"{draw.choice(OPENINGS)} my {first} {draw.choice(TROUBLES)}, "
        text += f"and the {second} {draw.choice(TROUBLES)}. Can you help?"
        label = "billing" if first == "account" else truths[row]
        label = draw.choice(list(TOPICS)) if draw.random() < 0.12 else label
        lines.append([text, draw.choice(["free", "plus", "team"]), label])
    desk.write("tickets.csv", lines)
    return truths


def test_the_whole_journey_by_keyboard(desk):
    truths = tickets(desk)
    given = {row: line["topic"] for row, line in enumerate(desk.read("tickets.csv"), 1)}
    arguments = ["tickets.csv", "--label", "topic", "--text", "ticket"]
    desk.start(*arguments)
    tab, answers = desk.open(), {}

    def answer(count):
        for _ in range(count):
            row = tab.row()
            if "random" in tab.page.locator("#reason").inner_text():
                tab.shows("#opinion", "hidden")
                assert tab.page.locator("mark, .drove-doubt").count() == 0
            else:
                tab.shows("#opinion", "chance of being wrong")
            tab.press("r" if truths[row] == given[row] else KEYS[truths[row]])
            answers[row] = truths[row]
            assert desk.answers() == answers

    tab.shows("#wrong", "not known yet")
    expect(tab.page.locator("mark").first).to_be_visible()
    answer(10)
    first = tab.row()
    tab.press("s")
    second = tab.row()
    tab.press("1")
    tab.press("u")
    assert (tab.row(), desk.answers()) == (second, answers)
    tab.press("u")
    assert tab.row() == first

    desk.kill()
    tab.page.keyboard.press("r")
    tab.shows("#failure", "Not saved")
    assert (tab.row(), desk.answers()) == (first, answers)
    desk.start(*arguments)
    tab = desk.open()
    tab.shows("#checked", "10")
    answer(110)
    assert len(answers) == 120
    tab.shows("#found-wrong", str(sum(given[row] != answers[row] for row in answers)))
    tab.shows("#interval", "95% interval")
    low, _, high, *_ = tab.page.locator("#interval").inner_text().split()
    wrong = sum(given[row] != truths[row] for row in given)
    assert int(low) <= wrong <= int(high)
    tab.photograph("text")

    *_, changed, _ = answers
    tab.page.keyboard.press("l")
    expect(tab.page.locator("#answers li")).to_have_count(120)
    tab.photograph("answers")
    tab.page.keyboard.press("ArrowDown")
    tab.press("Enter")
    assert tab.row() == changed
    other = next(name for name in TOPICS if name != truths[changed])
    tab.press(KEYS[other])
    assert desk.answers() == answers | {changed: other}
    tab.press("u")
    assert desk.answers() == answers

    tab.page.keyboard.press("f")
    tab.photograph("finish")
    with tab.page.expect_download() as download:
        tab.page.keyboard.press("Enter")
    download.value.save_as(desk.folder / "mended.csv")
    mended = dict(enumerate(desk.read("mended.csv"), 1))
    assert {row for row in mended if mended[row]["label_source"] == "checked"} == set(answers)
    for row, line in mended.items():
        kept = line["topic"] == given[row]
        assert row in answers or line["label_source"] == ("given" if kept else "inferred")
    assert sum(mended[row]["topic"] != truths[row] for row in truths) < wrong / 4

    _, *command = shlex.split(tab.page.locator("#command").inner_text())
    trained = subprocess.check_output([PROGRAM, *command, "--json"], cwd=desk.folder)
    assert json.loads(trained)["checks"]["checked"] == 120


def test_a_second_tab_overwrites_no_answer(desk):
    tickets(desk)
    desk.start("tickets.csv", "--text", "ticket")
    first, second = desk.open(), desk.open(scheme="dark")
    second.photograph("dark")
    row = first.row()
    first.press("1")
    second.page.keyboard.press("2")
    second.shows("#failure", "another tab")
    second.shows("#opinion", "Your answer was “billing”")
    assert desk.answers() == {row: "billing"}
    second.press("2")
    assert desk.answers() == {row: "delivery"}


def test_a_table_fits_a_narrow_window(desk):
    desk.start(ROOT / "datasets/penguins.csv", "--label", "sex")
    tab = desk.open(width=375, height=700)
    tab.shows("#content", "body_mass_g")
    assert "sex" not in tab.page.locator("#content").inner_text()
    expect(tab.page.locator(".drove-doubt").first).to_be_visible()
    tab.photograph("narrow")
    for part in ["#checked", "#wrong", "#label", "#class-1", "#undo"]:
        expect(tab.page.locator(part)).to_be_in_viewport(ratio=1)


def test_images_are_pictures_and_digits_are_their_own_keys(desk):
    folder = ROOT / "datasets/mnist-1-7"
    images, labels = folder / "t10k-images-idx3-ubyte.gz", folder / "t10k-labels-idx1-ubyte.gz"
    desk.start(images, "--labels", labels, "--alpha", "1", "-C", "1")
    tab = desk.open()
    lit = "canvas => canvas.getContext('2d').getImageData(0, 0, 28, 28).data.filter(v => v > 99)"
    assert 784 + 30 < tab.page.locator("canvas").evaluate(f"{lit}.length") < 2 * 784
    tab.photograph("image")
    row = tab.row()
    tab.press("7")
    assert desk.answers() == {row: "7"}


def test_many_classes_are_searched_and_cells_stay_text(desk):
    markup = "<b>bold</b> & <i>more</i>"
    names = [f"shelf {number}" for number in range(1, 15)] + ["=<u>sum</u>"]
    lines = [[row % 15 + row % 7 / 5, markup, names[row % 15]] for row in range(300)]
    desk.write("stock.csv", [["size", "<s>remark</s>", "label"], *lines])
    desk.start("stock.csv", "--alpha", "1", "-C", "1")
    tab = desk.open()
    tab.shows("#content", markup)
    rows = []
    for typed, keys in [("shelf 1", ["ArrowDown"]), ("sum", [])]:
        rows.append(tab.row())
        tab.page.keyboard.type(f"/{typed}")
        for key in keys:
            tab.page.keyboard.press(key)
        tab.photograph(f"search-{len(rows)}")
        assert tab.page.locator("b, i, s, u").count() == 0
        tab.press("Enter")
    assert list(desk.answers().items()) == [(rows[0], "shelf 10"), (rows[1], "'=<u>sum</u>")]
