// Exceptions or violations. Each is a button that shows its path.

function findingsList(explorer, { title, caption, groups }) {
  const buttons = new Map();
  const choose = ({ word }) => {
    explorer.traceOnResult(word.symbols);
    // On a phone the list lies below the picture.
    const board = explorer.stage.element.parentNode;
    const { top } = board.getBoundingClientRect();
    if (top < 0 || explorer.stage.element.getBoundingClientRect().top > innerHeight) board.scrollIntoView();
  };
  const item = (finding) => {
    const button = html("button", { class: "finding", onclick: () => choose(finding) },
      html("code", {}, finding.word.short),
      html("span", { class: "caption" }, `${explorer.source} ${verb(finding.network)}, ${explorer.role} ${verb(finding.ours)}`,
        finding.leavesAt && finding.leavesAt < finding.word.symbols.length ? `; first wrong after ${counted(finding.leavesAt, "symbol")}` : ""));
    buttons.set(finding, button);
    return html("li", {}, button);
  };
  const group = ({ error, description, findings, pattern }) => [
    error && html("h3", {}, html("b", {}, error), ` ${description}`),
    pattern && patternLine(pattern),
    html("ul", {}, findings.map(item)),
  ];
  explorer.on("word", () => {
    for (const [finding, button] of buttons) button.setAttribute("aria-pressed", finding === explorer.finding);
  });
  return html("section", { class: "findings", "aria-label": title },
    html("h2", {}, title),
    html("p", { class: "caption" }, caption),
    groups.map(group));
}

function patternLine([regex, failed, sampled]) {
  return html("p", { class: "caption pattern" }, html("code", {}, regex), `: ${failed} of ${sampled} distinct words drawn from it fail`);
}

/** Why the verdict of an audit or a proof says nothing of a word, if it does not. */
function uncovered({ kind, scope, within, only }, symbols, output) {
  if (kind !== "audit" && kind !== "proof") return false;
  const next = (state, name) => scope.next[state]?.[scope.symbols.indexOf(name)];
  const reason = symbols.length === 0 ? "the empty word"
    : scope && !scope.counts[symbols.reduce(next, 0)] ? ["outside ", html("code", {}, within)]
    : only && output === (only === "false-accept") ? `only ${only.replace("-", " ")}s count` : null;
  return reason && html("span", { class: "verdict uncovered" }, html("b", {}, "not covered"), ": ", reason);
}

/** Words that are shown beside the violations, but are none. */
function asideGroups({ doubtful, emptyWord }) {
  return [
    doubtful && { error: "not confirmed", description: "as rounding may have decided it", findings: [doubtful] },
    emptyWord && { error: "not counted", description: "the empty word", findings: [emptyWord] },
  ].filter(Boolean);
}

function editsCard(near, counts) {
  const found = (edited, text) => [html("code", {}, edited), " ", copyButton("Copy the edited word", () => text)];
  const row = ({ original, network, edited, editedText, edits }) =>
    [html("code", {}, original), verb(network), edited ? found(edited, editedText) : "none found", edits?.join(", ") ?? ""];
  return card("Near your words", `${counts} These are the fewest edits that were found to make each word go wrong. Positions count from 0.`,
    records(["your word", "the network", "goes wrong on", "edits"], near.map(row)));
}

function scopeTile({ only, within }) {
  return (only || within !== null) && tile("Counted", only ? `${only.replace("-", " ")}s` : "all mistakes", within === null ? "on all words" : ["within ", html("code", {}, within)]);
}
