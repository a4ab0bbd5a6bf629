"""A live PyTorch module as a model: on autex's kernels if they repeat it, else as a black box."""

from __future__ import annotations

import io
import math
import re
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from . import _native
from ._calling import Call, evaluating
from ._function import Answers, warn
from ._native import Error
from ._options import Options
from ._padding import Padding
from ._words import PADDING, Inputs

#: A larger module is no small network, and is not copied to find that out.
MOST_PARAMETERS = 1 << 26
#: The names that people give to a table of positions.
POSITIONS = re.compile(r"(^|[._])(w?pe|pos|position\w*)([._]|$)", re.IGNORECASE)


def open_module(module: Any, options: Options) -> tuple[_native.Model, list[str]]:
    """The model, and what its owner should know."""
    # What `torch.compile` wraps would be compiled anew for every length of word.
    module = getattr(module, "_orig_mod", module)
    if options.inputs is not None or options.head is not None:
        # Only the module's code knows how it is called for these, so its weights are read as a
        # file's are, with the same questions.
        return _of_state(module, options), []
    if options.forward is not None and options.for_files:
        raise TypeError("`forward` gets words as text, so padding is its own job")
    if options.forward is None:
        options = replace(options, alphabet=_input_names(module, options))
        answers, forward = _through_module(module, options)
    else:
        answers, forward = _through_function(module, options), "`forward`"
    try:
        return _on_kernels(module, answers, options), []
    except _native.UnknownMeaning:
        raise
    except Error as error:
        cause = str(error).split("; ")[0].splitlines()[0]
    # The module pads for itself from here on.
    own = replace(answers.options, pad_to=None, pad_side=None)
    model = _native.Model.of_function(answers, own)
    note = (
        f"autex's kernels do not repeat {type(module).__name__}, so it is asked as a black box, "
        f"through {forward}. That is slower, and its hidden states are not used. The cause: {cause}"
    )
    warn(note)
    return model, [note, *answers.notes]


def _through_function(module: Any, options: Options) -> Answers:
    if options.alphabet is None:
        raise Error("`forward` needs `alphabet`")
    inputs, forward = Inputs.of(options.alphabet, options.markers), options.forward
    assert forward is not None

    def answer(words: list[list[int]]) -> Any:
        with evaluating(module):
            return forward([inputs.text(word) for word in words])

    return Answers(answer, inputs, options, is_copied=True)


def _through_module(module: Any, options: Options) -> tuple[Answers, str]:
    inputs = Inputs.of(options.alphabet or [], options.markers)
    start, end = ([] if it is None else [inputs.names.index(it)] for it in options.markers)
    size = next((it for it in _input_sizes(module) if it == len(inputs.names) - len(end)), None)
    count = size or len(inputs.names)
    if (positions := _positions(module)) is not None:
        # A language model reads no end, but only a call can show whether this is one.
        room = positions - len(start) - len(end)
        options = replace(options, longest_word=min(options.longest_word or room, room))
    call = Call.find(module, count, inputs.symbols, options.longest_word, options.pad_to)
    predicts_inputs = (
        len(call([inputs.symbols[:1] * (options.pad_to or 1)])[0]) == len(inputs.names) > 2
    )
    if options.task == "language-model" or (options.task is None and end and predicts_inputs):
        end = []  # It is predicted, and never read.
    padding = Padding.of(call, inputs, options)
    if padding:
        room = padding.length - len(start) - len(end)
        options = replace(options, longest_word=min(options.longest_word or room, room))

    probe = (inputs.symbols * 5)[: min(options.longest_word or 5, 5)]
    along = not padding and not end and call.is_causal(start + probe)

    def answer(words: list[list[int]]) -> list[Any]:
        framed = [start + word + end for word in words]
        return padding.call(call, framed) if padding else call(framed, along)

    return Answers(answer, inputs, replace(options, prefixes=along), is_copied=True), str(call)


def _embeddings(module: Any) -> list[Any]:
    """Those that look symbols up. A transformer may have one for positions too."""
    named = [part for part in module.named_modules() if isinstance(part[1], torch.nn.Embedding)]
    own = [part for name, part in named if not POSITIONS.search(name)]
    return own or [part for _, part in named]


def _positions(module: Any) -> int | None:
    """How many positions a transformer has, by its table or else its configuration."""
    tensors = [*module.named_parameters(), *module.named_buffers()]
    if not any(re.search(r"attn|attention|query", name) for name, _ in tensors):
        return None
    tables = (tensor.squeeze() for name, tensor in tensors if POSITIONS.search(name))
    declared = getattr(getattr(module, "config", None), "max_position_embeddings", None)
    return min((len(table) for table in tables if table.dim() == 2), default=declared)


def _input_sizes(module: Any) -> list[int]:
    """How many inputs each embedding has or, without any, the first recurrent layer."""
    parts = list(module.modules())
    sizes = [part.num_embeddings for part in _embeddings(module)]
    sizes += [len(weight) for name, weight in module.named_parameters() if name.endswith(".W_E")]
    return sizes or [part.input_size for part in parts if hasattr(part, "input_size")][:1]


def _input_names(module: Any, options: Options) -> list[str]:
    """The alphabet with its padding. No index may pass an embedding's end: that stops a GPU."""
    if options.alphabet is None:
        for size in _input_sizes(module):
            return [str(index) for index in range(size)]
        raise Error(
            f"{type(module).__name__} does not show which symbols it reads; give `alphabet`"
        )
    names, count = options.alphabet, len(Inputs.of(options.alphabet, options.markers).names)
    embeddings = _embeddings(module)
    has_unread_end = options.task == "language-model" and options.end_symbol is not None
    for embedding in embeddings:
        if embedding.num_embeddings in (count, count - has_unread_end):
            return names
        if embedding.num_embeddings == count + 1 and embedding.padding_idx is not None:
            complete = Inputs.of(names, options.markers).names
            complete.insert(embedding.padding_idx, PADDING)
            return complete
    if embeddings:
        raise Error(
            f"the module's embedding has {embeddings[0].num_embeddings} rows, but `alphabet` names "
            f"{count}; name every row in order, with {PADDING!r} for padding"
        )
    return names


def _on_kernels(module: Any, answers: Answers, options: Options) -> _native.Model:
    inputs = Inputs.of(options.alphabet or [], options.markers)
    longest = options.window or math.inf
    examples = [(word, row) for word, row in answers.examples if len(word) <= longest]
    check = [(inputs.text(word), row) for word, row in examples]
    return _of_state(module, replace(options, check=check))


def _of_state(module: Any, options: Options) -> _native.Model:
    if sum(weight.numel() for weight in module.parameters()) > MOST_PARAMETERS:
        raise Error(f"it has more than {MOST_PARAMETERS:,} parameters")
    if type(module).__module__.startswith("transformers.models."):
        # Its configuration answers what its tensors would leave open.
        with tempfile.TemporaryDirectory() as folder:
            module.save_pretrained(folder)
            try:
                return _native.Model.of_file(Path(folder), options)
            except Error as error:
                raise type(error)(str(error).removeprefix(f"{folder}: ")) from None
    checkpoint = io.BytesIO()
    torch.save(module.state_dict(), checkpoint)
    model, interruption = _native.Model.of_weights(checkpoint.getvalue(), options)
    if interruption:
        raise interruption
    assert model is not None
    return model
