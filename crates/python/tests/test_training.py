"""Training from Python, judged by the other functions."""

import autex
import pytest
import torch
from conftest import FIXTURES

NETWORKS = FIXTURES / "networks"


def test_a_trained_network_is_a_model(tmp_path):
    output = tmp_path / "net.safetensors"
    trained = autex.train(output, "01", regex="(10)*", samples=500, max_length=20)
    assert trained.details["training"]["accuracy"] == 1.0
    found = autex.extract(trained, max_length=20).automaton
    assert found == autex.Automaton.from_regex("(10)*", "01")


def test_retraining_mends_what_the_audit_found(tmp_path):
    origin, target = NETWORKS / "tomita7-gru.safetensors", NETWORKS / "tomita7-gru.target.dot"
    wrong = [violation.word for violation in autex.audit(origin, spec=target).violations]
    mended = autex.retrain(origin, tmp_path / "new.safetensors", spec=target, words=wrong, turns=2)
    changes = mended.details["on_words"]
    assert (changes["mended"], changes["broken"]) == (len(wrong), 0)
    assert "your words" in repr(mended)


def test_retraining_refuses_its_input_and_a_function(tmp_path):
    origin = tmp_path / "net.safetensors"
    origin.write_bytes((NETWORKS / "tomita1-gru.safetensors").read_bytes())
    with pytest.raises(autex.Error, match="would be lost"):
        autex.retrain(origin, origin, regex="1*")
    with pytest.raises(autex.Error, match="only a recurrent network"):
        autex.retrain(lambda words: [True for _ in words], origin, "01", regex="1*")


def test_a_word_on_which_the_state_overflows_does_not_end_the_training(tmp_path):
    # The first unit doubles with each `a`, and the second says whether the last symbol was `b`.
    weights = {
        "rnn.weight_ih_l0": torch.eye(2),
        "rnn.weight_hh_l0": torch.tensor([[2.0, 0.0], [0.0, 0.0]]),
        "head.weight": torch.tensor([[0.1, -0.1]]),
        "head.bias": torch.tensor([-0.01]),
    }
    torch.save(weights, tmp_path / "net.pt")
    (tmp_path / "words.tsv").write_text(f"b\t1\nbb\t1\n{'a' * 125}\t0\n")
    reading = {"assume": ["usual", "activation=relu"], "file": tmp_path / "words.tsv"}
    steps = {"batch": 1, "learning_rate": 0.05, "samples": 1}
    trained = autex.retrain(
        tmp_path / "net.pt", tmp_path / "new.safetensors", "ab", **reading, **steps
    )
    assert trained.details["on_file"]["mended"] >= 2
