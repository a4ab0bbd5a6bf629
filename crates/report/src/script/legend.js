// How to read the picture, and what it leaves out.

function legend(explorer) {
  const { stage } = explorer;
  const element = html("div", { class: "legend caption", role: "note", "aria-label": "Legend" });
  const state = (mark, style, isAccepting) =>
    svg("g", { class: `state ${mark}` },
      svg("circle", { class: "disc", r: 8 }), svg("circle", { class: "tint", r: 7, style }), isAccepting && svg("circle", { class: "ring", r: 5 }));
  const arrow = (mark) =>
    svg("g", { class: `edge ${mark}` }, svg("path", { d: "M-11,0H3" }), svg("polygon", { points: "11,0 2,4 2,-4" }));
  const entry = (sign, text) =>
    html("li", {}, svg("svg", { class: "autex", viewBox: "-12 -12 24 24", "aria-hidden": true }, sign), text);

  const entries = ({ kind, matrices }) => {
    if (matrices) return [entry(state("", `fill:${colourOfSigned(1)}`), "positive weight so far"), entry(state("", `fill:${colourOfSigned(-1)}`), "negative")];
    if (kind === "pdfa") return [entry(arrow(""), "from nowhere: the start"), entry(state("", null, true), "a word may end here"), entry(arrow("on-path"), "the word's path")];
    if (kind === "mealy") return [entry(arrow(""), "from nowhere: the start"), entry(arrow("on-path"), "the word's path")];
    return [
      entry(arrow(""), "from nowhere: the start"),
      kind === "moore" ? entry(state(""), "a state, with the class that it gives") : entry(state("", null, true), kind === "spa" ? "accepts, or lets its call close" : "accepts"),
      entry(arrow("on-path"), "the word's path"),
      kind !== "moore" && !stage.isNearby && entry(state("last-live"), "where a rejected word leaves the picture"),
    ];
  };
  const draw = () => fill(element, html("ul", {}, entries(explorer.view)), html("p", { class: "notes" }, stage.notes().join(" ")));
  explorer.on("view", draw);
  stage.on("look", draw);
  return element;
}
