"""From a model's decisions on a table to a few if-then rules."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, Literal

from . import _native
from ._decisions import Decider, as_text, decision_columns
from ._display import Reported, finished
from ._model import name_of
from ._storage import AnyPath, extension
from ._table import Column, Table

_TEXT_KINDS = ("text", "weekday", "month_name")


class RuleSet:
    """Rules that stand in for a model."""

    def __init__(self, native: _native.RuleSet, labels: Sequence[dict[str, Any]] = ()) -> None:
        self._native = native
        #: For each target, the user's own value for each of its texts. A file has only the texts.
        self._labels = labels

    @staticmethod
    def parse(text: str) -> RuleSet:
        """Reads JSON."""
        return RuleSet(_native.RuleSet.parse(text))

    def predict(self, data: Any, columns: Sequence[str] | None = None) -> list[Any]:
        """Each row's conclusion: a tuple if there are several targets.

        It is `None` if no rule applies, or a value is unlike all that the rules were made from.
        Columns are found by name, so an array needs the `columns` that the rules were made with.
        """
        table, stored = Table.of(data, columns), self.to_dict()
        read = [
            (it["name"], column.as_texts() if it["kind"] in _TEXT_KINDS else column.as_numbers())
            for it in stored["features"]
            for column in [table.column(it["name"])]
        ]
        # Rules that read nothing still need to know how many rows there are.
        read = read or [(name, own.as_texts()) for name, own in list(table.columns.items())[:1]]
        labels = self._labels or [{}] * len(stored["targets"])
        are_quantities = [name in stored.get("quantities", ()) for name in stored["targets"]]

        def conclusion(texts: list[str]) -> Any:
            values = [
                float(text) if is_quantity else known.get(text, text)
                for text, known, is_quantity in zip(texts, labels, are_quantities, strict=True)
            ]
            return values[0] if len(values) == 1 else tuple(values)

        return self._native.decide(read, conclusion)

    def save(self, path: AnyPath, entities: Mapping[str, str] | None = None) -> None:
        """Writes `.json`, `.txt`, code in `.c` or `.py`, or a Home Assistant automation in `.yaml`.

        For an automation, `entities` names each column's entity: `{"lamp": "light.desk"}`. The
        file's other automations stay.
        """
        self._native.save(path, dict(entities or {}))

    def to_dict(self) -> dict[str, Any]:
        """The targets, the features and the rules, as a `.json` file has them."""
        return dict(json.loads(self._native.text_for("_.json")))

    def __len__(self) -> int:
        return len(self.to_dict()["rules"])

    def __eq__(self, other: object) -> bool:
        return self.to_dict() == other.to_dict() if isinstance(other, RuleSet) else NotImplemented

    def __reduce__(self) -> tuple[Callable[[str], RuleSet], tuple[str], dict[str, Any]]:
        return RuleSet.parse, (self._native.text_for("_.json"),), {"_labels": self._labels}

    def __repr__(self) -> str:
        return self._native.text_for("_.txt").rstrip()


@dataclass(frozen=True, repr=False)
class Explanation(Reported):
    """Rules, and how far they can be trusted."""

    rules: RuleSet
    #: The share of held-out rows on which the rules agree with the model, and that they answer.
    fidelity: float
    coverage: float
    #: What may make the rules misleading.
    warnings: list[str]
    #: The scores on the rows `seen` and `unseen`, also for each conclusion and each of the
    #: `quantities`; `was_stopped`; and what the `alternative` is `without`, with its scores.
    details: dict[str, Any]
    #: Fidelity with each conclusion counted equally.
    balanced_fidelity: float
    #: If the rules read a column that gives a target away, the best rules without it.
    alternative: RuleSet | None

    def predict(self, data: Any, columns: Sequence[str] | None = None) -> list[Any]:
        """See `RuleSet.predict`."""
        return self.rules.predict(data, columns)

    def save(self, path: AnyPath, entities: Mapping[str, str] | None = None) -> None:
        """Writes the report in `.html`, or the rules as `RuleSet.save` does.

        An automation is made of the `alternative` if the rules read an effect of the decision.
        """
        if extension(path) == ".html":
            _native.write_atomically(path, self.to_html())
        elif extension(path) in (".yaml", ".yml"):
            self._rules_to_automate().save(path, entities)
        elif extension(path) in (".c", ".py"):
            scores = f"fidelity of {self.fidelity:.2%} and a coverage of {self.coverage:.2%}"
            origin = f"They come from a run in Python, with a {scores}."
            _native.write_atomically(path, self.rules._native.code_for(path, origin))
        else:
            self.rules.save(path, entities)

    def _rules_to_automate(self) -> RuleSet:
        about = self.details["alternative"]
        if self.alternative is None or about["role"] == "cause":
            return self.rules
        if about["role"] == "effect":
            return self.alternative
        raise _native.Error(
            f"{about['without']} may be an effect of the decision, on which an automation must not "
            "trigger; save `rules` or `alternative`, whichever reads the causes"
        )

    def __repr__(self) -> str:
        warnings = (f"warning: {warning}" for warning in self.warnings)
        return "\n".join([self.details["summary"].rstrip(), *warnings])

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"


def rules(
    data: Any,
    model: Any = None,
    *,
    target: Any = None,
    columns: Sequence[str] | None = None,
    classes: Sequence[Any] | None = None,
    quantity: bool = False,
    threshold: float | None = None,
    ignore: str | Sequence[str] = (),
    truth: Any = None,
    max_rules: int | None = None,
    hold_out: float = 0.2,
    memory: bool = True,
    method: Literal["list", "paper"] = "list",
    seed: int = 0,
    time: float = 30.0,
    threads: int | None = None,
) -> Explanation:
    """Turns a model's decisions on `data` into a few if-then rules.

    Args:
        data: A pandas `DataFrame`, a NumPy array, a dict of columns, or a list of rows.
        model: Anything with `predict`, a function, or a `torch.nn.Module`. It gets tables of the
            type of `data`, also with made-up rows, and gives decisions or scores.
        target: In place of a model, its decisions: a column's name, a list of names, or the values.
        columns: Names for the columns; an array's are `x0`, `x1`, … by default.
        classes: Names for the model's scores.
        quantity: Whether a function's or a module's outputs are numbers to come near to, and no
            scores. The single output of `predict` always is.
        threshold: Where a single score turns to the second class. By default 0.5 if the scores lie
            from 0 to 1, and 0 if they reach -1 or 2; between those it must be given.
        ignore: Columns that neither the rules nor the model read.
        truth: The right decisions, given as `target` is, to measure accuracy.
        max_rules: Use up to this many, the final "otherwise" included.
        hold_out: The share of rows held out for scoring.
        memory: Whether rules for a `target` may read their previous conclusion, where the rows
            are in order of time and that clearly helps.
        method: `list` for a short ordered list, or `paper` for PBRE as published.
        seed: One seed gives one result, unless the time limit ends the run.
        time: The limit on the search, in seconds.
        threads: The most threads to use; by default one for each core.
    """
    if (model is None) == (target is None):
        raise TypeError("give either `model` or `target`")
    table = Table.of(data, columns)
    (decisions, taken), (right, also_taken) = _chosen(table, target), _chosen(table, truth)
    inputs = table.without(
        [*taken, *also_taken, *([ignore] if isinstance(ignore, str) else ignore)]
    )
    decider = None if model is None else Decider(model, inputs, classes, quantity, threshold)
    decisions = decisions if decider is None else decider.decisions
    settings = {
        "name": "" if model is None else name_of(model),
        "numeric": [name for name, column in decisions.items() if not column.is_text],
        "truth": as_text(right) or None,
        "decide": decider,
        "threshold": None if decider is None else decider.threshold,
        "method": method,
        "max_rules": max_rules,
        "hold_out": hold_out,
        "memory": memory,
        "seed": seed,
        "time": time,
        "threads": threads,
    }
    found, interruption = _native.explain(inputs.values(), as_text(decisions), settings)
    return finished(None if found is None else _explanation(decisions, *found), interruption)


def _chosen(table: Table, given: Any) -> tuple[dict[str, Column], list[str]]:
    """The decisions that `given` names or holds, and the names of those that are in `table`."""
    if given is None:
        return {}, []
    if isinstance(given, str):
        given = [given]
    rows = max((len(column.source) for column in table.columns.values()), default=0)
    if isinstance(given, list | tuple) and len(given) < min(rows, len(table.columns)):
        return {str(name): table.column(name) for name in given}, list(given)
    decisions = decision_columns(given)
    return decisions, [name for name in decisions if name in table.columns]


def _explanation(
    decisions: dict[str, Column],
    native: _native.RuleSet,
    alternative: _native.RuleSet | None,
    scores: str,
    page: _native.Page,
) -> Explanation:
    details = json.loads(scores)
    scored = details["unseen"] or details["seen"]
    labels = [column.originals() for column in decisions.values()]
    return Explanation(
        page,
        RuleSet(native, labels),
        scored["fidelity"],
        scored["coverage"],
        details["warnings"],
        details,
        scored["balanced_fidelity"],
        None if alternative is None else RuleSet(alternative, labels),
    )
