"""From a model to an automaton."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _native
from ._automaton import Automaton, Output
from ._display import Reported, finished, paragraphs, percent, picture, verb
from ._model import Model, Subject
from ._options import ModelOptions
from ._storage import AnyPath, extension
from ._words import Alphabet, Word, spelled

if TYPE_CHECKING:
    from typing_extensions import Unpack

EXCEPTIONS_SHOWN = 3


class Disagreement(NamedTuple):
    """A word on which an automaton differs from its network, or from the word's label."""

    word: str
    network: Output
    automaton: Output


@dataclass(frozen=True, repr=False)
class Extraction(Reported):
    """An automaton, and how far it can be trusted."""

    automaton: Automaton
    #: The share of fresh words on which it agrees with the model, and which words those were.
    fidelity: float | None
    measured_on: str
    #: `converged`, which proves nothing; `time-limit`, `budget`, `max-states` or `interrupted`.
    stop: str
    #: Short words, confirmed on the model, on which the automaton differs from it.
    exceptions: list[Disagreement]
    #: What the model's owner should know.
    notes: list[str]
    #: What `autex inspect --json` prints of the model. `has_states` is false for a black box.
    #: Traces have no model, and leave it empty.
    model: dict[str, Any]
    #: All that `autex extract --json` prints.
    details: dict[str, Any]

    def save(self, path: AnyPath) -> None:
        """Writes the report in `.html`, or the automaton as `Automaton.save` does."""
        if extension(path) == ".html":
            _native.write_atomically(path, self.to_html())
        else:
            self.automaton.save(path, f"It comes from a run in Python, with {self._lines()[1]}.")

    def to_aalpy(self) -> Any:
        """The automaton as AALpy's `Dfa`, `MooreMachine` or `MealyMachine`."""
        return self.automaton.to_aalpy()

    def _lines(self) -> list[str]:
        source = "network" if self.model else "label"
        exceptions = [
            f"exception {word!r:.80}: the {source} {verb(network)}, the automaton {verb(ours)}"
            for word, network, ours in self.exceptions[:EXCEPTIONS_SHOWN]
        ]
        trust = f"no word of a second class was found; {self.stop}"
        if self.fidelity is not None:
            constant = f"a constant scores {percent(self.details['constant_fidelity'])}"
            trust = (
                f"fidelity {percent(self.fidelity)} on {self.measured_on}; {constant}; {self.stop}"
            )
        counters = self.details.get("counters", "").splitlines()
        terms = self.automaton.terms()
        return [str(self.automaton), trust, *counters, *terms, *exceptions, *self.notes]

    def __repr__(self) -> str:
        return "\n  ".join(self._lines())

    def _repr_html_(self) -> str:
        return paragraphs(*self._lines()) + picture(self.automaton.to_svg(), str(self.automaton))


def extract(
    model: Model,
    alphabet: Alphabet | None = None,
    *,
    kind: Literal["auto", "dfa", "moore", "mealy", "wfa", "pdfa", "spa", "counter", "scorecard"]
    | None = None,
    hints: Iterable[Word] = (),
    words: Iterable[Word] = (),
    tolerance: float | None = None,
    max_states: int | None = None,
    max_length: int | None = None,
    brackets: str | None = None,
    learner: str | None = None,
    oracles: Iterable[str] = (),
    seed: int = 0,
    time: float = 30.0,
    **options: Unpack[ModelOptions],
) -> Extraction:
    """Learns the automaton that `model` follows.

    Ctrl-C, or an exception in the model, is raised with the best result so far as its attribute
    `best`. A time limit is no error: `Extraction.stop` tells of it.

    Args:
        model: A `torch.nn.Module`, the path of a checkpoint, or a function from a list of words to
            an output for each: a verdict, a label, a number or a row of scores. A word is its
            characters where every symbol is one character, and else its symbols between spaces.
        alphabet: The symbols in input order: `"01"`, a list, or a dict from symbol to index.
        kind: The kind of automaton. By default a regressor gets a WFA. Any other model has
            `"auto"`: a DFA or a Moore machine, unless it counts, nests or adds up evidence.
        hints: Words that random search might miss, such as accepted ones.
        words: Words like your own. They are hints, and fidelity is measured on them.
        tolerance: The points of fidelity that a smaller automaton may cost; 0.5 by default.
        max_states: The most states, or terms of a scorecard, that the result may have.
        max_length: The longest of the sampled words on which fidelity is measured; 20 by default.
        brackets: The pairs of an SPA, such as `"() []"`; detected by default.
        learner, oracles: One published method in place of the default mix.
        seed: One seed gives one result, unless the time limit ends the run.
        time: The limit on the search, in seconds.
        symbols: The only symbols to work on, of a larger vocabulary. Each may be several tokens.
        prompt: What stands before every word.
        task: `acceptor`, `classifier`, `regressor` or `language-model`; by default what
            the number of outputs allows.
        classes: The names of a classifier's outputs, or all the labels of a function.
        accepting_class: The class that accepts; 1 by default.
        threshold: One output accepts above it; a language model, if each symbol is that likely.
        start_symbol, end_symbol: Put around every word, and no part of the automaton's alphabet.
        inputs: The numbers that each symbol stands for, as a dict or a file; it gives the alphabet.
        pad_to, pad_side: The length to which words are padded, by default the one that the file
            declares, and whether on the `left` or the `right`.
        window: The model sees only so many of a word's last symbols.
        top_k: A language model accepts a word if each symbol is among so many of its likeliest.
        head: Which of several heads to read.
        longest_word: The most symbols that a function or a black-box module can read.
        forward: For a module that takes unusual arguments, a function from a list of words to
            the module's outputs.
        assume: Answers to what a checkpoint leaves open: `"usual"`, or a list such as
            `["pooling=mean", "usual"]`, or a dict such as `{"pooling": "mean"}`.
        check: A few words with your own outputs for them, as a dict or a file. They answer
            those questions.
        prefixes: Whether the function, or `forward`, gives each word a list of outputs: one for
            each prefix, from the empty one on. That saves most queries. A module needs no flag.
        max_queries: The most words that may reach the model, the checks at the start and the
            measuring included.
        threads: The most threads to use; by default one for each core.
    """
    settings = {
        "kind": kind,
        "hints": spelled(hints, "hints"),
        "words": spelled(words, "words"),
        "tolerance": tolerance,
        "max_states": max_states,
        "max_length": max_length,
        "brackets": brackets,
        "learner": learner,
        "oracles": [oracles] if isinstance(oracles, str) else list(oracles),
        "seed": seed,
        "time": time,
    }
    subject = Subject.open(model, alphabet, options)
    found, interruption = _native.extract(subject, settings)
    best = None if found is None else extraction_of(subject.description(), *found)
    return finished(best, interruption)


def extraction_of(
    model: dict[str, Any], automaton: _native.Automaton, figures: str, page: _native.Page
) -> Extraction:
    details = json.loads(figures)
    return Extraction(
        page,
        automaton=Automaton(automaton),
        fidelity=details["fidelity"],
        measured_on=details["measured_on"],
        stop=details["stop"],
        exceptions=[
            Disagreement(it["word"], it["network"], it["automaton"]) for it in details["exceptions"]
        ],
        notes=details["notes"],
        model=model,
        details=details,
    )
