// The automaton with a word on it. It holds the choices that all parts of the page follow: a view
// (the result or a hypothesis), a word, and a position in that word.

class Explorer {
  #events = new EventTarget();

  /** `role` is what the page calls the automaton, and `findings` are words with the network's output. */
  constructor({ alphabet, automaton, hidden }, role, findings) {
    Object.assign(this, { role, findings, result: automaton, isColoured: hidden !== null });
    this.spelling = new Spelling(alphabet);
    this.stage = new Stage((place) => this.goTo(place));
  }

  /** Calls `listener` when the "view", the "word" or the "position" changes. Each implies the next. */
  on(change, listener) {
    this.#events.addEventListener(change, listener);
  }

  show(view, symbols) {
    this.view = view;
    this.machine = machineOf(view, this.spelling.names.length);
    this.stage.show(view, this.machine, this.isColoured);
    this.#events.dispatchEvent(new Event("view"));
    this.trace(symbols);
  }

  trace(symbols) {
    const isSame = (other) => other.length === symbols.length && other.every((name, at) => name === symbols[at]);
    this.symbols = symbols;
    this.steps = run(this.machine, this.spelling.known(symbols));
    this.finding = this.findings.find(({ word }) => isSame(word.symbols));
    this.#events.dispatchEvent(new Event("word"));
    this.moveTo(Infinity);
  }

  traceOnResult(symbols) {
    if (this.view === this.result) this.trace(symbols);
    else this.show(this.result, symbols);
  }

  moveTo(position) {
    this.position = Math.max(0, Math.min(position, this.steps.length - 1));
    this.exits = this.#exitsFrom(this.steps[this.position]);
    this.stage.trace(this.steps.slice(0, this.position + 1), this.exits.flatMap(({ step }) => step.edge ?? []));
    this.#events.dispatchEvent(new Event("position"));
  }

  /** Traces a shortest word to a state. */
  goTo(place) {
    const isDrawn = Boolean(this.stage.find(place));
    const word = this.machine.wordTo?.(place, (other) => !isDrawn || this.stage.find(other));
    if (word) this.trace(word.map((symbol) => this.spelling.names[symbol]));
  }

  /** The symbols that can follow `origin`, grouped by the step that they lead to. */
  #exitsFrom(origin) {
    const exits = new Map();
    for (const symbol of origin.weights ? [] : this.spelling.names.keys()) {
      const step = this.machine.next(origin, symbol);
      if (step.frame ? this.machine.isSink(step.frame) && this.machine.isSink(origin.frame ?? step.frame) : !step.output) continue;
      const key = `${step.frame?.panel} ${step.frame?.state} ${step.edge?.to}`;
      if (!exits.has(key)) exits.set(key, { step, symbols: [] });
      exits.get(key).symbols.push(symbol);
    }
    return [...exits.values()];
  }
}

function explorerCard(explorer, { stepper, list }) {
  const notes = html("p", { class: "caption notes" });
  explorer.on("view", () => fill(notes, explorer.view.notes.join(" ")));
  explorer.on("position", () => fill(explorer.stage.nearby, explorer.view.panels && nearbyPicture(explorer)));
  return html("section", { class: "card explorer", "aria-label": `The ${explorer.role}` },
    html("div", { class: "board" }, wordBar(explorer), tape(explorer), explorer.stage.element, notes, stepper),
    html("div", { class: "side" }, html("div", {}, list, inspector(explorer))));
}

function wordBar(explorer) {
  const { spelling } = explorer;
  const input = html("input", {
    id: "word", spellcheck: false, autocomplete: "off", autocapitalize: "off",
    placeholder: `Type a word over ${spelling.names.slice(0, 12).map(visible).join(" ")}${spelling.names.length > 12 ? " …" : ""}`,
    oninput: () => explorer.trace(spelling.split(input.value)),
  });
  const outcome = html("output", { for: "word" });
  explorer.on("word", () => {
    const { symbols, steps, finding, view } = explorer;
    const unknown = symbols[steps.length - 1];
    if (spelling.join(spelling.split(input.value)) !== spelling.join(symbols)) input.value = spelling.join(symbols);
    input.setAttribute("aria-invalid", unknown !== undefined);
    if (unknown !== undefined) fill(outcome, html("span", { class: "verdict bad" }, "unknown symbol ", html("b", {}, visible(unknown))));
    else fill(outcome, verdict(view === explorer.result ? explorer.role : "hypothesis", steps.at(-1).output), finding && verdict("network", finding.network));
  });
  return html("div", { class: "word-bar" }, html("label", { for: "word" }, "Word"), input, outcome, stateFinder(explorer));
}

/** In a large automaton, a state is easier to name than to see. */
function stateFinder(explorer) {
  const { kind, states } = explorer.result;
  const onchange = ({ target }) => explorer.goTo({ panel: 0, state: target.valueAsNumber });
  return ["dfa", "moore"].includes(kind) && states > 20 &&
    html("input", { type: "number", min: 0, max: states - 1, placeholder: "Go to state", "aria-label": "Go to state", onchange });
}
