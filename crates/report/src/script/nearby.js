// The states around the current one, for an automaton that is too large or too dense to read whole.

const NEARBY = { widest: 880, row: 48, pitch: 140, radius: 21, mostBefore: 3, mostExits: 10, longestLabel: 14 };

/** The last steps of the word in a row, and the ways on from there fanned out to their right. */
function nearbyPicture(explorer, room) {
  const { stage, spelling, steps, symbols, position } = explorer;
  const exits = explorer.exits.slice(0, NEARBY.mostExits);
  const height = Math.max(5, Math.min(spelling.names.length, NEARBY.mostExits)) * NEARBY.row + 64;
  const width = Math.min(room, NEARBY.widest);
  const [before, pitch] = width < NEARBY.widest * 0.6 ? [1, 0.24 * width] : [NEARBY.mostBefore, (NEARBY.pitch * width) / NEARBY.widest];
  const first = Math.max(0, position - before);
  const middle = height / 2 - 12;
  const onRow = (at) => ({ x: 56 + (at - position + before) * pitch, y: middle });
  const onFan = (at) => ({ x: 0.86 * width, y: middle + (at - (exits.length - 1) / 2) * NEARBY.row });
  const read = Array.from({ length: position - first + 1 }, (_, at) => first + at);
  const readNext = (symbol) => explorer.trace([...symbols.slice(0, position), spelling.names[symbol]]);
  const unseen = explorer.exits.length - exits.length;

  return svg("svg", { class: "autex", width, height, role: "img", "aria-label": "The states nearby" },
    nearbyArrow({ x: onRow(first).x - 74, y: middle }, onRow(first), first > 0 ? ["…"] : [], "on-path"),
    read.slice(1).map((at) => nearbyArrow(onRow(at - 1), onRow(at), [symbols[at - 1]], "on-path")),
    exits.map((exit, at) => nearbyArrow(onRow(position), onFan(at), exit.symbols.map((it) => spelling.names[it]), "")),
    read.map((at) => nearbyState(stage, steps[at], onRow(at), at === position ? "on-path current" : "on-path", () => explorer.moveTo(at))),
    exits.map((exit, at) => nearbyState(stage, exit.step, onFan(at), "", () => readNext(exit.symbols[0]))),
    unseen > 0 && svg("text", { x: onFan(0).x - 90, y: height - 40 }, `and ${grouped(unseen)} more`));
}

function nearbyArrow(from, to, names, mark) {
  const [start, tip] = [from.x + NEARBY.radius, to.x - NEARBY.radius];
  // A fanned arrow runs level for its last half, which keeps the labels apart.
  const level = from.y === to.y && tip - start < NEARBY.pitch ? start : (start + tip) / 2;
  const [bend, middle] = [(start + level) / 2, (level + tip - 8) / 2];
  const listed = [...names.map(visible).join(" ")];
  const longest = Math.max(2, Math.min(NEARBY.longestLabel, Math.floor((tip - level) / 8)));
  const label = listed.length > longest ? [...listed.slice(0, longest - 1), "…"] : listed;
  return svg("g", { class: `edge ${mark}` },
    svg("path", { d: `M${start},${from.y} C${bend},${from.y} ${bend},${to.y} ${level},${to.y} H${tip - 8}` }),
    svg("polygon", { points: `${tip},${to.y} ${tip - 9},${to.y - 4} ${tip - 9},${to.y + 4}` }),
    svg("text", { x: middle, y: to.y - 7 }, label.join("")));
}

function nearbyState(stage, { frame, output }, { x, y }, mark, onclick) {
  const circle = (name, r, style) => svg("circle", { class: name, cx: x, cy: y, r, style });
  const name = frame ? stage.shortName(frame) : "–";
  return svg("g", { class: `state ${mark}`, onclick },
    circle("disc", NEARBY.radius),
    circle("tint", NEARBY.radius - 0.7, `fill:${stage.colour(frame)}`),
    output === true && circle("ring", NEARBY.radius - 3.5),
    svg("text", { x, y: y + 4 }, name),
    typeof output === "string" && svg("text", { class: "name class", x: x + NEARBY.radius + 4, y: y + 17 }, [...visible(output)].slice(0, 12).join("")));
}
