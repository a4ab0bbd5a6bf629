"""Trains ten small transformers as their users would, and prints what `autex extract` makes of each.

Each has two blocks of width 32, and sees words of up to 16 symbols. The result is judged on such
words by PyTorch, and by the language itself. Models that the folder already has are used again.
"""

import argparse
import itertools
import json
import random
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn

LONGEST, WIDTH, STEPS, BATCH = 16, 32, 1200, 32


@dataclass(frozen=True)
class Language:
    name: str
    alphabet: str
    has: Callable[[str], bool]
    #: Draws one of its words, where uniform ones would seldom be.
    member: Callable[[], str] | None = None

    def draw(self) -> str:
        """Half of the words are uniform. The others are members, of which half get one edit."""
        if self.member is None or random.random() < 0.5:
            return "".join(random.choices(self.alphabet, k=random.randint(1, LONGEST)))
        word = self.member()
        at = random.randrange(len(word))
        edited = word[:at] + random.choice(self.alphabet) + word[at + 1 :]
        return random.choice([word, edited])


def regular(pattern: str, alphabet: str, member: Callable[[], str] | None = None) -> Language:
    return Language(
        f"`{pattern}`", alphabet, lambda word: bool(re.fullmatch(pattern, word)), member
    )


def blocks(*choices: str) -> Callable[[], str]:
    most = LONGEST // max(map(len, choices))
    return lambda: "".join(random.choices(choices, k=random.randint(1, most)))


def nest() -> str:
    depth = random.randint(1, LONGEST // 2)
    return "a" * depth + "b" * depth


def in_order() -> str:
    return "".join(sorted(random.choices("abc", k=random.randint(1, LONGEST))))


ANBN = Language("aⁿbⁿ", "ab", lambda w: w == "a" * (len(w) // 2) + "b" * (len(w) // 2), nest)
MAJORITY = Language("more `a` than `b`", "ab", lambda word: 2 * word.count("a") > len(word))
#: Each model's class or way of saving, and its language.
MODELS = [
    ("GPT2ForSequenceClassification", regular("[abc]*abb[abc]*", "abc")),
    ("LlamaForSequenceClassification", regular("[abc]*ac*", "abc")),
    ("Qwen2ForSequenceClassification", regular("[ab]*a[ab][ab]", "ab")),
    ("BertForSequenceClassification", MAJORITY),
    ("DistilBertForSequenceClassification", regular("a*b*c*", "abc", in_order)),
    ("GPT2LMHeadModel", regular("(ab|cd)+", "abcd", blocks("ab", "cd"))),
    ("LlamaForCausalLM", regular("(a|bb|cab)+", "abc", blocks("a", "bb", "cab"))),
    ("Qwen2ForCausalLM", ANBN),
    ("state dict", regular("b*(ab*ab*)*", "ab")),
    ("ONNX", regular("[ab]*aaa[ab]*", "ab")),
]


class Encoder(nn.Module):
    def __init__(self, symbols: int) -> None:
        super().__init__()
        self.tokens = nn.Embedding(symbols, WIDTH)
        self.positions = nn.Embedding(LONGEST, WIDTH)
        layer = nn.TransformerEncoderLayer(WIDTH, 4, 2 * WIDTH, 0.0, batch_first=True)
        self.encoder = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
        self.head = nn.Linear(WIDTH, 2)

    def forward(self, words: Tensor) -> Any:
        embedded = self.tokens(words) + self.positions(torch.arange(words.size(1)))
        return self.head(self.encoder(embedded).mean(dim=1))


class Subject:
    """A model, and the way in which it reads its language."""

    def __init__(self, kind: str, language: Language) -> None:
        self.kind, self.language = kind, language
        self.predicts = "LM" in kind
        self.names = [*language.alphabet, *(["<bos>", "<eos>"] if self.predicts else [])]
        if not hasattr(transformers, kind):
            self.model: Any = Encoder(len(self.names))
            return
        sizes = {"hidden_size": WIDTH, "num_hidden_layers": 2, "num_attention_heads": 4}
        sizes |= {"vocab_size": len(self.names), "max_position_embeddings": LONGEST + 2}
        if not kind.startswith("GPT2"):
            sizes["hidden_dim" if kind.startswith("Distil") else "intermediate_size"] = 2 * WIDTH
        if kind.startswith(("Llama", "Qwen")):
            sizes["num_key_value_heads"] = 2
        markers = [len(self.names) - 2, len(self.names) - 1] if self.predicts else [None, None]
        tokens = {"bos_token_id": markers[0], "eos_token_id": markers[1], "pad_token_id": None}
        architecture = getattr(transformers, kind)
        self.model = architecture(architecture.config_class(**sizes, **tokens))

    def inputs(self, words: list[str]) -> Tensor:
        framed = [["<bos>", *word, "<eos>"] if self.predicts else word for word in words]
        return torch.tensor([[self.names.index(name) for name in word] for word in framed])

    def logits(self, inputs: Tensor) -> Any:
        if self.kind.endswith("Classification") and hasattr(self.model, "score"):
            return self.model.score(self.model.base_model(inputs).last_hidden_state[:, -1])
        outputs = self.model(inputs)
        return getattr(outputs, "logits", outputs)

    def train(self) -> None:
        draw = (
            self.language.member if self.predicts and self.language.member else self.language.draw
        )
        words = sorted((draw() for _ in range(STEPS * BATCH)), key=len)
        groups = [list(group) for _, group in itertools.groupby(words, len)]
        batches = [own[at : at + BATCH] for own in groups for at in range(0, len(own), BATCH)]
        random.shuffle(batches)
        optimiser = torch.optim.AdamW(self.model.parameters(), 3e-3)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=len(batches))
        for batch in batches:
            inputs = self.inputs(batch)
            if self.predicts:
                logits, wanted = self.logits(inputs[:, :-1]).flatten(0, 1), inputs[:, 1:].flatten()
            else:
                logits = self.logits(inputs)
                wanted = torch.tensor([int(self.language.has(word)) for word in batch])
            optimiser.zero_grad()
            nn.functional.cross_entropy(logits, wanted).backward()
            nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            optimiser.step()
            schedule.step()

    def save(self, path: Path) -> list[object]:
        """Gives the arguments with which autex opens it."""
        if self.kind == "ONNX":
            path = path.with_suffix(".onnx")
            shapes = ({0: "batch", 1: "length"},)
            example = (self.inputs(["abab", "baba"]),)
            torch.onnx.export(self.model, example, path, dynamic_shapes=shapes, verbose=False)
        elif self.kind == "state dict":
            words = [self.language.draw() for _ in range(8)]
            rows = (
                [word, *map(str, self.logits(self.inputs([word]))[0].tolist())] for word in words
            )
            path.with_suffix(".tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
            check = f"--check={path.with_suffix('.tsv')}"
            return [path.with_suffix(".pt"), f"--alphabet={','.join(self.names)}", check]
        else:
            self.model.save_pretrained(path)
        return [path, f"--alphabet={','.join(self.names)}"]

    def accepts(self, word: str, threshold: float) -> bool:
        inputs = self.inputs([word])
        if not self.predicts:
            return bool(self.logits(inputs)[0].argmax() == 1)
        chances = self.logits(inputs[:, :-1])[0].softmax(-1)
        return bool(chances.gather(1, inputs[0, 1:, None]).min() >= threshold)


def judge(subject: Subject, path: Path, autex: Path) -> list[object]:
    result, language = path.with_suffix(".json"), subject.language
    line = [autex, "extract", *subject.save(path), f"--max-length={LONGEST}", "-o", result]
    line += ["--as=auto", "--threads=1", "--json"]
    done = subprocess.run(list(map(str, line)), capture_output=True, text=True, check=False)
    if not done.stdout:
        raise SystemExit(done.stderr)
    found = json.loads(done.stdout)
    words = [language.draw() for _ in range(500)]
    ran = subprocess.check_output([autex, "run", result], input="\n".join(words), text=True)
    ours = [row.endswith("\t1") for row in ran.splitlines()]
    theirs = [subject.accepts(word, found.get("threshold") or 0.0) for word in words]
    truth = [language.has(word) for word in words]

    def agreement(left: list[bool], right: list[bool]) -> str:
        return f"{sum(a == b for a, b in zip(left, right, strict=True)) / len(words):.1%}"

    size = f"{found['kind']}, {found.get('terms') or found['states']}"
    shares = [agreement(theirs, truth), size, agreement(ours, theirs), agreement(ours, truth)]
    return [subject.kind, language.name.replace("|", "\\|"), *shares, f"{found['seconds']:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("target/small-transformers"))
    parser.add_argument("--autex", type=Path, default=Path("target/release/autex"))
    parser.add_argument("--train-only", action="store_true")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    transformers.logging.disable_progress_bar()
    print("| model | language | it has | result, size | follows it | has the language | seconds |")
    print("|---|---|--:|---|--:|--:|--:|")
    for number, (kind, language) in enumerate(MODELS):
        random.seed(number)
        torch.manual_seed(number)
        subject, path = Subject(kind, language), options.folder / str(number)
        if not path.with_suffix(".pt").exists():
            subject.train()
            torch.save(subject.model.state_dict(), path.with_suffix(".pt"))
        subject.model.load_state_dict(torch.load(path.with_suffix(".pt")))
        subject.model.eval().requires_grad_(False)
        random.seed(f"test {number}")
        if not options.train_only:
            print("|", " | ".join(map(str, judge(subject, path, options.autex))), "|", flush=True)


if __name__ == "__main__":
    main()
