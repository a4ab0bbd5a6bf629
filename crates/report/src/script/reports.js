// What each kind of report is made of: a heading, tiles of figures, a main card, and further cards.

const REPORTS = {
  automaton(data) {
    const { noun, states } = data.automaton;
    const explorer = new Explorer(data, "automaton", []);
    return {
      heading: `${noun} with ${counted(states, "state")}`,
      explorer,
      main: explorerCard(explorer, {}),
      cards: automatonCards(explorer, data),
    };
  },

  extraction(data) {
    const { result, automaton, hypotheses } = data;
    const explorer = new Explorer(data, "automaton", result.exceptions);
    const stepper = hypotheses.length > 0 && hypothesisStepper(explorer, hypotheses, result.growth.length);
    const list = result.exceptions.length > 0 && findingsList(explorer, {
      title: "Exceptions", caption: "Words on which the network differs.", groups: [{ findings: result.exceptions }],
    });
    return {
      heading: `${automaton.noun} with ${counted(automaton.states, "state")}`,
      tiles: [
        result.fidelity === null
          ? tile("Classes", "1", "no word of a second class was found")
          : tile("Fidelity", percent(result.fidelity), `on ${result.measuredOn}`),
        tile("Stopped", result.stop, result.reason),
        tile("Words asked", grouped(result.queries), counted(result.steps, "network step")),
        tile("Time", duration(result.seconds), "without loading and writing"),
      ],
      explorer,
      main: explorerCard(explorer, { stepper, list }),
      cards: automatonCards(explorer, data),
      charts: extractionCharts(result, automaton.states),
    };
  },

  audit(data) {
    const { verdict, groups, near, stop, words, longestWord, steps, seconds } = data.result;
    const violations = groups.flatMap((group) => group.findings);
    const aside = asideGroups(data.result);
    const explorer = new Explorer(data, "specification", [...violations, ...aside.flatMap((it) => it.findings)]);
    const caption = violations.length ? "These are examples. Each is confirmed on the network." : "None was found, which proves nothing.";
    return {
      heading: { violated: "The network breaks its specification", "none-found": "No violation found", undecided: "No verdict: the audit could not finish its first round" }[verdict],
      tiles: [
        tile("Violations", grouped(violations.length), `of ${counted(groups.length, "kind")}`, { violated: "bad", "none-found": "good" }[verdict]),
        tile("Specification", data.automaton.noun, `with ${counted(data.automaton.states, "state")}`),
        scopeTile(data.result),
        tile("Words checked", grouped(words), `of up to ${counted(longestWord, "symbol")}, in ${counted(steps, "network step")}`),
        tile("Time", duration(seconds), `stopped: ${stop}`),
      ],
      explorer,
      main: explorerCard(explorer, { list: findingsList(explorer, { title: "Violations", caption, groups: [...groups, ...aside] }) }),
      cards: [near.length > 0 && editsCard(near), ...automatonCards(explorer, data)],
    };
  },

  edits({ result }) {
    const { verdict, near, stop, words, seconds } = result;
    const flipped = near.filter((it) => it.edited).length;
    return {
      heading: { violated: "A few edits flip the network's verdict", "none-found": "No edits found that flip a verdict", undecided: "No verdict: the audit could not try every word" }[verdict],
      tiles: [
        tile("Flipped", grouped(flipped), `of ${counted(near.length, "word")}`, { violated: "bad", "none-found": "good" }[verdict]),
        scopeTile(result),
        tile("Words checked", grouped(words), "edits of yours"),
        tile("Time", duration(seconds), `stopped: ${stop}`),
      ],
      main: editsCard(near),
    };
  },

  proof(data) {
    const { verdict, statement, regions, violation, verifiedLength, boundedLength, obstacle, stop, seconds } = data.result;
    const groups = [...(violation ? [{ findings: [violation] }] : []), ...asideGroups(data.result)];
    const explorer = new Explorer(data, "specification", groups.flatMap((it) => it.findings));
    const list = groups.length > 0 && findingsList(explorer, {
      title: violation ? "Counterexample" : "Set apart", caption: violation ? "It is confirmed on the network." : "The verdict does not rest on these.", groups,
    });
    return {
      heading: statement,
      tiles: [
        tile("Verdict", verdict, regions ? `by ${counted(regions, "region")}, with 32-bit rounding` : "with no certificate", { refuted: "bad", proved: "good" }[verdict]),
        tile("Specification", data.automaton.noun, `with ${counted(data.automaton.states, "state")}`),
        verdict === "undecided" && tile("Verified length", grouped(verifiedLength), `on this machine; ${grouped(boundedLength)} under any rounding`),
        obstacle && tile("Resisted", obstacle[1], `in the state after ${obstacle[0]}`),
        tile("Time", duration(seconds), `stopped: ${stop}`),
      ],
      explorer,
      main: explorerCard(explorer, { list }),
      cards: automatonCards(explorer, data),
    };
  },

  rules({ result }) {
    const { rules, targets, quantities, seen, unseen, isRefitted, wasStopped, alternative } = result;
    const scores = unseen ?? seen;
    const rows = `on ${counted(scores.rows, "row")} ${unseen ? "held out" : "seen"}`;
    const conclusions = [...new Set([...[...rules, ...(alternative?.result.rules ?? [])].map((it) => it.then), ...scores.conclusions.map((it) => it.conclusion)].map((it) => JSON.stringify(it)))];
    const colour = (values) => colourOf(conclusions.indexOf(JSON.stringify(values)));
    const scored = (it) => [conclusionChips(targets, it.conclusion, colour), grouped(it.rows), meter(it.fidelity, percent(it.fidelity))];
    return {
      heading: `${counted(rules.length, "rule")} for ${targets.join(", ")}`,
      tiles: [
        (scores.quantities ?? []).map((it) =>
          tile(`Error in ${it.target}`, rounded(it.error, 3), `a constant's is ${rounded(it.constant_error, 3)}`)),
        tile(quantities.length < targets.length ? "Fidelity" : "Variance explained", percent(scores.fidelity),
          rows + (isRefitted ? ", by rules made without them" : "")),
        !quantities.length && tile("Balanced fidelity", percent(scores.balanced_fidelity), "with each conclusion counted equally"),
        tile("Coverage", percent(scores.coverage), "of those rows get an answer"),
        scores.accuracy !== null && tile("Accuracy", percent(scores.accuracy), "against the right decisions"),
        unseen && tile("Fidelity when made", percent(seen.fidelity), `on ${counted(seen.rows, "row")} seen`),
        wasStopped && tile("Stopped", "early", "these are the best rules so far"),
      ],
      main: [rulesCard(result, colour, "Rules"), alternative && alternativeCard(alternative, colour)],
      cards: [scores.conclusions.length > 0 && card("Fidelity by conclusion", `How often the rules agree with each of the model's conclusions, ${rows}.`,
        table(["the model concludes", "rows", "fidelity"], scores.conclusions.map(scored)))],
    };
  },
};

function automatonCards(explorer, { result, automaton, alphabet, model, hidden }) {
  const isListing = ([label, text]) => label === "grammar" || text.includes("\n");
  const facts = result.facts ?? [];
  const lines = [
    ...facts.filter((fact) => !isListing(fact)),
    ["alphabet", alphabet.slice(0, 100).map(visible).join(" ") + (alphabet.length > 100 ? ` … (${grouped(alphabet.length)})` : "")],
    model && ["network", [model.task, model.parameters && `, ${counted(model.parameters, "parameter")}`]],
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

function extractionCharts({ byLength, bySize, growth }, states) {
  const fidelity = { title: "fidelity", format: percent, includes: [0.95, 1] };
  const size = { title: "states", format: grouped, isWhole: true, includes: [0] };
  const charts = [
    ["Fidelity by word length", "On fresh words.", { points: byLength, x: { title: "length", format: grouped, isWhole: true }, y: fidelity }],
    ["Size against fidelity", "The best found at each size. The ring is the result.", { points: bySize, x: size, y: fidelity, markedX: states }],
    ["Growth", "The size of each hypothesis.", { points: growth, x: { title: "time", format: duration, includes: [0] }, y: size }],
  ];
  return charts.filter(([, , chart]) => chart.points.length > 1).map(([title, caption, chart]) => card(title, caption, lineChart(chart)));
}
