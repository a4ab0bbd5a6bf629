// A WFA on one symbol. All symbols at once have too many weights to be read in the room there is.

const SYMBOL_PICTURE_NOTE = "The arrows are the largest weights of the last symbol read, and a state shows its final weight. The matrices below have the rest.";
const RING = { radius: 23, margin: 64, pitch: 62, arrowsForAState: 2, faint: 0.02 };

/**
 * The states lie on an ellipse that fills `room`. If not all fit, the heaviest of the last two `steps`
 * come first. An arrow whose label finds no free place is left out.
 */
function symbolPicture({ matrices, states, final }, spelling, name, steps, [width, height]) {
  const symbol = spelling.numbers.get(name) ?? 0;
  const cells = matrices[symbol].map((weight, at) => ({ weight, from: at % states, to: Math.floor(at / states) }));
  cells.sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
  const [across, down] = [Math.min(width, 1.7 * height), height].map((size) => size / 2 - RING.margin);
  const capacity = Math.max(2, Math.floor((2 * Math.PI * Math.min(across, down)) / RING.pitch));
  const heaviest = ({ weights }) => [...weights.keys()].sort((a, b) => Math.abs(weights[b]) - Math.abs(weights[a])).slice(0, 2);
  const shown = [...new Set([...steps.slice(-2).flatMap(heaviest), ...cells.flatMap(({ from, to }) => [from, to])])].slice(0, capacity).sort((a, b) => a - b);
  const places = new Map(shown.map((state, at) => {
    const angle = Math.PI * (1 + (2 * at + 1) / shown.length);
    return [state, { x: width / 2 + across * Math.cos(angle), y: height / 2 + down * Math.sin(angle), angle }];
  }));

  const taken = [...places.values()].map(({ x, y }) => ({ x, y, reach: [RING.radius, RING.radius] }));
  const arrow = ({ weight, from, to }) => {
    const text = brief(weight);
    const { path, tip, behind, spots } = from === to ? loopAt(places.get(from)) : arcBetween(places.get(from), places.get(to));
    const reach = [3.7 * text.length + 3, 8];
    const isClear = (spot, other) => Math.abs(spot.x - other.x) > reach[0] + other.reach[0] || Math.abs(spot.y - other.y) > reach[1] + other.reach[1];
    const spot = spots.find((it) => it.x > reach[0] && it.x < width - reach[0] && taken.every((other) => isClear(it, other)));
    if (!spot) return [];
    taken.push({ ...spot, reach });
    const turn = (Math.atan2(behind.y - tip.y, behind.x - tip.x) * 180) / Math.PI;
    return [[
      svg("g", { class: "edge" }, svg("path", { d: path }), svg("polygon", { points: "0,0 9,4 9,-4", transform: `translate(${tip.x},${tip.y}) rotate(${turn})` })),
      svg("g", { class: "edge", "data-from": from, "data-to": to },
        svg("rect", { x: spot.x - reach[0], y: spot.y - reach[1], width: 2 * reach[0], height: 2 * reach[1], rx: 5 }),
        svg("text", { x: spot.x, y: spot.y + 4 }, text)),
    ]];
  };
  const strong = cells.filter(({ weight, from, to }) => Math.abs(weight) > RING.faint * Math.abs(cells[0].weight) && places.has(from) && places.has(to));
  const arrows = strong.slice(0, RING.arrowsForAState * shown.length).flatMap(arrow);
  const node = ([state, { x, y }]) =>
    svg("g", { class: "state", "data-state": state },
      svg("circle", { class: "disc", cx: x, cy: y, r: RING.radius }),
      svg("circle", { class: "tint", cx: x, cy: y, r: RING.radius - 0.7 }),
      svg("text", { class: "name", x, y: y - 5 }, `s${state}`),
      svg("text", { class: "name", x, y: y + 9 }, brief(final[state])));
  const title = `On ${visible(spelling.names[symbol])}${shown.length < states ? `, ${shown.length} of ${states} states` : ""}`;
  return svg("svg", { class: "autex", width, height, role: "img", "aria-label": title },
    svg("text", { class: "title", x: 16, y: 22 }, title),
    svg("g", { "data-panel": 0 }, arrows.map(([line]) => line), arrows.map(([, label]) => label), [...places].map(node)));
}

/** In at most seven characters. */
function brief(weight) {
  return rounded(weight, 2).length > 6 ? weight.toExponential(0) : rounded(weight, 2);
}

/** The point at `distance` from `place`, in the direction of `angle`. */
function offFrom({ x, y }, angle, distance) {
  return { x: x + distance * Math.cos(angle), y: y + distance * Math.sin(angle) };
}

function loopAt(place) {
  const [start, tip] = [-0.4, 0.4].map((turn) => offFrom(place, place.angle + turn, RING.radius));
  const [ahead, behind] = [-0.45, 0.45].map((turn) => offFrom(place, place.angle + turn, RING.radius + 36));
  const spots = [0, -0.7, 0.7, -1.2, 1.2].map((turn) => offFrom(place, place.angle + turn, RING.radius + 29));
  return { path: `M${start.x},${start.y} C${ahead.x},${ahead.y} ${behind.x},${behind.y} ${tip.x},${tip.y}`, tip, behind, spots };
}

/** It bows to its left, so that the way back keeps clear of it. */
function arcBetween(from, to) {
  const bearing = (a, b) => Math.atan2(b.y - a.y, b.x - a.x);
  const behind = offFrom({ x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 }, bearing(from, to) - Math.PI / 2, 26);
  const [start, tip] = [from, to].map((end) => offFrom(end, bearing(end, behind), RING.radius));
  const along = (t, axis) => (1 - t) ** 2 * start[axis] + 2 * t * (1 - t) * behind[axis] + t ** 2 * tip[axis];
  const spots = [0.5, 0.35, 0.65, 0.22, 0.78].map((t) => ({ x: along(t, "x"), y: along(t, "y") }));
  return { path: `M${start.x},${start.y} Q${behind.x},${behind.y} ${tip.x},${tip.y}`, tip, behind, spots };
}
