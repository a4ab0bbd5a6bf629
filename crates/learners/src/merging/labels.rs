//! Evidence-driven state merging: labels that agree speak for a merge, and others against it.

use autex_automata::{Class, Mealy, Moore, State, Symbol};
use autex_words::Trace;

use super::{Evidence, Node, PrefixTree, Tally};

/// A trial is given up once so many bits speak against it. The right merge falls that far behind
/// with a probability of at most 2 to the minus that.
const HOPELESS_BITS: f64 = 12.0;
/// A merge is refused if in the end so many bits speak against it. A blue node is more often a known
/// state than a new one.
const REFUSING_BITS: f64 = 6.0;
/// With so many bits, a merge waits for no better one. That saves most trials where words abound.
const DECISIVE_BITS: f64 = 100.0;

/// The labels on one edge, as Boyer and Moore's vote keeps them: a class that has a majority leads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Votes {
    words: u32,
    class: Class,
    /// By how many votes the class leads. With 0, nothing is known.
    lead: u32,
}

impl Votes {
    fn of(label: Option<Class>) -> Self {
        Self { words: 1, class: label.unwrap_or(0), lead: label.is_some().into() }
    }
}

impl Tally for Votes {
    #[inline]
    fn add(&mut self, other: Self) {
        self.words += other.words;
        if self.class == other.class {
            self.lead += other.lead;
        } else {
            self.class = if other.lead > self.lead { other.class } else { self.class };
            self.lead = self.lead.abs_diff(other.lead);
        }
    }

    #[inline]
    fn words(self) -> u32 {
        self.words
    }
}

/// The evidence of labels, as the logarithm of a likelihood ratio: how much likelier the labels that
/// meet are if two nodes are one state than if they are unrelated. So a rare class says more than a
/// common one. Without noise and with even classes, this is the count of Lang, Pearlmutter and Price.
#[derive(Clone, Debug)]
pub struct Labels {
    /// For each class, the bits for a merge in which it meets itself.
    agreement: Vec<f64>,
    /// The bits against a merge for each vote that it overrules.
    conflict: f64,
}

impl Labels {
    /// The evidence where the classes have these `counts`, and the share `noise` of the labels is
    /// wrong. With 0, no merge overrules a label.
    pub fn new(counts: &[u64], noise: f64) -> Self {
        let total = counts.iter().sum::<u64>().max(1) as f64;
        let shares = counts.iter().map(|&count| count.max(1) as f64 / total);
        let chance_conflict = 1.0 - shares.clone().map(|share| share * share).sum::<f64>();
        // Where nearly all labels are the same, conflicts are rare in a wrong merge too.
        let noise = noise.min(chance_conflict / 4.0);
        Self {
            agreement: shares.map(|share| ((1.0 - noise) / share).log2().max(0.0)).collect(),
            conflict: if noise > 0.0 { (chance_conflict / noise).log2() } else { f64::INFINITY },
        }
    }

    /// The tree for a DFA or a Moore machine: the class of each of `traces` is on its end.
    pub fn tree_of_words<'t>(
        symbols: usize,
        traces: impl IntoIterator<Item = Trace<'t>>,
    ) -> PrefixTree<Votes> {
        let mut tree = PrefixTree::new(symbols);
        for trace in traces {
            let votes =
                |position| Votes::of(trace.class().filter(|_| position == trace.word.len()));
            tree.add(trace.word.iter().copied().chain([tree.end()]), votes);
        }
        tree
    }

    /// The tree for a Mealy machine: the class of each prefix of `traces` is on its last symbol.
    pub fn tree_of_steps<'t>(
        symbols: usize,
        traces: impl IntoIterator<Item = Trace<'t>>,
    ) -> PrefixTree<Votes> {
        let mut tree = PrefixTree::new(symbols);
        for trace in traces {
            tree.add(trace.word.iter().copied(), |position| Votes::of(trace.labels[position + 1]));
        }
        tree
    }
}

impl Evidence<Votes> for Labels {
    #[inline]
    fn score(&mut self, tree: &mut PrefixTree<Votes>, red: State, blue: Node) -> Option<f64> {
        let mut bits = 0.0;
        tree.trial(red, blue, |kept, other| {
            let overlap = kept.lead.min(other.lead);
            if overlap > 0 && kept.class == other.class {
                bits += self.agreement.get(kept.class as usize).unwrap_or(&0.0);
            } else if overlap > 0 {
                bits -= self.conflict * f64::from(overlap);
            }
            bits > -HOPELESS_BITS
        });
        (bits > -REFUSING_BITS).then_some(bits)
    }

    fn decisive(&self) -> f64 {
        DECISIVE_BITS
    }
}

impl PrefixTree<Votes> {
    /// The red states of a [tree of words](Labels::tree_of_words). A state in which no word ends gets
    /// the usual class, and a missing transition the usual target of its symbol.
    pub fn to_moore(&self) -> Moore {
        let class = |state| Some(self.edge(self.red(state), self.end())?.1.class);
        let usual = self.usual(self.end(), |_, votes| Some(votes.class));
        self.control().map(|state| class(state).unwrap_or(usual))
    }

    /// The red states of a [tree of steps](Labels::tree_of_steps). A missing transition gets the usual
    /// target and the usual output of its symbol.
    pub fn to_mealy(&self) -> Mealy {
        let control = self.control();
        let symbols = Symbol::all(self.symbols());
        let usual: Vec<Class> =
            symbols.map(|symbol| self.usual(symbol, |_, votes| Some(votes.class))).collect();
        Mealy::explore(self.symbols(), State::START, |&state, symbol| {
            let edge = self.edge(self.red(control.output(state)), symbol);
            let output = edge.map_or(usual[symbol.index()], |(_, votes)| votes.class);
            (control.next(state, symbol), output)
        })
    }

    /// A complete machine, whose states output the red states that they are.
    fn control(&self) -> Moore<State> {
        let symbols = Symbol::all(self.symbols());
        let usual: Vec<State> =
            symbols.map(|symbol| self.usual(symbol, |node, _| self.state(node))).collect();
        let next = |&state: &State, symbol: Symbol| {
            self.transition(state, symbol).map_or(usual[symbol.index()], |(target, _)| target)
        };
        Moore::explore(self.symbols(), State::START, next, |&state| state)
    }

    /// The `feature` that most of the red states' edges for `symbol` have.
    fn usual<F: Ord + Copy + Default>(
        &self,
        symbol: Symbol,
        feature: impl Fn(Node, &Votes) -> Option<F>,
    ) -> F {
        let edges =
            State::all(self.states()).filter_map(|state| self.edge(self.red(state), symbol));
        let mut features = Vec::from_iter(edges.filter_map(|(node, votes)| feature(node, votes)));
        features.sort_unstable();
        let runs = features.chunk_by(F::eq).rev();
        runs.max_by_key(|run| run.len()).map_or_else(F::default, |run| run[0])
    }
}
