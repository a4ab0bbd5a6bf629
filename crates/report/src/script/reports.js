// What each kind of report is made of: a heading, a sentence that says what was found, tiles of
// figures, a main card, and further cards.

const REPORTS = {
  automaton(data) {
    const { noun, states, unit } = data.automaton;
    const explorer = new Explorer(data, "automaton", []);
    return {
      heading: `${noun} with ${counted(states, unit)}`,
      lead: [NATURES[data.automaton.kind], " Type a word to follow it through this one."],
      explorer,
      main: explorerCard(explorer, {}),
      cards: automatonCards(explorer, data),
    };
  },

  extraction(data) {
    const { result, automaton, hypotheses } = data;
    const { traces } = result.figures;
    const explorer = new Explorer(data, "automaton", result.exceptions, traces ? "label" : "network");
    const stepper = hypotheses.length > 0 && hypothesisStepper(explorer, hypotheses, result.growth.length);
    const list = result.exceptions.length > 0 && findingsList(explorer, {
      title: "Exceptions", caption: `Words on which the ${explorer.source} differs.`, groups: [{ findings: result.exceptions }],
    });
    return {
      heading: `${automaton.noun} with ${counted(automaton.states, automaton.unit)}`,
      lead: [result.caveat && [html("b", {}, result.caveat), " "], result.answer],
      tiles: [
        fidelityTiles(result),
        tile("Stopped", result.stop, result.reason),
        traces ? tile("Traces", grouped(traces), "were given") : tile("Words asked", grouped(result.queries), counted(result.steps, "network step")),
        tile("Time", duration(result.seconds), "without loading and writing"),
      ],
      explorer,
      main: explorerCard(explorer, { stepper, list }),
      cards: automatonCards(explorer, data),
      charts: extractionCharts(result, automaton),
    };
  },

  audit(data) {
    const { groups, moves, near, nearCounts } = data.result;
    const all = [...groups, ...asideGroups(data.result)];
    const explorer = new Explorer(data, "specification", all.flatMap((group) => group.findings));
    const caption = groups.length ? "These are examples. Each is confirmed on the network." : data.result.exactError ? "There is none." : "None was found, which proves nothing.";
    const size = tile("Specification", data.automaton.noun, `with ${counted(data.automaton.states, "state")}`);
    return {
      ...auditHeader(data.result, specificationName(data), size),
      explorer,
      main: [explorerCard(explorer, { list: findingsList(explorer, { title: "Violations", caption, groups: all }) }), movesCard(explorer, moves)],
      cards: [nearCounts && editsCard(near, nearCounts), errorByLengthCard(data.result), ...automatonCards(explorer, data)],
    };
  },

  comparison({ result, specification }) {
    return {
      ...auditHeader(result, specification ? html("code", { class: "specification" }, specification) : "the other network"),
      main: [result.nearCounts && editsCard(result.near, result.nearCounts), differencesCard(result)],
      cards: [errorByLengthCard(result)],
    };
  },

  edits({ result }) {
    const { verdict, near, nearCounts, stop, words, seconds } = result;
    const flipped = near.filter((it) => it.edited).length;
    return {
      heading: { violated: "A few edits flip the network's verdict", "none-found": "No edits found that flip a verdict", undecided: "No verdict: the audit could not try every word" }[verdict],
      lead: `For ${grouped(flipped)} of ${counted(near.length, "word")} tried, edits were found that change the network's verdict.`,
      tiles: [
        tile("Flipped", grouped(flipped), `of ${counted(near.length, "word")} tried`, { violated: "bad", "none-found": "good" }[verdict]),
        scopeTile(result),
        tile("Words checked", grouped(words), "made by editing yours"),
        tile("Time", duration(seconds), ending(stop)),
      ],
      main: editsCard(near, nearCounts),
    };
  },

  proof(data) {
    const { verdict, statement, regions, violation, verifiedLength, boundedLength, obstacle, overflow, isExtracted, only, within, notCovered, stop, seconds } = data.result;
    const groups = [...(violation ? [{ findings: [violation] }] : []), ...asideGroups(data.result)];
    const explorer = new Explorer(data, "specification", groups.flatMap((it) => it.findings));
    const list = groups.length > 0 && findingsList(explorer, {
      title: violation ? "Counterexample" : "Set apart", caption: violation ? "It is confirmed on the network." : "The verdict does not rest on these.", groups,
    });
    return {
      heading: { proved: `Proved for ${within === null ? "" : "matching "}words of every length${only ? `: no ${only.replace("-", " ")}` : ""}`, refuted: "The network breaks its specification", undecided: "Neither proved nor refuted" }[verdict],
      lead: [
        `${statement}. `,
        !isExtracted && ["The specification is ", specificationName(data), ". "],
        violation && example(violation),
        overflow && ["No proof can exist: after ", html("code", {}, overflow), " a hidden value passes 10³⁰, close to where 32-bit numbers overflow."],
      ],
      tiles: [
        tile("Verdict", verdict, regions ? `by ${counted(regions, "region")}, with 32-bit rounding` : violation ? "by a counterexample" : "with no certificate", { refuted: "bad", proved: "good" }[verdict]),
        tile("Specification", data.automaton.noun, `with ${counted(data.automaton.states, "state")}`),
        scopeTile(data.result),
        verdict === "undecided" && tile("Verified length", grouped(verifiedLength), `on this machine; ${grouped(boundedLength)} under any rounding`),
        obstacle && tile("Resisted", obstacle[1], `in the state after ${obstacle[0]}`),
        tile("Time", duration(seconds), verdict === "undecided" ? ending(stop) : "until the verdict"),
      ],
      explorer,
      main: explorerCard(explorer, { list }),
      cards: [
        verdict === "proved" && card("Not covered", "The proof says nothing of these.", html("ul", { class: "gaps" }, notCovered.map((gap) => html("li", {}, gap)))),
        ...automatonCards(explorer, data),
      ],
    };
  },

  rules({ result }) {
    const { rules, targets, quantities, seen, unseen, isRefitted, wasStopped, alternative } = result;
    const scores = unseen ?? seen;
    const measured = `${counted(scores.rows, "row")} ${unseen ? "held out" : "seen"}`;
    const rows = `on ${measured}`;
    const conclusions = [...new Set([...[...rules, ...(alternative?.result.rules ?? [])].map((it) => it.then), ...scores.conclusions.map((it) => it.conclusion)].map((it) => JSON.stringify(it)))];
    const colour = (values) => colourOf(conclusions.indexOf(JSON.stringify(values)));
    const scored = (it) => [conclusionChips(targets, it.conclusion, colour), grouped(it.rows), meter(it.fidelity, percent(it.fidelity))];
    const measure = measureOfRules(result);
    const subject = isRefitted ? "Rules made the same way" : "These rules";
    return {
      heading: `${counted(rules.length, "rule")} for ${targets.join(", ")}`,
      lead: quantities.length < targets.length
        ? `${subject} reach the model's conclusion for ${percent(scores.fidelity)} of ${measured}.`
        : `${subject} explain ${percent(scores.fidelity)} of the variance in ${measured}.`,
      tiles: [
        (scores.quantities ?? []).map((it) =>
          tile(`Error in ${it.target}`, rounded(it.error, 3), `a constant's is ${rounded(it.constant_error, 3)}`)),
        tile(measure, percent(scores.fidelity), rows + (isRefitted ? ", by rules made without them" : "")),
        !quantities.length && tile("Balanced fidelity", percent(scores.balanced_fidelity), "with each conclusion counted equally"),
        tile("Coverage", percent(scores.coverage), "of those rows get an answer"),
        scores.accuracy !== null && tile("Accuracy", percent(scores.accuracy), "against the right decisions"),
        unseen && tile(`${measure} when made`, percent(seen.fidelity), `on ${counted(seen.rows, "row")} seen`),
        wasStopped && tile("Stopped", "early", "these are the best rules so far"),
      ],
      main: [rulesCard(result, colour, "Rules"), alternative && alternativeCard(alternative, colour)],
      cards: [scores.conclusions.length > 0 && card("Fidelity by conclusion", `How often the rules agree with each of the model's conclusions, ${rows}.`,
        table(["the model concludes", "rows", "fidelity"], scores.conclusions.map(scored)))],
    };
  },
};

function auditHeader(result, specification, specificationTile) {
  const { verdict, groups, moves, exactError, stop, words, longestWord, steps, seconds } = result;
  const violations = groups.flatMap((group) => group.findings);
  const shortest = violations.toSorted((a, b) => a.word.symbols.length - b.word.symbols.length)[0];
  const isClean = exactError?.wrong === 0;
  const found = exactError ? ` on ${grouped(exactError.wrong)} of the ${counted(exactError.words, "word")} that count. ` : ` on ${counted(violations.length, "word")} found, and perhaps on many more. `;
  const lead = shortest ? ["The network differs from ", specification, found, example(shortest)]
    : moves.length ? ["No whole word was found that breaks ", specification, ", but single moves do."]
    : isClean ? [`All ${counted(exactError.words, "word")} that count were tried, and on each the network agrees with `, specification, "."]
    : [`None of the ${counted(words, "word")} that were tried showed for certain that the network differs from `, specification, ". That is no proof."];
  return {
    heading: { violated: "The network breaks its specification", "none-found": isClean ? "There is no violation" : "No violation found", undecided: "No verdict: the audit could not finish its first round" }[verdict],
    lead,
    tiles: [
      tile("Violations", grouped(violations.length), violations.length ? `of ${counted(groups.length, "kind")}` : "were found", { violated: "bad", "none-found": "good" }[verdict]),
      moves.length > 0 && tile("Wrong moves", grouped(moves.length), "pairs of a state and a symbol", "bad"),
      errorTiles(result),
      specificationTile,
      scopeTile(result),
      tile("Words checked", grouped(words), `of up to ${counted(longestWord, "symbol")}, in ${counted(steps, "network step")}`),
      tile("Time", duration(seconds), ending(stop)),
    ],
  };
}

function specificationName({ specification, regex, automaton }) {
  const name = specification ?? regex;
  return name ? html("code", { class: "specification" }, name) : `a given ${automaton.noun} with ${counted(automaton.states, "state")}`;
}

function example({ word, network, ours }) {
  const short = [...word.short].length > 80 ? `${[...word.short].slice(0, 79).join("")}…` : word.short;
  return ["On ", html("code", {}, short), ` the network ${verb(network)}, and the specification ${verb(ours)}.`];
}

function fidelityTiles({ fidelity, measuredOn, figures }) {
  const { margin, compared, r_squared, loss_per_symbol, network_loss_per_symbol } = figures;
  if (fidelity === null) return tile("Classes", "1", "no word of a second class was found");
  if (figures.unigram_loss_per_symbol !== undefined) {
    const [rival, loss] = figures.bigram_loss_per_symbol === null ? ["unigram", figures.unigram_loss_per_symbol] : ["bigram", figures.bigram_loss_per_symbol];
    return [tile("Loss per symbol", rounded(loss_per_symbol), `nats; a ${rival}'s is ${rounded(loss)}`), tile("Ordinary traces", percent(fidelity), "of those held out have no negligible move")];
  }
  if (margin === undefined) return tile("Fidelity", percent(fidelity), `on ${measuredOn}`);
  return [
    loss_per_symbol === undefined
      ? tile("R²", r_squared === null ? "none" : rounded(r_squared), "the share of the outputs' variance that it explains")
      : tile("Loss per symbol", loss_per_symbol === null ? "infinite" : rounded(loss_per_symbol), `nats; the network's own is ${rounded(network_loss_per_symbol ?? Infinity)}`),
    tile("Fidelity", percent(fidelity), `of ${compared} are within ${margin} of the network's`),
  ];
}

function automatonCards(explorer, { result, automaton, regex, alphabet, model, hidden }) {
  const isListing = ([label, text]) => ["grammar", "counters", "regular expression"].includes(label) || text.includes("\n");
  const facts = [...(regex ? [["regular expression", regex]] : []), ...(result.facts ?? [])].filter(([label]) => label !== "scorecard");
  const lines = [
    ...facts.filter((fact) => !isListing(fact)),
    ["alphabet", alphabet.slice(0, 100).map(visible).join(" ") + (alphabet.length > 100 ? ` … (${grouped(alphabet.length)})` : "")],
    model && ["network", [model.task, model.parameters && `, ${counted(model.parameters, "parameter")}`]],
    model?.decision && ["decision", model.decision],
    model && ["reading rests on", model.basis],
    model?.layers.length && ["layers", model.layers.join("\n")],
  ].filter(Boolean);
  const listing = ([label, text]) => card(label[0].toUpperCase() + label.slice(1), null, html("pre", { class: "scrolling", tabindex: 0 }, text));
  return [
    hidden && hiddenStatesCard(explorer, hidden),
    html("div", { class: "stack" },
      facts.filter(isListing).map(listing),
      card("Details", null, html("dl", { class: "facts" }, lines.map(([label, text]) => [html("dt", {}, label), html("dd", {}, text)])))),
    automaton.matrices && matricesCard(automaton, alphabet),
  ];
}

/** The measure by which the search compared sizes. It is not the fidelity, so it has its own name. */
function selectionMeasure({ margin, loss_per_symbol, unigram_loss_per_symbol }) {
  const axis = (title) => ({ title, format: (value) => rounded(value, 3), includes: [0.95, 1] });
  if (unigram_loss_per_symbol !== undefined) return [{ ...axis("Description saved"), includes: [0] }, "The share of a unigram's description length that is saved, with the automaton counted."];
  if (margin === undefined) return [axis("Validation score"), "Agreement on the words that chose the result, where rare classes and counterexamples may weigh more."];
  if (loss_per_symbol === undefined) return [axis("Validation R²"), "On the words that chose the result, and on their prefixes."];
  return [axis("Divergence removed"), "The share of a unigram's divergence from the network that is removed, on the words that chose the result."];
}

function extractionCharts({ byLength, bySize, growth, figures }, { states, unit }) {
  const fidelity = { title: "fidelity", format: percent, includes: [0.95, 1] };
  const size = { title: `${unit}s`, format: grouped, isWhole: true, includes: [0] };
  const [score, meaning] = selectionMeasure(figures);
  const agreement = figures.unigram_loss_per_symbol !== undefined ? "that have no negligible move" : figures.margin === undefined ? "on which the two agree" : `whose ${figures.compared} are within ${figures.margin}`;
  const charts = [
    ["Fidelity by word length", `The share of fresh words ${agreement}.`, { points: byLength, x: { title: "length", format: grouped, isWhole: true }, y: fidelity }],
    [`${score.title} by size`, `${meaning} The ring is the result.`, { points: bySize, x: size, y: score, markedX: states }],
    ["Growth", "The size of each hypothesis.", { points: growth, x: { title: "time", format: duration, includes: [0] }, y: size }],
  ];
  const chartCard = ([title, caption, chart]) => {
    const plot = whenSeen(html("div", { class: "plot", tabindex: 0, role: "group", "aria-label": "Chart" }), () => fill(plot, lineChart(chart)));
    return card(title, caption, plot);
  };
  return charts.filter(([, , chart]) => chart.points.length > 1).map(chartCard);
}
