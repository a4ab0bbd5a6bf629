// The rules, and a row of values to try on them.

function rulesCard({ rules, features: listed, targets, quantities, inference }, colourOfConclusion, title, remark) {
  const isOrdered = !inference;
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
        html("span", { class: "caption" }, [
          quantities.length < targets.length && `precision ${percent(rule.precision)}`,
          ...(rule.errors ?? []).map((error) => `error ${rounded(error, 3)}`),
        ].filter(Boolean).join(", "))));
  const rows = rules.map(row);

  const outcome = html("output", {});
  const decide = (values) => {
    if (!values) {
      rows.forEach((element) => element.classList.remove("chosen"));
      return fill(outcome, html("p", {}, "No rule is tried until the row can be read."));
    }
    const matching = [...rules.keys()].filter((index) => rules[index].if.every((it) => holds(it, values.get(it.feature))));
    const lacking = [...features.values()].find((it) => it.required && Number.isNaN(values.get(it.name)));
    const chosen = lacking ? undefined : isOrdered ? matching[0] : inferred(inference, matching, values);
    rows.forEach((element, index) => element.classList.toggle("chosen", index === chosen));
    const among = !isOrdered && matching.length > 1 ? `, of the ${matching.length} that match` : "";
    fill(outcome, chosen === undefined
      ? html("p", {}, lacking ? `Without ${lacking.name}, the rules conclude nothing.` : "No rule applies.")
      : html("p", {}, `Rule ${chosen + 1} decides${among} `, conclusion(rules[chosen].then)));
  };

  return html("section", { class: "card explorer rules", "aria-label": title },
    html("div", { class: "board" },
      html("div", { class: "heading" },
        html("h2", {}, title),
        html("p", { class: "caption" }, remark, isOrdered
          ? "The first rule that matches decides. Each range is lit on the values of its column."
          : "Where several rules match, the paper's inference chooses among them.")),
      html("ol", {}, rows)),
    html("div", { class: "side" }, html("div", {}, html("section", {}, html("h2", {}, "Try a row"), outcome, rowForm(features, decide)))));
}

function measureOfRules({ quantities, targets }) {
  return quantities.length < targets.length ? "Fidelity" : "Variance explained";
}

/** The best rules without the columns that give a target away. */
function alternativeCard({ without, role, result }, colourOfConclusion) {
  const scores = result.unseen ?? result.seen;
  const choice = { cause: "An automation takes the rules above.", effect: "An automation takes these rules." }[role] ?? "";
  const balanced = result.quantities.length > 0 ? "" : `, balanced ${percent(scores.balanced_fidelity)}`;
  const remark = `${measureOfRules(result)} ${percent(scores.fidelity)}${balanced}. ${choice} `;
  return rulesCard(result, colourOfConclusion, `Rules without ${without.join(" and ")}`, remark);
}

/** The paper's Algorithm 2, as the library has it: the rule whose means correlate best with the row. */
function inferred({ features, weights, means, counts }, matching, values) {
  const CLOSE = 1e-4;
  const centred = (numbers) => {
    const weighed = numbers.map((number, at) => number * weights[at]);
    const mean = weighed.reduce((sum, number) => sum + number, 0) / weighed.length;
    return weighed.map((number) => number - mean);
  };
  const dot = (a, b) => a.reduce((sum, number, at) => sum + number * b[at], 0);
  const row = centred(features.map((name) => values.get(name)));
  const scores = matching.map((rule) => centred(means[rule])).map((it) => dot(it, row) / Math.sqrt(dot(it, it) * dot(row, row)) || 0);
  if (largest(scores) - smallest(scores) > CLOSE) return matching[scores.lastIndexOf(largest(scores))];
  const most = largest(matching.map((rule) => counts[rule]));
  return matching.find((rule) => counts[rule] === most);
}

/** A field for each feature. An empty one is a missing value. `onChange` gets no row if one cannot be read. */
function rowForm(features, onChange) {
  const fieldFor = ({ isText, texts, known, example, notation }) => isText
    ? html("select", {}, texts.map((text) => html("option", { value: text }, text)), !known && html("option", { value: "" }, "(another)"))
    : html("input", { type: notation.type, autocomplete: "off", value: notation.write(example) });
  const entries = [...features.values()].map((feature) => ({ feature, field: fieldFor(feature), remark: html("span", { role: "status" }) }));
  const readEntry = ({ feature: { name, notation }, field, remark }) => {
    if (!notation) return [name, field.value];
    const text = field.value.trim();
    const value = notation.read(text);
    const isBad = field.validity.badInput || (text !== "" && !Number.isFinite(value));
    const fault = text ? `“${text}” is not ${notation.example}.` : `This is not yet ${notation.example}.`;
    remark.textContent = isBad ? fault : text ? "" : "Empty: a missing value passes no test.";
    remark.className = isBad ? "fault" : "caption";
    field.setAttribute("aria-invalid", isBad);
    return !isBad && [name, value];
  };
  const read = () => {
    const values = entries.map(readEntry);
    onChange(values.every(Boolean) && new Map(values));
  };
  read();
  return html("div", { class: "row-form", oninput: read },
    entries.map(({ feature, field, remark }) => [html("label", {}, html("span", {}, feature.name), field), remark]));
}

function conclusionChips(targets, values, colourOfConclusion) {
  const colour = colourOfConclusion(values);
  return html("span", { class: "conclusion" }, targets.map((target, at) => chip(colour, `${target} = `, html("b", {}, values[at]))));
}
