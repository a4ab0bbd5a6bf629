"""Audits against another model, their examples, and their limit on queries."""

from pathlib import Path

import autex
import pytest
from conftest import AMPLE, FIXTURES, network


def without(piece):
    return lambda words: [piece not in word for word in words]


def test_a_checkpoint_is_a_specification():
    found = autex.audit(network("vending-gru-4bit"), spec=network("vending-gru"), time=AMPLE)
    assert found.violations[0] == ("c1 c1 c1 c1", "0", "1")
    assert [row["length"] for row in found.error_by_length[:3]] == [1, 2, 4]
    assert '"kind":"comparison"' in found.to_html()
    with pytest.raises(autex.Error, match="audit"):
        autex.prove(network("vending-gru-4bit"), spec=network("vending-gru"))


def test_a_function_is_a_specification_for_a_function_or_a_file():
    found = autex.audit(without("000"), "01", spec=without("0000"), time=AMPLE)
    assert found.violations[0] == ("000", False, True)
    # The file keeps its own order of the symbols.
    same = autex.audit(network("tomita4-gru"), "10", spec=without("000"), max_length=8, time=AMPLE)
    assert same.details["exact_error"]["wrong"] == 0


def test_a_fault_of_the_specification_is_raised():
    def failing(words):
        if any(len(word) > 30 for word in words):
            raise KeyError("too long")
        return without("000")(words)

    with pytest.raises(KeyError):
        autex.audit(without("000"), "01", spec=failing, time=AMPLE)


def test_examples_have_their_right_labels():
    found = autex.audit(without("000"), "01", regex=".*", examples=100, time=AMPLE)
    assert len(set(found.examples)) == 100
    assert all("000" in word and label is True for word, label in found.examples)
    found.save("wrong.tsv")
    assert Path("wrong.tsv").read_text().splitlines()[0] == "000\t1"
    with pytest.raises(autex.Error, match="examples"):
        autex.audit(without("000"), "01", regex=".*", time=AMPLE).save("wrong.tsv")


def test_a_limit_on_queries_counts_the_first_checks():
    asked = []

    def logged(words):
        asked.extend(words)
        return [word.count("1") % 2 == 0 for word in words]

    found = autex.audit(logged, "01", regex="0*(10*10*)*", max_queries=500, time=AMPLE)
    assert (found.stop, found.details["verdict"]) == ("budget", "none-found")
    assert 300 < len(asked) <= 500


def test_a_language_model_has_wrong_moves():
    folder = FIXTURES / "networks/protocol-gpt2"
    symbols = (folder / "vocabulary.txt").read_text().split()
    found = autex.audit(folder, symbols, spec=folder / "target.dot", time=AMPLE)
    assert found.moves[0][:2] == ("syn rst syn rst syn ack fin ack", "auth")
    assert found.moves[0].probability == pytest.approx(0.052, abs=0.001)
    assert "wrong moves" in repr(found)
