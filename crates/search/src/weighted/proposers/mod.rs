//! The sources of weighted automata.

mod gradient;
mod table;

use super::state::Weighted;
use crate::job::Job;
use crate::kind::Proposer;
use crate::names::Heuristic;

pub(super) fn all(job: &Job<'_>) -> Vec<Box<dyn Proposer<Weighted>>> {
    let mut all: Vec<Box<dyn Proposer<Weighted>>> = vec![Box::new(table::TableFit)];
    if job.options.uses(Heuristic::GradientFit) {
        all.push(Box::new(gradient::Descent));
    }
    all
}

#[cfg(test)]
mod tests {
    use autex_automata::Symbol;

    use crate::{Closure, Config, ExtractOptions, Heuristic, extract};

    /// The size and the score of the result of two epochs.
    fn fitted(value: fn(&[Symbol]) -> f64, max_states: usize, config: Config) -> (usize, f64) {
        let mut model = Closure::regressor("01".parse().expect("two symbols"), value);
        let mut options =
            ExtractOptions { config, max_states: Some(max_states), ..Default::default() };
        options.config.weighted.epochs.truncate(2);
        let extraction = extract(&mut model, &options).expect("there is time");
        let states = extraction.automaton.states();
        (
            states,
            extraction
                .curve
                .iter()
                .find(|point| point.states == states)
                .map_or(0.0, |point| point.fidelity),
        )
    }

    /// Reads bits as a binary fraction from the back, which takes two states.
    fn fraction(word: &[Symbol]) -> f64 {
        word.iter().fold(0.0, |sum, bit| (sum + f64::from(bit.0)) / 2.0)
    }

    #[test]
    fn the_table_alone_gives_a_linear_model_its_own_rank() {
        let (states, score) =
            fitted(fraction, 16, Config::default().without(Heuristic::GradientFit));
        assert!(states == 2 && score > 0.9999, "{score} at {states}");
    }

    #[test]
    fn descent_improves_a_draft_of_too_low_a_rank() {
        let wave = |word: &[Symbol]| (9.0 * fraction(word)).sin();
        let (_, before) = fitted(wave, 3, Config::default().without(Heuristic::GradientFit));
        let (_, after) = fitted(wave, 3, Config::default());
        assert!(after > before, "{before} before, {after} after");
    }
}
