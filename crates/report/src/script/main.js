// Puts the page together.

const data = JSON.parse(document.getElementById("data").textContent);
const { heading, lead, tiles, explorer, main, cards, charts } = REPORTS[data.result.kind](data);

document.title = [data.name, heading].filter(Boolean).join(": ");
document.body.append(
  html("header", {},
    html("p", { class: "subject" }, html("b", {}, "autex"), data.name && html("code", {}, data.name)),
    html("h1", {}, heading),
    html("p", { class: "lead" }, lead),
    explorer && data.result.kind !== "automaton" && html("p", { class: "caption nature" }, NATURES[data.automaton.kind]),
    data.result.provisos && html("p", { class: "caption provisos" }, data.result.provisos.join(" ")),
    tiles && html("dl", { class: "tiles" }, tiles)),
  html("main", {},
    data.result.notes?.map((note) => html("p", { class: "advice" }, note)),
    main),
  html("footer", { class: "caption" }, `Made by autex ${data.version}`));

// The page opens on a word worth seeing: a finding, one that a proof covers, or the last counterexample.
const finding = explorer?.findings.find(({ word }) => word.symbols.length > 0 || data.result.kind === "extraction");
const opening = finding?.word ?? data.result.moves?.[0]?.prefix ?? data.result.opening ?? data.hypotheses.at(-1)?.counterexample;
explorer?.show(data.automaton, opening?.symbols ?? []);

// The cards lie below the picture, so they wait until it is painted.
requestAnimationFrame(() => setTimeout(() => document.querySelector("main").append(
  html("div", { class: "cards" }, cards),
  charts?.length > 0 ? html("div", { class: "cards charts" }, charts) : "")));
