// Why the word is rejected, and where the network first parts from the automaton.

const MOST_EXPECTED = 12;

function explanation(explorer) {
  const element = html("p", { class: "explanation caption", "aria-live": "polite" });
  explorer.on("word", () => {
    const { steps, symbols, finding, view } = explorer;
    const isRejected = !explorer.isRefused && steps.length > symbols.length && steps.at(-1).output === false;
    fill(element, isRejected && whyRejected(explorer), finding?.prefixes && view === explorer.result && departure(explorer));
  });
  return element;
}

function whyRejected(explorer) {
  const { machine, steps, symbols, stage } = explorer;
  const isHopeless = ({ frame, output, isBeforeCall }) =>
    frame ? machine.isSink(frame) || Boolean(frame.caller && machine.isSink(frame.caller)) : !output && !isBeforeCall;
  const expected = (origin) => {
    const exits = explorer.exitsFrom(origin).filter(({ step }) => !isHopeless(step));
    // A closer takes no edge. It is most often what is missing, so it comes first.
    const next = exits.sort((a, b) => Boolean(a.step.edge) - Boolean(b.step.edge)).flatMap((it) => it.symbols);
    const names = next.map((symbol) => explorer.spelling.names[symbol]);
    return ["Expected ", alternatives([...symbolRanges(names), origin.output === true && "the end of the word"]), ". "];
  };

  const counters = ({ frame }, isGood) => {
    const obstacle = ({ counter, sign }) => `c${counter + 1} is ${frame.counts[counter]} and not ${["negative", "0", "positive"][sign + 1]}`;
    const obstacles = machine.obstacles?.(frame, isGood) ?? [];
    return obstacles.length > 0 && `, as ${obstacles.map(obstacle).join(", and ")}`;
  };

  const lost = steps.findIndex(isHopeless);
  if (lost === 0) return "Rejected, as every word is. ";
  if (lost > 0) {
    const symbol = explorer.spelling.numbers.get(symbols[lost - 1]);
    const cause = counters(steps[lost - 1], (step) => !isHopeless(machine.next(step, symbol)));
    return ["Rejected at ", positionLink(explorer, lost), ": ", symbolCode(symbols[lost - 1]), " cannot come here", cause, ". ", expected(steps[lost - 1])];
  }
  const { frame } = steps.at(-1);
  const [call, closer] = (machine.panels?.[frame?.panel]?.brackets ?? []).map((symbol) => explorer.spelling.names[symbol]);
  const cause = call !== undefined ? [" before ", symbolCode(closer), " closes ", symbolCode(call)]
    : frame ? [" in ", stage.chip(frame), ", which does not accept it", counters(steps.at(-1), (step) => step.output)] : " too early";
  return ["Rejected: the word ends", cause, ". ", expected(steps.at(-1))];
}

function departure(explorer) {
  const { leavesAt } = explorer.finding;
  return [
    leavesAt > 0 && ["The network first differs at ", positionLink(explorer, leavesAt), ". "],
    "Its verdict on each prefix stands under the state.",
  ];
}

function positionLink(explorer, position) {
  return html("button", { class: "link", onclick: () => explorer.moveTo(position) }, `symbol ${grouped(position)}`);
}

function symbolCode(name) {
  return html("code", { class: "symbol" }, visible(name));
}

/** The symbols in their order, with runs of four or more letters or digits as `a-z`. */
function symbolRanges(names) {
  const runs = [];
  for (const name of names) {
    const last = runs.at(-1)?.at(-1);
    const follows = /^[\p{L}\p{N}]{2}$/u.test(last + name) && last.codePointAt(0) + 1 === name.codePointAt(0);
    if (follows) runs.at(-1).push(name);
    else runs.push([name]);
  }
  return runs.flatMap((run) => (run.length > 3 ? `${run[0]}-${run.at(-1)}` : run)).map(symbolCode);
}

/** `a, b or c` */
function alternatives(choices) {
  const all = choices.filter(Boolean);
  const shown = all.length > MOST_EXPECTED ? [...all.slice(0, MOST_EXPECTED - 1), "others"] : all;
  return shown.map((choice, at) => [at > 0 && (at < shown.length - 1 ? ", " : " or "), choice]);
}
