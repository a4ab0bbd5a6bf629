// How often a network is wrong, and a language model's wrong moves.

function intervalOf({ interval, is_exact }) {
  return is_exact ? "exact" : `${percent(interval[0])} to ${percent(interval[1])}`;
}

function errorTiles({ exactError, errorOnWords }) {
  return [
    exactError && tile("Error on all words", percent(exactError.error), `exactly: ${grouped(exactError.wrong)} of the ${counted(exactError.words, "word")} that count`),
    errorOnWords && tile("Error on your words", percent(errorOnWords.error), `${grouped(errorOnWords.wrong)} of ${grouped(errorOnWords.words)}; ${intervalOf(errorOnWords)}`),
  ];
}

function errorByLengthCard({ errorByLength, groups }) {
  if (errorByLength.length < 2) return false;
  const lengths = groups.flatMap((group) => group.findings).map(({ word }) => word.symbols.length);
  const shortest = lengths.length ? ` The shortest violation found has ${counted(smallest(lengths), "symbol")}.` : "";
  const isAcceptor = errorByLength.every((rate) => rate.classes.every(({ spec }) => typeof spec === "boolean"));
  const sides = isAcceptor ? [["false rejects", true], ["false accepts", false]] : [];
  const share = (found) => (found ? `${found.wrong} of ${found.words}` : "no words");
  const row = (rate) => [
    rate.min_length < rate.length ? `${grouped(rate.min_length)} to ${grouped(rate.length)}` : grouped(rate.length),
    grouped(rate.words), percent(rate.error), intervalOf(rate),
    ...sides.map(([, verdict]) => share(rate.classes.find(({ spec }) => spec === verdict))),
  ];
  const plot = whenSeen(html("div", { class: "plot" }), () => fill(plot, lineChart({
    points: errorByLength.map((rate) => [rate.length, rate.error]),
    intervals: errorByLength.map((rate) => rate.interval),
    x: { title: "length", format: grouped, isWhole: true },
    y: { title: "error", format: percent, includes: [0, 0.05] },
    numbers: table(["length", "words", "error", "95% interval", ...sides.map(([name]) => name)], errorByLength.map(row)),
  })));
  return card("Error by length", `The share of typical words, as many of each class as were found, on which the network is wrong, with its 95% interval.${shortest}`, plot);
}

function movesCard(explorer, moves) {
  const show = ({ symbols }) => {
    explorer.traceOnResult(symbols);
    explorer.stage.element.parentNode.scrollIntoView();
  };
  const row = ({ prefix, state, symbol, probability, error }) => [
    state, symbolCode(symbol), error.replace("wrongly ", ""), rounded(probability, 3),
    html("button", { class: "link", onclick: () => show(prefix) }, html("code", {}, prefix.short)),
  ];
  return moves.length > 0 && card("Wrong moves", "For each state and symbol, the shortest legal prefix after which the network was found to allow or forbid it wrongly.",
    records(["state", "symbol", "wrongly", "probability", "after"], moves.map(row)));
}

/** The violations of a specification that has no picture. `texts` are their words in full. */
function differencesCard({ groups, texts, doubtful, emptyWord }) {
  const unused = texts.values();
  const row = ({ word, network, ours, leavesAt }) => {
    const text = unused.next().value;
    const early = leavesAt && (leavesAt < word.symbols.length ? `after ${counted(leavesAt, "symbol")}` : "at its end");
    return [[html("code", {}, word.short), " ", text && copyButton("Copy the word", () => text)], verb(network), verb(ours), early];
  };
  const group = ({ error, description, findings, pattern }) => [
    html("h3", {}, html("b", {}, error), ` ${description}`),
    pattern && patternLine(pattern),
    records(["word", "the network", "the specification", "first differs"], findings.map(row)),
  ];
  const all = [...groups, ...asideGroups({ doubtful, emptyWord })];
  return all.length > 0 && card("Differences", "These are examples. Each violation is confirmed on both networks.", html("div", { class: "groups" }, all.map(group)));
}
