"""Times autex beside ONNX Runtime on a batch of whole words, in one run.

A model is an ONNX graph, or `FILE=GRAPH`: a file for autex, and the same model in ONNX. The
first must open with no flags, as one does that `autex inspect -o` has written.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnxruntime
from recurrent import Timer, race, timer

BATCH = 128
#: rten's tensors count against a model's memory. For our own kernels, that would be a cache.
RTEN_MEMORY = 2**30


@contextmanager
def autex_timers(programs: Path, *arguments: object) -> Iterator[list[Timer]]:
    """Timers for `time-words` with these arguments: on one thread, and on two."""
    command = [programs / "time-words", *map(str, arguments)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1) as process:

        def on_threads(threads: int) -> Timer:
            def run(calls: int) -> float:
                assert process.stdin and process.stdout
                print(threads, calls, file=process.stdin)
                return float(process.stdout.readline())

            return run

        yield [on_threads(1), on_threads(2)]


def compare(model: str, length: int, programs: Path, rounds: int, folder: Path) -> None:
    ours, _, theirs = model.partition("=")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(theirs or ours, options)
    [port] = session.get_inputs()
    inspected = subprocess.check_output([programs / "autex", "inspect", ours, "--json"])
    network = json.loads(inspected)
    alphabet = network["alphabet"]
    memory = RTEN_MEMORY if "run by rten" in network["layers"][0] else 0

    words = np.random.default_rng(0).integers(len(alphabet), size=(BATCH, length))
    path = folder / "words.txt"
    path.write_text("".join(" ".join(alphabet[at] for at in word) + "\n" for word in words))
    padding = port.shape[1] - length if isinstance(port.shape[1], int) else 0
    kind = np.float32 if "float" in port.type else np.int64
    feed = {port.name: np.pad(words, [(0, 0), (0, padding)]).astype(kind)}
    ran = subprocess.check_output([programs / "autex", "run", ours, path, "--json"])
    found = np.array([result["values"] for result in json.loads(ran)["results"]])
    if not np.allclose(found.ravel(), session.run(None, feed)[0].ravel(), atol=1e-4, rtol=1e-4):
        raise SystemExit(f"autex and ONNX Runtime disagree on {model}")

    with autex_timers(programs, ours, path, memory) as timers:
        one, two, peer = race([*timers, timer(lambda: session.run(None, feed))], rounds)
    cells = [Path(ours).name, str(length), f"{BATCH / one:,.0f}", f"{peer / one:.2f}×"]
    print("|", " | ".join([*cells, f"{one / two:.2f}×"]), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--programs", type=Path, default=Path("target/release"))
    parser.add_argument("--lengths", type=int, nargs="+", default=[8, 16, 32])
    parser.add_argument("--rounds", type=int, default=50)
    options = parser.parse_args()
    print("| model | symbols | words a second | against ONNX Runtime | two threads |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for model in options.models:
            for length in options.lengths:
                compare(model, length, options.programs, options.rounds, Path(folder))


if __name__ == "__main__":
    main()
