"""Learning from traces, and Mealy machines."""

import random
from pathlib import Path

import autex
import pandas as pd
import pytest
from aalpy.utils import bisimilar, generate_random_mealy_machine, load_automaton_from_file
from conftest import AMPLE

TRACES = Path(__file__).resolve().parents[3] / "fixtures/traces"


@pytest.fixture
def machine():
    random.seed(0)
    return generate_random_mealy_machine(10, ["get", "put"], ["ok", "no such/key", "busy"])


def outputs(machine, word):
    return machine.execute_sequence(machine.initial_state, word)


def test_aalpy_reads_the_mealy_machine_of_its_own_runs(machine):
    words = [random.choices(["get", "put"], k=12) for _ in range(400)]
    learned = autex.learn(words, [outputs(machine, word) for word in words], time=AMPLE)
    assert learned.automaton == autex.Automaton.from_aalpy(machine)
    learned.save("learned.dot")
    assert bisimilar(load_automaton_from_file("learned.dot", "mealy"), machine)
    assert bisimilar(learned.to_aalpy(), machine)


def test_a_function_gives_its_mealy_machine(machine):
    def last_outputs(words):
        return [outputs(machine, word.split())[-1] if word else "ok" for word in words]

    found = autex.extract(last_outputs, ["get", "put"], kind="mealy", time=AMPLE)
    assert found.automaton == autex.Automaton.from_aalpy(machine)


def test_a_wrong_label_is_an_exception():
    labels = {f"{number:b}": number % 3 == 0 for number in range(1000)}
    learned = autex.learn(labels | {"1100100": True}, time=AMPLE)
    assert learned.automaton.states == 3
    assert learned.exceptions == [("1100100", True, False)]
    assert "the label accepts" in repr(learned) and "<html" in learned.to_html()


def test_a_data_frame_is_read_as_its_file_is():
    log = pd.read_csv(TRACES / "orders.csv", parse_dates=["timestamp"])
    renamed = log.rename(columns={"case": "order"}).sample(frac=1, random_state=0)
    learned = autex.learn(renamed, case_column="order", time=AMPLE).automaton
    assert learned == autex.learn(TRACES / "orders.csv", time=AMPLE).automaton
    assert learned(["order", "pay", "ship"]) > 100 * learned(["order", "ship", "pay"]) > 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((["a", "b"], [1]), "2 traces, but 1 labels"),
        ((["a", "b"], [1, float("nan")]), "trace 2 has no label"),
        ((["ab", "b"], [["x"], ["y"]]), "trace 1: the word has 2 symbols but 1 outputs"),
        (("absent.txt",), "absent.txt"),
        (([],), "no trace has a symbol"),
    ],
)
def test_bad_traces_are_refused(arguments, cause):
    with pytest.raises(autex.Error, match=cause):
        autex.learn(*arguments)


def test_traces_in_place_of_a_network_lead_to_learn(tmp_path):
    path = tmp_path / "words.tsv"
    path.write_text("01\t1\n00\t0\n1\t1\n10\t0\n")
    with pytest.raises(autex.Error, match=r"autex\.learn"):
        autex.extract(path)
