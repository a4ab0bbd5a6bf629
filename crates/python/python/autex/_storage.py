"""Files."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from . import _native

if TYPE_CHECKING:
    from ._automaton import Automaton
    from ._explanation import RuleSet

AnyPath: TypeAlias = str | os.PathLike[str]


def existing(path: AnyPath) -> AnyPath:
    """`path`, or Python's own exception for a file that is not there."""
    os.stat(path)
    return path


def extension(path: AnyPath) -> str:
    return Path(path).suffix.lower()


def load(path: AnyPath) -> Automaton | RuleSet:
    """Reads an automaton in DOT, JSON or AT&T's text, or rules in JSON."""
    from ._automaton import Automaton
    from ._explanation import RuleSet

    if _native.holds_rules(existing(path)):
        return RuleSet(_native.RuleSet.load(path))
    return Automaton(_native.Automaton.load(path, None))
