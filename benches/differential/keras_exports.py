"""Runs the code that autex prints for a Keras model that it cannot read, and opens the result.

The graph must give the outputs of Keras, on words of which `--check` was shown only half.
"""

import argparse
import json
import math
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from contextlib import chdir
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
import tf2onnx
import tf_keras

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "fixtures/cases/ordinary"
WORDS = ["a", "cb", "abca", "bbcab", "c", "ba", "ccabc", "abcabcab"]
LENGTH = 8


def autex(binary: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([binary, *arguments], capture_output=True, text=True, check=False)


def compare(binary: Path, model: Any, reads_text: bool) -> None:
    numbers = [[1 + "abc".index(symbol) for symbol in word] for word in WORDS]
    padded = np.array([word + [0] * (LENGTH - len(word)) for word in numbers], dtype="float32")
    theirs = np.array(model(tf.constant([[word] for word in WORDS]) if reads_text else padded))
    lines = ["\t".join([word, *map(str, row)]) for word, row in zip(WORDS, theirs, strict=True)]
    Path("check.tsv").write_text("\n".join(lines[:4]))
    Path("words.txt").write_text("\n".join(WORDS))
    symbols = "--vocabulary=vocabulary.json" if reads_text else "--alphabet=<pad>,a,b,c"
    result = autex(binary, "run", "model.onnx", "words.txt", symbols, "--check=check.tsv")
    assert result.returncode == 0, result.stderr
    ours = [float(cell) for line in result.stdout.splitlines() for cell in line.split("\t")[1:]]
    pairs = zip(ours, theirs.flatten(), strict=True)
    assert all(math.isclose(one, other, abs_tol=1e-5) for one, other in pairs), result.stdout


def export(binary: Path, path: Path, library: Any) -> None:
    model = library.models.load_model(path)
    message = autex(binary, "inspect", str(path)).stderr
    code = textwrap.dedent(message.split("and run:\n\n")[1])
    exec(code, {"model": model, "keras": library, "json": json, "tf2onnx": tf2onnx})  # noqa: S102
    compare(binary, model, "TextVectorization" in code)


def of_keras_2(reads_text: bool) -> Any:
    layers = tf_keras.layers
    first = word = tf_keras.Input((1,), dtype="string") if reads_text else tf_keras.Input((LENGTH,))
    if reads_text:
        options = {"split": "character", "output_sequence_length": LENGTH}
        word = layers.TextVectorization(vocabulary=list("abc"), **options)(first)
    states = layers.GRU(4, return_sequences=True)(layers.Embedding(4 + reads_text, 3)(word))
    pooled = [layers.GlobalAveragePooling1D()(states), layers.GlobalMaxPooling1D()(states)]
    return tf_keras.Model(first, layers.Dense(2)(layers.Concatenate()(pooled)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--autex", type=Path, default=ROOT / "target/release/autex")
    binary = parser.parse_args().autex.resolve()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name in ("attention", "concatenate", "text-vectorization"):
            export(binary, CASES / f"{name}.keras", keras)

        model = keras.models.load_model(CASES / "concatenate.keras")
        model(np.zeros((1, LENGTH)))
        model.export("FOLDER")
        command = re.search("`python (.*)`", autex(binary, "inspect", "FOLDER").stderr)
        assert command
        os.remove("model.onnx")
        subprocess.run([sys.executable, *command[1].split()], check=True)
        compare(binary, model, reads_text=False)

        for path in Path("numbers.h5"), Path("text.keras"):
            of_keras_2(path.stem == "text").save(path)
            export(binary, path, tf_keras)
    print("Each export gives the outputs of Keras.")


if __name__ == "__main__":
    main()
