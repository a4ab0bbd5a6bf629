"""Proofs for words of every length."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._audit import Violation
from ._automaton import Automaton
from ._display import Reported, counted, finished, paragraphs, verb
from ._model import Model
from ._native import Error
from ._options import ModelOptions
from ._question import Mistake, Question
from ._storage import AnyPath, existing, extension
from ._words import Alphabet

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, repr=False)
class Proof(Reported):
    """What came of `prove`. It is true only if the verdict is `proved`."""

    #: `proved`, `refuted` or `undecided`.
    verdict: str
    #: The specification, or else the automaton that was extracted.
    automaton: Automaton
    #: The confirmed counterexample, if refuted.
    violation: Violation | None
    #: The text of the certificate, if proved.
    certificate: str | None
    #: What the model's owner should know.
    notes: list[str]
    #: All that `autex prove --json` prints.
    details: dict[str, Any]

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def save(self, path: AnyPath) -> None:
        """Writes the certificate in `.json`, or the report in `.html`."""
        if extension(path) not in (".html", ".json"):
            raise Error(f"{path}: a proof is saved as .json or .html")
        text = self.to_html() if extension(path) == ".html" else self.certificate
        if text is None:
            raise Error(f"{path}: there is no certificate, as the verdict is {self.verdict}")
        _native.write_atomically(path, text)

    def _lines(self) -> list[str]:
        lines, obstacle = [self.details["statement"]], self.details["obstacle"]
        if self.violation is not None:
            lines.append(f"the network {verb(self.violation.network)} {self.violation.word!r:.200}")
        if self.verdict == "undecided":
            longest = counted(self.details["verified_length"], "symbol")
            lines.append(f"every word of up to {longest} is right; {self.details['stop']}")
        if (overflow := self.details["overflow"]) is not None:
            lines.append(f"no proof can exist: a hidden value passes 1e30 after {overflow!r:.200}")
        if obstacle is not None:
            lines.append(
                f"{obstacle['symbol']!r} resisted in the state after {obstacle['after']!r}"
            )
        return [*lines, *self.details["provisos"], *self.notes]

    def __repr__(self) -> str:
        return "\n  ".join(self._lines())

    def _repr_html_(self) -> str:
        return paragraphs(*self._lines())


@dataclass(frozen=True, repr=False)
class CertificateCheck:
    """What a certificate was found to prove, what that rests on, and what it leaves out."""

    #: All that `autex prove --certificate --json` prints.
    details: dict[str, Any]

    def __repr__(self) -> str:
        return "\n  ".join([self.details["statement"], *self.details["provisos"]])


def prove(
    model: Model,
    alphabet: Alphabet | None = None,
    *,
    regex: str | None = None,
    spec: Automaton | AnyPath | None = None,
    only: Mistake | None = None,
    within: str | Automaton | None = None,
    seed: int = 0,
    time: float = 30.0,
    **options: Unpack[ModelOptions],
) -> Proof:
    """Proves or refutes that a recurrent network follows an automaton on all non-empty words.

    The arguments are as for `audit`. Without `regex` or `spec`, it takes the automaton that it
    extracts.

    Raises:
        Error: If proofs do not cover the model, such as a function.
    """
    subject, wanted, limits = Question(regex, spec, only, within).open(model, alphabet, options)
    found, interruption = _native.prove(subject, wanted, {"seed": seed, "time": time, **limits})
    if found is None:
        return finished(None, interruption)
    automaton, text, certificate, page = found
    details = json.loads(text)
    violation = next((Violation(**it) for it in details["violations"]), None)
    verdict, notes = details["verdict"], subject.notes
    proof = Proof(page, verdict, Automaton(automaton), violation, certificate, notes, details)
    return finished(proof, interruption)


def check_certificate(
    model: Model,
    certificate: AnyPath,
    alphabet: Alphabet | None = None,
    *,
    regex: str | None = None,
    spec: Automaton | AnyPath | None = None,
    only: Mistake | None = None,
    within: str | Automaton | None = None,
    time: float = 30.0,
    **options: Unpack[ModelOptions],
) -> CertificateCheck:
    """Returns only if the certificate in this file holds for `model`.

    With `regex` or `spec`, it must also prove just what `prove` would with the same arguments.

    Raises:
        Error: If the certificate is rejected, or the time runs out.
    """
    question = Question(regex, spec, only, within)
    if question.is_limited and not question.is_specified:
        raise TypeError("`only` and `within` go with `regex` or `spec`")
    text = Path(existing(certificate)).read_text(encoding="utf-8-sig")
    subject, wanted, limits = question.open(model, alphabet, options)
    settings = {"seed": 0, "time": time, **limits}
    found, interruption = _native.check_certificate(subject, text, wanted, settings)
    return finished(None if found is None else CertificateCheck(json.loads(found)), interruption)
