"""Checkpoints, and what can be done with a result."""

import base64
import json
import pickle
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import autex
import pytest
from aalpy.utils import bisimilar, generate_random_moore_machine, load_automaton_from_file
from conftest import AMPLE, network, target


@pytest.fixture(scope="module")
def tomita():
    return autex.extract(network("tomita4-gru"), time=AMPLE)


def test_a_checkpoint_gives_its_target(tomita):
    assert tomita.automaton == autex.load(target("tomita4-gru"))
    assert tomita.automaton.difference(autex.load(target("tomita1-gru"))) == ("0", True, False)
    assert repr(tomita).startswith("DFA with 4 states\n  fidelity 100% on ")


@pytest.mark.parametrize("name", ["net.dot", "net.json"])
def test_a_saved_automaton_loads_again(tomita, name):
    tomita.save(name)
    assert autex.load(name) == tomita.automaton


def test_a_file_that_cannot_be_written_is_an_exception(tomita):
    with pytest.raises(autex.Error, match="names no format"):
        tomita.save("net.png")
    with pytest.raises(OSError, match="folder does not exist"):
        tomita.save("absent/net.html")


def test_a_pickle_keeps_the_figures_and_the_report(tomita):
    audit = autex.audit(network("tomita4-gru"), regex="1*", time=AMPLE)
    for result in [tomita, audit]:
        copy = pickle.loads(pickle.dumps(result))
        assert copy == result and copy.to_html() == result.to_html()


def test_a_notebook_gets_a_picture_of_the_live_states(tomita):
    [source] = re.findall(r'base64,([^"]+)', tomita._repr_html_())
    assert base64.b64decode(source).decode() == tomita.automaton._repr_svg_()
    drawn = ElementTree.fromstring(tomita.automaton._repr_svg_()).iterfind(".//*[@data-state]")
    assert len(list(drawn)) == 3


def test_symbols_stay_text_in_a_notebook():
    names = ["<script>", '"']
    found = autex.audit(autex.Automaton.from_regex("<script>", names), names, regex='"')
    assert found.violations and "&lt;script&gt;" in found._repr_html_()
    for html in [found._repr_html_(), found.explore()._repr_html_()]:
        assert "<script" not in html


def test_aalpy_finds_the_result_equal_to_its_own_reading_of_the_target():
    ours = autex.extract(network("random-5x5-gru"), time=AMPLE).to_aalpy()
    theirs = load_automaton_from_file(target("random-5x5-gru"), "dfa")
    assert bisimilar(ours, autex.Automaton.from_aalpy(theirs).to_aalpy())
    assert len(ours.states) == len(theirs.states)


def test_a_moore_machine_survives_the_way_from_aalpy_and_back():
    machine = generate_random_moore_machine(12, ["in", "out"], ["x", "y", "z"])
    assert bisimilar(autex.Automaton.from_aalpy(machine).to_aalpy(), machine)


def test_an_audit_gives_words_that_break_the_specification():
    found = autex.audit(network("tomita4-gru"), spec=target("tomita1-gru"), time=AMPLE)
    assert found.violations[0] == ("0", True, False)
    assert all("0" in word and "000" not in word for word, *_ in found.violations)
    found.save("audit.json")
    assert json.loads(Path("audit.json").read_text())["violations"][0]["word"] == "0"
    with pytest.raises(autex.Error, match="matches no word"):
        autex.audit(network("tomita4-gru"), regex="ab")


def test_a_sweep_tells_equal_automata_from_different_ones():
    paths = [network(f"tomita{number}-gru") for number in (1, 4, 1)]
    found = autex.sweep(dict(zip("abcd", [*paths, "absent.pt"], strict=True)), time=AMPLE)
    assert [(row.network, row.same_as) for row in found] == [("a", None), ("b", None), ("c", "a")]
    assert found[1].difference == found[1].network_difference == ("0", False, True)
    assert list(found.failures) == ["d"] and "accepts '0'" in repr(found)


def test_the_package_is_the_command_too():
    command = [sys.executable, "-m", "autex", "compare", target("tomita1-gru")]
    done = subprocess.run(
        [*command, target("tomita4-gru")], capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stdout.splitlines()[0]) == (1, 'differ on "0"')


def test_importing_it_imports_no_other_package():
    check = "import autex, sys; print({'torch', 'numpy', 'pandas', 'ray'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"


def test_a_long_list_of_words_is_run_in_order_and_a_fault_has_its_number():
    threes = autex.Automaton.from_regex("(0|1(01*0)*1)*", "01")
    words = [f"{number:b}" for number in range(10_000)]
    assert threes.run(words) == [number % 3 == 0 for number in range(10_000)]
    with pytest.raises(autex.Error, match="word 10001:"):
        threes.run([*words, "2"])
