"""An automaton of any kind."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias

from . import _native
from ._display import Frame, counted
from ._native import Error
from ._storage import AnyPath
from ._words import Alphabet, Word, spelled, symbol_names

#: A verdict, the name of a class, a weight, or a probability.
Output: TypeAlias = bool | str | float


class Difference(NamedTuple):
    """A shortest word that tells two automata apart, and what each gives for it."""

    word: str
    left: Output
    right: Output


class Comparison(NamedTuple):
    """A difference if one was found, and the length to which the search went if it is undecided."""

    difference: Difference | None
    up_to_length: int | None

    @property
    def equal(self) -> bool | None:
        """Whether the two agree on every word, or `None` if that is undecided."""
        return None if self.up_to_length is not None else self.difference is None

    def __bool__(self) -> bool:
        """True only if the two are known to be equal."""
        return self.equal is True


class Automaton:
    """A DFA, a Moore or Mealy machine, a weighted, probabilistic or counter automaton, or a grammar.

    >>> door = Automaton.from_regex("(open close)*", ["open", "close"])
    >>> door("open close"), door(["open", "open"])
    (True, False)
    """

    def __init__(self, native: _native.Automaton) -> None:
        self._native = native

    @staticmethod
    def from_regex(pattern: str, alphabet: Alphabet) -> Automaton:
        """The minimal DFA of the words that `pattern` matches from end to end."""
        return Automaton(_native.Automaton.of_regex(pattern, symbol_names(alphabet)))

    @staticmethod
    def parse(text: str) -> Automaton:
        """Reads DOT or JSON."""
        return Automaton(_native.Automaton.parse(text))

    @staticmethod
    def from_aalpy(machine: Any) -> Automaton:
        """A copy of AALpy's `Dfa`, `MooreMachine` or `MealyMachine`, with all names as text."""
        from aalpy.automata import Dfa, MealyMachine, MooreMachine

        if not isinstance(machine, Dfa | MooreMachine | MealyMachine):
            raise TypeError(f"a {type(machine).__name__} is no Dfa, MooreMachine or MealyMachine")
        states, symbols = list(machine.states), machine.get_input_alphabet()
        if not machine.is_input_complete():
            raise Error("some states lack transitions; call make_input_complete() first")
        numbers = {id(state): number for number, state in enumerate(states)}
        table = {
            "version": 1,
            "alphabet": [str(symbol) for symbol in symbols],
            "start": numbers[id(machine.initial_state)],
            "transitions": [[numbers[id(it.transitions[a])] for a in symbols] for it in states],
        }
        if isinstance(machine, Dfa):
            accepting = [number for number, it in enumerate(states) if it.is_accepting]
            table |= {"format": "autex-dfa", "accepting": accepting}
        elif isinstance(machine, MealyMachine):
            rows = [[str(state.output_fun[symbol]) for symbol in symbols] for state in states]
            classes = sorted({output for row in rows for output in row})
            numbered = [[classes.index(output) for output in row] for row in rows]
            table |= {"format": "autex-mealy", "classes": classes, "outputs": numbered}
        else:
            classes = sorted({str(state.output) for state in states})
            outputs = [classes.index(str(state.output)) for state in states]
            table |= {"format": "autex-moore", "classes": classes, "outputs": outputs}
        return Automaton.parse(json.dumps(table))

    @property
    def kind(self) -> str:
        """`dfa`, `moore`, `mealy`, `wfa`, `pdfa`, `spa`, `counter` or `scorecard`."""
        return self._native.kind()

    @property
    def states(self) -> int:
        """How many states it has, or a scorecard's terms."""
        return self._native.states()

    @property
    def alphabet(self) -> list[str]:
        """The symbols that it reads."""
        return self._native.alphabet()

    def terms(self) -> list[str]:
        """The lines of a scorecard, for people to read. Any other kind has none."""
        return self._native.terms()

    def __call__(self, word: Word) -> Output:
        """The output for a word, which is text or a sequence of symbols."""
        return self.run([word])[0]

    def run(self, words: Iterable[Word]) -> list[Output]:
        """The output for each word."""
        return self._native.run(spelled(words, "run"))

    def log_probabilities(self, words: Iterable[Word]) -> list[float]:
        """The natural logarithm of each word's probability, under a probabilistic automaton.

        For a word of some hundred symbols, the probability itself is too small for a float.
        """
        return self._native.log_probabilities(spelled(words, "log_probabilities"))

    def difference(self, other: Automaton) -> Difference | None:
        """A shortest word on which the two differ, or `None` if they are equivalent.

        With a counter automaton that may be undecided, which is an error here: use `compare`.
        """
        found = self._native.difference(other._native)
        return None if found is None else Difference(*found)

    def compare(self, other: Automaton) -> Comparison:
        """As `difference`, but says how far it looked where it cannot decide."""
        found, length = self._native.compare(other._native)
        return Comparison(None if found is None else Difference(*found), length)

    def save(self, path: AnyPath, origin: str | None = None) -> None:
        """Writes `.dot`, `.json`, a grammar in `.ebnf`, a picture in `.svg` or a page in `.html`.

        For other tools there are `.regex`, `.att` with its `.syms`, and `.prism`. `.c` and `.py`
        are code with no dependency, whose header has the sentences of `origin`.
        """
        for file, text in self._native.files(path, origin):
            _native.write_atomically(file, text)

    def to_dot(self) -> str:
        """DOT, as AALpy and AutomataLib read it."""
        return self._native.text_for("_.dot")

    def to_dict(self) -> dict[str, Any]:
        """Its tables or matrices, as a `.json` file has them."""
        return dict(json.loads(self._native.text_for("_.json")))

    def to_grammar(self) -> str:
        """The grammar of an SPA or a DFA, in EBNF."""
        return self._native.text_for("_.ebnf")

    def to_regex(self) -> str:
        """The regular expression of a DFA, as `from_regex` reads it."""
        return self._native.text_for("_.regex").removesuffix("\n")

    def to_svg(self) -> str:
        """A picture."""
        return self._native.text_for("_.svg")

    def to_aalpy(self) -> Any:
        """AALpy's `Dfa`, `MooreMachine` or `MealyMachine`."""
        if self.kind not in ("dfa", "moore", "mealy"):
            raise Error(f"AALpy has no type for this {self._native.noun()}; use to_dict()")
        return _aalpy_machine(self.to_dict())

    def explore(self, height: int = 860) -> Frame:
        """A page on which to try words, for a notebook to show in its cell."""
        return Frame(self._native.text_for("_.html"), height)

    def __eq__(self, other: object) -> bool:
        """Whether the two are of one kind, and known to give the same output for every word."""
        if not isinstance(other, Automaton):
            return NotImplemented
        return self.kind == other.kind and self.compare(other).equal is True

    def __reduce__(self) -> tuple[Callable[[str], Automaton], tuple[str]]:
        return Automaton.parse, (self._native.text_for("_.json"),)

    def __str__(self) -> str:
        unit = "term" if self.kind == "scorecard" else "state"
        return f"{self._native.noun()} with {counted(self.states, unit)}"

    def __repr__(self) -> str:
        return f"<{self}>"

    def _repr_svg_(self) -> str:
        return self.to_svg()


def _aalpy_machine(table: dict[str, Any]) -> Any:
    """The machine of a JSON file. AALpy's own constructor would search for each state's prefix."""
    from aalpy import automata

    symbols, rows = table["alphabet"], table["transitions"]
    names = [f"s{number}" for number in range(len(rows))]
    if table["format"] == "autex-dfa":
        kind, accepting = automata.Dfa, set(table["accepting"])
        states = [automata.DfaState(name, at in accepting) for at, name in enumerate(names)]
    elif table["format"] == "autex-moore":
        kind, classes = automata.MooreMachine, [table["classes"][at] for at in table["outputs"]]
        states = list(map(automata.MooreState, names, classes))
    else:
        kind, states = automata.MealyMachine, list(map(automata.MealyState, names))
        for state, outputs in zip(states, table["outputs"], strict=True):
            state.output_fun = {
                symbol: table["classes"][at] for symbol, at in zip(symbols, outputs, strict=True)
            }
    for state, row in zip(states, rows, strict=True):
        state.transitions = {symbol: states[at] for symbol, at in zip(symbols, row, strict=True)}

    start = states[table["start"]]
    start.prefix, reached = (), [start]
    for state in reached:
        for symbol, target in state.transitions.items():
            if target.prefix is None:
                target.prefix = (*state.prefix, symbol)
                reached.append(target)
    return kind(start, states)
