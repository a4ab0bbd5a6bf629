"""Public models, which the first call downloads.

`outputs`: whether autex agrees with `transformers` on each, through its tokenizer.
`answers`: the words a second of an extraction from distilgpt2, beside a batched PyTorch function.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import snapshot_download

TOLERANCE = 1e-3
FILES = ["config.json", "model.safetensors", "tokenizer*", "vocab*", "merges.txt", "special*"]
PROMPT = "The film was"
#: The last is several tokens to each of the tokenizers.
SYMBOLS = ["good", "bad", "not", "and", "unwatchable"]
DIGITS = "0123456789"


def load(name: str) -> tuple[str, Any, Any]:
    folder = snapshot_download(name, allow_patterns=FILES)
    [architecture] = transformers.AutoConfig.from_pretrained(folder).architectures
    model = getattr(transformers, architecture).from_pretrained(folder, dtype=torch.float32)
    return folder, model.eval(), transformers.AutoTokenizer.from_pretrained(folder)


def expected_outputs(model: Any, tokenizer: Any, word: str, symbols: list[str]) -> torch.Tensor:
    inputs = tokenizer(f"{PROMPT} {word}").input_ids
    if not model.can_generate():
        return model(torch.tensor([inputs])).logits[0]
    choices = [tokenizer(f" {symbol}", add_special_tokens=False).input_ids for symbol in symbols]
    choices.append([model.config.eos_token_id])
    if all(len(tokens) == 1 for tokens in choices):
        return model(torch.tensor([inputs])).logits[0, -1, [tokens[0] for tokens in choices]]
    sums = []
    for tokens in choices:
        rows = model(torch.tensor([inputs + tokens])).logits[0, len(inputs) - 1 :].log_softmax(1)
        sums.append(rows[range(len(tokens)), tokens].sum())
    return torch.stack(sums)


def largest_difference(name: str, autex: Path) -> float:
    folder, model, tokenizer = load(name)
    choose, largest = random.Random(0), 0.0
    for symbols in (SYMBOLS[:-1], SYMBOLS):
        words = [" ".join(choose.choices(symbols, k=length)) for length in (1, 4, 20)]
        command = [autex, "run", folder, f"--symbols={','.join(symbols)}", f"--prompt={PROMPT}"]
        ran = subprocess.check_output([*command, "--json"], input="\n".join(words), text=True)
        for word, result in zip(words, json.loads(ran)["results"], strict=True):
            theirs = expected_outputs(model, tokenizer, word, symbols)
            largest = max(largest, (torch.tensor(result["values"]) - theirs).abs().max().item())
    return largest


def compare_answers(autex: Path, seconds: int) -> None:
    folder = snapshot_download("distilbert/distilgpt2", allow_patterns=FILES)
    flags = [f"--symbols={DIGITS}", "--prompt=Digits:", "--top-k=5", "--as=dfa", "--threads=1"]
    command = [autex, "extract", folder, *flags, f"--time={seconds}", "--json"]
    found = json.loads(subprocess.check_output(command))
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    ours = found["membership_queries"] / found["seconds"]

    # As a user would write it: batches of one length, with only the digits' rows of the head.
    _, model, tokenizer = load("distilbert/distilgpt2")
    prompt, digits = tokenizer("Digits:").input_ids, tokenizer.convert_tokens_to_ids(list(DIGITS))
    head, count, began = model.lm_head.weight[digits], 0, time.perf_counter()
    for length in range(1, 21):
        batch = [prompt + random.choices(digits, k=length) for _ in range(16)]
        states = model.transformer(torch.tensor(batch), use_cache=False).last_hidden_state
        count += len((states @ head.T).topk(5).indices)
    theirs = count / (time.perf_counter() - began)
    weights = 4 * model.num_parameters() / 2**30
    print(f"autex: {ours:,.0f} words a second, in {peak - weights:.2f} GiB beyond the weights")
    print(
        f"PyTorch: {theirs:,.0f} words of 1 to 20 digits a second; the ratio is {ours / theirs:.1f}"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["outputs", "answers"])
    parser.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    parser.add_argument("--time", type=int, default=30)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    transformers.logging.disable_progress_bar()
    if options.part == "answers":
        compare_answers(options.autex, options.time)
        return 0
    worst = 0.0
    for name in [
        "distilbert/distilgpt2",
        "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
    ]:
        difference = largest_difference(name, options.autex)
        print(f"{name}: the outputs differ by {difference:.1e} at most", flush=True)
        worst = max(worst, difference)
    return int(worst > TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
