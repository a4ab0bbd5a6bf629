"""The jobs of the wide benchmark. Each group makes its inputs at a `scale` of 1 or 10."""

import contextlib
import itertools
import json
import random
import shutil
import string
import subprocess
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from pathlib import Path
from typing import Any

import aalpy
import autex
import numpy as np
import onnxruntime
import pandas
import torch
from safetensors.torch import load_file, save_file
from sklearn.tree import DecisionTreeClassifier

#: Something to time: a call, or a command line.
Work = Callable[[], object] | list[Any]
PATTERN = "(0|1(01*0)*1)*"
LETTERS = "abcd"


@dataclass(frozen=True)
class Case:
    job: str
    ours: Work
    alternative: str = ""
    theirs: Work | None = None


def words(program: Path, folder: Path, scale: int) -> Iterator[Case]:
    texts = [f"{random.getrandbits(random.randint(1, 40)):b}" for _ in range(500_000 * scale)]
    path = write_lines(folder / "words.txt", texts)
    stored = folder / "threes.json"
    dfa = autex.Automaton.from_regex(PATTERN, "01")
    dfa.save(stored)
    awk = [shutil.which("awk"), f'{{ print $0 "\\t" ($0 ~ /^{PATTERN}$/) }}', path]
    yield Case(f"`run`, {len(texts):,} words", [program, "run", stored, path], "awk", awk)
    yield Case("the same with `--json`", [program, "run", stored, path, "--json"], "awk", awk)

    few, table = texts[: 50_000 * scale], dfa.to_dict()
    lists = [list(text) for text in few]
    moves = [dict(zip("01", row, strict=True)) for row in table["transitions"]]

    def by_hand() -> list[bool]:
        verdicts = []
        for word in lists:
            state = table["start"]
            for symbol in word:
                state = moves[state][symbol]
            verdicts.append(state in table["accepting"])
        return verdicts

    assert dfa.run(few) == dfa.run(lists) == by_hand()
    yield Case(f"Python's `run`, {len(few):,} texts", lambda: dfa.run(few), "a loop", by_hand)
    yield Case("the same from lists", lambda: dfa.run(lists), "a loop", by_hand)


def random_dfa(states: int) -> autex.Automaton:
    rows = [[(at + 1) % states, *random.choices(range(states), k=3)] for at in range(states)]
    accepting = sorted(random.sample(range(states), states // 2))
    table = {"format": "autex-dfa", "version": 1, "alphabet": list(LETTERS), "start": 0}
    return autex.Automaton.parse(json.dumps({**table, "accepting": accepting, "transitions": rows}))


def random_texts(count: int, letters: str = LETTERS) -> list[str]:
    return ["".join(random.choices(letters, k=random.randint(1, 20))) for _ in range(count)]


def write_lines(path: Path, lines: Iterable[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def automata(program: Path, folder: Path, scale: int) -> Iterator[Case]:
    dfa = random_dfa(300 * scale)
    peer = dfa.to_aalpy()
    setup = peer.to_state_setup()
    # AALpy's time grows with the square of the states.
    theirs = (lambda: aalpy.Dfa.from_state_setup(setup)) if scale == 1 else None
    yield Case(f"`to_aalpy`, {dfa.states:,} states", dfa.to_aalpy, "`from_state_setup`", theirs)
    yield Case("`from_aalpy`", lambda: autex.Automaton.from_aalpy(peer))

    dot, stored = folder / "dfa.dot", folder / "dfa.json"
    dfa.save(stored)

    def save_in_aalpy() -> None:
        with contextlib.redirect_stdout(None):
            aalpy.save_automaton_to_file(peer, folder / "peer")

    yield Case("Python's `save` as DOT", lambda: dfa.save(dot), "AALpy", save_in_aalpy)
    load_in_aalpy = partial(aalpy.load_automaton_from_file, dot, "dfa")
    yield Case("Python's `load` of DOT", partial(autex.load, dot), "AALpy", load_in_aalpy)
    yield Case(
        "the same of JSON",
        partial(autex.load, stored),
        "`json`",
        lambda: json.loads(stored.read_text()),
    )
    yield Case(
        "`compare`",
        [program, "compare", dot, stored],
        "AALpy",
        lambda: aalpy.bisimilar(load_in_aalpy(), load_in_aalpy()),
    )
    for extension in ("c", "svg", "html"):
        line = [program, "inspect", stored, "-o", folder / f"dfa.{extension}"]
        yield Case(f"`inspect -o` as `.{extension}`", line)


def weighted(program: Path, folder: Path, scale: int) -> Iterator[Case]:
    texts = random_texts(10_000 * scale)
    draw = np.random.default_rng(0)
    initial, final = draw.random((2, 20))
    matrices = {letter: draw.random((20, 20)) / 10 for letter in LETTERS}
    transitions = {letter: matrix.tolist() for letter, matrix in matrices.items()}
    table = {"initial": initial.tolist(), "final": final.tolist(), "transitions": transitions}
    wfa = autex.Automaton.parse(json.dumps(table))

    def in_numpy() -> list[float]:
        return [reduce(np.dot, map(matrices.__getitem__, text), initial) @ final for text in texts]

    assert np.allclose(wfa.run(texts), in_numpy())
    job = f"Python's `run` of a WFA, {len(texts):,} texts"
    yield Case(job, lambda: wfa.run(texts), "NumPy", in_numpy)


def learning(program: Path, folder: Path, scale: int) -> Iterator[Case]:
    random.seed(0)
    target = random_dfa(20)
    texts = random_texts(10_000 * scale)
    labels = target.run(texts)
    pairs = list(zip(texts, labels, strict=True))
    path = write_lines(folder / "labelled.tsv", (f"{text}\t{label}" for text, label in pairs))
    rpni = partial(aalpy.run_RPNI, pairs, "dfa", print_info=False)
    line = [program, "learn", path, "--threads=1"]
    yield Case(f"`learn`, {len(texts):,} labelled words", line, "AALpy's RPNI", rpni)
    yield Case("the same in Python", lambda: autex.learn(texts, labels), "AALpy's RPNI", rpni)

    events = [(case, event) for case, text in enumerate(texts) for event in text]
    log = pandas.DataFrame(events, columns=["case", "event"])
    traces = [["start", *text, "end"] for text in texts]
    alergia = partial(aalpy.run_Alergia, traces, "mc")
    job = f"Python's `learn`, a log of {len(texts):,} cases"
    yield Case(job, lambda: autex.learn(log), "AALpy's Alergia", alergia)


def functions(program: Path, folder: Path, scale: int) -> Iterator[Case]:
    target = random_dfa(30 * scale)
    peer = target.to_aalpy()

    def in_aalpy() -> None:
        model = aalpy.AutomatonSUL(peer)
        oracle = aalpy.RandomWMethodEqOracle(list(LETTERS), model)
        aalpy.run_KV(list(LETTERS), model, oracle, "dfa", print_level=0)

    extract = partial(autex.extract, target.run, alphabet=LETTERS, threads=1)
    assert extract().automaton == target
    yield Case(
        f"Python's `extract`, a function of {target.states} states", extract, "AALpy's KV", in_aalpy
    )


class Acceptor(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = torch.nn.Embedding(len(LETTERS), 16)
        self.rnn = torch.nn.GRU(16, 64, num_layers=2, batch_first=True)
        self.head = torch.nn.Linear(64, 1)

    def forward(self, words: torch.Tensor) -> Any:
        return self.head(self.rnn(self.embedding(words))[0][:, -1])


def batches(texts: list[str]) -> Iterator[torch.Tensor]:
    """Words of one length each, so that nothing is padded."""
    for _, alike in itertools.groupby(sorted(texts, key=len), key=len):
        yield from torch.tensor([[*map(LETTERS.index, text)] for text in alike]).split(256)


def networks(program: Path, folder: Path, scale: int) -> Iterator[Case]:
    texts = random_texts(5000 * scale)
    listed = write_lines(folder / "words.txt", texts)
    module, path = Acceptor(), folder / "acceptor.pt"
    torch.save(module.state_dict(), path)

    @torch.inference_mode()
    def in_pytorch() -> None:
        for batch in batches(texts):
            module(batch)

    reading = [f"--alphabet={LETTERS}", "--assume=usual", "--threads=1"]
    line = [program, "run", path, listed, *reading]
    yield Case(f"`run` of a GRU, {len(texts):,} words", line, "PyTorch", in_pytorch)

    # The two accept the same words, so the audit must go through all that it is given.
    line = [program, "audit", path, "--spec", path, "--words", listed, "--rounds=1", *reading]
    yield Case(
        "`audit` on those, against a copy",
        line,
        "PyTorch, twice",
        lambda: (in_pytorch(), in_pytorch()),
    )

    few = texts[: len(texts) // 5]
    labelled = write_lines(folder / "labelled.tsv", (f"{text}\t{'ab' in text}" for text in few))
    optimiser = torch.optim.Adam(module.parameters(), fused=True)

    def train_in_pytorch() -> None:
        for batch in batches(few):
            for part in batch.split(32):
                optimiser.zero_grad()
                module(part).sigmoid().mean().backward()
                optimiser.step()

    shape = ["--layers=2", "--units=64", "--epochs=1", "--threads=1"]
    line = [program, "train", labelled, "-o", folder / "trained.safetensors", *shape]
    yield Case(f"an epoch of `train`, {len(few):,} words", line, "PyTorch", train_in_pytorch)


def proofs(program: Path, folder: Path, scale: int) -> Iterator[Case]:
    alphabet, claim = string.ascii_letters[: 4 * scale], "--regex=.*a"
    path, certificate = folder / "proved.safetensors", folder / "certificate.json"
    train = [program, "train", claim, f"--alphabet={alphabet}", "--layers=1", "--units=8"]
    subprocess.check_output([*train, "-o", path])
    prove: list[Any] = [program, "prove", path, claim, "--threads=1"]
    subprocess.check_output([*prove, "-o", certificate])
    yield Case(f"`prove`, a GRU of 8 units over {len(alphabet)} symbols", prove)
    yield Case("the check of its certificate", [*prove, "--certificate", certificate])


def frame(rows: int, columns: int) -> tuple[pandas.DataFrame, Any]:
    values = np.random.default_rng(0).normal(size=(rows, columns)).round(3)
    data = pandas.DataFrame(values, columns=[f"c{at}" for at in range(columns)])
    return data, np.where(data.c0 + 0.3 * data.c1 > 0.2, "on", np.where(data.c2 > 1, "low", "off"))


def fit_tree(log: pandas.DataFrame) -> Any:
    return DecisionTreeClassifier(max_depth=6).fit(log.drop(columns="decision"), log.decision)


def rules(program: Path, folder: Path, scale: int) -> Iterator[Case]:
    data, decisions = frame(100_000 * scale, 12)
    known = data[:5000].assign(decision=decisions[:5000])
    found = autex.rules(known, target="decision")
    tree = fit_tree(known)
    job = f"Python's `predict`, {len(data):,} rows"
    yield Case(job, lambda: found.predict(data), "a tree", lambda: tree.predict(data))

    stored, path = folder / "rules.json", folder / "rows.csv"
    found.save(stored)
    data.to_csv(path, index=False)
    yield Case(
        "`run` of rules on those, as CSV",
        [program, "run", stored, path, "--threads=1"],
        "pandas, a tree",
        lambda: tree.predict(pandas.read_csv(path)),
    )

    log = data.assign(decision=decisions)[: 20_000 * scale]
    yield Case(
        f"Python's `rules`, {len(log):,} rows",
        lambda: autex.rules(log, target="decision", threads=1),
        "a tree",
        lambda: fit_tree(log),
    )

    wide, decisions = frame(500 * scale, 200)
    path = folder / "wide.csv"
    wide.assign(decision=decisions).to_csv(path, index=False)
    line = [program, "rules", path, "--target=decision", "--threads=1"]
    yield Case(
        f"`rules`, {len(wide):,} rows of 200 columns",
        line,
        "pandas, a tree",
        lambda: fit_tree(pandas.read_csv(path)),
    )


class Network(torch.nn.Module):
    def __init__(self, symbols: int, units: int, outputs: int) -> None:
        super().__init__()
        self.embedding = torch.nn.Embedding(symbols, units)
        self.rnn = torch.nn.LSTM(units, units, num_layers=2)
        self.head = torch.nn.Linear(units, outputs)

    def forward(self, words: torch.Tensor) -> Any:
        return self.head(self.rnn(self.embedding(words))[0][-1])


def loading(program: Path, folder: Path, scale: int) -> Iterator[Case]:
    shape = len(LETTERS), int(400 * scale**0.5), 2
    module, word = Network(*shape).eval(), write_lines(folder / "word.txt", ["a"])
    safe, pickled, graph = (folder / f"large.{ending}" for ending in ("safetensors", "pt", "onnx"))
    save_file(module.state_dict(), safe)
    torch.save(module.state_dict(), pickled)
    axes = {"input_names": ["word"], "dynamic_axes": {"word": {0: "time", 1: "batch"}}}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module, (torch.zeros(5, 1, dtype=torch.long),), graph, dynamo=False, **axes
        )

    def line(path: Path) -> list[Any]:
        reading = [f"--alphabet={LETTERS}", "--assume=usual", "--threads=1"]
        return [program, "run", path, word, *reading]

    def in_pytorch(load: Callable[[Path], Any], path: Path) -> None:
        with torch.device("meta"):
            empty = Network(*shape)
        empty.to_empty(device="cpu").load_state_dict(load(path))

    one_thread = onnxruntime.SessionOptions()
    one_thread.intra_op_num_threads = 1
    session = partial(onnxruntime.InferenceSession, graph, one_thread)
    job = f"opening {safe.stat().st_size / 1e6:.0f} MB of safetensors"
    yield Case(job, line(safe), "PyTorch", partial(in_pytorch, load_file, safe))
    theirs = partial(in_pytorch, torch.load, pickled)
    yield Case("the same from `torch.save`", line(pickled), "PyTorch", theirs)
    yield Case("the same as ONNX", line(graph), "ONNX Runtime", session)


def top_k(program: Path, folder: Path, scale: int) -> Iterator[Case]:
    symbols, window, length = 20_000, 10, 20
    module = Network(symbols, 32, symbols + 1)
    path, listed = folder / "language.safetensors", folder / "sessions.txt"
    names = json.dumps([f"s{at}" for at in range(symbols)])
    save_file(module.state_dict(), path, {"task": "language-model", "alphabet": names})
    sessions = torch.randint(symbols, (100 * scale, length))
    lines = (" ".join(f"s{at}" for at in row) + "\n" for row in sessions.tolist())
    listed.write_text("".join(lines))

    def in_pytorch() -> None:
        with torch.inference_mode():
            for part in sessions.split(20):
                windows = part.unfold(1, window, 1).reshape(-1, window).T
                module(windows).topk(9)

    line = [program, "run", path, listed, "--top-k=9", f"--window={window}", "--threads=1"]
    job = f"`--top-k --window`, 20,000 symbols, {len(sessions):,} words"
    yield Case(job, line, "PyTorch", in_pytorch)


GROUPS = {
    group.__name__: group
    for group in (
        words,
        automata,
        weighted,
        learning,
        functions,
        networks,
        proofs,
        rules,
        loading,
        top_k,
    )
}
