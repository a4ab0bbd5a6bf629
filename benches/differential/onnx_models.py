"""Builds small random PyTorch models as people write them, and exports them to ONNX.

    python onnx_models.py FOLDER --count N --seed S

Each subfolder gets `model.onnx`, `case.json`, and PyTorch's outputs for some words in `check.tsv`
and for others in `judge.tsv`. A graph that ONNX Runtime does not run as PyTorch does is the
exporter's fault, and another is drawn in its place.
"""

import argparse
import contextlib
import io
import json
import logging
import random
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

LONGEST = 100
"""The longest word for a model that reads any length; it lies past every cut that is drawn."""


@dataclass
class Feeding:
    """How the model's owner turns a word into its inputs."""

    symbols: str
    has_padding_row: bool
    padded_to: int | None
    side: str
    is_batch_first: bool
    is_one_hot: bool
    further_input: str | None

    @property
    def inputs(self) -> int:
        return len(self.symbols) + self.has_padding_row

    @property
    def names(self) -> list[str]:
        return ["input_ids"] + ([self.further_input] if self.further_input else [])

    def tensors(self, words: list[str]) -> tuple[Tensor, ...]:
        """The inputs for words that have one length, or are padded to one."""
        ids = torch.tensor(
            [
                self.pad([self.symbols.index(symbol) + self.has_padding_row for symbol in word])
                for word in words
            ]
        )
        mask = torch.tensor([self.pad([1] * len(word)) for word in words])
        further = {"attention_mask": mask, "padding_mask": mask == 0, "lengths": mask.sum(1)}
        word = functional.one_hot(ids, self.inputs).float() if self.is_one_hot else ids
        word = word if self.is_batch_first else word.transpose(0, 1).contiguous()
        return (word, further[self.further_input]) if self.further_input else (word,)

    def pad(self, values: list[int]) -> list[int]:
        padding = [0] * ((self.padded_to or len(values)) - len(values))
        return values + padding if self.side == "right" else padding + values


class Recurrent(nn.Module):
    def __init__(self, draw: random.Random, width: int, is_packed: bool) -> None:
        super().__init__()
        kind = draw.choice(["GRU", "GRU", "LSTM", "LSTM", "RNN", "ReLU-RNN"])
        units = draw.randint(3, 8)
        self.directions = draw.choice([1, 1, 2])
        layers = draw.choice([1, 1, 2])
        options = {"nonlinearity": "relu"} if kind == "ReLU-RNN" else {}
        self.cell = getattr(nn, kind.removeprefix("ReLU-"))(
            width, units, layers, batch_first=True, bidirectional=self.directions == 2, **options
        )
        self.is_packed = is_packed
        self.width = units * self.directions
        self.about = f"{'packed ' * is_packed}{'bi' * (self.directions - 1)}{kind}x{layers}"

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        if self.is_packed:
            packed = pack_padded_sequence(x, mask.sum(1), batch_first=True, enforce_sorted=False)
            outputs, final = self.cell(packed)
            outputs = pad_packed_sequence(outputs, batch_first=True)[0]
        else:
            outputs, final = self.cell(x)
        final = final[0] if isinstance(final, tuple) else final
        return outputs, torch.cat([final[-2], final[-1]], 1) if self.directions == 2 else final[-1]


class Convolution(nn.Module):
    def __init__(self, draw: random.Random, width: int) -> None:
        super().__init__()
        sizes = draw.choice([[3], [5], [1, 3], [3, 5]])
        self.convolutions = nn.ModuleList(nn.Conv1d(width, 4, n, padding=n // 2) for n in sizes)
        self.norm = draw.choice([nn.Identity(), nn.BatchNorm1d(4 * len(sizes))])
        self.width = 4 * len(sizes)
        self.about = f"convolutions of {sizes}"

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, None]:
        parts = [convolution(x.transpose(1, 2)) for convolution in self.convolutions]
        return self.norm(torch.cat(parts, 1)).relu().transpose(1, 2), None


class Attention(nn.Module):
    def __init__(self, draw: random.Random, width: int, is_masked: bool) -> None:
        super().__init__()
        self.positions = nn.Embedding(128, width)
        self.projections = nn.Linear(width, 3 * width)
        self.norm = nn.LayerNorm(width)
        self.is_causal = not is_masked and draw.random() < 0.5
        self.is_masked = is_masked
        self.width = width
        self.about = f"{'causal ' * self.is_causal}{'masked ' * is_masked}attention"

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, None]:
        x = x + self.positions(torch.arange(x.size(1)))
        query, key, value = self.projections(x).unsqueeze(1).chunk(3, -1)
        allowed = mask[:, None, None, :] if self.is_masked else None
        seen = functional.scaled_dot_product_attention(
            query, key, value, allowed, is_causal=self.is_causal
        )
        return self.norm(x + seen[:, 0]), None


class Bag(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layer = nn.Linear(width, width)
        self.width = width
        self.about = "bag of symbols"

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, None]:
        return self.layer(x).tanh(), None


SLICES: dict[str, Callable[[Tensor], Tensor]] = {
    "reversed": lambda x: x.flip(1),
    "first 8": lambda x: x[:, :8],
    "first 64": lambda x: x[:, :64],
    "last 5": lambda x: x[:, -5:],
    "last 80": lambda x: x[:, -80:],
    "every other": lambda x: x[:, ::2],
}
POOLINGS = ["last", "first", "mean", "max", "sum", "mean and max", "attention", "tags"]
MASKED_POOLINGS = ["masked mean", "masked max", "masked attention", "at length"]


def draw_head(draw: random.Random, width: int, outputs: int) -> nn.Sequential:
    activation = draw.choice(
        [nn.ReLU, nn.Tanh, nn.GELU, nn.SiLU, nn.ELU, nn.LeakyReLU, nn.ReLU6, nn.Softplus]
    )
    hidden = draw.choice(
        [[], [], [nn.Linear(width, width), activation()], [nn.LayerNorm(width), nn.Dropout(0.3)]]
    )
    squashing = [nn.Sigmoid(), nn.Tanh()] if outputs == 1 else [nn.Softmax(-1), nn.LogSoftmax(-1)]
    last = [draw.choice(squashing)] if draw.random() < 0.3 else []
    return nn.Sequential(*hidden, nn.Linear(width, outputs), *last)


class Model(nn.Module):
    def __init__(self, draw: random.Random, feeding: Feeding, may_pack: bool) -> None:
        super().__init__()
        self.feeding = feeding
        is_masked = feeding.further_input is not None or (
            feeding.has_padding_row and not feeding.is_one_hot and draw.random() < 0.5
        )
        self.is_masked = is_masked
        width = feeding.inputs if feeding.is_one_hot else draw.randint(3, 6)
        zero_row = 0 if feeding.has_padding_row and draw.random() < 0.7 else None
        self.embedding = nn.Embedding(feeding.inputs, width, padding_idx=zero_row)
        self.zeroes_padding = is_masked and draw.random() < 0.2

        is_at_front = feeding.side == "right" and is_masked
        is_packed = may_pack and is_at_front and draw.random() < 0.6
        self.encoder: Recurrent | Convolution | Attention | Bag
        match draw.choices(["recurrent", "convolution", "attention", "bag"], [6, 2, 2, 1])[0]:
            case "recurrent":
                self.encoder = Recurrent(draw, width, is_packed)
            case "convolution":
                self.encoder = Convolution(draw, width)
            case "attention":
                self.encoder = Attention(draw, width, is_masked)
            case _:
                self.encoder = Bag(width)

        poolings = MASKED_POOLINGS[: 4 if is_at_front else 3] if is_masked else list(POOLINGS)
        if isinstance(self.encoder, Recurrent) and (is_packed or not is_masked):
            poolings += ["final state"] * 4
        if isinstance(self.encoder, Bag):
            poolings = [pooling for pooling in poolings if pooling not in ("first", "last")]
        if feeding.padded_to and not is_masked:
            poolings.append("flattened")
        self.pooling = draw.choice(poolings)
        may_slice = not is_masked and self.pooling not in ("tags", "flattened")
        self.slice = draw.choice(list(SLICES)) if may_slice and draw.random() < 0.3 else None
        self.score = nn.Linear(self.encoder.width, 1)

        copies = {"mean and max": 2, "flattened": feeding.padded_to or 1}.get(self.pooling, 1)
        # As many classes as positions are easily taken for them.
        outputs = draw.choice([1, 1, 1, 2, 3, 4, min(feeding.padded_to or 5, 12)])
        self.head = draw_head(draw, self.encoder.width * copies, outputs)
        self.squeezes = outputs == 1 and draw.random() < 0.4
        self.has_classes_first = self.pooling == "tags" and outputs > 1 and draw.random() < 0.4
        self.gives_features = draw.random() < 0.1

    def mask(self, word: Tensor, further: Tensor | None) -> Tensor:
        if further is None:
            return word.sum(-1) > 0 if self.feeding.is_one_hot else word != 0
        if self.feeding.further_input == "lengths":
            return torch.arange(word.size(1))[None, :] < further[:, None]
        return ~further if self.feeding.further_input == "padding_mask" else further.bool()

    def pool(self, x: Tensor, mask: Tensor) -> Tensor:
        match self.pooling:
            case "last":
                return x[:, -1]
            case "first":
                return x[:, 0]
            case "mean":
                return x.mean(1)
            case "max":
                return x.max(1).values
            case "sum":
                return x.sum(1) / 10
            case "mean and max":
                return torch.cat([x.mean(1), x.amax(1)], 1)
            case "attention":
                return (self.score(x).softmax(1) * x).sum(1)
            case "flattened":
                return x.flatten(1)
            case "masked mean":
                weights = mask.unsqueeze(-1).float()
                return (x * weights).sum(1) / weights.sum(1).clamp(min=1e-9)
            case "masked max":
                return x.masked_fill(~mask.unsqueeze(-1), -1e9).amax(1)
            case "masked attention":
                scores = self.score(x).masked_fill(~mask.unsqueeze(-1), float("-inf"))
                return (scores.softmax(1) * x).sum(1)
            case "at length":
                return x[torch.arange(x.size(0)), mask.sum(1) - 1]
        return x

    def forward(self, word: Tensor, further: Tensor | None = None) -> Any:
        word = word if self.feeding.is_batch_first else word.transpose(0, 1)
        word = SLICES[self.slice](word) if self.slice else word
        mask = self.mask(word, further)
        x = word if self.feeding.is_one_hot else self.embedding(word)
        x = x * mask.unsqueeze(-1) if self.zeroes_padding else x
        x, final = self.encoder(x, mask)
        if isinstance(self.encoder, Recurrent) and self.encoder.is_packed:
            mask = mask[:, : x.size(1)]
        features = final if self.pooling == "final state" else self.pool(x, mask)
        scores = self.head(features)
        scores = scores.squeeze(-1) if self.squeezes else scores
        scores = scores.transpose(1, 2) if self.has_classes_first else scores
        return (scores, features) if self.gives_features else scores

    def row(self, output: Any, word: str) -> list[float]:
        """The first word's scores in `output`. A tagger's are those at the word's last symbol."""
        scores = np.asarray(output[0] if isinstance(output, tuple | list) else output)[0]
        if self.pooling == "tags":
            scores = scores.T if self.has_classes_first else scores
            scores = scores[len(word) - 1 if self.feeding.side == "right" else -1]
        return [float(score) for score in np.ravel(scores)]


def draw_feeding(draw: random.Random) -> Feeding:
    padded_to = draw.choice([None, None, None, 6, 10, 12, 20, 32])
    side = draw.choice(["right", "right", "left"])
    further = draw.choice([None] * 7 + ["attention_mask", "padding_mask", "lengths"])
    # With a mask or a length, input 0 can be a symbol and fill words up as well.
    has_padding_row = draw.random() < (0.7 if further else 1.0 if padded_to else 0.2)
    return Feeding(
        symbols=draw.choice(["01", "abc", "acgt", "abcdefgh"]),
        has_padding_row=has_padding_row,
        padded_to=padded_to,
        side="right" if further == "lengths" or not padded_to else side,
        is_batch_first=draw.random() < 0.8,
        is_one_hot=draw.random() < 0.1,
        further_input=further,
    )


def export(draw: random.Random, model: Model, path: Path, is_dynamo: bool) -> tuple[int, str]:
    """Gives the number of words that the graph reads at a time, and a line about the export."""
    feeding = model.feeding
    has_open_batch = draw.random() < 0.6
    has_open_length = draw.random() < (0.3 if feeding.padded_to else 0.9)
    batch = 2 if has_open_batch else draw.choice([1, 1, 1, 3])
    example = feeding.tensors([feeding.symbols[-1] * (feeding.padded_to or 7)] * batch)
    names = draw.choice([["batch", "sequence"], ["batch_size", "seq_len"], ["N", "L"]])

    axes: dict[str, dict[int, str]] = {}
    for name, tensor in zip(feeding.names, example, strict=True):
        order = [1, 0] if name == "input_ids" and not feeding.is_batch_first else [0, 1]
        wanted = zip(order, names, [has_open_batch, has_open_length], strict=True)
        axes[name] = {at: title for at, title, is_open in wanted if is_open and at < tensor.dim()}
    options: dict[str, Any]
    if is_dynamo:
        options = {"dynamic_shapes": tuple(axes.values()), "external_data": False}
        options["opset_version"] = draw.choice([18, 20, 23])
    else:
        oldest = 14 if isinstance(model.encoder, Attention) else 11
        options = {"dynamic_axes": axes, "opset_version": draw.choice([oldest, 14, 17, 20])}
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        torch.onnx.export(
            model, example, path, input_names=feeding.names, dynamo=is_dynamo, **options
        )
    shape = ["open" if has_open_batch else batch, "open" if has_open_length else "fixed"]
    about = f"opset {options['opset_version']}, batch {shape[0]}, length {shape[1]}"
    return 1 if has_open_batch else batch, about


def draw_words(draw: random.Random, feeding: Feeding) -> tuple[list[str], list[str]]:
    """A few short words, as an owner would try, and others of all lengths."""
    longest = feeding.padded_to or LONGEST
    seen: set[str] = set()

    def new_words(lengths: list[int]) -> list[str]:
        words = []
        for length in lengths:
            word = "".join(draw.choices(feeding.symbols, k=min(length, longest)))
            if word not in seen:
                seen.add(word)
                words.append(word)
        return words

    few = new_words([2, 3, 4, 5, 5, 6, 7, 9])
    lengths = [1, 1, 2, 3, 65, 81, LONGEST] + [draw.randint(1, min(longest, 30)) for _ in range(25)]
    return few, new_words(lengths)


def write_case(draw: random.Random, folder: Path) -> bool:
    """Whether the model could be exported to a graph that ONNX Runtime runs as PyTorch does."""
    torch.manual_seed(draw.getrandbits(32))
    is_dynamo = draw.random() < 0.35
    feeding = draw_feeding(draw)
    model = Model(draw, feeding, may_pack=not is_dynamo).eval()
    few, others = draw_words(draw, feeding)
    path = folder / "model.onnx"
    with torch.no_grad():
        rows = {word: model.row(model(*feeding.tensors([word])), word) for word in few + others}
    try:
        batch, exported = export(draw, model, path, is_dynamo)
        session = onnxruntime.InferenceSession(path, session_options())
        declared = {port.name: port.shape for port in session.get_inputs()}
        length = declared["input_ids"][1 if feeding.is_batch_first else 0]
        for word, row in rows.items():
            # A model that was exported at its example's length is meant for others too.
            if not feeding.padded_to and isinstance(length, int) and len(word) != length:
                continue
            arrays = (tensor.numpy() for tensor in feeding.tensors([word] * batch))
            theirs = model.row(session.run(None, dict(zip(declared, arrays, strict=True))), word)
            np.testing.assert_allclose(theirs, row, rtol=1e-4, atol=1e-4, equal_nan=False)
    except Exception:  # noqa: BLE001 (each exporter has errors of its own)
        return False
    # Where the example's length is all that the graph has, a slice of other words is lost.
    if not feeding.padded_to and isinstance(length, int) and model.slice:
        return False

    for name, words in [("check.tsv", few), ("judge.tsv", others)]:
        lines = ("\t".join([word, *(f"{score:.7g}" for score in rows[word])]) for word in words)
        (folder / name).write_text("".join(f"{line}\n" for line in lines))
    facts = [
        "one-hot" if feeding.is_one_hot else None,
        None if feeding.is_batch_first else "time first",
        f"padded to {feeding.padded_to} on the {feeding.side}" if feeding.padded_to else None,
        feeding.further_input,
        model.slice,
        model.encoder.about,
        model.pooling,
        exported,
    ]
    case = {
        "family": "onnx-dynamo" if is_dynamo else "onnx-torchscript",
        "model": path.name,
        "alphabet": ",".join(["<pad>"] * feeding.has_padding_row + list(feeding.symbols)),
        "about": ", ".join(fact for fact in facts if fact),
    }
    (folder / "case.json").write_text(json.dumps(case) + "\n")
    return True


def session_options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return options


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=120)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    torch.set_num_threads(1)
    for number in range(arguments.count):
        folder = arguments.folder / f"onnx-{number:03}"
        folder.mkdir(parents=True, exist_ok=True)
        draw = random.Random(f"{arguments.seed}/{number}")
        if not any(write_case(draw, folder) for _ in range(20)):
            raise SystemExit(f"no model could be exported to {folder}")


if __name__ == "__main__":
    main()
