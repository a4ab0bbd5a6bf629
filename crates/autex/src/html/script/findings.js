// Exceptions or violations. Each is a button that shows its path.

function findingsList(explorer, { title, caption, groups }) {
  const buttons = new Map();
  const item = (finding) => {
    const button = html("button", { class: "finding", onclick: () => explorer.traceOnResult(finding.word.symbols) },
      html("code", {}, finding.word.short),
      html("span", { class: "caption" }, `network ${verb(finding.network)}, ${explorer.role} ${verb(finding.ours)}`));
    buttons.set(finding, button);
    return html("li", {}, button);
  };
  const group = ({ error, description, findings }) => [
    error && html("h3", {}, html("b", {}, error), ` ${description}`),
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
