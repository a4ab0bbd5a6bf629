"""Where a model breaks its specification."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native
from ._automaton import Automaton, Output
from ._display import Reported, counted, finished, html_table, paragraphs, text_table, verb
from ._model import Model, Subject
from ._native import Error
from ._options import ModelOptions
from ._question import Mistake, Question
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


@dataclass(frozen=True, repr=False)
class Audit(Reported):
    """What an audit found. Finding no violation does not prove that there is none."""

    #: Kind by kind, shortest first. The empty word is never among them, but in `details`.
    violations: list[Violation]
    #: `converged`, `time-limit` or `interrupted`.
    stop: str
    #: What the model's owner should know.
    notes: list[str]
    #: All that `autex audit --json` prints.
    details: dict[str, Any]

    @property
    def near(self) -> dict[str, str | None]:
        """For each word of `near` that was tried, the closest that goes wrong. `details` has the edits."""
        return {it["original"]: it["word"] for it in self.details["near"]}

    def save(self, path: AnyPath) -> None:
        """Writes the report in `.html`, or the details in `.json`."""
        if extension(path) not in (".html", ".json"):
            raise Error(f"{path}: an audit is saved as .html or .json")
        is_report = extension(path) == ".html"
        text = self.to_html() if is_report else json.dumps(self.details, indent=2) + "\n"
        _native.write_atomically(path, text)

    def _lines(self) -> list[str]:
        words, longest = self.details["words"], self.details["longest_word"]
        headlines = {
            "violated": counted(len(self.violations), "violation"),
            "none-found": "No violation found",
            "undecided": "No verdict: the audit could not finish its first round",
        }
        proviso = ", if the inputs are the specification's symbols in the order of their numbers"
        return [
            headlines[self.details["verdict"]] + proviso * self.details["alphabet_is_assumed"],
            f"checked {counted(words, 'word')} of up to {counted(longest, 'symbol')}; {self.stop}",
            *([_NEAR_COUNTS.format(**counts)] if (counts := self.details["near_counts"]) else []),
            *map(_kind, self.details["kinds"]),
            *self.details["provisos"],
            *self.notes,
        ]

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
    spec: Automaton | AnyPath | None = None,
    only: Mistake | None = None,
    within: str | Automaton | None = None,
    near: Iterable[Word] | None = None,
    max_edits: int | None = None,
    words: Iterable[Word] = (),
    max_length: int | None = None,
    rounds: int | None = None,
    seed: int = 0,
    time: float = 30.0,
    **options: Unpack[ModelOptions],
) -> Audit:
    """Looks for words on which `model` differs from `regex` or from `spec`.

    The model, the alphabet and the further keywords are as for `extract`.

    Args:
        regex: The model should accept just the words that this matches from end to end.
        spec: It should behave as this DFA, Moore machine or SPA, or as the one in this file.
        only: The one mistake that counts: `"false-accept"` or `"false-reject"`.
        within: Only the words of this regular expression or DFA count.
        near: Look for the fewest edits that flip the verdict on each of these words, or that
            break the specification if there is one.
        max_edits: The most edits of such a word; 5 by default.
        words: Words like your own. They are checked, and so are their mutations.
        max_length: The longest word that counts; 1,000 by default.
        rounds: How many rounds of fresh words to try, unless one finds a violation; 16 by default.
        seed: One seed gives one result, unless the time limit ends the run.
        time: The limit on the search, in seconds.

    Raises:
        Error: If the time runs out before one round of words is checked, with no violation found.
    """
    question = Question(regex, spec, only, within)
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
        "seed": seed,
        "time": time,
    }
    subject, wanted, limits = question.open(model, alphabet, options)
    found, interruption = _native.audit(subject, wanted, {**settings, **limits})
    return finished(None if found is None else _audit(subject, *found), interruption)


def _kind(kind: dict[str, Any]) -> str:
    line, it = f"{kind['error']}: {kind['description']}", kind["pattern"]
    if it is None:
        return line
    return f"{line}, such as {it['regex']} ({it['failed']} of {it['sampled']} distinct words fail)"


def _audit(subject: Subject, findings: str, page: _native.Page) -> Audit:
    details = json.loads(findings)
    violations = [Violation(it["word"], it["network"], it["spec"]) for it in details["violations"]]
    return Audit(page, violations, details["stop"], subject.notes, details)
