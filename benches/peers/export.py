"""Checks exports in OpenFst and Storm, and times a DFA in C beside its network in PyTorch."""

import argparse
import json
import math
import random
import subprocess
import tempfile
import time
from pathlib import Path

from reference import NETWORKS

FORMATS = NETWORKS.parent / "formats"
PROTOCOL = NETWORKS / "protocol-gpt2"
TIMED = """
#include <stdio.h>
#include <time.h>
long autex_run(const int *word, long length);
int main(void) {
    static int words[1000][20];
    unsigned seed = 1;
    long sum = 0;
    for (int at = 0; at < 20000; at++) {
        seed = seed * 1103515245 + 12345;
        words[at / 20][at % 20] = (seed >> 16) % LETTERS;
    }
    clock_t start = clock();
    for (long turn = 0; turn < 5000000; turn++) sum += autex_run(words[turn % 1000], 20);
    printf("%g %ld", (double)(clock() - start) / CLOCKS_PER_SEC / 5000000, sum);
}
"""


class Shell:
    """Runs programs in one folder, and fails with them."""

    def __init__(self, autex: Path, folder: Path) -> None:
        self.program = autex
        self.folder = folder

    def __call__(self, *command: str | Path) -> str:
        done = subprocess.run(command, cwd=self.folder, stdout=subprocess.PIPE, check=True)
        return done.stdout.decode()

    def autex(self, *arguments: str | Path) -> str:
        return self(self.program, *arguments)


def as_att(dot: Path) -> str:
    """A target in AALpy's DOT, converted without autex."""
    from aalpy.utils import load_automaton_from_file

    dfa = load_automaton_from_file(dot, "dfa")
    states = sorted(dfa.states, key=lambda state: state is not dfa.initial_state)
    lines = []
    for number, state in enumerate(states):
        lines += [f"{number} {states.index(to)} {name}" for name, to in state.transitions.items()]
        lines += [str(number)] * state.is_accepting
    return "\n".join(lines) + "\n"


def openfst(shell: Shell) -> None:
    names = [f"tomita{number}-gru" for number in range(1, 8)] + ["random-5x5-gru"]
    for name in names:
        shell.autex("extract", NETWORKS / f"{name}.safetensors", "-o", "ours.att")
        (shell.folder / "target.att").write_text(as_att(NETWORKS / f"{name}.target.dot"))
        for stem in ("ours", "target"):
            shell("fstcompile", "--acceptor", "--isymbols=ours.syms", f"{stem}.att", f"{stem}.fst")
        shell("fstequivalent", "ours.fst", "target.fst")
        shell("fstminimize", "target.fst", "minimal.fst")
        shell("fstprint", "--isymbols=ours.syms", "--osymbols=ours.syms", "minimal.fst", "back.att")
        (shell.folder / "back.syms").write_text((shell.folder / "ours.syms").read_text())
        shell.autex("compare", "back.att", "ours.att")
    print(f"OpenFst finds {len(names)} DFAs equivalent to their targets, and autex reads its text")

    tables = ["--isymbols=mealy.syms", "--osymbols=mealy.syms"]
    shell.autex("inspect", FORMATS / "mealy.json", "-o", "mealy.att")
    shell("fstcompile", *tables, "mealy.att", "mealy.fst")
    shell("fstprint", *tables, "--show_weight_one", "mealy.fst", "mealy.att")
    shell.autex("compare", "mealy.att", FORMATS / "mealy.json")

    flags = ["--acceptor", "--arc_type=log64", "--isymbols=protocol.syms"]
    shell("fstcompile", *flags, "protocol.att", "protocol.fst")
    distances = shell("fstshortestdistance", "--reverse", "--delta=1e-12", "protocol.fst")
    total = math.exp(-float(distances.split()[1]))
    assert abs(total - 1) < 1e-6, total
    print(f"A Mealy machine comes back, and the protocol's probabilities add up to {total:.7f}")


def storm(shell: Shell) -> None:
    import stormpy

    program = stormpy.parse_prism_program(str(shell.folder / "protocol.prism"))
    model = stormpy.build_model(program)

    def value(formula: str) -> float:
        [question] = stormpy.parse_properties(formula, program)
        result = stormpy.model_checking(model, question)
        return float(result[model.initial_states[0]])

    facts = json.loads(shell.autex("inspect", "protocol.json", "--json"))["facts"]
    ours = dict(line.split()[:2] for line in facts["reached by"].replace(":", "").splitlines())
    error = max(abs(value(f'P=? [F "{state}"]') - float(share)) for state, share in ours.items())
    # Storm iterates to a precision of one in a million.
    assert len(ours) == 10 and error < 2e-6, error
    length = value('R{"length"}=? [F "end"]')
    assert 0 < value('P=? [!"on_ok" U "on_fail"]') < 1
    print(f"Storm reaches each state as autex does, within {error:.0e}; mean length {length:.1f}")


def tools(shell: Shell) -> None:
    outputs = [f"--output=protocol.{extension}" for extension in ("json", "att", "prism")]
    vocabulary = PROTOCOL / "vocabulary.txt"
    shell.autex("extract", PROTOCOL, "--vocabulary", vocabulary, "--as", "pdfa", *outputs)
    openfst(shell)
    storm(shell)


def speed(shell: Shell) -> None:
    import torch
    from safetensors.torch import load_file

    torch.set_num_threads(1)
    (shell.folder / "timed.c").write_text(TIMED)
    for name in ("tomita4-gru", "random-5x5-gru"):
        path = NETWORKS / f"{name}.safetensors"
        shell.autex("extract", path, "-o", "dfa.c", "-o", "dfa.json")
        symbols = len(json.loads((shell.folder / "dfa.json").read_text())["alphabet"])
        shell("cc", "-O2", f"-DLETTERS={symbols}", "timed.c", "dfa.c", "-o", "timed")
        ours = float(shell(shell.folder / "timed").split()[0])

        tensors = load_file(path)
        units = tensors["head.weight"].shape[1]
        inputs = tensors.pop("embedding.weight", torch.eye(symbols))
        layers = sum(key.startswith("rnn.weight_hh") for key in tensors)
        network = torch.nn.ModuleDict(
            {"rnn": torch.nn.GRU(inputs.shape[1], units, layers), "head": torch.nn.Linear(units, 1)}
        )
        network.load_state_dict(tensors)
        words = [torch.tensor(random.choices(range(symbols), k=20)) for _ in range(1000)]
        start = time.process_time()
        with torch.inference_mode():
            for word in words:
                network["head"](network["rnn"](inputs[word])[0][-1]).item()
        theirs = (time.process_time() - start) / len(words)
        print(f"{name}: {1e9 * ours:.0f} ns in C, {1e6 * theirs:.0f} µs: {theirs / ours:,.0f}×")


def main() -> None:
    parts = {"tools": tools, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--autex", type=Path, default=NETWORKS.parents[1] / "target/release/autex")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        parts[args.part](Shell(args.autex.resolve(), Path(folder)))


if __name__ == "__main__":
    main()
