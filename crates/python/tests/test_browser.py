"""The HTML report in Chromium. `just test-report` runs these."""

import random

import autex
import pandas
import pytest
from conftest import FIXTURES
from reports import AWKWARD, REPORTS, chromium, report, thousand_states

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("reports")


@pytest.fixture
def visit(browser, folder):
    """Opens a report. The test fails on any console message, dialog or further request."""
    faults, pages = [], []

    def visit(name, **settings):
        address, page = report(name, folder), browser.new_page(**settings)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda it: it.url == address or faults.append(it.url))
        page.goto(address)
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert faults == []


def verdict(page, word):
    page.get_by_label("Word", exact=True).fill(word)
    return page.locator(".verdict b").first.text_content()


@pytest.mark.parametrize("name", REPORTS)
@pytest.mark.parametrize("width", [1280, 390])
def test_every_report_opens_and_fits_the_window(visit, name, width):
    page = visit(name, viewport={"width": width, "height": 800})
    assert page.locator("h1").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for stray in ["NaN", "undefined", "null", "[object"]:
        assert stray not in page.locator("body").inner_text()


def test_dark_is_dark(visit):
    def brightness(scheme):
        page = visit("dfa", color_scheme=scheme)
        colours = page.evaluate(
            """[getComputedStyle(document.body).backgroundColor,
                getComputedStyle(document.querySelector(".state text")).fill]"""
        )
        return [int(colour[4:].split(",")[0]) > 128 for colour in colours]

    assert (brightness("light"), brightness("dark")) == ([True, False], [False, True])


@pytest.mark.parametrize(
    ("name", "automaton"),
    [
        ("dfa", lambda: autex.Automaton.from_regex("0*1*0*1*", "01")),
        ("procedures", lambda: autex.load(FIXTURES / "systems/palindromes.json")),
        ("thousand", thousand_states),
    ],
)
def test_a_typed_word_gets_the_verdict_of_the_library(visit, name, automaton):
    page, automaton, draw = visit(name), automaton(), random.Random(0)
    words = ["".join(draw.choices(automaton.alphabet, k=length % 9)) for length in range(20)]
    words += ["FaFbRaR", "FGcRR", "FaFbRbR", "FRFR"] * (name == "procedures")
    expected = [["rejects", "accepts"][it] for it in automaton.run(words)]
    assert [verdict(page, word) for word in words] == expected and len(set(expected)) == 2


def test_a_typed_word_gets_the_weight_of_the_library(visit, folder):
    automaton = autex.load(FIXTURES / "networks/wfa-10x10-lstm.target.json")
    automaton.save(folder / "weights.html")
    page, word = visit("weights"), "".join(automaton.alphabet[:4])
    assert float(verdict(page, word).split()[1]) == pytest.approx(automaton(word), rel=1e-3)


def test_the_keyboard_alone_walks_a_word_and_moves_the_picture(visit):
    page = visit("dfa")
    page.keyboard.press("Tab")
    page.keyboard.press("Control+A")
    page.keyboard.type("0101")
    assert page.locator(".viewport .state.on-path").count() == 4
    page.keyboard.press("Tab")
    page.keyboard.press("Home")
    assert page.locator(".viewport .state.current").get_attribute("data-state") == "0"

    page.keyboard.press("Tab")
    boxes = []
    for key in ["0", "+", "ArrowRight", "0"]:
        page.keyboard.press(key)
        boxes.append(
            [*map(float, page.locator(".viewport > svg").get_attribute("viewBox").split())]
        )
    fitted, zoomed, moved, again = boxes
    assert zoomed[2] < fitted[2] and moved[0] > zoomed[0] and again == fitted


def test_the_pointer_drags_the_picture_and_picks_a_state(visit):
    page = visit("dfa")
    state = page.locator(".viewport .state").nth(2)
    state.click()
    assert "current" in state.get_attribute("class")
    before = state.bounding_box()
    page.mouse.move(before["x"], before["y"] + 90)
    page.mouse.down()
    page.mouse.move(before["x"] + 50, before["y"] + 90, steps=5)
    page.mouse.up()
    assert state.bounding_box()["x"] == pytest.approx(before["x"] + 50, abs=1)


def test_a_large_automaton_opens_on_the_states_nearby(visit):
    page, transitions = visit("thousand"), thousand_states().to_dict()["transitions"]
    verdict(page, "ab")
    path = [0, transitions[0][0], transitions[transitions[0][0]][1]]
    names = [f"s{state}" for state in path + transitions[path[-1]]]
    assert page.locator(".nearby .state").all_text_contents() == names
    page.locator(".nearby .state").last.click()
    assert page.get_by_label("Word", exact=True).input_value() == "abc"
    page.get_by_text("Show all states").click()
    assert page.locator(".viewport .state:visible").count() == 1000


def test_a_word_that_ends_in_the_sink_shows_where_it_left(visit):
    page = visit("dfa")
    assert verdict(page, "010100") == "rejects"
    assert page.locator(".tape .chip").all_text_contents()[-3:] == ["s3", "sink", "sink"]
    assert page.locator(".last-live").get_attribute("data-state") == "3"


def test_the_hypotheses_go_back_to_the_first(visit):
    page = visit("dfa")
    page.get_by_label("Hypothesis", exact=True).press("Home")
    first = page.locator(".viewport .state").count()
    page.get_by_label("Later hypothesis").click()
    assert "after the counterexample" in page.locator(".hypotheses p").inner_text()
    assert page.locator(".viewport .state").count() > first


def test_hidden_states_take_the_colours_of_the_automatons_states(visit):
    page = visit("dfa")
    fills = "dots => dots.map(dot => dot.style.fill)"
    dots, states = (
        page.locator(it).evaluate_all(fills) for it in [".cloud circle", ".viewport .tint"]
    )
    assert len(dots) > 500 and set(states) <= set(dots)


@pytest.mark.parametrize("name", ["audit", "imperfect"])
def test_a_finding_is_a_click_from_its_path(visit, name):
    page = visit(name)
    page.locator(".finding").last.click()
    ours, networks = page.locator(".verdict b").all_text_contents()
    word = page.get_by_label("Word", exact=True).input_value()
    assert {ours, networks} == {"accepts", "rejects"}
    assert page.locator(".tape .cell").count() == len(word) + 1


def test_a_row_lights_the_rule_that_the_papers_inference_chooses(visit):
    page, flowers = visit("paper-rules"), pandas.read_csv(FIXTURES / "tables/iris.csv")[45::3]
    REPORTS["paper-rules"]("rules.json")
    chosen, ties = [], 0
    for _, flower in flowers.iterrows():
        for field in page.locator(".row-form label").all():
            field.locator("input").fill(str(flower[field.inner_text().strip()]))
        chosen += page.locator(".rule.chosen .conclusion b").all_inner_texts() or [None]
        ties += "that match" in page.locator("output").inner_text()
    assert chosen == autex.load("rules.json").predict(flowers) and ties > 0


def test_a_row_lights_the_rule_that_the_library_chooses(visit):
    page, wines = visit("rules"), pandas.read_csv(FIXTURES / "tables/wine.csv")[::60]
    REPORTS["rules"]("rules.json")
    chosen = []
    for _, wine in wines.iterrows():
        for field in page.locator(".row-form label").all():
            field.locator("input").fill(str(wine[field.inner_text().strip()]))
        chosen.append(page.locator(".rule.chosen .conclusion b").inner_text())
    assert chosen == autex.load("rules.json").predict(wines) and len(set(chosen)) > 1


@pytest.mark.parametrize("name", ["awkward", "awkward-audit", "awkward-rules"])
def test_awkward_symbols_stay_text(visit, name):
    page = visit(name)
    assert all(symbol in page.locator("main").text_content() for symbol in AWKWARD)
    assert page.locator("script").count() == 2
    if name == "awkward":
        assert verdict(page, " ".join(AWKWARD)) == 'gives "'
