"""Where a model breaks its specification."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native
from ._automaton import Automaton, Output
from ._display import Reported, counted, finished, html_table, paragraphs, percent, text_table, verb
from ._model import Model, Subject
from ._native import Error
from ._options import ModelOptions
from ._question import Mistake, Question, is_network
from ._storage import AnyPath, extension
from ._words import Alphabet, Word, spelled

if TYPE_CHECKING:
    from typing_extensions import Unpack

VIOLATIONS_SHOWN = 10
_NEAR_COUNTS = "your words: {tried} tried, {skipped} skipped, {unreached} never reached"


class Violation(NamedTuple):
    """A word on which the network, when asked, differed from the specification."""

    word: str
    network: Output
    spec: Output


class WrongMove(NamedTuple):
    """A symbol, or the end, that a language model wrongly allows or forbids after a legal prefix."""

    prefix: str
    symbol: str
    probability: float
    #: The specification's state after the prefix.
    state: str
    #: `wrongly allowed` or `wrongly forbidden`.
    error: str


@dataclass(frozen=True, repr=False)
class Audit(Reported):
    """What an audit found. Finding no violation does not prove that there is none."""

    #: Kind by kind, shortest first. The empty word is never among them, but in `details`.
    violations: list[Violation]
    #: `converged`, `budget`, `time-limit` or `interrupted`.
    stop: str
    #: What the model's owner should know.
    notes: list[str]
    #: All that `autex audit --json` prints.
    details: dict[str, Any]
    #: As many distinct violations as `examples` asked for, each with its right label.
    examples: list[tuple[str, Output]]
    _tsv: str | None

    @property
    def moves(self) -> list[WrongMove]:
        """For a language model, a wrong move for each state and symbol that has one."""
        return [WrongMove(*map(move.get, WrongMove._fields)) for move in self.details["moves"]]

    @property
    def error_by_length(self) -> list[dict[str, Any]]:
        """A row for each power of two of the length, ready for `pandas.DataFrame`."""
        return list(self.details["error_by_length"])

    @property
    def near(self) -> dict[str, str | None]:
        """For each word of `near` that was tried, the closest that goes wrong. `details` has the edits."""
        return {it["original"]: it["word"] for it in self.details["near"]}

    def save(self, path: AnyPath) -> None:
        """Writes the report in `.html`, the details in `.json`, or the examples in `.tsv`."""
        if extension(path) == ".html":
            text = self.to_html()
        elif extension(path) == ".json":
            text = json.dumps(self.details, indent=2) + "\n"
        elif extension(path) != ".tsv":
            raise Error(f"{path}: an audit is saved as .html, .json or .tsv")
        elif self._tsv is None:
            raise Error(f"{path}: this audit gathered no examples; give it `examples=1000`")
        else:
            text = self._tsv
        _native.write_atomically(path, text)

    def _lines(self) -> list[str]:
        words, longest = self.details["words"], self.details["longest_word"]
        headlines = {
            "violated": counted(len(self.violations), "violation")
            + " and wrong moves" * bool(self.moves),
            "none-found": "No violation found",
            "undecided": "No verdict: the audit could not finish its first round",
        }
        proviso = ", if the inputs are the specification's symbols in the order of their numbers"
        return [
            headlines[self.details["verdict"]] + proviso * self.details["alphabet_is_assumed"],
            f"checked {counted(words, 'word')} of up to {counted(longest, 'symbol')}; {self.stop}",
            *([_NEAR_COUNTS.format(**counts)] if (counts := self.details["near_counts"]) else []),
            *map(_kind, self.details["kinds"]),
            *self._errors(),
            *self.details["provisos"],
            *self.notes,
        ]

    def _errors(self) -> list[str]:
        lines = [f"{counted(len(self.moves), 'wrong move')}, in `moves`"] if self.moves else []
        for key, place in [("exact_error", "all words that count"), ("error_on_words", "yours")]:
            if rate := self.details[key]:
                lines.append(f"of {place}, {rate['wrong']:,} of {rate['words']:,} are wrong")
        failing = (row for row in self.error_by_length if row["wrong"])
        shares = [f"{percent(row['error'])} up to {row['length']}" for row in failing]
        return lines + ([f"error by length: {', '.join(shares)}"] if shares else [])

    def _table(self) -> tuple[list[str], list[list[str]]]:
        shortest = sorted(self.violations, key=lambda it: len(it.word))[:VIOLATIONS_SHOWN]
        rows = [[verb(it.network), verb(it.spec), repr(it.word)] for it in shortest]
        return ["network", "specification", "word"], rows

    def __repr__(self) -> str:
        table = f"\n\n{text_table(*self._table())}" if self.violations else ""
        return "\n  ".join(self._lines()) + table

    def _repr_html_(self) -> str:
        return paragraphs(*self._lines()) + (html_table(*self._table()) if self.violations else "")


def audit(
    model: Model,
    alphabet: Alphabet | None = None,
    *,
    regex: str | None = None,
    spec: Automaton | Model | None = None,
    only: Mistake | None = None,
    within: str | Automaton | None = None,
    near: Iterable[Word] | None = None,
    max_edits: int | None = None,
    words: Iterable[Word] = (),
    max_length: int | None = None,
    rounds: int | None = None,
    examples: int = 0,
    seed: int = 0,
    time: float = 30.0,
    **options: Unpack[ModelOptions],
) -> Audit:
    """Looks for words on which `model` differs from `regex` or from `spec`.

    The model, the alphabet and the further keywords are as for `extract`.

    Args:
        regex: The model should accept just the words that this matches from end to end.
        spec: It should behave as this automaton, or as the one in this file. It may also be
            another model: a checkpoint, a module or a function.
        only: The one mistake that counts: `"false-accept"` or `"false-reject"`.
        within: Only the words of this regular expression or DFA count.
        near: Look for the fewest edits that flip the verdict on each of these words, or that
            break the specification if there is one.
        max_edits: The most edits of such a word; 5 by default.
        words: Words like your own. They are checked, and so are their mutations.
        max_length: The longest word that counts; 1,000 by default.
        rounds: How many rounds of fresh words to try, unless one finds a violation; 16 by default.
        examples: How many violations to gather for training, over all kinds and lengths.
        seed: One seed gives one result, unless the time limit ends the run.
        time: The limit on the search, in seconds.

    Raises:
        Error: If the time runs out before one round of words is checked, with no violation found.
    """
    given: Any = spec
    question = Question(regex, given, only, within)
    if not question.is_specified and near is None:
        raise TypeError("give either `regex` or `spec`, or `near`")
    originals = [] if near is None else spelled(near, "near")
    if near is not None and not originals:
        raise Error("`near` holds no word")
    settings = {
        "near": originals,
        "max_edits": max_edits,
        "words": spelled(words, "words"),
        "max_length": max_length,
        "rounds": rounds,
        "examples": examples,
        "seed": seed,
        "time": time,
    }
    wanted, reference = None, None
    if is_network(spec):
        subject, reference = Subject.open_two(model, given, alphabet, options)
        limits = question.limits(subject)
    else:
        subject, wanted, limits = question.open(model, alphabet, options)
    found, interruption = _native.audit(subject, wanted, reference, {**settings, **limits})
    if found is None:
        return finished(None, interruption)
    findings, pairs, tsv, page = found
    details = json.loads(findings)
    violations = [Violation(*map(row.get, Violation._fields)) for row in details["violations"]]
    notes = subject.notes + (reference.notes if reference else [])
    labelled = [(word, label) for word, label in json.loads(pairs)]
    text = tsv if examples else None
    result = Audit(page, violations, details["stop"], notes, details, labelled, text)
    return finished(result, interruption)


def _kind(kind: dict[str, Any]) -> str:
    line, it = f"{kind['error']}: {kind['description']}", kind["pattern"]
    if it is None:
        return line
    return f"{line}, such as {it['regex']} ({it['failed']} of {it['sampled']} distinct words fail)"
