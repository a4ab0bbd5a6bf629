// The word, symbol by symbol, with the state after each. It is a slider over the word's prefixes.

/** So many cells are drawn on each side of the position. A word may have a million. */
const TAPE_REACH = 100;

function tape(explorer) {
  const onkeydown = (event) => {
    const { position, steps } = explorer;
    const goal = { ArrowLeft: position - 1, ArrowRight: position + 1, Home: 0, End: steps.length - 1 }[event.key];
    if (goal === undefined) return;
    event.preventDefault();
    explorer.moveTo(goal);
  };
  const element = html("div", {
    class: "tape", role: "slider", tabindex: 0, "aria-label": "Symbols read", "aria-valuemin": 0, onkeydown,
  });

  const place = ({ frame, weights, output, isBeforeCall }) => {
    if (weights) return chip("var(--accent)", rounded(output, 3));
    if (frame) return explorer.stage.chip(frame);
    return chip("var(--faint)", isBeforeCall ? "start" : output ? "end" : "stuck");
  };
  const networks = ({ output }, position) => {
    const theirs = explorer.view === explorer.result ? explorer.finding?.prefixes?.[position - 1] : undefined;
    const text = typeof theirs === "boolean" ? verb(theirs) : theirs;
    return theirs != null && html("span", { class: theirs === output ? "prefix" : "prefix differs" }, text);
  };
  const cell = (step, position) =>
    html("span", { class: "cell", onclick: () => explorer.moveTo(position) },
      position > 0 && html("span", { class: "read" }, visible(explorer.symbols[position - 1]), step.emitted !== undefined && ` / ${visible(step.emitted)}`),
      html("span", { class: "place" }, place(step), networks(step, position)));

  let [first, end] = [0, 0];
  explorer.on("word", () => (end = 0));
  explorer.on("position", () => {
    const { position, steps } = explorer;
    const around = (reach) => [Math.max(0, position - reach), Math.min(steps.length, position + reach)];
    if (around(TAPE_REACH / 4)[0] < first || around(TAPE_REACH / 4)[1] > end) {
      [first, end] = around(TAPE_REACH);
      fill(element, steps.slice(first, end).map((step, at) => cell(step, first + at)));
    }
    const current = element.children[position - first];
    element.querySelector(".current")?.classList.remove("current");
    current.classList.add("current");
    element.scrollLeft = current.offsetLeft - element.clientWidth / 2;
    element.setAttribute("aria-valuemax", steps.length - 1);
    element.setAttribute("aria-valuenow", position);
    element.setAttribute("aria-valuetext", `${position} read, at ${current.querySelector(".chip").textContent}`);
  });
  return element;
}
