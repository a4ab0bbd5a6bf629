// The rules, and a row of values to try on them.

function rulesCard({ rules, features: listed, targets, isOrdered }, colourOfConclusion) {
  const features = new Map(listed.map((feature) => [feature.name, surveyed(feature, rules)]));
  const mostSupport = largest(rules.map((rule) => rule.support));
  const conclusion = (values) => conclusionChips(targets, values, colourOfConclusion);
  const opening = (rule, index) => {
    if (isOrdered && index > 0) return rule.if.length ? "else if" : "otherwise";
    return rule.if.length ? "if" : "always";
  };
  const row = (rule, index) =>
    html("li", { class: "rule" },
      html("span", { class: "opening" }, html("b", {}, index + 1), opening(rule, index)),
      html("div", { class: "conditions" },
        [...Map.groupBy(rule.if, (it) => it.feature)].map(([name, conditions]) => conditionFigure(features.get(name), conditions))),
      html("div", { class: "outcome" },
        conclusion(rule.then),
        meter(rule.support / mostSupport || 0, counted(rule.support, "row")),
        html("span", { class: "caption" }, `precision ${percent(rule.precision)}`)));
  const rows = rules.map(row);

  const outcome = html("output", {});
  const decide = (values) => {
    const matching = [...rules.keys()].filter((index) => rules[index].if.every((it) => holds(it, values.get(it.feature))));
    const chosen = isOrdered ? matching.slice(0, 1) : matching;
    rows.forEach((element, index) => element.classList.toggle("chosen", chosen.includes(index)));
    const line = (index) => html("p", {}, `Rule ${index + 1} ${isOrdered ? "decides" : "matches"} `, conclusion(rules[index].then));
    fill(outcome, chosen.length ? chosen.map(line) : html("p", {}, "No rule applies."));
  };

  return html("section", { class: "card explorer", "aria-label": "The rules" },
    html("div", { class: "board" },
      html("div", { class: "heading" },
        html("h2", {}, "Rules"),
        html("p", { class: "caption" }, isOrdered
          ? "The first rule that matches decides. Each range is lit on the values of its column."
          : "Where several rules match, the paper's inference chooses among them.")),
      html("ol", {}, rows)),
    html("div", { class: "side" }, html("div", {}, html("section", {}, html("h2", {}, "Try a row"), outcome, rowForm(features, decide)))));
}

/** A field for each feature. An empty one is a missing value, which passes no test. */
function rowForm(features, onChange) {
  const fields = new Map([...features].map(([name, { isText, texts, example }]) => [name, isText
    ? html("select", {}, texts.map((text) => html("option", { value: text }, text)))
    : html("input", { type: "number", step: "any", value: example })]));
  const read = () => onChange(new Map([...fields].map(([name, field]) => [name, field.valueAsNumber ?? field.value])));
  read();
  return html("div", { class: "row-form", oninput: read }, [...fields].map(([name, field]) => html("label", {}, html("span", {}, name), field)));
}

function conclusionChips(targets, values, colourOfConclusion) {
  const colour = colourOfConclusion(values);
  return html("span", { class: "conclusion" }, targets.map((target, at) => chip(colour, `${target} = `, html("b", {}, values[at]))));
}
