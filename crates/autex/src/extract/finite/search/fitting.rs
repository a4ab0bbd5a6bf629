//! An epoch's fitting to the sample.

use autex_automata::ModelError;

use super::{MANY_WORDS, Search};
use crate::extract::finite::cluster::{Trail, imitate};
use crate::extract::finite::fit::{Corpus, Fit};
use crate::extract::finite::last_symbol;

/// With fewer symbols of the sample to a transition, a fit learns the sample's accidents. Those
/// within a long word tell less than the ends of short ones.
const SYMBOLS_PER_TRANSITION: usize = 100;
/// With so many times that, a larger sample adds nothing.
const AMPLE: usize = 32;
const LEAST_STATES: usize = 16;
/// How often a machine grows and shrinks again in an epoch.
const CYCLES: usize = 4;
/// Most networks are done with before their sample has so many symbols.
const LEAST_TO_CLUSTER: usize = 1 << 18;
/// Clustering goes on while it makes less than so many times the errors of the best machine. It
/// starts behind, since it gains more from size than fitting does.
const MOST_LAG: f64 = 2.5;
/// With less than so many times, the jury cannot tell it from the best.
const LEVEL_LAG: f64 = 1.25;
/// The alphabets over which a state for each symbol is worth a try, and fits in memory.
const MANY_SYMBOLS: std::ops::RangeInclusive<usize> = 12..=1000;

impl Search<'_, '_> {
    /// Offers machines that know the pairs of symbols in the user's words of one class.
    pub(super) fn offer_pairs(&mut self) -> Result<(), ModelError> {
        let symbols = self.job.alphabet.len();
        if !MANY_SYMBOLS.contains(&symbols) || self.subject.model.classes() != 2 {
            return Ok(());
        }
        for class in [0, 1] {
            let own = || self.source.own_words(class);
            let mut machine = last_symbol::of_pairs(own(), symbols, [class, 1 - class]);
            if own().next().is_some() && self.curve.offer(&machine) >= self.curve.best_fidelity() {
                last_symbol::ask_for_pairs(&mut machine, own(), class, &mut self.subject)?;
                let fidelity = 100.0 * self.curve.offer(&machine);
                log::info!("a state for each last symbol has {fidelity:.2}% fidelity");
            }
        }
        Ok(())
    }

    /// The size of a sample that leaves nothing to learn for a machine of the most states allowed.
    pub(super) fn ample_size(&self) -> usize {
        let per_state = AMPLE * SYMBOLS_PER_TRANSITION * self.job.alphabet.len();
        let size = self.curve.max_states.saturating_mul(per_state).max(MANY_WORDS);
        size.saturating_mul(self.source.symbols_per_word().isqrt())
    }

    /// Improves the best machine on the sample, unless it `is_exact`, and then shrinks it for as long
    /// as it stays within the tolerance.
    pub(super) fn fit(&mut self, is_exact: bool) -> Result<(), ModelError> {
        let symbols = self.job.alphabet.len();
        let affordable = Fit::most_states(symbols, self.job.options.memory / 4);
        let evidence = self.size / self.source.symbols_per_word().isqrt();
        let supported = evidence / (SYMBOLS_PER_TRANSITION * symbols.max(1));
        let with_room_to_split = affordable * 2 / 3;
        // A state for each symbol needs little evidence, since it is not learned.
        let by_symbol = self.curve.best_within(symbols + 2).map_or(0, |best| best.machine.states());
        let target = supported
            .max(LEAST_STATES)
            .max(by_symbol)
            .min(with_room_to_split)
            .min(self.curve.max_states);
        // Where size costs nothing, a fit smaller than the exact machine only takes that one's time.
        let exact_size = self.exact.hypothesis().states();
        if self.is_exhaustive() && target < exact_size && exact_size <= self.curve.max_states {
            return Ok(());
        }
        let corpus = Corpus::new(&self.sample, &self.curve.jury);
        let most = (2 * target).max(4 * LEAST_STATES).min(affordable);
        let clusters_keep_up = !is_exact
            && !self.is_beyond_improvement()
            && self.cluster(most.min(self.curve.max_states), &corpus)?;
        let start = self.curve.best_within(most);
        let Some(start) = start.map(|start| start.machine.clone()) else { return Ok(()) };
        let mut fit = Fit::new(start, &corpus, self.source.seed(), self.job.deadline.clone());

        let is_good =
            self.is_beyond_improvement() || is_exact && fit.states() <= self.curve.max_states;
        // While clusters keep up and can grow, the time is better spent on a larger sample.
        let is_hurried = clusters_keep_up && most < affordable.min(self.curve.max_states);
        let cycles = if is_hurried || is_good { 0 } else { CYCLES };
        let first = fit.states().min(target);
        for cycle in 1..=cycles {
            fit.rebuild(first + (target - first) * cycle / cycles, |machine| {
                self.curve.offer(machine);
            })?;
            self.job.show(fit.states(), Some(self.curve.best_fidelity()));
        }
        if self.curve.tolerance > 0.0 {
            self.shrink(&mut fit)?;
        }
        Ok(())
    }

    /// Offers a machine that imitates the hidden states, and says whether it is as good as any.
    fn cluster(&mut self, states: usize, corpus: &Corpus) -> Result<bool, ModelError> {
        if !self.is_clustering || self.size < LEAST_TO_CLUSTER || states < LEAST_STATES {
            return Ok(false);
        }
        let (bytes, deadline) = (self.job.options.memory / 4, &self.job.deadline);
        let trail = self.subject.ask(|teacher| Trail::record(&self.sample, bytes, teacher))?;
        let mut machine = imitate(&trail, self.job.alphabet.len(), states, deadline)?;
        corpus.vote(&mut machine);
        let errors = 1.0 - self.curve.offer(&machine);
        let least = 1.0 - self.curve.best_fidelity();
        self.is_clustering = errors < MOST_LAG * least;
        Ok(errors <= LEVEL_LAG * least)
    }

    fn shrink(&mut self, fit: &mut Fit<'_>) -> Result<(), ModelError> {
        let choice = self.curve.choice().filter(|choice| choice.machine.states() <= fit.states());
        fit.restart(choice.map(|choice| choice.machine.clone()));
        while fit.states() > 1 {
            fit.shrink_to(fit.states() - fit.states().div_ceil(12))?;
            if self.curve.offer(fit.machine()) < self.curve.best_fidelity() - self.curve.tolerance {
                break;
            }
        }
        Ok(())
    }
}
