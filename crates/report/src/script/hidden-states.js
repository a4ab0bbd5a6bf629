// The network's hidden states in two dimensions, coloured by what the automaton makes of each word.

// On a phone it is smaller, so that its labels need not shrink.
const MAP = { ...(matchMedia("(max-width: 620px)").matches ? { width: 340, height: 300 } : { width: 620, height: 400 }), margin: 22, mostLabels: 24 };

function hiddenStatesCard(explorer, { trails, dimensions, variance }) {
  let places;
  const [cloud, labels, path] = [svg("g", { class: "cloud" }), svg("g", {}), svg("g", { class: "trail" })];

  const counters = explorer.result.kind === "counter" ? explorer.result.panels[0].initial : [];
  const choice = html("select", { "aria-label": "The counter that gives the colours", onchange: () => places && drawCloud() },
    counters.map((_, counter) => html("option", {}, `c${counter + 1}`)));

  const drawCloud = () => {
    const dots = dotsOf(explorer, trails, places, choice.selectedIndex);
    const dot = ({ x, y, colour, name, symbols }) =>
      svg("circle", { cx: x, cy: y, r: 3.2, style: `fill:${colour}`, onclick: () => explorer.trace(symbols) },
        svg("title", {}, `${name} after “${explorer.spelling.join(symbols)}”`));
    // Random words crowd the sink, and would hide the states that matter.
    const isFaint = ({ step }) => !step.weights && explorer.stage.isLeftOut(step.frame);
    fill(cloud, dots.toSorted((a, b) => isFaint(b) - isFaint(a)).map(dot));
    fill(labels, explorer.view.panels && clusterLabels(dots));
  };
  const drawTrail = () => {
    const prefix = (length) => places.get(JSON.stringify(explorer.symbols.slice(0, length)));
    const end = prefix(explorer.position);
    const points = end && Array.from({ length: explorer.position + 1 }, (_, length) => prefix(length));
    fill(path, end && [
      svg("polyline", { points: points.map(({ x, y }) => `${x},${y}`).join(" ") }),
      svg("circle", { cx: end.x, cy: end.y, r: 7 }),
    ]);
  };
  const map = svg("svg", { class: "chart map", tabindex: 0, viewBox: `0 0 ${MAP.width} ${MAP.height}`, role: "img", "aria-label": "Scatter plot of hidden states" }, cloud, path, labels);
  whenSeen(map, () => {
    places = placesOfPrefixes(trails);
    explorer.on("view", drawCloud);
    explorer.on("position", drawTrail);
    drawCloud();
    drawTrail();
  });

  const colouring = explorer.result.panels && counters.length === 0 ? `the ${explorer.role}'s state`
    : `its ${counters.length > 0 ? "count" : "weight"}, from orange (least) to blue`;
  return card("Hidden states",
    `The network after each prefix of ${counted(trails.length, "word")}, coloured by ${colouring}. The two principal axes of its ` +
      `${grouped(dimensions)} dimensions hold ${Math.round(100 * (variance[0] + variance[1]))}% of the variance, with large values damped. Click a point to trace its word.`,
    counters.length > 1 && choice, map);
}

/** The place on the map of each distinct prefix. */
function placesOfPrefixes(trails) {
  const scale = (axis, size) => {
    const values = trails.flatMap(({ points }) => points.map((point) => point[axis]));
    const [least, most] = [smallest(values), largest(values)];
    return (value) => MAP.margin + (size - 2 * MAP.margin) * (most > least ? (value - least) / (most - least) : 0.5);
  };
  const [across, down] = [scale(0, MAP.width), scale(1, MAP.height)];
  return new Map(trails.flatMap(({ symbols, points }) =>
    points.map(([x, y], length) => [JSON.stringify(symbols.slice(0, length)), { x: across(x), y: down(y) }])));
}

function dotsOf({ machine, spelling, stage }, trails, places, counter) {
  const dots = new Map();
  for (const trail of trails) {
    run(machine, spelling.known(trail.symbols)).forEach((step, length) => {
      const symbols = trail.symbols.slice(0, length);
      const key = JSON.stringify(symbols);
      dots.set(key, { ...places.get(key), symbols, step });
    });
  }
  const byOutput = [...dots.values()].sort((a, b) => a.step.output - b.step.output);
  const countOf = ({ step: { frame } }) => (stage.isLeftOut(frame) ? undefined : frame.counts?.[counter]);
  const counts = [...new Set(byOutput.map(countOf))].filter((count) => count !== undefined).sort((a, b) => a - b);
  const blend = (share) => `color-mix(in oklab, var(--positive) ${100 * share}%, var(--negative))`;
  return byOutput.map((dot, rank) => {
    const { frame, weights, output } = dot.step;
    const count = countOf(dot);
    if (weights) return { ...dot, name: rounded(output), colour: blend(rank / dots.size) };
    if (count !== undefined) return { ...dot, name: `c${counter + 1} = ${count}`, colour: blend(counts.indexOf(count) / (counts.length - 1 || 1)) };
    return { ...dot, name: frame ? stage.name(frame) : "no state", colour: stage.colour(frame) };
  });
}

/** The names of the commonest states, each at the dot nearest to the middle of its own. */
function clusterLabels(dots) {
  const clusters = [...Map.groupBy(dots, (dot) => dot.name).values()].sort((a, b) => b.length - a.length);
  const placed = [];
  for (const cluster of clusters.slice(0, MAP.mostLabels)) {
    const [x, y] = ["x", "y"].map((axis) => cluster.reduce((sum, dot) => sum + dot[axis], 0) / cluster.length);
    const distance = (dot) => Math.hypot(dot.x - x, dot.y - y);
    const middle = cluster.reduce((best, dot) => (distance(dot) < distance(best) ? dot : best));
    const overlaps = (other) => Math.abs(other.x - middle.x) < 4 * (other.name + middle.name).length && Math.abs(other.y - middle.y) < 14;
    if (!placed.some(overlaps)) placed.push(middle);
  }
  return placed.map(({ x, y, name }) => svg("text", { class: "cluster", x, y: y - 8 }, name));
}
