"""Small PyTorch models at random, saved as weights alone, for `run.py`."""

import argparse
import json
import random
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional


@dataclass(frozen=True)
class Design:
    """What a person decides while writing a model."""

    symbols: int
    is_one_hot: bool
    #: `none`, `left`, `right`, or `packed` for a padding row that the lengths keep out.
    padding: str
    length: int
    has_zero_row: bool
    has_convolution: bool
    cell: str
    layers: int
    is_bidirectional: bool
    pooling: str
    hidden: str | None
    has_norm: bool
    outputs: int
    last: str | None

    @staticmethod
    def draw(choose: random.Random) -> "Design":
        def one(**weights: int) -> str:
            return choose.choices(list(weights), list(weights.values()))[0]

        is_one_hot = choose.random() < 0.15
        outputs = choose.choice([1, 1, 2, 3, 5])
        last = one(none=5, sigmoid=3) if outputs == 1 else one(none=5, softmax=1, log_softmax=2)
        hidden = one(none=10, relu=5, tanh=2, gelu=1, leaky_relu=1, elu=1, silu=1)
        return Design(
            symbols=choose.randint(2, 9),
            is_one_hot=is_one_hot,
            padding="none" if is_one_hot else one(none=4, packed=2, right=2, left=2),
            length=choose.choice([10, 12, 16, 20, 24, 32]),
            has_zero_row=choose.random() < 0.7,
            has_convolution=choose.random() < 0.1,
            cell=one(lstm=4, gru=4, tanh=1, relu=1),
            layers=choose.choice([1, 1, 2]),
            is_bidirectional=choose.random() < 0.25,
            pooling=one(last=14, final=10, mean=7, max=5, sum=2, first=1, mean_and_max=1),
            hidden=None if hidden == "none" else hidden,
            has_norm=choose.random() < 0.15,
            outputs=outputs,
            last=None if last == "none" else last,
        )


class Network(nn.Module):
    def __init__(self, design: Design, width: int, units: int) -> None:
        super().__init__()
        self.design = design
        if design.is_one_hot:
            width = design.symbols
        else:
            has_row = design.padding != "none"
            zero_row = 0 if has_row and design.has_zero_row else None
            self.embedding = nn.Embedding(design.symbols + has_row, width, zero_row)
        if design.has_convolution:
            self.convolution = nn.Conv1d(width, width + 1, 3, padding=1)
            width += 1
        shape = (width, units, design.layers)
        if design.cell in ("tanh", "relu"):
            self.rnn = nn.RNN(*shape, design.cell, bidirectional=design.is_bidirectional)
        else:
            kind = nn.LSTM if design.cell == "lstm" else nn.GRU
            self.rnn = kind(*shape, bidirectional=design.is_bidirectional)
        width = units * (1 + design.is_bidirectional) * (1 + (design.pooling == "mean_and_max"))
        if design.has_norm:
            self.norm = nn.LayerNorm(width)
        if design.hidden:
            self.fc1 = nn.Linear(width, 7)
            width = 7
        self.fc2 = nn.Linear(width, design.outputs)

    def forward(self, word: list[int]) -> Tensor:
        design = self.design
        if design.padding != "none":
            word = [symbol + 1 for symbol in word]
        fill = [0] * (design.length - len(word))
        word = {"left": fill + word, "right": word + fill}.get(design.padding, word)
        if design.is_one_hot:
            values = functional.one_hot(torch.tensor(word), design.symbols).float()
        else:
            values = self.embedding(torch.tensor(word))
        if design.has_convolution:
            values = self.convolution(values.T).T.relu()
        states, finals = self.rnn(values)
        finals = finals[0] if design.cell == "lstm" else finals
        values = {
            "last": states[-1],
            "first": states[0],
            "final": finals[-1 - design.is_bidirectional :].flatten(),
            "mean": states.mean(0),
            "max": states.amax(0),
            "sum": states.sum(0),
            "mean_and_max": torch.cat([states.mean(0), states.amax(0)]),
        }[design.pooling]
        if design.has_norm:
            values = self.norm(values)
        if design.hidden:
            values = getattr(functional, design.hidden)(self.fc1(values))
        values = self.fc2(values)
        if design.last == "sigmoid":
            return values.sigmoid()
        return getattr(values, design.last)(0) if design.last else values


def save(network: Network, folder: Path, choose: random.Random) -> str:
    """Saves the weights in one of the usual ways, and gives the file's name."""
    weights = network.state_dict()
    way = choose.choice(["state dict", "state dict", "checkpoint", "safetensors", "module"])
    if way == "safetensors":
        save_file(weights, folder / "model.safetensors")
        return "model.safetensors"
    contents = {"state dict": weights, "checkpoint": {"epoch": 3, "model": weights}}
    torch.save(contents.get(way, network), folder / "model.pt")
    return "model.pt"


def write_case(folder: Path, choose: random.Random) -> None:
    design = Design.draw(choose)
    network = Network(design, choose.randint(10, 13), choose.choice([8, 14, 16])).eval()
    # Training leaves larger weights than PyTorch starts with, and a longer memory.
    if design.cell != "relu":
        for weight in network.rnn.parameters():
            weight *= 2

    folder.mkdir(parents=True, exist_ok=True)
    letters = "abcdefghi"[: design.symbols]
    longest = design.length if design.padding in ("left", "right") else 80
    for name, count, most in [("check", 8, min(longest, 20)), ("judge", 30, longest)]:
        lengths = [choose.randint(1, most) for _ in range(count)]
        lines = []
        for word in (choose.choices(range(design.symbols), k=length) for length in lengths):
            text = "".join(letters[symbol] for symbol in word)
            lines.append("\t".join(map(str, [text, *network(word).tolist()])) + "\n")
        (folder / f"{name}.tsv").write_text("".join(lines))
    case = {
        "family": "PyTorch's weights",
        "model": save(network, folder, choose),
        "alphabet": ",".join(["<pad>"] * (design.padding != "none") + list(letters)),
        "about": " ".join(f"{name}={value}" for name, value in asdict(design).items() if value),
    }
    (folder / "case.json").write_text(json.dumps(case))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=120)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    choose = random.Random(options.seed)
    with torch.no_grad():
        for number in range(options.count):
            write_case(options.folder / f"torch-{number:03}", choose)


if __name__ == "__main__":
    main()
