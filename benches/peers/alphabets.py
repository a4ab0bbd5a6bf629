"""What one DFA over four classes of symbols costs, with 200 symbols and with 20,000.

The network is a ReLU layer whose state is the DFA's state and the last symbol's class. Each symbol has
its class's embedding.
"""

import argparse
import json
import resource
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

STATES, CLASSES = 10, 4


def network(symbols: int, seed: int, path: Path) -> None:
    rng = np.random.default_rng(seed)
    targets = rng.integers(STATES, size=(STATES, CLASSES)).ravel()
    # A unit fires for one state and one class. The zero vector stands for the first state.
    sources, read = np.divmod(np.arange(STATES * CLASSES), CLASSES)
    leads = (sources[:, None] == targets[None, :]) * 1.0 - (sources == 0)[:, None]
    embedding = np.eye(CLASSES)[rng.integers(CLASSES, size=symbols)]
    tensors = {
        "embedding.weight": embedding,
        "rnn.weight_ih_l0": np.eye(CLASSES)[read],
        "rnn.weight_hh_l0": leads,
        "rnn.bias_ih_l0": (sources == 0) - 1.0,
        "rnn.bias_hh_l0": np.zeros(STATES * CLASSES),
        "head.weight": targets[None, :] % 2,
        "head.bias": np.array([-0.5]),
    }
    names = json.dumps([f"w{number}" for number in range(symbols)])
    metadata = {"task": "acceptor", "alphabet": names, "activation": "relu"}
    save_file({name: rows.astype(np.float32) for name, rows in tensors.items()}, path, metadata)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    arguments, flags = parser.parse_known_args()
    print("| seed | symbols | states | classes | fidelity | network steps | CPU seconds |")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "network.safetensors")
        for seed in range(3):
            for symbols in (200, 20_000):
                network(symbols, seed, path)
                command = [arguments.autex, "extract", path, "--json", "--threads", "1", *flags]
                before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
                found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
                seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
                cells = [seed, symbols, found["states"], len(found.get("symbol_classes", []))]
                cells += [found["fidelity"], found["network_steps"], f"{seconds:.3f}"]
                print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main()
