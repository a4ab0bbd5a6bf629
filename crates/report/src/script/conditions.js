// What a rule asks of one feature: as a test, in words, and as a range over the feature's values.

function holds(condition, value) {
  if (condition.one_of) return condition.one_of.includes(value);
  if (condition.outside) return value < condition.outside[0] || value >= condition.outside[1];
  if ("at_least" in condition) return value >= condition.at_least;
  return "below" in condition ? value < condition.below : value <= condition.at_most;
}

function boundOf(condition) {
  return condition.at_least ?? condition.below ?? condition.at_most;
}

const twoDigits = (number) => String(number).padStart(2, "0");
const ticksFrom = (value, perWhole) => Math.ceil(value * perWhole - 1e-6);
const partsOf = (text) => text.split(/[:-]/).map((part) => Number.parseInt(part, 10));

/** How each kind of number is typed and written. A time of day is in hours, and a month in years. */
const NOTATIONS = {
  time_of_day: {
    type: "time",
    example: "a time such as 07:30",
    write: (hours) => `${twoDigits(Math.floor(ticksFrom(hours, 60) / 60))}:${twoDigits(ticksFrom(hours, 60) % 60)}`,
    read: (text) => (60 * partsOf(text)[0] + partsOf(text)[1]) / 60,
  },
  month: {
    type: "month",
    example: "a month such as 2024-03",
    write: (years) => `${Math.floor(ticksFrom(years, 12) / 12)}-${twoDigits((ticksFrom(years, 12) % 12) + 1)}`,
    read: (text) => (12 * partsOf(text)[0] + partsOf(text)[1] - 1) / 12,
  },
  // A field of the type `number` would drop what it cannot read without a word.
  number: {
    type: "text",
    example: "a number such as 12.5",
    write: String,
    read: (text) => (/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text) : NaN),
  },
};

/** A feature with the span of its axis, or its texts, and a value to start from. */
function surveyed(feature, rules) {
  const conditions = rules.flatMap((rule) => rule.if).filter((it) => it.feature === feature.name);
  if (feature.isText) {
    const texts = [...new Set([...(feature.known ?? []), ...(feature.categories ?? []), ...conditions.flatMap((it) => it.one_of)])];
    return { ...feature, texts, example: texts[0] };
  }
  const bounds = conditions.flatMap((it) => it.outside ?? boundOf(it));
  const notation = NOTATIONS[feature.kind] ?? NOTATIONS.number;
  const margin = (largest(bounds) - smallest(bounds)) / 4 || Math.abs(bounds[0]) || 1;
  return { ...feature, notation, least: smallest(bounds) - margin, most: largest(bounds) + margin, example: bounds[0], ...feature.histogram };
}

function conditionFigure(feature, conditions) {
  const name = html("b", {}, feature.name);
  if (feature.isText) {
    const texts = feature.texts.filter((text) => conditions.every((it) => holds(it, text)));
    return html("div", { class: "condition" },
      html("span", {}, name, texts.length > 1 ? " is one of" : " is"),
      html("span", { class: "texts" }, texts.map((text) => chip("var(--accent)", text))));
  }
  const { write } = feature.notation;
  const outside = conditions.find((it) => it.outside)?.outside;
  if (outside) {
    return html("div", { class: "condition" },
      html("span", {}, name, ` is from\u00a0${write(outside[1])} until\u00a0${write(outside[0])}`),
      rangeFigure(feature, [[-Infinity, outside[0]], [outside[1], Infinity]]));
  }
  const lower = conditions.find((it) => "at_least" in it);
  const upper = conditions.find((it) => !("at_least" in it));
  const ceiling = upper && ` ${"below" in upper ? "<" : "≤"}\u00a0${write(boundOf(upper))}`;
  const words = upper ? [lower && `${write(lower.at_least)}\u00a0≤ `, name, ceiling] : [name, ` ≥\u00a0${write(lower.at_least)}`];
  return html("div", { class: "condition" },
    html("span", {}, words),
    rangeFigure(feature, [[lower?.at_least ?? -Infinity, upper ? boundOf(upper) : Infinity]]));
}

/** The feature's histogram, or else a plain bar, lit in each of `ranges`. */
function rangeFigure({ least, most, counts, histogram, notation }, ranges) {
  const share = (value) => 100 * Math.max(0, Math.min(1, (value - least) / (most - least || 1)));
  const tallest = counts && largest(counts);
  const heights = counts?.map((count) => 2 + 22 * Math.sqrt(count / tallest)) ?? [6];
  const outline = `M0,24${heights.map((height) => `V${24 - height}h${100 / heights.length}`).join("")}V24z`;
  const stretched = { preserveAspectRatio: "none", "aria-hidden": true };
  const lit = ([low, high]) => {
    const [left, width] = [Math.min(share(low), 99), Math.max(share(high) - share(low), 1)];
    return svg("svg", { class: "lit", x: left, width, viewBox: `${left} 0 ${width} 24`, ...stretched }, svg("path", { d: outline }));
  };
  const end = (value) => html("span", {}, notation === NOTATIONS.number ? rounded(value) : notation.write(value));
  return [
    svg("svg", { class: "range", viewBox: "0 0 100 24", ...stretched }, svg("path", { d: outline }), ranges.map(lit)),
    histogram && html("span", { class: "ends" }, end(least), end(most)),
  ];
}
