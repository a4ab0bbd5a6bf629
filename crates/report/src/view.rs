//! An automaton as the page needs it: a picture to show, and tables to run.

use autex_automata::counter::{CounterAutomaton, Signs};
use autex_automata::scorecard::{Tally, Term};
use autex_automata::{
    Alphabet, Automaton, Deadline, Label, Machine, Moore, State, Symbol, picture,
};
use autex_search::Round;
use serde::Serialize;
use serde_json::{Value, json};

use crate::results::word;

/// Hypotheses are drawn, from the first on, until they could have this many edges in all.
const MOST_EDGES: usize = 6000;
const MOST_HYPOTHESES: usize = 60;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct View<'a> {
    kind: &'static str,
    noun: &'static str,
    states: usize,
    unit: &'static str,
    svg: String,
    size: [f64; 2],
    is_crowded: bool,
    notes: Vec<String>,
    #[serde(flatten)]
    tables: Tables<'a>,
    /// For a hypothesis, the word that led to it.
    counterexample: Option<Value>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Tables<'a> {
    /// One table for each panel of the picture.
    Deterministic { panels: Vec<Table<'a>> },
    /// A row for each state has the probability of each symbol, and then that of the end. A move
    /// with less than its state's `least` is negligible.
    Probabilistic { panels: [Table<'a>; 1], probabilities: Vec<&'a [f64]>, least: Vec<f64> },
    /// Its one panel is the control.
    Counting { panels: [Control; 1] },
    /// A scorecard.
    Scoring { base: &'a [i32], classes: Option<&'a [String]>, terms: Vec<Value>, decision: String },
    /// A matrix is its columns end to end.
    Weighted { initial: &'a [f64], r#final: &'a [f64], matrices: Vec<&'a [f64]> },
}

#[derive(Serialize)]
struct Table<'a> {
    /// A row of targets for each state.
    next: Vec<u32>,
    outputs: Vec<u32>,
    /// The names of the outputs. Without them, 1 accepts.
    classes: Option<&'a [String]>,
    /// For a Mealy machine, the output of each transition.
    emitted: Option<Vec<u32>>,
    /// The symbols that call and close a procedure.
    brackets: Option<[u32; 2]>,
}

/// Rows are by state and then symbol, and have an entry for each combination of signs.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Control {
    initial: Vec<i64>,
    next: Vec<u32>,
    add: Vec<[i8; 3]>,
    outputs: Vec<u32>,
    sinks: Vec<bool>,
    is_classifier: bool,
}

impl<'a> View<'a> {
    pub(crate) fn of(automaton: &'a Automaton) -> Self {
        let picture::Inline { svg, size, is_crowded, notes, .. } = picture::inline(automaton);
        let (kind, noun, states) = (automaton.kind(), automaton.noun(), automaton.states());
        let tables = Tables::of(automaton);
        let unit = automaton.unit();
        Self {
            kind,
            noun,
            states,
            unit,
            svg,
            size,
            is_crowded,
            notes,
            tables,
            counterexample: None,
        }
    }

    pub(crate) fn of_hypotheses(rounds: &'a [Round], deadline: &Deadline) -> Vec<Self> {
        let mut edges_left = MOST_EDGES;
        let view = |round: &'a Round| {
            let hypothesis = round.hypothesis.as_ref().filter(|_| deadline.check().is_ok())?;
            let (states, alphabet) = (hypothesis.states(), hypothesis.alphabet());
            edges_left = edges_left.checked_sub(states * states.min(alphabet.len()))?;
            let counterexample = round.counterexample.as_ref().map(|it| word(alphabet, it));
            Some(Self { counterexample, ..Self::of(hypothesis) })
        };
        rounds.iter().take(MOST_HYPOTHESES).map_while(view).collect()
    }
}

impl<'a> Tables<'a> {
    #[warn(clippy::wildcard_enum_match_arm)]
    fn of(automaton: &'a Automaton) -> Self {
        let panels = match automaton.machine() {
            Machine::Dfa(dfa) => vec![Table::of(dfa)],
            Machine::Moore(moore) => {
                vec![Table { classes: Some(moore.classes()), ..Table::of(moore.machine()) }]
            }
            Machine::Mealy(mealy) => {
                let machine = mealy.machine();
                let rows = State::all(machine.states()).flat_map(|state| machine.row(state));
                vec![Table {
                    classes: Some(mealy.classes()),
                    emitted: Some(rows.copied().collect()),
                    ..Table::of(&machine.control().map(|()| false))
                }]
            }
            Machine::Spa(spa) => {
                let table = |procedure| {
                    let brackets = spa.signature().brackets(procedure);
                    Table {
                        brackets: brackets.map(|(a, b)| [a.0, b.0]),
                        ..Table::of(spa.procedure(procedure))
                    }
                };
                spa.signature().procedures().map(table).collect()
            }
            Machine::Counter(counter) => return Self::Counting { panels: [Control::of(counter)] },
            Machine::Pdfa(pdfa) => {
                let states = State::all(pdfa.states());
                let mut least = Vec::new();
                let mut ending = pdfa.transitions().map(|()| false);
                for state in states.clone() {
                    let moves = pdfa.likely_moves(state);
                    let last = moves.iter().rfind(|next| next.step.is_some());
                    least.push(last.map_or(1.0, |last| last.probability));
                    ending.set_output(state, moves.iter().any(|next| next.step.is_none()));
                }
                let probabilities = states.map(|state| pdfa.probabilities(state)).collect();
                return Self::Probabilistic { panels: [Table::of(&ending)], probabilities, least };
            }
            Machine::Scorecard(card) => {
                let terms = card.terms().iter().map(|one| term(one, automaton.alphabet()));
                return Self::Scoring {
                    base: card.base(),
                    classes: card.classes(),
                    terms: terms.collect(),
                    decision: card.decision(),
                };
            }
            Machine::Wfa(wfa) => {
                return Self::Weighted {
                    initial: wfa.initial().as_slice(),
                    r#final: wfa.final_weights().as_slice(),
                    matrices: wfa.transitions().iter().map(|matrix| matrix.as_slice()).collect(),
                };
            }
            _ => Vec::new(),
        };
        Self::Deterministic { panels }
    }
}

fn term(term: &Term, alphabet: &Alphabet) -> Value {
    let (tally, least) = match term.tally {
        Tally::Each => ("anywhere", None),
        Tally::AtLeast(least) => ("anywhere", Some(least)),
        Tally::AtStart => ("start", None),
        Tally::AtEnd => ("end", None),
    };
    let pattern = Vec::from_iter(term.pattern.iter().map(|set| {
        (!set.is_any()).then(|| Vec::from_iter(set.members().iter().map(|symbol| symbol.0)))
    }));
    let text = term.text(alphabet);
    json!({ "text": text, "points": term.points, "pattern": pattern, "tally": tally, "least": least })
}

impl Control {
    fn of(counter: &CounterAutomaton) -> Self {
        let (mut next, mut add, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        let signs = Signs::all(counter.counters());
        for state in State::all(counter.states()) {
            outputs.extend(signs.clone().map(|signs| counter.output(state, signs)));
            for symbol in Symbol::all(counter.symbols()) {
                let row = signs.clone().map(|signs| counter.transition(state, symbol, signs));
                next.extend(row.clone().map(|transition| transition.target.0));
                add.extend(row.map(|transition| transition.add));
            }
        }
        let initial = counter.start().counts[..counter.counters()].to_vec();
        Self {
            initial,
            next,
            add,
            outputs,
            sinks: counter.sinks(),
            is_classifier: counter.is_classifier(),
        }
    }
}

impl Table<'_> {
    fn of<O: Label + Into<u32>>(machine: &Moore<O>) -> Self {
        let states = State::all(machine.states());
        let next = states.clone().flat_map(|state| machine.successors(state)).map(|to| to.0);
        let outputs = states.map(|state| machine.output(state).into());
        Self {
            next: next.collect(),
            outputs: outputs.collect(),
            classes: None,
            emitted: None,
            brackets: None,
        }
    }
}
