"""Times autex's kernels beside PyTorch and ONNX Runtime, on the same networks in one run.

The contenders take turns in short slices, and each keeps its best, so that a disturbance of the
machine hits them alike.
"""

import argparse
import os
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Read when NumPy is imported.

import numpy as np
import onnxruntime
import torch
from safetensors.torch import save_file

SYMBOLS = 10
EMBEDDING = 10
BATCH = 256
LENGTH = 16
SLICE_SECONDS = 0.005
SGEMM_SIZE = 1024
GATES = {"GRU": 3, "LSTM": 4}

Timer = Callable[[int], float]
"""Makes so many calls, and returns the seconds that they took."""


class Acceptor(torch.nn.Module):
    """Two recurrent layers. Calling it steps them through a batch of words, time first."""

    def __init__(self, cell: str, units: int) -> None:
        super().__init__()
        self.embedding = torch.nn.Embedding(SYMBOLS, EMBEDDING)
        self.rnn = getattr(torch.nn, cell)(EMBEDDING, units, num_layers=2)
        self.head = torch.nn.Linear(units, 1)
        self.state_names = ["h", "c"] if cell == "LSTM" else ["h"]

    def forward(self, words: torch.Tensor, *state: torch.Tensor) -> tuple[torch.Tensor, ...]:
        _, after = self.rnn(self.embedding(words), state if len(state) > 1 else state[0])
        return after if isinstance(after, tuple) else (after,)

    def arguments(self, length: int, batch: int) -> tuple[torch.Tensor, ...]:
        words = torch.arange(length * batch).reshape(length, batch) % SYMBOLS
        return words, *(torch.zeros(2, batch, self.rnn.hidden_size) for _ in self.state_names)


def timer(call: Callable[[], object]) -> Timer:
    def run(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        return time.perf_counter() - start

    return run


def pytorch(network: Acceptor, length: int, batch: int) -> Timer:
    arguments = network.arguments(length, batch)
    return timer(lambda: network(*arguments))


def onnx_runtime(network: Acceptor, length: int, batch: int, folder: Path) -> Timer:
    arguments, names = network.arguments(length, batch), ["words", *network.state_names]
    path = folder / "network.onnx"
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(network, arguments, path, input_names=names, dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    feed = {name: tensor.numpy() for name, tensor in zip(names, arguments, strict=True)}
    return timer(lambda: session.run(None, feed))


class Autex:
    """The program `time-kernels`, with one network loaded."""

    def __init__(self, program: Path, network: Acceptor, folder: Path) -> None:
        path = folder / "network.safetensors"
        save_file(network.state_dict(), path)
        self.process = subprocess.Popen(
            [program, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
        )
        expected = network.head(network(*network.arguments(SYMBOLS, 1))[0][-1]).item()
        if abs(self.ask("output") - expected) > 1e-4:
            raise SystemExit("autex and PyTorch disagree on the network")

    def ask(self, request: str) -> float:
        assert self.process.stdin and self.process.stdout
        print(request, file=self.process.stdin)
        return float(self.process.stdout.readline())

    def timer(self, length: int, batch: int, threads: int = 1) -> Timer:
        return lambda calls: self.ask(f"{length} {batch} {threads} {calls}")


def race(timers: list[Timer], rounds: int) -> list[float]:
    """Each timer's best seconds for a call."""
    best = [run(1) for run in timers]
    for _ in range(rounds):
        for index, run in enumerate(timers):
            calls = int(SLICE_SECONDS / best[index]) + 1
            best[index] = min(best[index], run(calls) / calls)
    return best


def large_products() -> list[Timer]:
    """The sgemm of PyTorch's BLAS, and of NumPy's."""
    matrix, out = torch.rand(2, SGEMM_SIZE, SGEMM_SIZE)
    left, right = matrix.numpy(), matrix.numpy().copy()
    return [
        timer(lambda: torch.mm(matrix, matrix, out=out)),
        timer(lambda: np.matmul(left, right, out=out.numpy())),
    ]


def compare(program: Path, cell: str, units: int, rounds: int, folder: Path) -> None:
    network = Acceptor(cell, units).eval()
    autex = Autex(program, network, folder)
    # The three products that autex computes; it looks the first layer's input product up.
    operations = 3 * 2 * GATES[cell] * units**2
    for length, batch in [(1, 1), (1, BATCH), (LENGTH, BATCH)]:
        timers = [
            autex.timer(length, batch),
            pytorch(network, length, batch),
            onnx_runtime(network, length, batch, folder),
        ]
        if batch > 1:
            timers += [autex.timer(length, batch, threads=2), *large_products()]
        steps = length * batch
        ours, torch_time, onnx_time, *others = race(timers, rounds)
        cells = [f"{cell} 2×{units}", f"{batch} × {length}", f"{ours / steps * 1e6:.2f}"]
        cells += [f"{torch_time / ours:.1f}×", f"{onnx_time / ours:.2f}×"]
        if batch > 1:
            shared, *products = others
            sgemm = 2 * SGEMM_SIZE**3 / min(products)
            share = operations * steps / ours / sgemm
            cells += [f"{share:.0%} of {sgemm / 1e9:.0f} GFLOP/s", f"{ours / shared:.2f}×"]
        print("|", " | ".join(cells), "|", flush=True)
    autex.process.communicate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("target/release/time-kernels"))
    parser.add_argument("--units", type=int, nargs="+", default=[50, 100, 500])
    parser.add_argument("--rounds", type=int, default=10)
    options = parser.parse_args()

    torch.set_num_threads(1)
    torch.manual_seed(0)
    with torch.no_grad(), tempfile.TemporaryDirectory() as folder:
        print(f"PyTorch {torch.__version__}, ONNX Runtime {onnxruntime.__version__}\n")
        print(
            "| network | words × symbols | µs a symbol | against PyTorch | against ONNX Runtime "
            "| of sgemm | two threads |\n|---|---|--:|--:|--:|--:|--:|"
        )
        for units in options.units:
            for cell in GATES:
                compare(options.program, cell, units, options.rounds, Path(folder))


if __name__ == "__main__":
    main()
