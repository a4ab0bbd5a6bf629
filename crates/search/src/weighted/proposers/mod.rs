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
    use autex_automata::{Deadline, Symbol};
    use autex_learners::Stop;
    use autex_learners::weighted::Spectral;
    use autex_words::Trace;

    use super::gradient::Descent;
    use super::*;
    use crate::driver::one_turn;
    use crate::journal::Observer;
    use crate::kind::{Search, Status};
    use crate::split::GivenWords;
    use crate::weighted::hankel;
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

    /// Offers the table of the right model beside outputs that are a twentieth too large, and then
    /// lets descent have its turn. It keeps the loss before that turn and after it.
    struct Miscalibrated([f64; 2]);

    impl Proposer<Weighted> for Miscalibrated {
        fn name(&self) -> &'static str {
            "a draft that is a little off"
        }

        fn propose(
            &mut self,
            search: &mut Search<Weighted>,
            job: &mut Job<'_>,
        ) -> Result<Status, Stop> {
            let training = search.training();
            let scale = |trace: Trace<'_, f32>| {
                Vec::from_iter(trace.labels.iter().map(|output| 1.05 * output))
            };
            let scaled = Vec::from_iter(training.traces().map(scale));
            let traces =
                training.traces().zip(&scaled).map(|(trace, labels)| Trace { labels, ..trace });
            let table =
                hankel::fill(&Vec::from_iter(traces), &search.kind.effort, 0, &mut job.model)?;
            let draft = Spectral::new(&table, 2, 2, true, &Deadline::default())?.draft(2);
            let before = 1.0 - search.offer(&draft.expect("the table has rank 2"));
            let status = Descent.propose(search, job);
            self.0 = [before, 1.0 - search.front().best().score];
            status
        }
    }

    #[test]
    fn a_draft_that_is_a_little_off_is_mended() {
        let mut model = Closure::regressor("01".parse().expect("two symbols"), fraction);
        let mut options = ExtractOptions::default();
        options.config.weighted.epochs.remove(0);
        let given = GivenWords::default();
        let mut job = Job::new(&mut model, &options, &given, Observer::new(Box::new(|_| {})));
        let kind = Weighted::new(&mut job).expect("the model answers");
        let mut proposer = Miscalibrated([0.0; 2]);
        one_turn(kind, &mut proposer, 16_000, &mut job);
        let [before, after] = proposer.0;
        assert!(before > 0.005 && after < before / 10.0, "{before} before, {after} after");
    }
}
