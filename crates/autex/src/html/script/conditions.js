// What a rule asks of one feature: as a test, in words, and as a range over the feature's values.

function holds(condition, value) {
  if (condition.one_of) return condition.one_of.includes(value);
  if ("at_least" in condition) return value >= condition.at_least;
  return "below" in condition ? value < condition.below : value <= condition.at_most;
}

function boundOf(condition) {
  return condition.at_least ?? condition.below ?? condition.at_most;
}

/** A feature with the span of its axis, or its texts, and a value to start from. */
function surveyed(feature, rules) {
  const conditions = rules.flatMap((rule) => rule.if).filter((it) => it.feature === feature.name);
  if (feature.isText) {
    const texts = [...new Set([...(feature.categories ?? []), ...conditions.flatMap((it) => it.one_of)])];
    return { ...feature, texts, example: texts[0] };
  }
  const bounds = conditions.map(boundOf);
  const margin = (largest(bounds) - smallest(bounds)) / 4 || Math.abs(bounds[0]) || 1;
  return { ...feature, least: smallest(bounds) - margin, most: largest(bounds) + margin, example: bounds[0], ...feature.histogram };
}

function conditionFigure(feature, conditions) {
  const name = html("b", {}, feature.name);
  if (feature.isText) {
    const texts = feature.texts.filter((text) => conditions.every((it) => holds(it, text)));
    return html("div", { class: "condition" },
      html("span", {}, name, texts.length > 1 ? " is one of" : " is"),
      html("span", { class: "texts" }, texts.map((text) => chip("var(--accent)", text))));
  }
  const lower = conditions.find((it) => "at_least" in it);
  const upper = conditions.find((it) => !("at_least" in it));
  const ceiling = upper && ` ${"below" in upper ? "<" : "≤"}\u00a0${boundOf(upper)}`;
  const words = upper ? [lower && `${lower.at_least}\u00a0≤ `, name, ceiling] : [name, ` ≥\u00a0${lower.at_least}`];
  return html("div", { class: "condition" },
    html("span", {}, words),
    rangeFigure(feature, lower?.at_least ?? -Infinity, upper ? boundOf(upper) : Infinity));
}

/** The feature's histogram, or else a plain bar, lit from `low` to `high`. */
function rangeFigure({ least, most, counts, histogram }, low, high) {
  const share = (value) => 100 * Math.max(0, Math.min(1, (value - least) / (most - least || 1)));
  const tallest = counts && largest(counts);
  const heights = counts?.map((count) => 2 + 22 * Math.sqrt(count / tallest)) ?? [6];
  const outline = `M0,24${heights.map((height) => `V${24 - height}h${100 / heights.length}`).join("")}V24z`;
  const [left, width] = [Math.min(share(low), 99), Math.max(share(high) - share(low), 1)];
  const stretched = { preserveAspectRatio: "none", "aria-hidden": true };
  return [
    svg("svg", { class: "range", viewBox: "0 0 100 24", ...stretched },
      svg("path", { d: outline }),
      svg("svg", { class: "lit", x: left, width, viewBox: `${left} 0 ${width} 24`, ...stretched }, svg("path", { d: outline }))),
    histogram && html("span", { class: "ends" }, html("span", {}, rounded(least)), html("span", {}, rounded(most))),
  ];
}
