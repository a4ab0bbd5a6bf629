//! What a picture shows, before anything has a place.

use std::collections::BTreeMap;

use super::labels::{self, Labeller};
use crate::counter::{CounterAutomaton, Guard, Signs};
use crate::spa::{Procedure, Role, Spa};
use crate::{Alphabet, Automaton, Class, Dfa, Label, Moore, NamedMealy, NamedMoore, State, Symbol};

/// A picture shows this many states at most: those nearest to the start.
const MOST_STATES: usize = 2500;
/// Past this many edges, a panel keeps only the one that first reaches each state.
const MOST_EDGES: usize = 2000;
const LONGEST_CAPTION: usize = 10;

#[derive(Default)]
pub(crate) struct Diagram {
    pub(super) title: String,
    pub(super) panels: Vec<Panel>,
    /// The lines of a machine that has no states to draw.
    pub(super) listing: String,
    /// How to read it, and what was left out.
    pub(crate) notes: Vec<String>,
}

/// An automaton, or one procedure. Its nodes are in the order in which they read best.
#[derive(Default)]
pub(crate) struct Panel {
    pub(super) title: Option<String>,
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
}

#[derive(Default)]
pub(super) struct Node {
    pub(super) state: usize,
    /// Its class or final weight.
    pub(super) caption: Option<String>,
    pub(super) class: Option<Class>,
    pub(super) is_accepting: bool,
    /// The label of its arrow from nowhere, if it has one.
    pub(super) entry: Option<String>,
}

/// All transitions from one node to another.
pub(super) struct Edge {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) lines: Vec<String>,
}

impl Diagram {
    pub(super) fn of(automaton: &Automaton) -> Self {
        if let Some(shown) = automaton.over_classes(&automaton.symbol_classes()) {
            let mut diagram = Self::of(&shown.automaton);
            let note = |[name, members]: &[String; 2]| {
                labels::visible(&format!("{name} stands for {members}."))
            };
            diagram.notes.extend(shown.legend.iter().map(note));
            return diagram;
        }
        let title = format!("{}, {}s: {}", automaton.noun(), automaton.unit(), automaton.states());
        let listing = automaton.listing().unwrap_or_default();
        let mut diagram = Self { title, listing, ..Self::default() };
        let panels = automaton.machine().behaviour().panels(&mut diagram, automaton.alphabet());
        Self { panels, ..diagram }
    }

    pub(crate) fn dfa(&mut self, dfa: &Dfa, alphabet: &Alphabet) -> Panel {
        let labeller = Labeller::new(alphabet);
        self.acceptor(dfa, labeller.sorted(), MOST_STATES, |symbols| labeller.items(symbols))
    }

    pub(crate) fn classifier(&mut self, moore: &NamedMoore, alphabet: &Alphabet) -> Panel {
        let labeller = Labeller::new(alphabet);
        let (machine, items) = (moore.machine(), |symbols: &[Symbol]| labeller.items(symbols));
        let mut panel = self.explore(machine, labeller.sorted(), MOST_STATES, &|_| true, &items);
        for node in &mut panel.nodes {
            let state = State::new(node.state);
            let name = labels::visible(moore.output(state));
            node.caption = Some(labels::shortened(&name, LONGEST_CAPTION));
            node.class = Some(machine.output(state));
        }
        panel
    }

    /// An edge has a line for each of its outputs, with the symbols that give it.
    pub(crate) fn transducer(&mut self, mealy: &NamedMealy, alphabet: &Alphabet) -> Panel {
        const MOST_OUTPUTS: usize = 4;
        const LONGEST_OUTPUT: usize = 24;
        let labeller = Labeller::new(alphabet);
        let machine = mealy.names();
        let symbols = labeller.sorted();
        let mut panel =
            self.explore(machine.control(), symbols, MOST_STATES, &|_| true, &|_| Vec::new());
        for edge in &mut panel.edges {
            let [from, to] = [edge.from, edge.to].map(|node| State::new(panel.nodes[node].state));
            let mut by_output: BTreeMap<&str, Vec<Symbol>> = BTreeMap::new();
            for &symbol in symbols {
                let (target, output) = machine.step(from, symbol);
                if target == to {
                    by_output.entry(output).or_default().push(symbol);
                }
            }
            for (output, symbols) in by_output.iter().take(MOST_OUTPUTS) {
                let output = labels::shortened(&labels::visible(output), LONGEST_OUTPUT);
                edge.lines.append(&mut labels::wrapped(&labeller.items(symbols)));
                if let Some(last) = edge.lines.last_mut() {
                    *last += &format!(" / {output}");
                }
            }
            let more = by_output.len().saturating_sub(MOST_OUTPUTS);
            edge.lines.extend((more > 0).then(|| format!("and {more} more")));
        }
        self.note("An arrow has its symbols, and after a slash their output.".into());
        panel
    }

    pub(crate) fn procedures(&mut self, spa: &Spa, alphabet: &Alphabet) -> Vec<Panel> {
        let labeller = Labeller::new(alphabet);
        let signature = spa.signature();
        let invocation = |procedure: Procedure| {
            let (call, closer) = signature.brackets(procedure)?;
            Some(format!("{}…{}", labeller.name(call), labeller.name(closer)))
        };
        let items = |symbols: &[Symbol]| {
            let mut internals = symbols.to_vec();
            internals.retain(|&symbol| signature.role(symbol) == Role::Internal);
            let calls = symbols.iter().filter_map(|&symbol| invocation(signature.callee(symbol)?));
            labeller.items(&internals).into_iter().chain(calls).collect()
        };
        let mut symbols = labeller.sorted().to_vec();
        symbols.retain(|&symbol| signature.role(symbol) != Role::Return);
        if let Some(example) = signature.procedures().find_map(invocation) {
            self.note(format!(
                "{example} stands for a whole call, through the panel of that name."
            ));
        }
        let most_states = MOST_STATES / signature.procedures().len();
        let panel = |procedure| {
            let title = invocation(procedure).unwrap_or_else(|| "the whole word".into());
            let panel = self.acceptor(spa.procedure(procedure), &symbols, most_states, items);
            Panel { title: Some(title), ..panel }
        };
        signature.procedures().map(panel).collect()
    }

    /// The control, without the states from which it can no longer accept. The notes say what the
    /// counters hold, and when each state accepts.
    pub(crate) fn control(&mut self, counter: &CounterAutomaton, alphabet: &Alphabet) -> Panel {
        const MOST_CONTROL_STATES: usize = 60;
        const LONGEST_NOTE: usize = 120;
        let labeller = Labeller::new(alphabet);
        let (sinks, verdicts) = (counter.sinks(), counter.verdicts());
        let can_accept =
            |state| Signs::all(counter.counters()).any(|it| counter.output(state, it) != 0);
        let is_live =
            |state: State| !sinks[state.index()] || counter.is_classifier() || can_accept(state);
        let live = State::all(counter.states()).filter(|&it| it == State::START || is_live(it));
        let shown = Vec::from_iter(live.clone().take(MOST_CONTROL_STATES));
        let says = shown.iter().map(|state| (state.0, &verdicts[state.index()]));
        let says = says.filter(|(_, verdict)| *verdict != "rejects" && *verdict != "accepts");
        let says = says.map(|(state, verdict)| format!("s{state}: {verdict}"));
        for line in counter.definitions(alphabet).into_iter().chain(says) {
            self.note(labels::shortened(&line, LONGEST_NOTE) + ".");
        }
        if live.count() > shown.len() {
            self.note(format!("Only the first {MOST_CONTROL_STATES} states are drawn."));
        } else if shown.len() < counter.states() {
            self.note("The states that can no longer accept are left out.".into());
        }

        let mut lines: BTreeMap<(usize, usize), Vec<String>> = BTreeMap::new();
        for edge in counter.edges_in_full() {
            if let (Ok(from), Ok(to)) =
                (shown.binary_search(&edge.from), shown.binary_search(&edge.to))
            {
                let sorted =
                    labeller.sorted().iter().filter(|it| edge.symbols.binary_search(it).is_ok());
                let mut own = labels::wrapped(&labeller.items(&Vec::from_iter(sorted.copied())));
                if let Some(last) = own.last_mut() {
                    last.extend((edge.guard != Guard::ANY).then(|| format!(" if {}", edge.guard)));
                    last.extend(edge.update.map(|update| format!(" / {update}")));
                }
                lines.entry((from, to)).or_default().append(&mut own);
            }
        }
        let node = |&state: &State| Node {
            state: state.index(),
            is_accepting: !counter.is_classifier() && verdicts[state.index()] != "rejects",
            entry: (state == State::START).then(String::new),
            ..Node::default()
        };
        let edges = lines.into_iter().map(|((from, to), lines)| Edge { from, to, lines });
        Panel { title: None, nodes: shown.iter().map(node).collect(), edges: edges.collect() }
    }

    /// A DFA without the states from which it can no longer accept.
    fn acceptor(
        &mut self,
        dfa: &Dfa,
        symbols: &[Symbol],
        most_states: usize,
        items: impl Fn(&[Symbol]) -> Vec<String>,
    ) -> Panel {
        let distances = dfa.distances_to(|state| dfa.output(state));
        if distances.contains(&None) {
            self.note("The states that can no longer accept are left out.".into());
        }
        let is_live = |state: State| distances[state.index()].is_some();
        let mut panel = self.explore(dfa, symbols, most_states, &is_live, &items);
        for node in &mut panel.nodes {
            node.is_accepting = dfa.output(State::new(node.state));
        }
        panel
    }

    /// The start and the states that `is_shown`, breadth first.
    fn explore<O: Label>(
        &mut self,
        machine: &Moore<O>,
        symbols: &[Symbol],
        most_states: usize,
        is_shown: &dyn Fn(State) -> bool,
        items: &dyn Fn(&[Symbol]) -> Vec<String>,
    ) -> Panel {
        let mut nodes = vec![Node { entry: Some(String::new()), ..Node::default() }];
        let mut node_of = BTreeMap::from([(State::START, 0)]);
        let (mut first_arrivals, mut others) = (Vec::new(), Vec::new());
        let (mut from, mut is_cut) = (0, false);
        while let Some(state) = nodes.get(from).map(|node| State::new(node.state)) {
            let mut by_target: BTreeMap<State, Vec<Symbol>> = BTreeMap::new();
            for &symbol in symbols {
                by_target.entry(machine.next(state, symbol)).or_default().push(symbol);
            }
            for (target, symbols) in by_target.into_iter().filter(|&(to, _)| is_shown(to)) {
                let edge = |to| Edge { from, to, lines: labels::wrapped(&items(&symbols)) };
                match node_of.get(&target) {
                    Some(&to) if others.len() <= MOST_EDGES => others.push(edge(to)),
                    Some(_) => {}
                    None if nodes.len() == most_states => is_cut = true,
                    None => {
                        first_arrivals.push(edge(nodes.len()));
                        node_of.insert(target, nodes.len());
                        nodes.push(Node { state: target.index(), ..Node::default() });
                    }
                }
            }
            from += 1;
        }
        if is_cut {
            self.note(format!("Only the {most_states} states nearest to the start are drawn."));
        }
        if first_arrivals.len() + others.len() > MOST_EDGES {
            self.note("Only the arrow that first reaches each state is drawn.".into());
            others.clear();
        }
        first_arrivals.append(&mut others);
        Panel { title: None, nodes, edges: first_arrivals }
    }

    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}
