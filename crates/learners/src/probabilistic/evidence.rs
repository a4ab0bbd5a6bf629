//! Whether two nodes of a prefix tree have the same future.

use autex_automata::{State, Words};

use super::prior::{Prior, Row, log_rising};
use crate::merging::{Evidence, Node, PrefixTree};

/// So many places, the nearest first, are enough to compare two futures or to fit the prior.
const MOST_PLACES: usize = 2048;
/// A comparison passes over a branch with less than one in so many of the blue node's words.
const RAREST_BRANCH: u32 = 256;

/// Walks two futures side by side, as Alergia does (Carrasco and Oncina, 1994). In place of its
/// bounds, each pair of places gives a Bayes factor: for one distribution, against two.
///
/// The factors add up, so that many rare words can decide what none does alone, and so that the
/// best of several merges can be chosen.
pub(super) struct BayesFactors {
    prior: Prior,
    price: f64,
    max_states: usize,
    /// The red and the blue place of each pair in the present comparison.
    pairs: Vec<(Node, Node)>,
    /// The words that leave each red state, as far as counted since this blue node came up.
    totals: (Option<Node>, Vec<Option<f64>>),
}

impl BayesFactors {
    /// For a `tree` of `words` in which nothing is merged yet.
    pub(super) fn new(
        tree: &PrefixTree<u32>,
        words: &Words,
        price: f64,
        max_states: usize,
    ) -> Self {
        let mut totals = vec![0.0; tree.symbols()];
        words.symbols().iter().for_each(|symbol| totals[symbol.index()] += 1.0);
        totals.push(words.len() as f64);

        // Each place is a sample of some state, and one with a single word says nothing of its spread.
        let mut places = vec![tree.red(State::START)];
        let mut rows = Vec::<Row>::new();
        while let Some(&place) = places.get(rows.len()).filter(|_| rows.len() < MOST_PLACES) {
            let edges = || tree.edges(place);
            places.extend(edges().filter(|&(.., &count)| count > 1).map(|(_, next, _)| next));
            rows.push(edges().map(|(symbol, _, &count)| (symbol.index(), count.into())).collect());
        }
        let prior = Prior::fitted(&totals, &rows);
        Self { prior, price, max_states, pairs: Vec::new(), totals: (None, Vec::new()) }
    }

    /// The words that go on or end at `place`.
    fn total(&mut self, tree: &PrefixTree<u32>, place: Node) -> f64 {
        let count = || tree.edges(place).map(|(.., &count)| f64::from(count)).sum();
        match tree.state(place) {
            Some(state) => *self.totals.1[state.index()].get_or_insert_with(count),
            None => count(),
        }
    }
}

impl Evidence<u32> for BayesFactors {
    fn score(&mut self, tree: &mut PrefixTree<u32>, red: State, blue: Node) -> Option<f64> {
        if self.totals.0 != Some(blue) {
            self.totals = (Some(blue), vec![None; tree.states()]);
        }
        let price = if tree.states() < self.max_states { self.price } else { f64::INFINITY };
        let rarest = tree.tally(blue) / RAREST_BRANCH;
        self.pairs.clear();
        self.pairs.push((tree.red(red), blue));

        let mut sum = 0.0;
        let mut done = 0;
        while let Some(&(known, new)) = self.pairs.get(done) {
            done += 1;
            // How much likelier the new outcomes are after the known ones than by themselves.
            let mut factor = 0.0;
            let mut new_total = 0.0;
            for (symbol, next, &count) in tree.edges(new) {
                new_total += f64::from(count);
                let Some((known_next, &known_count)) = tree.edge(known, symbol) else { continue };
                let weight = self.prior.weight(symbol.index());
                factor += log_rising(weight + f64::from(known_count), count.into())
                    - log_rising(weight, count.into());
                if symbol != tree.end() && count > rarest && self.pairs.len() < MOST_PLACES {
                    self.pairs.push((known_next, next));
                }
            }
            let concentration = self.prior.concentration();
            factor -= log_rising(concentration + self.total(tree, known), new_total)
                - log_rising(concentration, new_total);

            // Futures that meet again soon agree far more than they differ, so the sum must hold at
            // each step. One pair can also refute the merge, with a margin for how many were tried.
            sum += factor;
            if sum < -price || (factor < -price && factor < -price - 2.0 * libm::log(done as f64)) {
                return None;
            }
        }
        Some(sum)
    }
}
