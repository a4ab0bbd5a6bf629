// The word, symbol by symbol, with the state after each. It is a slider over the word's prefixes.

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
  const cell = (step, position) =>
    html("span", { class: "cell", onclick: () => explorer.moveTo(position) },
      position > 0 && html("span", { class: "read" }, visible(explorer.symbols[position - 1])),
      place(step));

  explorer.on("word", () => fill(element, explorer.steps.map(cell)));
  explorer.on("position", () => {
    const { position, steps } = explorer;
    const current = element.children[position];
    element.querySelector(".current")?.classList.remove("current");
    current.classList.add("current");
    element.scrollLeft = current.offsetLeft - element.clientWidth / 2;
    element.setAttribute("aria-valuemax", steps.length - 1);
    element.setAttribute("aria-valuenow", position);
    element.setAttribute("aria-valuetext", `${position} read, at ${current.lastChild.textContent}`);
  });
  return element;
}
