"""AALpy on an acceptor: Kearns and Vazirani's learner, the random W-method, and steps in NumPy."""

import random
import time
from collections.abc import Sequence
from typing import Any

from aalpy import SUL, RandomWMethodEqOracle, run_KV
from reference import Network


class NetworkSul(SUL):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network, self.steps = network, 0

    def pre(self) -> None:
        self.state = self.network.start

    def post(self) -> None:
        pass

    def step(self, letter: str | None) -> bool:
        if letter is not None:
            self.state = self.network.step(self.state, self.network.index[letter])
            self.steps += 1
        return bool(self.network.output(self.state)[0] > 0)


def extract(network: Network, seconds: float, hints: Sequence[str]) -> tuple[Any, dict[str, float]]:
    """AALpy's DFA and its figures, in CPU time.

    The `hints` are tried first at every equivalence query.
    """
    random.seed(0)
    sul, began = NetworkSul(network), time.process_time()
    known = list(zip(hints, network.accepts(hints), strict=True)) if hints else []

    class Oracle(RandomWMethodEqOracle):
        def find_cex(self, hypothesis: Any) -> Any:
            if time.process_time() - began > seconds:
                return None
            for word, label in known:
                if hypothesis.execute_sequence(hypothesis.initial_state, word)[-1] != label:
                    return tuple(word)
            return super().find_cex(hypothesis)

    oracle = Oracle(network.alphabet, sul, 100, 25)
    dfa = run_KV(network.alphabet, sul, oracle, "dfa", print_level=0)
    taken = round(time.process_time() - began, 3)
    return dfa, {"states": dfa.size, "seconds": taken, "steps": sul.steps}
