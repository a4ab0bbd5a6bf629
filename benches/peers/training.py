"""Times autex's training steps beside PyTorch's, on one thread each.

Both train two layers on every prefix of words of 1 to 100 symbols, in batches of like length. An
epoch of autex's includes its validation, and PyTorch's steps do not.
"""

import argparse
import math
import subprocess
import tempfile
import time
from pathlib import Path

import torch

WORDS = 5000
SYMBOLS = 3
EMBEDDING = 16
LENGTHS = range(3, 100, 5)
"""Their mean is that of the training words."""


def ours(program: Path, cell: str, units: int, batch: int) -> float:
    """The steps a second in the second epoch."""
    name = f"dfa{SYMBOLS}x10-0-{cell.lower()}2x{units}" + f"-batch{batch}" * (batch != 32)
    with tempfile.TemporaryDirectory() as folder:
        command = [str(program), "job", f"train_{name}-epochs3", "--profile=paper", "--epochs=3"]
        command += [f"--batch={batch}", f"--store={folder}", f"--networks={folder}"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as job:
            assert job.stderr is not None
            ends = []
            for _ in range(2):
                line = job.stderr.readline()
                if "epoch" not in line:
                    raise SystemExit(line)
                ends.append(time.perf_counter())
            job.kill()
    return math.ceil(WORDS / batch) / (ends[1] - ends[0])


def theirs(cell: str, units: int, batch: int) -> float:
    """The steps a second in the better of two rounds, after one that warms up."""
    embedding, head = torch.nn.Embedding(SYMBOLS, EMBEDDING), torch.nn.Linear(units, 1)
    rnn = getattr(torch.nn, cell)(EMBEDDING, units, num_layers=2, dropout=0.1)
    weights = [*embedding.parameters(), *rnn.parameters(), *head.parameters()]
    adam, seconds = torch.optim.Adam(weights, 3e-4, fused=True), []
    for _ in range(3):
        start = time.perf_counter()
        for length in LENGTHS:
            words = torch.randint(SYMBOLS, (length, batch))
            logits = head(rnn(embedding(words))[0]).squeeze(-1)
            loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, (words > 0).float())
            adam.zero_grad()
            loss.backward()
            adam.step()
        seconds.append(time.perf_counter() - start)
    return len(LENGTHS) / min(seconds[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("target/release/autex-experiments"))
    program = parser.parse_args().program

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    print("| network | batch | steps a second | PyTorch's | ratio |\n|---|--:|--:|--:|--:|")
    for units in (50, 100):
        for cell in ("GRU", "LSTM"):
            for batch in (4, 32):
                rate, peer = ours(program, cell, units, batch), theirs(cell, units, batch)
                figures = f"{rate:.0f} | {peer:.0f} | {rate / peer:.1f}×"
                print(f"| {cell} 2×{units} | {batch} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
