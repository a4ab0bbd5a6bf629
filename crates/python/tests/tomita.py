"""A trained network as a live module."""

import torch
from conftest import network
from safetensors.torch import load_file
from torch import nn

WEIGHTS = load_file(network("tomita4-gru"))


class Tomita(nn.Module):
    """The fixture's network, with the `forward` that a test gives it."""

    def __init__(self, forward, batch_first=True):
        super().__init__()
        hidden = WEIGHTS["head.weight"].shape[1]
        layers = sum(name.startswith("rnn.weight_hh") for name in WEIGHTS)
        self.embedding = nn.Embedding(2, 2)
        self.rnn = nn.GRU(2, hidden, layers, batch_first=batch_first)
        self.dropout = nn.Dropout(0.5)
        self.head = nn.Linear(hidden, 1)
        self.load_state_dict({"embedding.weight": torch.eye(2), **WEIGHTS})
        self.call = forward

    def states(self, words, hidden=None):
        return self.dropout(self.rnn(self.embedding(words), hidden)[0])

    def forward(self, *arguments):
        return self.call(self, *arguments)


def last(self, words):
    return self.head(self.states(words)[:, -1])
