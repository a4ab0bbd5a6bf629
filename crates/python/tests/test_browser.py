"""The HTML report in Chromium. `just test-report` runs these."""

import json
import random
import re
import subprocess
import sys

import autex
import pandas
import pytest
from conftest import FIXTURES, network
from reports import AWKWARD, REPORTS, chromium, report, thousand_states

pytestmark = pytest.mark.browser

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
#: The height in pixels of the smallest label that is shown in the picture.
SMALLEST_LABEL = """Math.min(...[...document.querySelectorAll(".stage .edge text")]
    .filter((text) => text.checkVisibility() && text.getBoundingClientRect().width > 0)
    .map((text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a))"""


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
        page.wait_for_selector(".cards", state="attached")
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert faults == []


def word_field(page):
    return page.get_by_label("Word", exact=True)


def verdict(page, word):
    word_field(page).fill(word)
    return page.locator(".verdict b").first.text_content()


@pytest.mark.parametrize("name", REPORTS)
@pytest.mark.parametrize("width", [1280, 390])
def test_every_report_opens_and_fits_the_window(visit, name, width):
    page = visit(name, viewport={"width": width, "height": 800})
    assert page.locator("h1").inner_text()
    assert re.fullmatch(r"[A-Z].{30,}\.", page.locator(".lead").inner_text().strip())
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for stray in ["NaN", "undefined", "null", "[object"]:
        assert stray not in page.locator("body").inner_text()


@pytest.mark.parametrize("name", ["imperfect", "wfa"])
def test_what_lies_out_of_view_is_drawn_only_when_it_is_printed_or_seen(visit, name):
    page = visit(name, viewport={"width": 1280, "height": 600})
    assert page.locator("body *").count() < 600
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".cloud circle").count() > 500 and page.locator(".plot .chart").count() > 1
    for stray in ["NaN", "undefined", "null"]:
        assert stray not in page.locator("main").text_content()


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
        (
            "counter",
            lambda: autex.extract(FIXTURES / "networks/shuffle-lstm.safetensors").automaton,
        ),
    ],
)
def test_a_typed_word_gets_the_verdict_of_the_library(visit, name, automaton):
    page, automaton, draw = visit(name), automaton(), random.Random(0)
    words = ["".join(draw.choices(automaton.alphabet, k=length % 9)) for length in range(20)]
    words += ["FaFbRaR", "FGcRR", "FaFbRbR", "FRFR"] * (name == "procedures")
    words += ["([)]", "(([[)]])", ")(", "(()"] * (name == "counter")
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
    assert page.locator(":focus").inner_text() == "Copy"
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
    assert word_field(page).input_value() == "abc"
    assert page.locator("body *").count() < 300
    page.get_by_text("Show all states").click()
    assert page.locator(".viewport .state:visible").count() == 1000


def test_a_word_that_ends_in_the_sink_shows_where_it_left(visit):
    page = visit("dfa")
    assert verdict(page, "010100") == "rejects"
    assert page.locator(".tape .chip").all_text_contents()[-3:] == ["s3", "sink", "sink"]
    assert page.locator(".viewport .last-live").get_attribute("data-state") == "3"


def test_the_hypotheses_go_back_to_the_first(visit):
    page = visit("dfa")
    page.get_by_label("Hypothesis", exact=True).press("Home")
    first = page.locator(".viewport .state").count()
    page.get_by_label("Later hypothesis").click()
    assert "after the counterexample" in page.locator(".hypotheses p").inner_text()
    assert page.locator(".viewport .state").count() > first


def test_hidden_states_take_the_colours_of_the_automatons_states(visit):
    page = visit("dfa")
    page.locator(".map").scroll_into_view_if_needed()
    page.wait_for_selector(".cloud circle")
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
    assert {ours, networks} == {"accepts", "rejects"}
    assert verdict(page, word_field(page).input_value()) == ours
    assert page.locator(".finding").last.get_attribute("aria-pressed") == "true"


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


def tile(page, label):
    return page.locator(".tile", has=page.get_by_text(label, exact=True)).inner_text()


@pytest.mark.parametrize(
    ("name", "measure"),
    [("imperfect", "Validation score"), ("wfa", "Validation R²"), ("language-wfa", "Divergence")],
)
def test_the_measure_that_chose_the_size_is_not_called_fidelity(visit, name, measure):
    card = visit(name).get_by_label(re.compile("by size$"))
    card.scroll_into_view_if_needed()
    card.locator(".chart").wait_for()
    chart = card.text_content()
    assert chart.startswith(measure) and "fidelity" not in chart.lower()


@pytest.mark.parametrize("name", ["wfa", "language-wfa"])
def test_the_fidelity_of_weights_gives_its_margin(visit, name):
    page = visit(name)
    assert "within 0.05" in tile(page, "Fidelity")
    assert "within 0.05" in page.get_by_label("Fidelity by word length").inner_text()


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("dfa", ["accepts", "the start", "Of 5 states, 1 is a sink"]),
        ("audit", ["accepts", "the word's path"]),
        ("proof", ["accepts", "Of 3 states, 1 is a sink"]),
        ("spa", ["lets its call close", "stands for a whole call"]),
        ("awkward", ["the class that it gives"]),
        ("wfa", ["positive weight", "final weight"]),
        ("thousand", ["Of 1,000 states, only"]),
    ],
)
def test_the_legend_explains_the_picture(visit, name, parts):
    legend = visit(name).get_by_label("Legend").inner_text()
    assert [part for part in parts if part not in legend] == []


@pytest.mark.parametrize(
    ("name", "word", "reason"),
    [
        ("spa", "{[a}]", "Rejected at symbol 4: } cannot come here. Expected ], "),
        ("spa", "{[a]", "Rejected: the word ends before } closes {. Expected }, "),
        ("procedures", "", "Rejected: the word ends too early. Expected F."),
        ("procedures", "FRa", "Rejected at symbol 3: a cannot come here. Expected the end of"),
        ("dfa", "10100", "Rejected at symbol 4: 0 cannot come here. Expected 1 or the end of"),
        ("proof", "101", "Rejected: the word ends in s"),
        (
            "counter",
            "((",
            "Rejected: the word ends in s0 [2, 0], which does not accept it, as c1 is 2",
        ),
        ("counter", "[)", "Rejected at symbol 2: ) cannot come here, as c1 is 0 and not positive."),
        ("audit", "0", "Rejected at symbol 1: 0 cannot come here. Expected a-z."),
    ],
)
def test_a_rejection_has_its_reason(visit, name, word, reason):
    page = visit(name)
    word_field(page).fill("x")
    assert verdict(page, word) == "rejects"
    assert page.locator(".explanation").inner_text().startswith(reason)


@pytest.mark.parametrize(
    ("name", "specification"),
    [("audit", "email-lstm.target.regex"), ("clean-audit", "1*"), ("refutation", "1*")],
)
def test_the_specification_is_named(visit, name, specification):
    assert visit(name).locator(".lead .specification").inner_text() == specification


@pytest.mark.parametrize("name", ["audit", "refutation"])
def test_a_violation_shows_the_networks_verdict_on_each_prefix(visit, name):
    page = visit(name)
    word, shown = word_field(page).input_value(), page.locator(".prefix").all_text_contents()
    file = network({"audit": "email-lstm", "refutation": "tomita4-gru"}[name])
    line = [sys.executable, "-m", "autex", "run", file, "--json"]
    prefixes = "\n".join(word[: end + 1] for end in range(len(word))).encode()
    printed = subprocess.run(line, input=prefixes, capture_output=True, check=True).stdout
    logits = [it["values"][0] for it in json.loads(printed)["results"]]
    assert shown == ["accepts" if logit > 0 else "rejects" for logit in logits]
    page.locator(".explanation button").last.click()
    assert page.locator(".cell.current .differs").count() == 1
    assert page.locator(".cell:has(~ .current) .differs").count() == 0


def test_a_held_out_score_is_not_credited_to_rules_that_saw_those_rows(visit):
    assert visit("rules").locator(".lead").inner_text().startswith("Rules made the same way")


def test_a_proof_opens_on_a_word_that_it_covers_and_marks_the_others(visit):
    page = visit("narrow-proof")
    assert re.fullmatch("(10)+", word_field(page).input_value())
    assert page.locator(".uncovered").count() == 0
    assert "words outside `1.*`" in page.get_by_label("Not covered").inner_text()
    for word, reason in [("01", "outside 1.*"), ("", "the empty word")]:
        word_field(page).fill(word)
        assert page.locator(".uncovered").inner_text() == f"not covered: {reason}"


def test_a_wrong_move_is_a_click_from_its_prefix(visit):
    page = visit("moves")
    prefix = page.get_by_label("Wrong moves").locator("button").first
    prefix.click()
    assert f'"{word_field(page).input_value()}"' == prefix.inner_text()


@pytest.mark.parametrize("name", ["moves", "comparison"])
def test_the_error_by_length_has_an_interval_for_each_point(visit, name):
    card = visit(name).get_by_label("Error by length", exact=True)
    card.scroll_into_view_if_needed()
    card.locator(".dot").first.wait_for()
    assert card.locator(".interval").count() == card.locator("tbody tr").count() > 5


def test_the_edits_are_in_view_on_a_phone(visit):
    edits = visit("edits", **PHONE).locator('td[data-heading="edits"]').first
    box = edits.bounding_box()
    assert edits.inner_text() and box["x"] + box["width"] <= PHONE["viewport"]["width"]


def test_an_undecided_proof_says_what_rules_one_out(visit):
    assert "No proof can exist" in visit("overflow").locator(".lead").inner_text()


@pytest.mark.parametrize("name", ["dfa", "spa"])
def test_the_typed_word_stays_through_the_hypotheses(visit, name):
    page, word = visit(name), {"dfa": "0110", "spa": "(a)"}[name]
    word_field(page).fill(word)
    page.get_by_label("Hypothesis", exact=True).press("Home")
    page.get_by_label("Later hypothesis").click()
    assert word_field(page).input_value() == word
    page.locator(".hypotheses .link").click()
    assert word_field(page).input_value() != word


@pytest.mark.parametrize(
    ("name", "text", "word"),
    [
        ("dfa", '"0"×27', "0" * 27),
        ("dfa", '"1" + "10"x2 + "11"', "1101011"),
        ("wfa", '"()"×3', "()()()"),
        ("awkward", r'"\" \\"×2', '" \\ " \\'),
    ],
)
def test_an_abbreviated_word_is_pasted_and_copied_whole(visit, name, text, word):
    page = visit(name, permissions=["clipboard-read", "clipboard-write"])
    word_field(page).fill(text)
    page.get_by_title("Copy the word").click()
    page.get_by_text("Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == word
    assert word_field(page).input_value() == text


def test_an_edited_word_is_copied(visit):
    page = visit("edits", permissions=["clipboard-read", "clipboard-write"])
    cell = page.locator("td:has(.copy)").first
    cell.locator("button").click()
    page.get_by_text("Copied").wait_for()
    assert (
        f'"{page.evaluate("navigator.clipboard.readText()")}"' == cell.locator("code").inner_text()
    )


def test_a_long_word_is_drawn_only_around_its_position(visit):
    page = visit("dfa")
    assert verdict(page, '"0"×50000 + "1010"') == "rejects"
    assert page.locator(".tape .cell").count() <= 200
    page.locator(".tape").press("Home")
    assert page.locator(".tape .current").inner_text() == "s0"
    word_field(page).fill('"0"×99999999999')
    assert "more than" in page.locator(".verdict").inner_text()
    assert (
        page.locator(".tape .cell").count() == 1 and not page.locator(".explanation").inner_text()
    )


def test_a_state_that_does_not_exist_gets_a_message(visit):
    page = visit("thousand")
    finder, alert = page.get_by_label("Go to state"), page.get_by_role("alert")
    for text in ["1000", "-1", "2.5", "ten"]:
        finder.fill(text)
        finder.press("Enter")
        assert alert.inner_text() == f"There is no state “{text}”. They go from s0 to s999."
    finder.fill("s999")
    finder.press("Enter")
    assert (alert.text_content(), page.locator(".tape .chip").last.inner_text()) == ("", "s999")


@pytest.mark.parametrize("name", ["rules", "paper-rules"])
def test_a_row_that_cannot_be_read_gets_a_message(visit, name):
    page = visit(name)
    field = page.locator(".row-form input").first
    field.fill("12,5")
    assert page.locator(".row-form .fault").inner_text().startswith("“12,5” is not a number")
    assert page.locator(".rule.chosen").count() == 0
    field.fill("")
    assert "missing value" in page.locator(".row-form").inner_text()
    assert page.locator(".row-form .fault").count() == 0


@pytest.mark.parametrize("name", ["dfa", "procedures", "wfa", "thousand", "audit", "edits"])
def test_no_button_loses_the_focus(visit, name):
    page = visit(name)
    buttons, pressed = page.locator("button:visible"), 0
    for index in range(-1, -13, -1):
        if buttons.count() >= -index:
            buttons.nth(buttons.count() + index).press("Enter")
            assert page.evaluate("document.activeElement !== document.body")
            pressed += 1
    assert pressed > 0


def test_the_focus_stays_where_no_symbol_can_follow(visit):
    page = visit("proof")
    word_field(page).fill("")
    page.locator(".key", has_text="0").press("Enter")
    assert page.locator(":focus").get_attribute("aria-label") == "Current state"


@pytest.mark.parametrize("name", ["dfa", "imperfect", "wfa", "spa", "audit", "proof", "awkward"])
def test_labels_can_be_read_on_a_phone(visit, name):
    assert 8.9 < visit(name, **PHONE).evaluate(SMALLEST_LABEL) < 30


@pytest.mark.parametrize("name", ["wfa", "language-wfa"])
@pytest.mark.parametrize("settings", [{}, PHONE], ids=["desk", "phone"])
def test_the_weights_can_be_read_when_the_picture_is_fitted(visit, name, settings):
    page = visit(name, **settings)
    page.get_by_label("Fit in view").click()
    assert 8.9 < page.evaluate(SMALLEST_LABEL) < 30


def test_the_picture_of_a_symbol_has_its_matrixs_weights(visit):
    page = visit("wfa", **PHONE)
    data = json.loads(page.locator("#data").text_content())
    states, arrows = data["automaton"]["states"], page.locator(".viewport [data-from]")
    for symbol, matrix in list(zip(data["alphabet"], data["automaton"]["matrices"], strict=True))[
        :3
    ]:
        word_field(page).fill(symbol)
        drawn = arrows.evaluate_all("all => all.map(it => [it.dataset.from, it.dataset.to])")
        weights = [matrix[int(to) * states + int(source)] for source, to in drawn]
        assert [*map(float, arrows.all_text_contents())] == pytest.approx(weights, rel=0.06)
        assert abs(weights[0]) == max(map(abs, matrix))


def test_a_finger_scrolls_past_the_picture_and_drags_it_sideways(visit):
    page = visit("audit", **PHONE)
    session, picture = page.context.new_cdp_session(page), page.locator(".viewport > svg")

    def swipe(right, down):
        box = page.locator(".viewport").bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + 60
        for step in range(11):
            points = [{"x": x + right * step / 10, "y": y + down * step / 10}]
            kind = "touchMove" if step else "touchStart"
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    page.locator(".word-bar").evaluate("it => it.scrollIntoView()")
    left, top = float(picture.get_attribute("viewBox").split()[0]), page.evaluate("scrollY")
    swipe(-120, 0)
    assert float(picture.get_attribute("viewBox").split()[0]) > left + 80
    swipe(0, -150)
    page.wait_for_function("top => scrollY > top + 80", arg=top)


@pytest.mark.parametrize("name", ["audit", "imperfect"])
def test_a_chosen_finding_comes_into_view_on_a_phone(visit, name):
    page = visit(name, **PHONE)
    page.locator(".finding").last.tap()
    assert 0 <= page.locator(".word-bar").bounding_box()["y"] < 100
    assert page.locator(".stage").bounding_box()["y"] < 400


def test_a_scorecard_shows_what_each_pattern_adds(browser, folder):
    card = autex.load(FIXTURES / "formats/scorecard.json")
    card.save(folder / "card.html")
    page = browser.new_page()
    page.goto((folder / "card.html").as_uri())
    for word in ["a", "b", "aaa", "baaa", "aaba", "bbbb", "aaab"]:
        assert verdict(page, word) == ("accepts" if card(word) else "rejects")
    verdict(page, "baaaba")
    added = page.locator(".sheet td:last-child").all_inner_texts()
    assert added == ["+4", "+1", "\N{MINUS SIGN}2", "+4", "+7"]
    page.close()


def test_counters_show_on_the_arrows_and_in_the_hidden_states(visit):
    page = visit("counter")
    assert "( / c1 + 1" in page.locator(".viewport").text_content()
    page.locator(".map").focus()
    assert "c1 = 1 after “(”" in page.locator(".cloud title").all_text_contents()
    page.get_by_label("The counter that gives the colours").select_option("c2")
    assert "c2 = 0 after “(”" in page.locator(".cloud title").all_text_contents()


@pytest.mark.parametrize(
    ("name", "nature"),
    [
        ("dfa", "A DFA, or"),
        ("spa", "An SPA, or"),
        ("procedures", "An SPA, or"),
        ("wfa", "A WFA, or"),
    ],
)
def test_the_kind_of_automaton_is_explained_once(visit, name, nature):
    assert visit(name).locator("body").inner_text().count(nature) == 1


def test_explained_variance_is_not_called_fidelity(visit):
    text = visit("quantity").locator("body").inner_text()
    assert "Variance explained" in text and "fidelity" not in text.lower()


@pytest.mark.parametrize("name", ["imperfect", "spa"])
def test_the_button_for_earlier_hypotheses_stays_under_the_pointer(visit, name):
    button = visit(name).get_by_label("Earlier hypothesis")
    button.scroll_into_view_if_needed()
    before = button.bounding_box()
    for _ in range(6):
        button.click()
        assert button.bounding_box() == pytest.approx(before, abs=1.5)


def test_tab_reaches_the_charts(visit):
    page = visit("imperfect", viewport={"width": 1280, "height": 500})
    page.locator(".map").focus()
    for _ in range(4):
        page.keyboard.press("Tab")
        if page.locator(".plot:focus .chart").count():
            break
    page.keyboard.press("Tab")
    assert page.locator(":focus").inner_text() == "Numbers"


def test_all_of_some_dozens_of_states_can_be_read(visit):
    page = visit("dense")
    page.get_by_text("Show all states").click()
    frame = page.locator(".viewport").bounding_box()
    names = [name.bounding_box() for name in page.locator(".viewport .state text").all()]
    assert len(names) == 43 and all(name["height"] > 8.9 for name in names)
    for start, size in [("x", "width"), ("y", "height")]:
        assert all(0 < name[start] - frame[start] < frame[size] - name[size] for name in names)


def test_a_row_can_be_tried_on_a_phone_without_a_search(visit):
    assert visit("rules", **PHONE).get_by_text("Try a row").bounding_box()["y"] < 800


@pytest.mark.parametrize("name", ["audit", "imperfect", "spa", "rules", "edits", "comparison"])
def test_nothing_is_clipped_in_print(visit, name):
    page = visit(name, viewport={"width": 720, "height": 1000})
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    clipped = """[...document.querySelectorAll("main :not(svg, svg *, input, select)")]
        .filter((it) => getComputedStyle(it).overflow !== "visible")
        .filter((it) => it.scrollHeight > it.clientHeight + 1 || it.scrollWidth > it.clientWidth + 1)
        .map((it) => it.className)"""
    assert page.evaluate(clipped) == [] and page.locator(".viewport.is-cut").count() == 0
