"""Turns a trained neural network into an automaton, a grammar or a few rules.

>>> import autex
>>> result = autex.extract(lambda words: [w.count("1") % 3 == 0 for w in words], alphabet="01")
>>> result.automaton.states, result.automaton("10101")
(3, True)
"""

from ._audit import Audit, Violation, WrongMove, audit
from ._automaton import Automaton, Comparison, Difference
from ._explanation import Explanation, RuleSet, rules
from ._extraction import Disagreement, Extraction, extract
from ._function import ModelWarning
from ._inspection import Inspection, inspect
from ._learning import learn
from ._native import VERSION, Error
from ._proof import CertificateCheck, Proof, check_certificate, prove
from ._storage import load
from ._sweep import Sweep, SweepRow, sweep
from ._training import Training, retrain, train

__version__ = VERSION

__all__ = [
    "Audit",
    "Automaton",
    "CertificateCheck",
    "Comparison",
    "Difference",
    "Disagreement",
    "Error",
    "Explanation",
    "Extraction",
    "Inspection",
    "ModelWarning",
    "Proof",
    "RuleSet",
    "Sweep",
    "SweepRow",
    "Training",
    "Violation",
    "WrongMove",
    "audit",
    "check_certificate",
    "extract",
    "inspect",
    "learn",
    "load",
    "prove",
    "retrain",
    "rules",
    "sweep",
    "train",
]
