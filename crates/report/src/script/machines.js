// Runs automata. `run` gives a step for each prefix of a word, and each step has that prefix's output.

const NATURES = {
  dfa: "A DFA, or deterministic finite automaton, reads a word symbol by symbol, and accepts or rejects it.",
  moore: "A Moore machine reads a word symbol by symbol, and gives the class of the state in which it ends.",
  scorecard: "A scorecard adds up points for the patterns that a word has.",
  mealy: "A Mealy machine reads a word symbol by symbol, and gives an output for each.",
  counter: "A counter automaton reads a word symbol by symbol and adds to its counters, whose signs steer it and give the verdict.",
  spa: "An SPA, or system of procedural automata, reads nested words, with one automaton for each kind of bracket.",
  pdfa: "A probabilistic automaton gives each next symbol, and the end, a probability that depends on its state. A word's is their product.",
  wfa: "A WFA, or weighted finite automaton, gives each word a number, by multiplying a matrix for each symbol.",
};

function machineOf(view, symbols) {
  if (view.kind === "scorecard") return new Scoring(view);
  if (view.kind === "counter") return new Counting(view.panels, symbols);
  if (view.kind === "pdfa") return new Probabilistic(view, symbols);
  if (view.kind === "mealy") return new Transducing(view.panels, symbols);
  return view.panels ? new Deterministic(view.panels, symbols) : new Weighted(view);
}

/**
 * An SPA, or a DFA or Moore machine as a system of one procedure. A step has a `frame`, which is the
 * top of the stack or `null`, and the `edge` that was taken.
 */
class Deterministic {
  static MOST_SEARCHED = 200_000;

  constructor(panels, symbols) {
    Object.assign(this, { panels, symbols, sinks: panels.map(() => new Map()) });
    const called = [...panels.entries()].filter(([, { brackets }]) => brackets);
    this.callees = new Map(called.map(([panel, { brackets }]) => [brackets[0], panel]));
    this.closers = new Set(called.map(([, { brackets }]) => brackets[1]));
  }

  /** Whether no word leads from this state to one that accepts. A Moore machine has no such state. */
  isSink({ panel, state }) {
    const { next, outputs, classes } = this.panels[panel];
    const known = this.sinks[panel];
    // It searches forwards, which nearly always ends at once, however large the automaton.
    const reached = new Set(classes || known.has(state) ? [] : [state]);
    for (const from of reached) {
      if (outputs[from] === 1 || known.get(from) === false) return known.set(state, false).get(state);
      for (let symbol = 0; symbol < this.symbols; symbol++) reached.add(next[from * this.symbols + symbol]);
    }
    reached.forEach((sink) => known.set(sink, true));
    return known.get(state) ?? false;
  }

  start() {
    if (this.panels[0].brackets) return { frame: null, output: false, isBeforeCall: true };
    return this.#at({ panel: 0, state: 0, caller: null });
  }

  next({ frame, isBeforeCall }, symbol) {
    const stuck = { frame: null, output: false };
    const callee = this.callees.get(symbol);
    if (isBeforeCall && callee === 0) return this.#at({ panel: 0, state: 0, caller: null });
    if (!frame) return stuck;
    const { next, outputs, brackets } = this.panels[frame.panel];
    if (this.closers.has(symbol)) {
      if (!outputs[frame.state] || brackets?.[1] !== symbol) return stuck;
      return frame.caller ? this.#at(frame.caller) : { frame: null, output: true };
    }
    const moved = { ...frame, state: next[frame.state * this.symbols + symbol] };
    const edge = { panel: frame.panel, from: frame.state, to: moved.state };
    return { ...this.#at(callee === undefined ? moved : { panel: callee, state: 0, caller: moved }), edge };
  }

  #at(frame) {
    const { outputs, classes, brackets } = this.panels[frame.panel];
    const output = outputs[frame.state];
    return { frame, output: classes ? classes[output] : output === 1 && !brackets && !frame.caller };
  }

  /** A shortest word that ends in `goal`, among those that stay in states that `isAllowed`. */
  wordTo(goal, isAllowed) {
    const stack = (frame) => (frame ? `${frame.panel}.${frame.state}.${frame.counts} ${stack(frame.caller)}` : "");
    const queue = [{ step: this.start() }];
    const seen = new Set();
    for (const visit of queue) {
      if (visit.step.frame?.panel === goal.panel && visit.step.frame.state === goal.state) {
        const word = [];
        for (let at = visit; at.before; at = at.before) word.push(at.symbol);
        return word.reverse();
      }
      for (let symbol = 0; symbol < this.symbols && seen.size < Deterministic.MOST_SEARCHED; symbol++) {
        const step = this.next(visit.step, symbol);
        if (!step.frame || step.isNegligible || !isAllowed(step.frame.caller ?? step.frame) || !isAllowed(step.frame)) continue;
        if (seen.size < seen.add(stack(step.frame)).size) queue.push({ step, symbol, before: visit });
      }
    }
    return null;
  }
}

/** A Mealy machine. A step has the output of the transition that was taken, and the start has none. */
class Transducing extends Deterministic {
  start() {
    return { ...super.start(), output: undefined };
  }

  next(step, symbol) {
    const [{ emitted, classes }] = this.panels;
    const output = classes[emitted[step.frame.state * this.symbols + symbol]];
    return { ...super.next(step, symbol), output, emitted: output };
  }
}

/** A counter automaton. Its frames also have the `counts`. */
class Counting extends Deterministic {
  constructor(panels, symbols) {
    super(panels, symbols);
    [this.control] = panels;
    this.cells = 3 ** this.control.initial.length;
  }

  isSink({ state }) {
    const { sinks, outputs, isClassifier } = this.control;
    return !isClassifier && sinks[state] && outputs[state * this.cells] === 0;
  }

  start() {
    return this.#at(0, this.control.initial);
  }

  next({ frame: { state, counts } }, symbol) {
    const at = (state * this.symbols + symbol) * this.cells + Counting.#signs(counts);
    const [to, add] = [this.control.next[at], this.control.add[at]];
    return { ...this.#at(to, counts.map((count, counter) => count + add[counter])), edge: { panel: 0, from: state, to } };
  }

  /** The fewest counters that would have to have another sign for `isGood` to hold, each with that sign. */
  obstacles({ state, counts }, isGood) {
    const changes = (pattern) => {
      const other = counts.map((_, counter) => [0, 1, -1][Math.floor(pattern / 3 ** counter) % 3]);
      const differing = other.flatMap((sign, counter) => (sign === Math.sign(counts[counter]) ? [] : { counter, sign }));
      return isGood(this.#at(state, other)) ? [differing] : [];
    };
    return Array.from({ length: this.cells }, (_, pattern) => changes(pattern)).flat().sort((a, b) => a.length - b.length)[0] ?? [];
  }

  #at(state, counts) {
    const output = this.control.outputs[state * this.cells + Counting.#signs(counts)];
    return { frame: { panel: 0, state, counts, caller: null }, output: this.control.isClassifier ? String(output) : output === 1 };
  }

  /** A digit for each counter: 0 for zero, 1 for positive and 2 for negative. */
  static #signs(counts) {
    return counts.reduceRight((signs, count) => 3 * signs + (count < 0 ? 2 : Math.sign(count)), 0);
  }
}

/** A probabilistic automaton. A step has the `chance` of its last symbol, and the `product` of all. */
class Probabilistic extends Deterministic {
  constructor({ panels, probabilities, least }, symbols) {
    super(panels, symbols);
    Object.assign(this, { probabilities, least });
  }

  isSink() {
    return false;
  }

  start() {
    return this.#at(0, 1);
  }

  next({ frame: { state }, product = 1 }, symbol) {
    const to = this.panels[0].next[state * this.symbols + symbol];
    const chance = this.probabilities[state][symbol];
    return { ...this.#at(to, product * chance), chance, isNegligible: chance < this.least[state], edge: { panel: 0, from: state, to } };
  }

  #at(state, product) {
    return { frame: { panel: 0, state, caller: null }, product, output: product * this.probabilities[state][this.symbols] };
  }
}

/** A WFA. A step has the `weights` of all states. */
class Weighted {
  constructor({ initial, final, matrices }) {
    Object.assign(this, { initial, final, matrices });
  }

  start() {
    return this.#at(this.initial);
  }

  next({ weights }, symbol) {
    const [matrix, size] = [this.matrices[symbol], weights.length];
    const arriving = (to) => weights.reduce((sum, it, from) => sum + it * matrix[to * size + from], 0);
    return this.#at(weights.map((_, to) => arriving(to)));
  }

  #at(weights) {
    return { weights, output: weights.reduce((sum, it, state) => sum + it * this.final[state], 0) };
  }
}

function run(machine, word) {
  const steps = [machine.start()];
  for (const symbol of word) steps.push(machine.next(steps.at(-1), symbol));
  return steps;
}
