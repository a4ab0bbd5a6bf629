// Line charts, each with its numbers in a table below it.

const PLOT = { width: 360, height: 230, left: 48, right: 348, top: 12, bottom: 190 };

/**
 * `points` are [x, y], in order of x. An axis has a `title`, a `format` for its values, values that
 * it `includes`, and `isWhole`. The point at `markedX` stands out. Each point may have one of
 * `intervals`, and `numbers` may take the place of the plain table.
 */
function lineChart({ points, x, y, markedX, intervals = [], numbers }) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const isLogarithmic = xs[0] >= 1 && xs.at(-1) > 100 * xs[0];
  const across = isLogarithmic ? logarithmicScale(xs, PLOT.left, PLOT.right) : linearScale([...xs, ...(x.includes ?? [])], PLOT.left, PLOT.right, x.isWhole);
  const up = linearScale([...ys, ...intervals.flat(), ...y.includes], PLOT.bottom, PLOT.top, y.isWhole);
  const line = points.map(([a, b]) => `${across.at(a)},${up.at(b)}`).join(" ");
  const dot = ([a, b]) =>
    svg("circle", { class: a === markedX ? "dot marked" : "dot", cx: across.at(a), cy: up.at(b), r: a === markedX ? 5.5 : points.length > 40 ? 1.5 : 3 },
      svg("title", {}, `${x.title}: ${x.format(a)}, ${y.title}: ${y.format(b)}`));
  return [
    svg("svg", { class: "chart", viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": `${y.title} by ${x.title}` },
      up.ticks.map((tick) => [
        svg("line", { class: "grid", x1: PLOT.left, x2: PLOT.right, y1: up.at(tick), y2: up.at(tick) }),
        svg("text", { x: PLOT.left - 8, y: up.at(tick) + 4, "text-anchor": "end" }, y.format(tick)),
      ]),
      across.ticks.map((tick) => svg("text", { x: across.at(tick), y: PLOT.bottom + 18, "text-anchor": "middle" }, x.format(tick))),
      svg("text", { x: (PLOT.left + PLOT.right) / 2, y: PLOT.height - 4, "text-anchor": "middle" }, x.title),
      svg("polygon", { class: "area", points: `${across.at(xs[0])},${PLOT.bottom} ${line} ${across.at(xs.at(-1))},${PLOT.bottom}` }),
      svg("polyline", { class: "line", points: line }),
      intervals.map(([low, high], at) => svg("line", { class: "interval", x1: across.at(xs[at]), x2: across.at(xs[at]), y1: up.at(low), y2: up.at(high) })),
      points.map(dot)),
    html("details", {},
      html("summary", {}, "Numbers"),
      html("div", { class: "scrolling", tabindex: 0 }, numbers ?? table([x.title, y.title], points.map(([a, b]) => [x.format(a), y.format(b)])))),
  ];
}

/** From `start` to `end` on the screen, with round ticks around `values`. */
function linearScale(values, start, end, isWhole) {
  const [least, most] = [smallest(values), largest(values)];
  const rough = (most - least || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(power * [1, 2, 5, 10].find((it) => power * it >= rough * (1 - 1e-9)), isWhole ? 1 : 0);
  const first = Math.floor(least / step + 1e-9);
  const count = Math.max(1, Math.ceil(most / step - 1e-9) - first);
  return {
    ticks: Array.from({ length: count + 1 }, (_, index) => (first + index) * step),
    at: (value) => start + ((value / step - first) / count) * (end - start),
  };
}

function logarithmicScale(values, start, end) {
  const exponents = linearScale(values.map(Math.log10), start, end, true);
  return { ticks: exponents.ticks.map((it) => 10 ** it), at: (value) => exponents.at(Math.log10(value)) };
}
