"""Proofs, and audits of fewer words."""

import json
import re
from pathlib import Path

import autex
import pytest
from conftest import AMPLE, network


def test_a_proof_is_saved_and_checked():
    proof = autex.prove(network("tomita2-gru"), regex="(10)*", time=AMPLE)
    assert proof
    assert repr(proof).startswith("Proved")
    proof.save("proof.json")
    check = autex.check_certificate(network("tomita2-gru"), "proof.json", regex="(10)*", time=AMPLE)
    for result in (proof, check):
        assert "The reading rests on the file" in repr(result)
        assert "the empty word" in result.details["not_covered"]
    with pytest.raises(autex.Error, match="other weights"):
        autex.check_certificate(network("tomita1-gru"), "proof.json", time=AMPLE)

    changed = json.loads(Path("proof.json").read_text())
    changed["regions"][1]["upper"] = changed["regions"][1]["lower"]
    Path("changed.json").write_text(json.dumps(changed))
    with pytest.raises(autex.Error, match="rejected"):
        autex.check_certificate(network("tomita2-gru"), "changed.json", time=AMPLE)


def test_a_refutation_has_a_word_and_no_certificate():
    proof = autex.prove(network("tomita4-gru"), regex="1*", time=AMPLE)
    assert (bool(proof), proof.verdict, proof.violation) == (False, "refuted", ("0", True, False))
    with pytest.raises(autex.Error, match="no certificate"):
        proof.save("proof.json")


def test_a_function_cannot_be_proved():
    with pytest.raises(autex.Error, match="black box"):
        autex.prove(lambda words: [True for _ in words], "ab", regex=".*")


def test_an_audit_counts_one_mistake_within_a_pattern():
    def has_a(words):
        return ["a" in word for word in words]

    found = autex.audit(has_a, "abc", regex=".*b", only="false-accept", within="c.*", time=AMPLE)
    assert found.violations
    assert "Not covered: false rejects; words outside `c.*`" in repr(found)
    assert all(it.network and re.fullmatch("c.*[ac]", it.word) for it in found.violations)
    with pytest.raises(autex.Error, match="false-accept"):
        autex.audit(has_a, "abc", regex=".*b", only="both")


def test_edits_need_no_specification():
    found = autex.audit(network("tomita4-gru"), near=["1001"], time=AMPLE)
    assert "000" in found.near["1001"]
    assert len(found.details["near"][0]["edits"]) == 1
    assert found.to_html().startswith("<!doctype html>")


def test_an_undecided_comparison_is_not_equal():
    claims = Path(network("tomita2-gru")).parents[1] / "claims"
    one, other = (autex.load(claims / f"counter-{name}.json") for name in "ab")
    assert (one.compare(other).equal, bool(one.compare(other)), one == other) == (
        None,
        False,
        False,
    )
    assert one.compare(one).equal is True
