// Where the word has led so far: a state with its ways out, or the weights of a WFA's states.

const MOST_SYMBOLS_OF_AN_EXIT = 40;

function inspector(explorer) {
  const element = html("section", { class: "inspector", "aria-label": "Current state", tabindex: -1 });
  explorer.on("position", () => {
    const focused = element.contains(document.activeElement) && document.activeElement;
    const step = explorer.steps[explorer.position];
    fill(element, step.weights ? stateWeights(explorer, step.weights) : waysOut(explorer, step.frame));
    // The focus stays on the same symbol where that can follow again.
    const keys = [...element.querySelectorAll(".key")];
    if (focused) (keys.find((key) => key.textContent === focused.textContent) ?? keys[0] ?? element).focus({ preventScroll: true });
  });
  return element;
}

/** Buttons that read one of `symbols` next. */
function symbolKeys(explorer, symbols) {
  const key = (symbol) => {
    const name = explorer.spelling.names[symbol];
    const onclick = () => explorer.trace([...explorer.symbols.slice(0, explorer.position), name]);
    return html("button", { class: "key", onclick }, visible(name));
  };
  return html("span", { class: "keys" },
    symbols.slice(0, MOST_SYMBOLS_OF_AN_EXIT).map(key),
    symbols.length > MOST_SYMBOLS_OF_AN_EXIT && `and ${grouped(symbols.length - MOST_SYMBOLS_OF_AN_EXIT)} more`);
}

function waysOut(explorer, frame) {
  const { stage, exits } = explorer;
  const exit = ({ symbols, step }) =>
    html("li", {},
      symbolKeys(explorer, symbols),
      step.chance !== undefined && html("span", { class: "caption" }, rounded(step.chance, 3)),
      step.emitted !== undefined && html("code", {}, `/ ${visible(step.emitted)}`),
      step.frame ? stage.chip(step.frame) : chip("var(--faint)", "end"));
  let advice = exits.length ? "Choose a symbol to read it next." : "No symbol can follow.";
  if (frame && explorer.machine.isSink(frame)) advice = "No word is accepted from here on.";
  return [
    html("h2", {}, frame ? ["From ", stage.chip(frame)] : "In no state"),
    html("p", { class: "caption" }, advice),
    html("ul", { class: "exits" }, exits.map(exit)),
  ];
}

function stateWeights(explorer, weights) {
  const most = largest(weights.map(Math.abs));
  const row = (weight, state) =>
    html("li", { class: weight < 0 ? "negative" : "" }, html("code", {}, `s${state}`), meter(Math.abs(weight) / most || 0, rounded(weight, 3)));
  return [
    html("h2", {}, "Weights of the states"),
    html("p", { class: "caption" }, "After the symbols read so far. Choose one to read it next."),
    symbolKeys(explorer, [...explorer.spelling.names.keys()]),
    html("ul", { class: "weights" }, weights.map(row)),
  ];
}
