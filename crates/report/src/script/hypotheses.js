// Steps through the learner's hypotheses, each with the counterexample that caused it.

function hypothesisStepper(explorer, hypotheses, rounds) {
  const views = [...hypotheses, explorer.result];
  const story = html("p", { "aria-live": "polite" });
  const slider = html("input", { type: "range", min: 0, max: hypotheses.length, "aria-label": "Hypothesis" });
  const choose = (index) => {
    const view = views[index];
    if (!view) return;
    // The picture above changes its height. The board only grows, so scrolling can keep the buttons in place.
    const board = element.parentNode;
    const before = element.getBoundingClientRect().top;
    board.style.minHeight = `${board.getBoundingClientRect().height}px`;
    explorer.show(view, explorer.symbols);
    scrollBy(0, element.getBoundingClientRect().top - before);
  };
  slider.addEventListener("input", () => choose(slider.valueAsNumber));
  const stride = (label, text, by) =>
    html("button", { "aria-label": label, title: label, onclick: () => choose(slider.valueAsNumber + by) }, text);

  const cause = ({ counterexample }, before) => {
    if (!counterexample) return before ? "" : ", before any counterexample";
    const word = explorer.spelling.known(counterexample.symbols);
    const output = before && run(machineOf(before, explorer.spelling.names.length), word).at(-1).output;
    const link = html("button", { class: "link", title: "Trace it", onclick: () => explorer.trace(counterexample.symbols) }, html("code", {}, counterexample.short));
    return [", after the counterexample ", link, before && `, where the one before ${verb(output)}`];
  };
  explorer.on("view", () => {
    const { view } = explorer;
    const index = views.indexOf(view);
    const name = view === explorer.result ? "The result" : `Hypothesis ${index + 1}`;
    const undrawn = rounds > hypotheses.length ? ` of ${grouped(rounds)} listed` : "";
    const origin = `. Step back through ${hypotheses.length === 1 ? "one hypothesis" : `${hypotheses.length} hypotheses`}${undrawn}`;
    slider.value = index;
    slider.setAttribute("aria-valuetext", name);
    fill(story, html("b", {}, name), `: ${counted(view.states, "state")}`, view === explorer.result ? origin : cause(view, views[index - 1]), ".");
  });
  const element = html("div", { class: "hypotheses" }, stride("Earlier hypothesis", "‹", -1), slider, stride("Later hypothesis", "›", 1), story);
  return element;
}
