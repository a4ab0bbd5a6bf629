"""A live `torch.nn.Module` as the model."""

import itertools
import runpy
import textwrap

import autex
import pytest
import torch
from conftest import AMPLE, FIXTURES, target
from tomita import Tomita, last
from torch import nn

TOMITA = autex.load(target("tomita4-gru"))


def packed(self, words, lengths):
    batch = nn.utils.rnn.pack_padded_sequence(self.embedding(words), lengths, batch_first=True)
    return self.head(self.rnn(batch)[1][-1])


MODULES = {
    "batch first": lambda: Tomita(last),
    "time first": lambda: Tomita(lambda m, x: m.head(m.states(x)[-1]), batch_first=False),
    "squeezed probability": lambda: Tomita(lambda m, x: last(m, x).sigmoid().squeeze()),
    "every position": lambda: Tomita(lambda m, x: m.head(m.states(x))),
    "every position, time first": lambda: Tomita(lambda m, x: m.head(m.states(x)), False),
    "with a state": lambda: Tomita(lambda m, x, h: (m.head(m.states(x, h)[:, -1]), h)),
    "with lengths": lambda: Tomita(packed),
    "one word": lambda: Tomita(lambda m, x: m.head(m.states(x.view(len(x), 1))[-1]), False),
    "dict": lambda: Tomita(lambda m, x: {"loss": None, "logits": last(m, x)}),
    "double": lambda: Tomita(last).double(),
}


@pytest.mark.parametrize("name", MODULES)
def test_a_module_moves_onto_the_kernels_however_it_is_called(name):
    module = MODULES[name]()
    result = autex.extract(module, alphabet="01", time=AMPLE)
    assert result.automaton == TOMITA
    assert result.model["has_states"] and result.model["checked_words"] > 50
    assert module.training and module.dropout.training


def test_a_forward_that_differs_from_its_weights_is_a_black_box():
    inverted = Tomita(lambda module, words: -last(module, words))
    with pytest.warns(autex.ModelWarning, match="black box") as caught:
        result = autex.extract(inverted, "01", time=AMPLE)
    assert caught[0].filename == __file__
    assert not result.model["has_states"] and "black box" in result.notes[0]
    assert result.automaton == autex.Automaton.from_regex(".*000.*", "01")


@pytest.mark.filterwarnings("ignore::autex.ModelWarning")
@pytest.mark.parametrize("batch_first", [True, False])
def test_a_black_box_with_an_output_at_each_position_answers_prefixes(batch_first):
    inverted = Tomita(lambda module, words: -module.head(module.states(words)), batch_first)
    result = autex.extract(inverted, "01", time=AMPLE)
    assert not result.model["has_states"] and result.measured_on.endswith("prefixes")
    assert result.automaton == autex.Automaton.from_regex(".*000.*", "01")


def test_forward_stands_in_for_unusual_arguments():
    module = Tomita(lambda module, batch: last(module, batch["tokens"]))
    with pytest.raises(autex.Error, match="pass `forward`"):
        autex.extract(module, "01")

    def forward(words):
        return torch.cat([module({"tokens": torch.tensor([[*map(int, it)]])}) for it in words])

    result = autex.extract(module, "01", forward=forward, time=AMPLE)
    assert result.model["has_states"] and result.automaton == TOMITA


class Untrained(nn.Module):
    def __init__(self, embedding, rnn, outputs, pool):
        super().__init__()
        self.embedding, self.rnn, self.pool = embedding, rnn, pool
        self.head = nn.Linear(rnn.hidden_size, outputs)

    def forward(self, words):
        return self.head(self.pool(self.rnn(self.embedding(words))[0]))


@pytest.mark.parametrize(
    ("embedding", "options", "indices"),
    [
        (
            lambda: nn.Embedding(3, 2, padding_idx=0),
            {"alphabet": "ab", "assume": "usual"},
            lambda w: [i + 1 for i in w],
        ),
        (
            lambda: nn.Embedding(3, 2),
            {"alphabet": {"b": 2, "a": 1}, "assume": "usual"},
            lambda w: [i + 1 for i in w],
        ),
        (lambda: nn.Embedding(3, 2), {"alphabet": "ab", "start_symbol": "<s>"}, lambda w: [2, *w]),
        (nn.Identity, {"alphabet": ["a", "b"]}, lambda w: torch.eye(2)[list(w)].tolist()),
    ],
    ids=["padding", "vocabulary", "start symbol", "one-hot"],
)
def test_symbols_reach_the_inputs_that_they_name(embedding, options, indices):
    torch.manual_seed(0)
    rnn = nn.RNN(2, 3, nonlinearity="relu", batch_first=True)
    module = Untrained(embedding(), rnn, 1, lambda states: states.mean(1))
    words = list(itertools.product([0, 1], repeat=5))
    scores = module(torch.tensor([indices(word) for word in words])).flatten()
    threshold = scores.sort().values[15:17].mean().item()

    found = autex.audit(module, regex=".*", threshold=threshold, max_length=5, **options)
    assert found.violations
    for word, network_accepts, _ in found.violations:
        score = module(torch.tensor([indices(["ab".index(it) for it in word])]))
        assert not network_accepts and score <= threshold


def test_scores_take_the_names_of_their_classes():
    torch.manual_seed(0)
    module = Untrained(nn.Embedding(2, 4), nn.LSTM(4, 8, batch_first=True), 3, lambda it: it[:, -1])
    with torch.no_grad():
        module.head.bias.zero_()
    names = ["low", "mid", "high"]
    automaton = autex.extract(module, "ab", classes=names, max_states=30, time=AMPLE).automaton
    for word in [[0] * 8, [1] * 8]:
        expected = names[module(torch.tensor([word])).argmax()]
        assert automaton(["ab"[it] for it in word]) == expected


def test_an_alphabet_that_does_not_fit_the_embedding_is_refused():
    with pytest.raises(autex.Error, match="2 rows, but `alphabet` names 3"):
        autex.extract(Tomita(last), "012")


def test_a_file_is_fed_as_its_keywords_say():
    path, inputs = FIXTURES / "checkpoints/numbers.pt", {"a": [0.5, -1], "b": [2, 0], "c": [-1, 0]}
    found = autex.extract(
        path, inputs=inputs, window=1, top_k=1, assume="usual", max_states=5, time=AMPLE
    )
    assert found.model["task"] == "language-model" and found.model["alphabet"] == ["a", "b", "c"]
    assert (found.fidelity, found.automaton("c")) == (1, True)
    with pytest.raises(autex.Error, match="critic, actor; choose one with `head`"):
        autex.extract(FIXTURES / "checkpoints/heads.pt")
    with pytest.raises(autex.Error, match='give assume="usual"'):
        autex.extract(FIXTURES / "cases/relu_sd.pt")


def test_a_file_is_settled_by_its_outputs_and_saved_with_its_reading(tmp_path):
    path = FIXTURES / "cases/weights/mean-pooled.pt"
    assert "pooling" in autex.inspect(path, "abc").open_questions
    with pytest.raises(autex.Error, match="check="):
        autex.inspect(path, "abc").save(tmp_path / "net.safetensors")

    rows = (line.split("\t") for line in path.with_suffix(".tsv").read_text().splitlines())
    check = {word: torch.tensor([[float(output)]]) for word, output in rows}
    autex.inspect(path, "abc", check=check).save(tmp_path / "net.safetensors")
    settled = autex.inspect(tmp_path / "net.safetensors")
    assert not settled.open_questions and "mean over all positions" in repr(settled)
    assert autex.audit(tmp_path / "net.safetensors", regex=".*a.*").violations


def test_a_module_is_saved_with_its_reading(tmp_path):
    autex.inspect(Tomita(last), "01").save(tmp_path / "net.safetensors")
    assert autex.extract(tmp_path / "net.safetensors", time=AMPLE).automaton == TOMITA


@pytest.mark.filterwarnings("ignore::autex.ModelWarning")
@pytest.mark.parametrize("sign", [1, -1], ids=["on the kernels", "as a black box"])
@pytest.mark.parametrize("side", ["left", "right"])
def test_a_module_with_a_padding_row_is_asked_about_and_then_padded(side, sign):
    torch.manual_seed(0)
    embedding, rnn = nn.Embedding(3, 4, padding_idx=0), nn.GRU(4, 8, batch_first=True)
    module = Untrained(embedding, rnn, 1, lambda states: sign * states[:, -1])
    with pytest.raises(autex.Error, match="`pad_to` and `pad_side`"):
        autex.extract(module, "ab")

    def score(word):
        own, fill = [1 + "ab".index(it) for it in word], [0] * (5 - len(word))
        return module(torch.tensor([fill + own if side == "left" else own + fill])).item()

    words = ["".join(it) for size in range(1, 6) for it in itertools.product("ab", repeat=size)]
    threshold = sum(sorted(map(score, words))[30:32]) / 2
    padding = {"pad_to": 5, "pad_side": side, "threshold": threshold}
    found = autex.extract(module, "ab", kind="dfa", tolerance=0, time=AMPLE, **padding)
    assert (found.model["parameters"] is not None) == (sign == 1)
    assert [found.automaton(word) for word in words] == [score(it) > threshold for it in words]


def test_a_bare_output_near_zero_and_one_is_asked_about():
    module = Tomita(last)
    with torch.no_grad():
        module.head.weight /= 50
        module.head.bias.copy_(module.head.bias / 50 + 0.5)
    with pytest.raises(autex.Error, match="score=logit"):
        autex.extract(module, "01")
    assert autex.extract(module, "01", threshold=0.5, time=AMPLE).automaton == TOMITA


def test_the_wheel_opens_any_graph():
    path = FIXTURES / "checkpoints/black-box-attention.onnx"
    found = autex.extract(
        path, max_length=3, assume="usual", oracles=["random"], max_states=1, time=AMPLE
    )
    assert found.model["layers"][0].startswith("run by rten")


SAVED = runpy.run_path(str(FIXTURES / "checkpoints/scripts/save_state_dicts.py"))


@pytest.mark.parametrize(
    "name", ["nanogpt", "lecture", "lens", "encoder", "encoder-unusual", "names", "names-tanh"]
)
def test_a_transformer_and_the_tutorials_cell_move_onto_the_kernels(name):
    torch.manual_seed(1)
    module = SAVED["shaken"](SAVED["models"]()[name])
    found = autex.inspect(module, "abc", task="classifier", assume="usual")
    assert found.details["parameters"] and found.details["checked_words"] > 50


@pytest.mark.parametrize("name", ["BertForSequenceClassification", "LlamaForCausalLM"])
def test_a_model_of_transformers_moves_onto_the_kernels(name):
    kind = getattr(pytest.importorskip("transformers"), name)
    sizes = {"hidden_size": 16, "intermediate_size": 20, "max_position_embeddings": 20}
    counts = {"vocab_size": 3, "num_hidden_layers": 2, "num_attention_heads": 2}
    module = kind(kind.config_class(**sizes, **counts, initializer_range=0.3))
    found = autex.inspect(module, "abc", task="classifier", assume="usual")
    assert found.details["parameters"] and found.details["checked_words"] > 50


def test_a_mask_that_only_the_caller_knows_is_not_made_up():
    module = SAVED["models"]()["encoder"]
    module.forward = lambda src, src_mask: None
    with pytest.raises(autex.Error, match="needs `src_mask`"):
        autex.inspect(module, "abc")


class Attending(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(3, 5)
        self.rnn = nn.LSTM(5, 6, batch_first=True, bidirectional=True)
        self.attention = nn.Linear(12, 1, bias=False)
        self.fc = nn.Linear(12, 1)

    def forward(self, words):
        states = self.rnn(self.embedding(words))[0]
        return self.fc((self.attention(states).softmax(1) * states).sum(1))


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")
def test_the_export_that_a_refusal_shows_gives_a_graph_that_opens():
    path = FIXTURES / "cases/ordinary/attention-pooling.pt"
    with pytest.raises(autex.Error) as refusal:
        autex.inspect(path, "abc")
    model = Attending()
    model.load_state_dict(torch.load(path))
    code = textwrap.dedent(str(refusal.value).split("and run:\n\n")[1])
    exec(code, {"model": model, "torch": torch})  # noqa: S102

    rows = (line.split("\t") for line in path.with_suffix(".tsv").read_text().splitlines())
    check = {word: [float(output)] for word, output in rows}
    assert autex.inspect("model.onnx", "abc", check=check).details["checked_words"] == 4
