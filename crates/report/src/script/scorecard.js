// A scorecard, with what each of its patterns adds for the word that is typed.

/** A step has the `times` that each term has earned its points, and the `totals` of the columns. */
class Scoring {
  constructor({ base, classes, terms }) {
    const sets = (pattern) => pattern.map((members) => members && new Set(members));
    Object.assign(this, { base, classes, terms: terms.map((term) => ({ ...term, sets: sets(term.pattern) })) });
    this.reach = largest(terms.map(({ pattern }) => pattern.length));
  }

  start() {
    return this.#at([], 0, this.terms.map(() => 0));
  }

  next({ recent, length, matches }, symbol) {
    const window = [...recent, symbol].slice(-this.reach);
    const count = ({ sets, tally }, term) => {
      const isMatch = sets.length <= window.length && sets.every((set, at) => !set || set.has(window.at(at - sets.length)));
      if (tally === "end") return Number(isMatch);
      return matches[term] + Number(isMatch && (tally !== "start" || length + 1 === sets.length));
    };
    return this.#at(window, length + 1, this.terms.map(count));
  }

  #at(recent, length, matches) {
    const times = this.terms.map(({ least }, term) => (least === null ? matches[term] : Number(matches[term] >= least)));
    const totals = this.base.map((base, column) => this.terms.reduce((sum, { points }, term) => sum + times[term] * points[column], base));
    const winner = totals.length === 1 ? Number(totals[0] > 0) : totals.indexOf(largest(totals));
    return { recent, length, matches, times, totals, output: this.classes ? this.classes[winner] : winner === 1 };
  }
}

function scorecardCard(explorer, list) {
  const { base, classes, terms, decision } = explorer.result;
  const isSingle = base.length === 1;
  const signed = (points) => (points > 0 ? `+${points}` : points < 0 ? `−${-points}` : "·");
  const sheet = html("div", { class: "sheet" });
  explorer.on("word", () => {
    const { times, totals } = explorer.steps.at(-1);
    const most = largest(terms.flatMap(({ points }, term) => points.map((each) => Math.abs(each * times[term]))));
    const added = (points) => (points === 0 ? "" : chip(colourOfSigned(points / most), signed(points)));
    const row = ({ points, text }, term) =>
      [points.map(signed).join(" "), html("code", {}, text), times[term] || "", ...points.map((each) => added(each * times[term]))];
    // A single column's base is its threshold.
    const sums = totals.map((total) => html("b", { class: "total" }, signed(isSingle ? total - base[0] : total).replace("·", "0")));
    fill(sheet, table(["points", "pattern", "times", ...(isSingle ? ["adds"] : classes.map((name) => `adds to ${name}`))], [
      ...(isSingle ? [] : [[base.map(signed).join(" "), "to begin with", "", ...base.map(signed)]]),
      ...terms.map(row),
      ["", html("b", {}, decision), "", ...sums],
    ]));
  });
  return html("section", { class: list ? "card explorer" : "card explorer alone", "aria-label": "The scorecard" },
    html("div", { class: "board" }, wordBar(explorer), sheet),
    list && html("div", { class: "side" }, html("div", {}, list)));
}
