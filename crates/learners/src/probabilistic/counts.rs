//! From transitions and words to probabilities.

use autex_automata::{Moore, Pdfa, State, Words};
use autex_words::Sample;

use super::prior::{Prior, Row};

/// How often each symbol, and the end, came next in each state of some transitions.
///
/// Words must be over the alphabet of the transitions; another symbol panics as an index would.
pub struct Counts {
    transitions: Moore<()>,
    rows: Vec<Row>,
    prior: Prior,
}

impl Counts {
    /// The counts of `words`, each of which has ended.
    pub fn of_words(transitions: Moore<()>, words: &Words) -> Self {
        let width = transitions.symbols() + 1;
        let mut counts = vec![0.0; transitions.states() * width];
        for word in words.iter() {
            let mut state = State::START;
            for &symbol in word {
                counts[state.index() * width + symbol.index()] += 1.0;
                state = transitions.next(state, symbol);
            }
            counts[state.index() * width + width - 1] += 1.0;
        }
        Self::new(transitions, &counts)
    }

    /// The counts that a language model expects. The labels of each prefix in `sample` begin with
    /// its probabilities for each symbol and the end.
    pub fn expected(transitions: Moore<()>, sample: &Sample<f32>) -> Self {
        let width = transitions.symbols() + 1;
        let mut counts = vec![0.0; transitions.states() * width];
        for trace in sample.traces() {
            for (state, (chances, _)) in transitions.path(trace.word).zip(trace.prefixes()) {
                let row = &mut counts[state.index() * width..][..width];
                row.iter_mut().zip(chances).for_each(|(sum, &chance)| *sum += f64::from(chance));
            }
        }
        Self::new(transitions, &counts)
    }

    fn new(transitions: Moore<()>, counts: &[f64]) -> Self {
        let width = transitions.symbols() + 1;
        let sparse = |row: &[f64]| -> Row {
            row.iter().copied().enumerate().filter(|&(_, count)| count > 0.0).collect()
        };
        let rows = Vec::from_iter(counts.chunks_exact(width).map(sparse));
        let mut totals = vec![0.0; width];
        rows.iter().flatten().for_each(|&(outcome, count)| totals[outcome] += count);
        Self { prior: Prior::fitted(&totals, &rows), transitions, rows }
    }

    /// The nats that it takes to name the transitions that are used, and then to code the words, with
    /// probabilities that are learned on the way. It needs no held-out words to compare sizes.
    pub fn description_length(&self) -> f64 {
        let end = self.transitions.symbols();
        let used = self.rows.iter().flatten().filter(|&&(outcome, _)| outcome != end).count();
        let states = self.transitions.states() as f64;
        // The order of the states after the start says nothing.
        let naming = used as f64 * libm::log(states) - libm::lgamma(states);
        naming.max(0.0) - self.prior.log_likelihood(&self.rows)
    }

    /// The automaton with the posterior's mean probabilities, none of which is 0.
    pub fn into_pdfa(self) -> Pdfa {
        Pdfa::from_weights(self.transitions, |state, weights| {
            for (outcome, weight) in weights.iter_mut().enumerate() {
                *weight = self.prior.weight(outcome);
            }
            self.rows[state.index()].iter().for_each(|&(outcome, count)| weights[outcome] += count);
        })
    }
}
