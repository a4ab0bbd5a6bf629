"""Graphs whose integers need over 32 bits, as a window does that is meant to have no end."""

import sys

import autex
import pytest
import torch

pytestmark = [
    pytest.mark.filterwarnings("ignore::DeprecationWarning"),
    pytest.mark.parametrize("window", [2**31 - 1, 2**40, sys.maxsize // 2]),
]
WORDS = ["0", "10", "01101", "1110001"]


class Mixing(torch.nn.Module):
    """Sums its symbols' values, each weighted by a function of two positions."""

    def __init__(self, weights):
        super().__init__()
        self.embedding = torch.nn.Embedding.from_pretrained(torch.tensor([[1.0], [10.0]]))
        self.weights = weights

    def forward(self, words):
        positions = torch.arange(words.shape[1])
        weights = self.weights(*torch.broadcast_tensors(positions[:, None], positions))
        return (weights.float() @ self.embedding(words)).sum(1)


def check_export(weights):
    module = Mixing(weights)
    batches = {word: torch.tensor([[int(symbol) for symbol in word]]) for word in WORDS}
    axes = {"input_names": ["word"], "dynamic_axes": {"word": {0: "batch", 1: "time"}}}
    torch.onnx.export(module, (batches["01101"],), "net.onnx", dynamo=False, **axes)
    outputs = {word: module(batch)[0].tolist() for word, batch in batches.items()}
    return autex.inspect("net.onnx", "01", assume="usual", check=outputs).details["checked_words"]


@pytest.mark.parametrize(
    "weights",
    [
        lambda row, column, window: (row + column).tril(window),
        lambda row, column, window: (row + column).triu(-window - 1),
        lambda row, column, window: row - column < window,
        lambda row, column, window: (row + column).clamp(max=window),
        lambda row, column, window: (row * 768 * column) // 64,
    ],
)
def test_a_far_bound_gives_pytorchs_outputs(weights, window):
    assert check_export(lambda row, column: weights(row, column, window)) == len(WORDS)


@pytest.mark.parametrize(
    "weights",
    [
        lambda row, column, window: column + window > row,
        lambda row, column, window: column - row - window < 0,
        lambda row, column, window: row * 100_003 * 100_003 > column,
        lambda row, column, window: (row * 100_003 + column) % 7,
        lambda row, column, window: (row * 100_003 + column).double().fmod(7),
        lambda row, column, window: torch.full_like(row, window) + column > row,
        lambda row, column, window: torch.where(row < column, 2 * window, row) / window,
    ],
)
def test_arithmetic_that_would_wrap_around_is_refused(weights, window):
    with pytest.raises(autex.Error, match="whose integers need over 32 bits"):
        check_export(lambda row, column: weights(row, column, window))
