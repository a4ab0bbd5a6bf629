"""A report of every kind, and a browser for them."""

import json
import os
import random
import shutil
import struct
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import autex
from conftest import FIXTURES, network

PROTOCOL = FIXTURES / "networks/protocol-gpt2"
AWKWARD = ["</script>", '"', "\\", "<b>&amp;", "<!--", "${x}"]


def command(*arguments):
    def write(path):
        line = [sys.executable, "-m", "autex", *arguments, "--threads=1", "-o", path]
        done = subprocess.run(line, stdout=subprocess.DEVNULL, check=False)
        assert done.returncode in (0, 1, 3)

    return write


def dense(states, symbols):
    draw = random.Random(0)
    transitions = [
        [(at + 1) % states, *(draw.randrange(states) for _ in symbols[1:])] for at in range(states)
    ]
    table = {"format": "autex-dfa", "version": 1, "alphabet": [*symbols], "start": 0}
    table |= {"accepting": draw.sample(range(states), states // 2), "transitions": transitions}
    return autex.Automaton.parse(json.dumps(table))


def thousand_states():
    return dense(1000, "abc")


def quantity_rules():
    sizes = [at / 7 for at in range(300)]
    return autex.rules({"size": sizes, "price": [size**1.5 for size in sizes]}, target="price")


def overflowing_proof(path):
    """The network's one unit doubles with each `a`, and its head always rejects."""
    tensors = {
        "rnn.weight_ih_l0": ([1, 2], [1, -1]),
        "rnn.weight_hh_l0": ([1, 1], [2]),
        "head.weight": ([1, 1], [-1]),
        "head.bias": ([1], [-1]),
    }
    header, data = {}, b""
    for name, (shape, values) in tensors.items():
        offsets = [len(data), len(data) + 4 * len(values)]
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": offsets}
        data += struct.pack(f"<{len(values)}f", *values)
    text, file = json.dumps(header).encode(), Path(path).with_suffix(".safetensors")
    file.write_bytes(struct.pack("<Q", len(text)) + text + data)
    reading = ["--alphabet=ab", "--activation=relu", "--assume=usual"]
    command("prove", file, *reading, "--regex=b", "--only=false-accept", "--time=3")(path)


def awkward_labels(words):
    return [AWKWARD[word.split().count(AWKWARD[0]) % 3] for word in words]


def awkward_audit():
    spec = autex.Automaton.from_regex(".*", AWKWARD)
    return autex.audit(lambda words: [AWKWARD[0] not in it for it in words], AWKWARD, spec=spec)


def awkward_rules():
    return autex.rules({AWKWARD[0]: AWKWARD * 9, AWKWARD[3]: AWKWARD[::-1] * 9}, target=AWKWARD[3])


REPORTS = {
    "dfa": command("extract", network("tomita7-gru")),
    "imperfect": command("extract", network("imperfect-10x10-gru"), "--time=10"),
    "wfa": command("extract", network("wparen-lstm"), "--time=10", "--max-states=8"),
    "language-wfa": command("extract", network("anbn-lm-lstm"), "--as=wfa", "--time=3"),
    "pdfa": command("extract", PROTOCOL, f"--vocabulary={PROTOCOL}/vocabulary.txt", "--as=pdfa"),
    "spa": command("extract", network("dyck3-lm-gru"), "--as=spa", "--time=20"),
    "mealy": command("learn", FIXTURES / "traces/turnstile.tsv"),
    "counter": command("extract", network("shuffle-lstm")),
    "scorecard": command("extract", network("tomita4-gru"), "--as=scorecard", "--time=10"),
    "audit": command(
        "audit", network("email-lstm"), "--spec", FIXTURES / "networks/email-lstm.target.regex"
    ),
    "clean-audit": command("audit", network("tomita1-gru"), "--regex=1*", "--max-length=20"),
    "exact-audit": command("audit", network("tomita1-gru"), "--regex=1*", "--max-length=8"),
    "moves": command(
        "audit",
        PROTOCOL,
        f"--vocabulary={PROTOCOL}/vocabulary.txt",
        "--spec",
        PROTOCOL / "target.dot",
    ),
    "comparison": command("audit", network("vending-gru-4bit"), "--spec", network("vending-gru")),
    "mealy-audit": command(
        "audit", network("vending-gru-4bit"), "--spec", FIXTURES / "networks/vending-gru.target.dot"
    ),
    "narrow-proof": command("prove", network("tomita2-gru"), "--regex=(10)*", "--within=1.*"),
    "proof": command("prove", network("tomita2-gru"), "--regex=(10)*"),
    "refutation": command("prove", network("tomita4-gru"), "--regex=1*"),
    "overflow": overflowing_proof,
    "edits": lambda path: autex.audit(network("tomita4-gru"), near=["1001", "1111111"]).save(path),
    "rules": command("rules", FIXTURES / "tables/wine.csv", "--target=class"),
    "paper-rules": command(
        "rules", FIXTURES / "tables/iris.csv", "--target=class", "--method=paper"
    ),
    "procedures": command("inspect", FIXTURES / "systems/palindromes.json"),
    "thousand": lambda path: thousand_states().save(path),
    "dense": lambda path: dense(43, "abcdefghij").save(path),
    "quantity": lambda path: quantity_rules().save(path),
    "awkward": lambda path: autex.extract(awkward_labels, AWKWARD).save(path),
    "awkward-audit": lambda path: awkward_audit().save(path),
    "awkward-rules": lambda path: awkward_rules().save(path),
}


def report(name, folder):
    path = Path(folder, f"{name}.html").absolute()
    if not path.exists():
        REPORTS[name](path)
    return path.as_uri()


@contextmanager
def chromium():
    """That of `CHROMIUM`, the one on the path, or Playwright's own. It can look up no host."""
    from playwright.sync_api import sync_playwright

    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    flags = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)
