//! Probabilistic automata from words alone, by state merging under a Bayesian test.
//!
//! [`PdfaLearner`] finds the transitions, and [`Counts`] gives them their probabilities.
//!
//! ```
//! use autex_learners::automata::Pdfa;
//! use autex_learners::probabilistic::{Counts, PdfaLearner};
//!
//! let target = Pdfa::random(6, 4, 0)?;
//! let words = target.sample(20_000, usize::MAX, 0);
//! let transitions = PdfaLearner::default().transitions(4, &words)?;
//! assert_eq!(Counts::of_words(transitions, &words).into_pdfa().states(), 6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod counts;
mod evidence;
mod prior;

use std::cmp::Reverse;

use autex_automata::{Deadline, ModelError, Moore, State, Symbol, Words};
use rustc_hash::FxHashMap;

pub use self::counts::Counts;
use self::evidence::BayesFactors;
use crate::merging::{PrefixTree, StateMerging};

/// Red-blue state merging, in which the blue node with the most words goes first.
#[derive(Clone, Debug)]
pub struct PdfaLearner {
    /// The evidence, in nats, that a node needs against every state to become one itself; 3 by
    /// default, or odds of twenty to one. A higher price gives fewer states.
    pub price: f64,
    /// Once there are so many states, each node joins the one that it fits best.
    pub max_states: usize,
    /// A word of this length was cut off there, and has not ended.
    pub cut_at: usize,
    /// When to give up.
    pub deadline: Deadline,
}

impl Default for PdfaLearner {
    fn default() -> Self {
        let unlimited = usize::MAX;
        Self { price: 3.0, max_states: unlimited, cut_at: unlimited, deadline: Deadline::default() }
    }
}

impl PdfaLearner {
    /// The transitions of the automaton from which `words` seem to be drawn. They are over an
    /// alphabet of `symbols`.
    ///
    /// # Errors
    /// If a word has another symbol, or the deadline passes.
    pub fn transitions(&self, symbols: usize, words: &Words) -> Result<Moore<()>, ModelError> {
        ModelError::check_symbols(words.symbols(), symbols)?;
        let mut tree = PrefixTree::new(symbols);
        for (number, word) in words.iter().enumerate() {
            if number % 1024 == 0 {
                self.deadline.check()?;
            }
            let end = (word.len() < self.cut_at).then_some(tree.end());
            tree.add(word.iter().copied().chain(end), |_| 1);
        }
        let mut evidence = BayesFactors::new(&tree, words, self.price, self.max_states);
        let merging =
            StateMerging { window: 1, deadline: self.deadline.clone(), ..StateMerging::default() };
        merging.run(&mut tree, &mut evidence)?;
        Ok(completed(&tree))
    }
}

/// The red states. A symbol that no word has in some state leads where it does from most others.
fn completed(tree: &PrefixTree<u32>) -> Moore<()> {
    let usual_target = |symbol| {
        let mut sources = FxHashMap::<State, usize>::default();
        for (target, _) in
            State::all(tree.states()).filter_map(|from| tree.transition(from, symbol))
        {
            *sources.entry(target).or_default() += 1;
        }
        let most = sources.into_iter().max_by_key(|&(target, count)| (count, Reverse(target)));
        most.map(|(target, _)| target)
    };
    let usual = Vec::from_iter(Symbol::all(tree.symbols()).map(usual_target));
    let mut transitions = Moore::constant(tree.symbols(), ());
    while transitions.states() < tree.states() {
        transitions.add_state(());
    }
    for state in State::all(tree.states()) {
        for symbol in Symbol::all(tree.symbols()) {
            let seen = tree.transition(state, symbol).map(|(target, _)| target);
            transitions.set_transition(
                state,
                symbol,
                seen.or(usual[symbol.index()]).unwrap_or(state),
            );
        }
    }
    transitions
}
