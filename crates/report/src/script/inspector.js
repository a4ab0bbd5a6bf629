// Where the word has led so far: a state with its ways out, or the weights of a WFA's states.

const MOST_SYMBOLS_OF_AN_EXIT = 40;

function inspector(explorer) {
  const element = html("section", { class: "inspector", "aria-label": "Current state" });
  explorer.on("position", () => {
    const hadFocus = element.contains(document.activeElement);
    const step = explorer.steps[explorer.position];
    fill(element, step.weights ? stateWeights(step.weights) : waysOut(explorer, step.frame));
    if (hadFocus) element.querySelector("button")?.focus();
  });
  return element;
}

function waysOut(explorer, frame) {
  const { stage, spelling, exits } = explorer;
  const key = (symbol) => {
    const name = spelling.names[symbol];
    const onclick = () => explorer.trace([...explorer.symbols.slice(0, explorer.position), name]);
    return html("button", { class: "key", onclick }, visible(name));
  };
  const exit = ({ symbols, step }) =>
    html("li", {},
      html("span", { class: "keys" },
        symbols.slice(0, MOST_SYMBOLS_OF_AN_EXIT).map(key),
        symbols.length > MOST_SYMBOLS_OF_AN_EXIT && `and ${grouped(symbols.length - MOST_SYMBOLS_OF_AN_EXIT)} more`),
      step.frame ? stage.chip(step.frame) : chip("var(--faint)", "end"));
  let advice = exits.length ? "Choose a symbol to read it next." : "No symbol can follow.";
  if (frame && explorer.machine.isSink(frame)) advice = "No word is accepted from here on. The word left the picture at the state ringed in red.";
  return [
    html("h2", {}, frame ? ["From ", stage.chip(frame)] : "In no state"),
    html("p", { class: "caption" }, advice),
    html("ul", { class: "exits" }, exits.map(exit)),
  ];
}

function stateWeights(weights) {
  const most = largest(weights.map(Math.abs));
  const row = (weight, state) =>
    html("li", { class: weight < 0 ? "negative" : "" }, html("code", {}, `s${state}`), meter(Math.abs(weight) / most || 0, rounded(weight, 3)));
  return [
    html("h2", {}, "Weights of the states"),
    html("p", { class: "caption" }, "After the symbols read so far."),
    html("ul", { class: "weights" }, weights.map(row)),
  ];
}
