// The automaton with a word on it. It holds the choices that all parts of the page follow: a view
// (the result or a hypothesis), a word, and a position in that word.

/** A longer finding stays abbreviated in the field. */
const LONGEST_SPELLED = 200;

class Explorer {
  #events = new EventTarget();

  /** `role` is what the page calls the automaton, and `findings` are words with the output of their `source`. */
  constructor({ alphabet, spellings, automaton, hidden, result }, role, findings, source = "network") {
    Object.assign(this, { role, findings, source, question: result, result: automaton, isColoured: hidden !== null });
    this.spelling = new Spelling(alphabet, spellings ?? alphabet);
    // A scorecard has no picture, and so no position in it.
    this.stage = automaton.terms ? null : new Stage(this.spelling, (place) => this.goTo(place));
  }

  /** Calls `listener` when the "view", the "word" or the "position" changes. Each implies the next. */
  on(change, listener) {
    this.#events.addEventListener(change, listener);
  }

  show(view, symbols) {
    this.view = view;
    this.machine = machineOf(view, this.spelling.names.length);
    this.stage?.show(view, this.machine, this.isColoured);
    this.#events.dispatchEvent(new Event("view"));
    this.trace(symbols);
  }

  /** `null` is a word that is too long, which leaves no path. */
  trace(word) {
    const symbols = word ?? [];
    Object.assign(this, { symbols, isRefused: word === null });
    this.steps = run(this.machine, this.spelling.known(symbols));
    this.finding = this.findings.find(({ word }) => isSameWord(word.symbols, symbols));
    this.#events.dispatchEvent(new Event("word"));
    if (this.stage) this.moveTo(Infinity);
  }

  traceOnResult(symbols) {
    if (this.view === this.result) this.trace(symbols);
    else this.show(this.result, symbols);
  }

  moveTo(position) {
    this.position = Math.max(0, Math.min(position, this.steps.length - 1));
    this.exits = this.exitsFrom(this.steps[this.position]);
    const edges = this.exits.flatMap(({ step }) => step.edge ?? []);
    this.stage.trace(this.steps.slice(0, this.position + 1), edges, this.symbols[this.position - 1]);
    this.#events.dispatchEvent(new Event("position"));
  }

  /** Traces a shortest word to a state, and returns whether there is one. */
  goTo(place) {
    const isDrawn = Boolean(this.stage.find(place));
    const word = this.machine.wordTo?.(place, (other) => !isDrawn || this.stage.find(other));
    if (word) this.trace(word.map((symbol) => this.spelling.names[symbol]));
    return Boolean(word);
  }

  /** The symbols that can follow `origin`, grouped by the step that they lead to. */
  exitsFrom(origin) {
    const exits = new Map();
    for (const symbol of origin.weights ? [] : this.spelling.names.keys()) {
      const step = this.machine.next(origin, symbol);
      if (step.frame ? this.machine.isSink(step.frame) && this.machine.isSink(origin.frame ?? step.frame) : !step.output) continue;
      if (step.isNegligible) continue;
      const key = `${step.frame?.panel} ${step.frame?.state} ${step.frame?.counts} ${step.edge?.to} ${step.chance} ${step.emitted}`;
      if (!exits.has(key)) exits.set(key, { step, symbols: [] });
      exits.get(key).symbols.push(symbol);
    }
    return [...exits.values()].sort((a, b) => (b.step.chance ?? 0) - (a.step.chance ?? 0));
  }
}

function explorerCard(explorer, { stepper, list }) {
  const { stage } = explorer;
  if (!stage) return scorecardCard(explorer, list);
  const drawNearby = () => fill(stage.nearby, stage.isNearby && nearbyPicture(explorer, stage.element.clientWidth));
  explorer.on("position", drawNearby);
  stage.on("look", drawNearby);
  return html("section", { class: "card explorer", "aria-label": `The ${explorer.role}` },
    html("div", { class: "board" }, wordBar(explorer), explanation(explorer), tape(explorer), stage.element, legend(explorer), stepper),
    html("div", { class: "side" }, html("div", {}, list, inspector(explorer))));
}

function wordBar(explorer) {
  const { spelling } = explorer;
  const input = html("input", {
    id: "word", spellcheck: false, autocomplete: "off", autocapitalize: "off",
    placeholder: `Type a word over ${spelling.names.slice(0, 12).map(visible).join(" ")}${spelling.names.length > 12 ? " …" : ""}`,
    oninput: () => explorer.trace(spelling.read(input.value)),
  });
  const refuse = (...words) => {
    input.setAttribute("aria-invalid", true);
    fill(outcome, html("span", { class: "verdict bad" }, words));
  };
  const outcome = html("output", { for: "word" });
  explorer.on("word", () => {
    const { symbols, steps, finding, view } = explorer;
    if (explorer.isRefused) return refuse(`more than ${counted(Spelling.LONGEST, "symbol")}`);
    const unknown = symbols[steps.length - 1];
    if (!isSameWord(spelling.read(input.value) ?? [undefined], symbols)) {
      input.value = symbols.length > LONGEST_SPELLED && finding ? finding.word.short : spelling.join(symbols);
    }
    input.setAttribute("aria-invalid", false);
    if (unknown !== undefined) refuse("unknown symbol ", html("b", {}, visible(unknown)));
    else fill(outcome, verdict(view === explorer.result ? explorer.role : "hypothesis", steps.at(-1).output), finding && verdict(explorer.source, finding.network),
      uncovered(explorer.question, symbols, steps.at(-1).output));
  });
  const copy = copyButton("Copy the word", () => spelling.join(explorer.symbols));
  return html("div", { class: "word-bar" }, html("label", { for: "word" }, "Word"), input, copy, outcome, stateFinder(explorer));
}

/** In a large automaton, a state is easier to name than to see. */
function stateFinder(explorer) {
  const fault = html("span", { class: "fault", role: "alert" });
  const problem = (text) => {
    const [state, last] = [Number(/^s?(\d+)$/i.exec(text)?.[1]), explorer.view.states - 1];
    if (!(state <= last)) return `There is no state “${text}”. They go from s0 to s${last}.`;
    return explorer.goTo({ panel: 0, state }) ? "" : `No word leads to s${state}.`;
  };
  const report = (text) => {
    fault.textContent = text;
    input.setAttribute("aria-invalid", text !== "");
  };
  const go = () => report(input.value.trim() && problem(input.value.trim()));
  const input = html("input", {
    class: "finder", placeholder: "Go to state", "aria-label": "Go to state", autocomplete: "off", enterkeyhint: "go",
    onchange: go, onkeydown: ({ key }) => key === "Enter" && go(),
  });
  explorer.on("word", () => report(""));
  return ["dfa", "moore", "mealy"].includes(explorer.result.kind) && explorer.result.states > 20 && [input, fault];
}
