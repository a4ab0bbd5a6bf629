//! An automaton as a person reads it. Guards say nothing of signs that cannot occur.

use super::guard::Cover;
use super::rules::format_update;
use super::{CounterAutomaton, Guard, MAX_COUNTERS, Signs, Transition};
use crate::{Alphabet, Class, State, Symbol};

/// Symbols that do the same in one state, under one guard.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge {
    /// The state.
    pub from: State,
    /// The symbols, in order.
    pub symbols: Vec<Symbol>,
    /// The guard.
    pub guard: Guard,
    /// The next state.
    pub to: State,
    /// What is added to the counters that have no [definition](CounterAutomaton::definitions), as
    /// in `c1 + 1`.
    pub update: Option<String>,
}

impl CounterAutomaton {
    /// The definitions and verdicts on one line, and below it the control's table if that has more
    /// to say.
    pub fn text(&self, alphabet: &Alphabet) -> String {
        let (mut head, edges) = (self.definitions(alphabet), self.edges());
        let (verdicts, sinks) = (self.verdicts(), self.sinks());
        if self.states() == 1 && edges.iter().all(|edge| edge.update.is_none()) {
            head.extend(verdicts);
            return head.join("; ");
        }
        let mut lines = Vec::from_iter((!head.is_empty()).then(|| head.join("; ")));
        for (state, verdict) in State::all(self.states()).zip(verdicts) {
            lines.push(format!("{} s{}  {verdict}", if state.0 == 0 { '→' } else { ' ' }, state.0));
            let own = edges.iter().filter(|edge| edge.from == state && !sinks[state.index()]);
            lines.extend(own.map(|Edge { symbols, guard, to, update, .. }| {
                let guard = if *guard == Guard::ANY { "".into() } else { format!(" if {guard}") };
                let update = update.as_ref().map_or("".into(), |update| format!(", {update}"));
                format!("        {}{guard} → s{}{update}", alphabet.format_set(symbols), to.0)
            }));
            if let Some(line) = lines.last_mut().filter(|_| sinks[state.index()]) {
                line.push_str(", whatever follows");
            }
        }
        lines.join("\n")
    }

    /// What each counter holds: `c1 = #a − #b`, if each symbol always adds the same. For another
    /// counter, only its initial value can be said.
    pub fn definitions(&self, alphabet: &Alphabet) -> Vec<String> {
        let definition = |(counter, increments): (usize, Option<Vec<i8>>)| {
            let initial = self.initial[counter];
            let Some(increments) = increments else {
                return format!("c{} starts at {}", counter + 1, sum([(initial, String::new())]));
            };
            let mut terms: Vec<(i8, String)> =
                increments.into_iter().zip(alphabet.names().iter().map(|it| tally(it))).collect();
            terms.sort_by_key(|&(factor, _)| factor < 0);
            format!("c{} = {}", counter + 1, sum(terms.into_iter().chain([(initial, "".into())])))
        };
        self.increments().into_iter().enumerate().map(definition).collect()
    }

    /// For each state, its classes: `accepts when c1 = 0`.
    pub fn verdicts(&self) -> Vec<String> {
        let cover = Cover::new(self.counters());
        let verdict = |(state, reached): (State, Vec<bool>)| {
            let output = |signs: Signs| reached[signs.index()].then(|| self.output(state, signs));
            let mut rules = cover.of(&Signs::all(self.counters()).map(output).collect::<Vec<_>>());
            rules.retain(|&(_, class)| self.is_classifier || class == 1);
            rules.sort_by_key(|&(_, class)| class);
            let texts = rules.chunk_by(|a, b| a.1 == b.1).map(|same| {
                self.output_text(same[0].1, &same.iter().map(|it| it.0).collect::<Vec<_>>())
            });
            texts.reduce(|a, b| format!("{a}; {b}")).unwrap_or_else(|| self.output_text(0, &[]))
        };
        State::all(self.states()).zip(self.reachable()).map(verdict).collect()
    }

    /// The transitions that can be taken, state by state. They leave out what the
    /// [definitions](Self::definitions) say already.
    pub fn edges(&self) -> Vec<Edge> {
        self.edges_beside(&self.increments())
    }

    /// As [`edges`](Self::edges), with all that each adds.
    pub fn edges_in_full(&self) -> Vec<Edge> {
        self.edges_beside(&vec![None; self.counters()])
    }

    /// Leaves out the updates of the counters that have `increments`.
    fn edges_beside(&self, increments: &[Option<Vec<i8>>]) -> Vec<Edge> {
        let cover = Cover::new(self.counters());
        let mut edges: Vec<Edge> = Vec::new();
        for (from, reached) in State::all(self.states()).zip(self.reachable()) {
            let first = edges.len();
            for symbol in Symbol::all(self.symbols) {
                let shown = |signs: Signs| {
                    let Transition { target, add } = self.transition(from, symbol, signs);
                    let is_defined = |counter| increments.get(counter).is_none_or(Option::is_some);
                    let add = std::array::from_fn(|it| if is_defined(it) { 0 } else { add[it] });
                    reached[signs.index()].then_some((target, add))
                };
                let row: Vec<_> = Signs::all(self.counters()).map(shown).collect();
                for (guard, (to, add)) in cover.of(&row) {
                    let update = (add != [0; MAX_COUNTERS]).then(|| format_update(add));
                    let is_same =
                        |it: &&mut Edge| (it.guard, it.to, &it.update) == (guard, to, &update);
                    match edges[first..].iter_mut().find(is_same) {
                        Some(edge) => edge.symbols.push(symbol),
                        None => edges.push(Edge { from, symbols: vec![symbol], guard, to, update }),
                    }
                }
            }
        }
        edges
    }

    pub(super) fn output_text(&self, class: Class, guards: &[Guard]) -> String {
        let output = match class {
            _ if self.is_classifier => format!("class {class}"),
            1 => "accepts".into(),
            _ => "rejects".into(),
        };
        let guards = guards.iter().filter(|&&guard| guard != Guard::ANY).map(Guard::to_string);
        let condition = guards.reduce(|a, b| format!("{a}, or {b}"));
        condition.map_or(output.clone(), |condition| format!("{output} when {condition}"))
    }

    /// For each counter, what each symbol adds, if that is the same wherever it matters.
    fn increments(&self) -> Vec<Option<Vec<i8>>> {
        let (reached, sinks) = (self.reachable(), self.sinks());
        let places: Vec<(State, Signs)> = State::all(self.states())
            .flat_map(|state| Signs::all(self.counters()).map(move |signs| (state, signs)))
            .filter(|(state, signs)| reached[state.index()][signs.index()])
            .collect();
        let increment = |counter: usize, symbol| {
            let taken = places.iter().map(|&(state, signs)| self.transition(state, symbol, signs));
            let mut adds = taken.filter(|it| !sinks[it.target.index()]).map(|it| it.add[counter]);
            let first = adds.next().unwrap_or(0);
            adds.all(|add| add == first).then_some(first)
        };
        let all = |counter| Symbol::all(self.symbols).map(|it| increment(counter, it)).collect();
        (0..self.counters()).map(all).collect()
    }
}

/// How often a symbol occurs: `#a`, `#"("`.
fn tally(name: &str) -> String {
    if name.chars().all(char::is_alphanumeric) { format!("#{name}") } else { format!("#{name:?}") }
}

/// `2·#a − #b + 1`
fn sum(terms: impl IntoIterator<Item = (i8, String)>) -> String {
    let mut text = String::new();
    for (factor, name) in terms.into_iter().filter(|&(factor, _)| factor != 0) {
        text += match (text.is_empty(), factor < 0) {
            (true, true) => "−",
            (true, false) => "",
            (false, true) => " − ",
            (false, false) => " + ",
        };
        text += &match factor.unsigned_abs() {
            factor if name.is_empty() => factor.to_string(),
            1 => name,
            factor => format!("{factor}·{name}"),
        };
    }
    if text.is_empty() { "0".into() } else { text }
}
