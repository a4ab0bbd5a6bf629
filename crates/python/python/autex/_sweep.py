"""Many networks in one table, such as the checkpoints of a training run."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from ._audit import audit
from ._automaton import Difference
from ._display import html_table, percent, text_table, verb
from ._extraction import Extraction, extract
from ._model import Model, name_of
from ._native import Error
from ._options import ModelOptions
from ._words import Alphabet, spelled, symbol_names

#: A network's extraction, or why it has none.
Attempt: TypeAlias = Extraction | str


@dataclass(frozen=True)
class SweepRow:
    """One network of a sweep."""

    network: str
    result: Extraction
    #: The first network whose automaton is equivalent, unless that is this one. The two networks
    #: may still differ, wherever one differs from that automaton.
    same_as: str | None
    #: Where the automaton of the row before (`left`) differs from this one (`right`).
    difference: Difference | None
    #: Where the network of that row itself differs from this one, if a quick audit finds a word.
    network_difference: Difference | None = None


@dataclass(frozen=True, repr=False)
class Sweep:
    """A row for each network that could be read, in order."""

    rows: list[SweepRow]
    #: Why each of the others could not.
    failures: dict[str, str]

    def __iter__(self) -> Iterator[SweepRow]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> SweepRow:
        return self.rows[index]

    def _table(self) -> tuple[list[str], list[list[str]]]:
        def change(found: Difference | None) -> str:
            return "" if found is None else f"{verb(found.right)} {found.word!r:.60}"

        def fidelity(share: float | None) -> str:
            return "one class" if share is None else percent(share)

        header = ["network", "states", "fidelity", "stopped", "same automaton as"]
        header += ["unlike the automaton before", "unlike the network before"]
        rows = [
            [it.network, str(it.result.automaton.states), fidelity(it.result.fidelity)]
            + [
                it.result.stop,
                it.same_as or "",
                change(it.difference),
                change(it.network_difference),
            ]
            for it in self.rows
        ]
        failures = [
            [name, "", "", "failed", "", cause, ""] for name, cause in self.failures.items()
        ]
        return header, rows + failures

    def __repr__(self) -> str:
        return text_table(*self._table())

    def _repr_html_(self) -> str:
        return html_table(*self._table())


def sweep(
    networks: Iterable[Model] | Mapping[Any, Model],
    alphabet: Alphabet | None = None,
    *,
    ray: bool = False,
    **options: Any,
) -> Sweep:
    """Extracts from each network, and shows where their automata differ.

    Args:
        networks: Paths, modules or functions; in a dict, each under its name.
        ray: Whether each network is a task on Ray. Files are sent along with their tasks.
        options: As for `extract`. Here `time` is the limit for each network.
    """
    if isinstance(networks, str | os.PathLike):
        raise TypeError(f"`networks` takes a list; write [{os.fspath(networks)!r}]")
    pairs = list(networks.items()) if isinstance(networks, Mapping) else _named(networks)
    names, models = [str(name) for name, _ in pairs], [model for _, model in pairs]
    # An iterator would be spent on the first network.
    options["alphabet"] = None if alphabet is None else symbol_names(alphabet)
    options |= {key: spelled(options[key], key) for key in ("hints", "words") if key in options}
    if ray:
        from .cluster import attempt_all

        attempts = attempt_all(models, options)
    else:
        attempts = [attempt(model, options) for model in models]

    result = Sweep([], {})
    before = None
    for name, model, outcome in zip(names, models, attempts, strict=True):
        if isinstance(outcome, str):
            result.failures[name] = outcome
        else:
            change = None if before is None else _network_difference(model, before, options)
            row = _row_after(result.rows, name, outcome)
            result.rows.append(replace(row, network_difference=change))
            before = model
    return result


def attempt(model: Model, options: Mapping[str, Any]) -> Attempt:
    try:
        result = extract(model, **options)
    except (Error, OSError) as error:
        return str(error)
    result.to_html()  # With its report written, a result lets go of the model and its caches.
    return result


def _network_difference(
    model: Model, before: Model, options: Mapping[str, Any]
) -> Difference | None:
    """Neighbours with one automaton may still differ. A limit on queries is spent already."""
    if options.get("max_queries") is not None:
        return None
    keywords = {*ModelOptions.__annotations__, "alphabet", "seed"}
    shared = {key: value for key, value in options.items() if key in keywords}
    words = [*options.get("hints", ()), *options.get("words", ())]
    time = options.get("time", 30.0) / 5
    try:
        found = audit(model, spec=before, words=words, rounds=1, time=time, **shared)
    except Error:
        return None  # They give no classes, or read other symbols.
    shortest = min(found.violations, key=lambda violation: len(violation.word), default=None)
    return shortest and Difference(shortest.word, shortest.spec, shortest.network)


def _named(models: Iterable[Model]) -> list[tuple[str, Model]]:
    return [
        (os.fspath(it) if isinstance(it, str | os.PathLike) else f"{name_of(it)} {number}", it)
        for number, it in enumerate(models, 1)
    ]


def _row_after(earlier: list[SweepRow], name: str, result: Extraction) -> SweepRow:
    distinct = (row for row in earlier if row.same_as is None)
    same_as = next((it.network for it in distinct if it.result.automaton == result.automaton), None)
    try:
        difference = earlier[-1].result.automaton.difference(result.automaton) if earlier else None
    except Error:
        difference = None  # Their kinds cannot be compared.
    return SweepRow(name, result, same_as, difference)
