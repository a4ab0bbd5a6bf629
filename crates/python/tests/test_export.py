"""Probabilistic automata, and results in other tools' formats."""

import math
import runpy

import autex
import pytest
from conftest import FIXTURES


def test_a_long_word_has_a_logarithm(tmp_path):
    pdfa = autex.load(FIXTURES / "formats/pdfa.json")
    assert (pdfa.kind, pdfa("ab")) == ("pdfa", 0.5 * 0.25 * 0.125)
    assert pdfa.log_probabilities(["b" * 999]) == [pytest.approx(1000 * math.log(0.25))]
    pdfa.save(tmp_path / "pdfa.py")
    code = runpy.run_path(str(tmp_path / "pdfa.py"))
    assert code["run"]("ab") == pdfa("ab")
    assert code["log_probability"](["b"] * 999) == pytest.approx(1000 * math.log(0.25))


def test_an_extraction_is_saved_for_other_tools(tmp_path):
    result = autex.extract(FIXTURES / "networks/tomita2-gru.safetensors")
    assert result.automaton.to_regex() == "(10)*"
    for name in ("out.att", "out.py"):
        result.save(tmp_path / name)
    assert autex.load(tmp_path / "out.att") == result.automaton
    assert "fidelity 100%" in (tmp_path / "out.py").read_text().replace("\n#", "")
    assert runpy.run_path(str(tmp_path / "out.py"))["run"]("1010") is True
    with pytest.raises(autex.Error, match="probabilistic"):
        result.save(tmp_path / "out.prism")


def test_rules_are_saved_as_code(tmp_path):
    rows = [[float(lux)] for lux in range(600)]
    result = autex.rules(rows, target=[lux < 300 for [lux] in rows], columns=["lux"])
    result.save(tmp_path / "rules.py")
    decide = runpy.run_path(str(tmp_path / "rules.py"))["decide"]
    assert decide({"lux": 10}) != decide({"lux": 500})
    assert decide({"lux": None}) is None
