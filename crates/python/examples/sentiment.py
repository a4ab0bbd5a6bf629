"""What a sentiment transformer makes of a few words, as an automaton.

    pip install torch transformers
    python sentiment.py sentiment.html

A transformer has no hidden state to step, so autex asks it through a function.
"""

import sys

import autex
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

NAME = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
tokenizer = AutoTokenizer.from_pretrained(NAME)
model = AutoModelForSequenceClassification.from_pretrained(NAME).eval()


@torch.no_grad()
def sentiment(sentences: list[str]) -> list[str]:
    batch = tokenizer(sentences, padding=True, return_tensors="pt")
    return [model.config.id2label[best] for best in model(**batch).logits.argmax(-1).tolist()]


result = autex.extract(
    sentiment,
    alphabet=["good", "bad", "not", "but"],
    max_length=5,
    longest_word=8,
    max_states=8,
    time=120,
)
print(result)
for sentence in ["not good", "not bad", "good but bad", "bad but good"]:
    print(f"{sentence}: automaton {result.automaton(sentence)}, model {sentiment([sentence])[0]}")
for path in sys.argv[1:]:
    result.save(path)
