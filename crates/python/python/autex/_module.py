"""A live PyTorch module as a model: on autex's kernels if they repeat it, else as a black box."""

from __future__ import annotations

import io
import math
from dataclasses import replace
from typing import Any

import torch

from . import _native
from ._calling import Call, evaluating
from ._function import Answers, warn
from ._native import Error
from ._options import Options
from ._padding import Padding
from ._words import PADDING, Inputs

#: A larger module is no small recurrent network, and is not copied to find that out.
MOST_PARAMETERS = 1 << 26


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

    return Answers(answer, inputs, options)


def _through_module(module: Any, options: Options) -> tuple[Answers, str]:
    inputs = Inputs.of(options.alphabet or [], options.markers)
    start, end = ([] if it is None else [inputs.names.index(it)] for it in options.markers)
    size = next((it for it in _input_sizes(module) if it == len(inputs.names) - len(end)), None)
    count = size or len(inputs.names)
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

    def answer(words: list[list[int]]) -> list[list[float]]:
        framed = [start + word + end for word in words]
        return padding.call(call, framed) if padding else call(framed)

    return Answers(answer, inputs, options), str(call)


def _input_sizes(module: Any) -> list[int]:
    """How many inputs each embedding has or, without any, the first recurrent layer."""
    parts = list(module.modules())
    sizes = [part.num_embeddings for part in parts if isinstance(part, torch.nn.Embedding)]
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
    embeddings = [part for part in module.modules() if isinstance(part, torch.nn.Embedding)]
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
    checkpoint = io.BytesIO()
    torch.save(module.state_dict(), checkpoint)
    model, interruption = _native.Model.of_weights(checkpoint.getvalue(), options)
    if interruption:
        raise interruption
    assert model is not None
    return model
