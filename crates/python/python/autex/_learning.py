"""From traces to an automaton."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from . import _native
from ._display import finished
from ._extraction import Extraction, extraction_of
from ._native import Error
from ._storage import AnyPath
from ._words import Alphabet, Word, plain, spelled, symbol_names


def learn(
    traces: AnyPath | Iterable[Word] | Mapping[Any, Any],
    labels: Iterable[Any] | None = None,
    *,
    kind: Literal["dfa", "moore", "mealy", "pdfa"] | None = None,
    alphabet: Alphabet | None = None,
    tolerance: float | None = None,
    max_states: int | None = None,
    case_column: str | None = None,
    event_column: str | None = None,
    seed: int = 0,
    time: float = 30.0,
) -> Extraction:
    """Learns the automaton that explains some traces, with no model to ask.

    Labels may be wrong, or contradict each other. The result's `exceptions` are the words whose
    labels it does not give, and its figures come from held-out traces.

    >>> words = [f"{number:b}" for number in range(200)]
    >>> learn(words, [int(word, 2) % 3 == 0 for word in words]).automaton
    <DFA with 3 states>

    Args:
        traces: The path of a file that `autex learn` reads; an event log as a `DataFrame`; a dict
            from words to their labels; or words, each a list of symbols or a text. Texts are
            characters, unless one of them has a space.
        labels: For each word its label, or for a Mealy machine a list with an output for each symbol.
        kind: By default, verdicts give a DFA, other labels a Moore machine, lists of outputs a Mealy
            machine, and words alone a probabilistic automaton.
        alphabet: The symbols; by default those that occur.
        tolerance: The points of fidelity that a smaller automaton may cost. With 0, no label is
            taken for noise.
        max_states: The most states that the result may have.
        case_column, event_column: The headings of an event log, if they are no usual ones.
        seed: One seed gives one result, unless the time limit ends the run.
        time: The limit on the search, in seconds.
    """
    names = None if alphabet is None else symbol_names(alphabet)
    source: dict[str, Any] = {
        "path": None,
        "text": None,
        "symbols": _joined([]),
        "labels": None,
        "has_steps": False,
        "alphabet": names,
        "case_column": case_column,
        "event_column": event_column,
    }
    is_table = hasattr(traces, "columns") and hasattr(traces, "to_csv")
    if labels is not None and (is_table or isinstance(traces, str | os.PathLike | Mapping)):
        raise Error("`labels` goes with a list of words; a file, a table or a dict has its own")
    if isinstance(traces, str | os.PathLike):
        source["path"] = traces
    elif is_table:
        source["text"] = getattr(traces, "to_csv")(index=False, lineterminator="\n")  # noqa: B009
    elif isinstance(traces, Mapping):
        source |= _named(traces.keys(), traces.values(), kind, names)
    else:
        source |= _named(traces, labels, kind, names)
    options = {
        "kind": kind,
        "tolerance": tolerance,
        "max_states": max_states,
        "seed": seed,
        "time": time,
    }
    found, interruption = _native.learn(source, options)
    return finished(None if found is None else extraction_of({}, *found), interruption)


def _named(
    traces: Iterable[Word], labels: Iterable[Any] | None, kind: str | None, names: list[str] | None
) -> dict[str, Any]:
    """The names of each trace's symbols and labels."""
    words = spelled(plain(traces), "traces")
    is_spaced = any(len(name) > 1 for name in names or ()) or (
        " " not in (names or ()) and any(isinstance(word, str) and " " in word for word in words)
    )
    symbols = _joined(
        word.split() if isinstance(word, str) and is_spaced else word for word in words
    )
    if labels is None:
        return {"symbols": symbols}

    given = [plain(label) for label in plain(labels)]
    if len(given) != len(words):
        raise Error(f"there are {len(words)} traces, but {len(given)} labels")
    for number, label in enumerate(given, 1):
        if label is None or (isinstance(label, float) and math.isnan(label)):
            raise Error(f"trace {number} has no label; leave it out")
    has_steps = kind == "mealy" or any(isinstance(label, list | tuple) for label in given)

    def texts(label: Any) -> list[str]:
        if isinstance(label, list | tuple):
            return [str(output) for output in label]
        return str(label).split() if has_steps else [str(label)]

    return {"symbols": symbols, "labels": _joined(map(texts, given)), "has_steps": has_steps}


def _joined(rows: Iterable[Iterable[Any]]) -> tuple[list[Any], list[int]]:
    """All rows in one list, and where each starts and ends.

    A list for each trace would keep the garbage collector busier than the learner is.
    """
    names: list[Any] = []
    bounds = [0]
    for row in rows:
        names += row
        bounds.append(len(names))
    return names, bounds
