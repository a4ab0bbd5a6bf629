"""A function over a batch of words as the model."""

import threading

import autex
import numpy as np
import pytest
from conftest import AMPLE

NO_THREE_ZEROS = autex.Automaton.from_regex("(1|01|001)*0?0?", "01")


def verdicts(words):
    return ["000" not in word for word in words]


@pytest.mark.parametrize(
    "convert",
    [
        list,
        iter,
        np.array,
        lambda verdicts: [int(it) for it in verdicts],
        lambda verdicts: [np.bool_(it) for it in verdicts],
        lambda verdicts: np.where(verdicts, 2.5, -2.5),
        lambda verdicts: np.where(verdicts, 0.9, 0.1)[:, None],
        lambda verdicts: [(-1.0, 1.0) if it else (1.0, -1.0) for it in verdicts],
    ],
    ids=["list", "iterator", "array", "ints", "scalars", "logits", "probabilities", "two scores"],
)
def test_every_form_of_verdict_gives_the_same_dfa(convert):
    result = autex.extract(lambda words: convert(verdicts(words)), "01", time=AMPLE)
    assert result.automaton == NO_THREE_ZEROS
    assert (result.fidelity, result.stop, result.model["has_states"]) == (1, "converged", False)


def test_labels_name_the_classes_of_a_moore_machine():
    def light(word):
        return ["red", "green", "amber"][word.split().count("tick") % 3]

    result = autex.extract(lambda words: map(light, words), ["tick", "wait"], time=AMPLE)
    words = ["", "tick", "tick wait tick", "tick tick tick"]
    assert (result.automaton.kind, result.automaton.states) == ("moore", 3)
    assert result.automaton.run(words) == list(map(light, words))


def test_a_label_that_the_samples_missed_must_be_listed():
    def labels(words):
        return ["rare" if word == "a" * 15 else "ab"[len(word) % 2] for word in words]

    with pytest.raises(autex.Error, match="'rare'.*`classes`"):
        autex.extract(labels, "ab", hints=["a" * 15], time=AMPLE)
    listed = {"classes": ["a", "b", "rare"], "tolerance": 0}
    result = autex.extract(labels, "ab", hints=["a" * 15], time=AMPLE, **listed)
    assert result.automaton("a" * 15) == "rare"


def test_a_regressor_gives_a_weighted_automaton():
    def counts(words):
        return [word.count("a") for word in words]

    automaton = autex.extract(counts, "ab", task="regressor", time=AMPLE).automaton
    assert (automaton.kind, automaton.states) == ("wfa", 2)
    assert automaton("abaab") == pytest.approx(3, abs=1e-3)


def test_brackets_give_a_grammar():
    def is_balanced(word):
        word = word.replace("a", "")
        while "()" in word:
            word = word.replace("()", "")
        return not word

    result = autex.extract(lambda words: map(is_balanced, words), "()a", brackets="()", time=AMPLE)
    deep = "(" * 500 + "a" + ")" * 500
    assert result.automaton.run([deep, deep[1:]]) == [True, False]
    assert '"("' in result.automaton.to_grammar()


def test_the_function_runs_on_the_calling_thread_within_its_limit():
    threads, lengths = set(), set()

    def watched(words):
        threads.add(threading.get_ident())
        lengths.update(map(len, words))
        return verdicts(words)

    assert autex.extract(watched, "01", longest_word=12, time=AMPLE).automaton == NO_THREE_ZEROS
    autex.audit(watched, "01", spec=NO_THREE_ZEROS, longest_word=12, time=AMPLE)
    assert (threads, max(lengths)) == ({threading.get_ident()}, 12)


def test_a_function_without_an_answer_for_the_empty_word_is_noted():
    result = autex.extract(lambda words: [word[-1] == "1" for word in words], "01", time=AMPLE)
    assert result.automaton == autex.Automaton.from_regex(".*1", "01")
    assert "empty word (IndexError)" in result.notes[0]


def test_the_functions_own_exception_comes_through():
    calls = iter(range(4))

    def failing(words):
        if next(calls, None) is None:
            raise ZeroDivisionError("mine")
        return verdicts(words)

    with pytest.raises(ZeroDivisionError, match="mine") as caught:
        autex.extract(failing, "01", time=AMPLE)
    assert caught.traceback[-1].name == "failing"


def test_an_audit_finds_where_labels_go_wrong():
    def parity(limit):
        return lambda words: [["even", "odd"][min(len(word), limit) % 2] for word in words]

    spec = autex.extract(parity(10**9), "a", time=AMPLE).automaton
    found = autex.audit(parity(40), "a", spec=spec, time=AMPLE)
    assert found.violations[0] == ("a" * 41, "even", "odd")


@pytest.mark.parametrize(
    ("model", "options", "fault", "message"),
    [
        (verdicts, {"alphabet": None}, autex.Error, "give `alphabet`"),
        (verdicts, {"alphabet": {"0", "1"}}, autex.Error, "no order"),
        (verdicts, {"alphabet": "00"}, autex.Error, "twice"),
        (verdicts, {"alphabet": {"a": 0, "b": 5}}, autex.Error, "index 5"),
        (verdicts, {"hints": "010"}, TypeError, "a list of words"),
        (verdicts, {"hints": ["012"]}, autex.Error, 'unknown symbol "2"'),
        (verdicts, {"max_states": 0}, autex.Error, "`max_states` is 0"),
        (verdicts, {"kind": "nfa"}, autex.Error, "none of auto, dfa"),
        (verdicts, {"time": 0}, autex.Error, "above 0"),
        (verdicts, {"treshold": 1}, TypeError, "treshold"),
        (lambda word: "000" in word, {}, autex.Error, "an output for each"),
        (lambda words: [None] * len(words), {}, autex.Error, "not None"),
        (lambda words: [float("nan")] * len(words), {}, autex.Error, "NaN"),
        (lambda words: [[0.0] * len(word) for word in words], {}, autex.Error, "as many"),
        (42, {}, TypeError, "not a int"),
        ("absent.pt", {}, FileNotFoundError, "absent.pt"),
    ],
)
def test_a_fault_names_its_cause(model, options, fault, message):
    with pytest.raises(fault, match=message):
        autex.extract(model, **{"alphabet": "01", **options})


def test_a_function_that_counts_gets_counters():
    result = autex.extract(lambda words: [it.count("a") > it.count("b") for it in words], "ab")
    automaton = result.automaton
    assert (automaton.kind, automaton.states) == ("counter", 1)
    assert result.details["counters"] == "c1 = #a − #b; accepts when c1 > 0"
    assert automaton.run(["a" * 501 + "b" * 500, "a" * 500 + "b" * 500]) == [True, False]
    assert automaton == autex.Automaton.parse(automaton.to_dot())
    assert automaton.compare(autex.Automaton.from_regex("a+", "ab")).difference.word == "aab"


@pytest.mark.parametrize("first", [None, 0, 1])
def test_a_budget_is_kept_with_or_without_prefixes(first):
    asked = []

    def model(words):
        asked.extend(words)
        if first is None:
            return verdicts(words)
        return [
            verdicts(word[:end] for end in range(min(first, len(word)), len(word) + 1))
            for word in words
        ]

    result = autex.extract(model, "01", max_queries=300, prefixes=first is not None, time=AMPLE)
    assert result.automaton.difference(NO_THREE_ZEROS) is None
    assert len(asked) <= 300
    assert result.measured_on.endswith("prefixes") == (first is not None)


def test_prefixes_need_a_list_for_each_word():
    with pytest.raises(autex.Error, match="needs a list of"):
        autex.extract(verdicts, "01", prefixes=True)
