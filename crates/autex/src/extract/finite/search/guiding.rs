//! Keeping the ordinary words in step with what was learned.

use autex_automata::{Class, ModelError, Moore};
use autex_learners::Oracle;
use autex_oracles::Novelty;

use super::Search;
use crate::extract::finite::rare;
use crate::extract::finite::source::Origin;

/// The guide is the smallest machine this near the best. Walks through the best itself would dwell
/// on its noise, and so make that look ordinary.
const GUIDE_TOLERANCE: f64 = 0.02;
const MOST_CHALLENGES: usize = 4;
/// The share of the time that may go into climbing towards a second class.
const CLIMBING_SHARE: f64 = 0.4;
/// A class with this share of random words leaves too few of the others to learn from.
const USUAL: f64 = 0.98;

impl Search<'_, '_> {
    /// Finds examples of a second class, if nearly all of the first random words have one.
    pub(super) fn seek_second_class(&mut self) -> Result<(), ModelError> {
        let counts = self.curve.jury.ordinary.class_counts();
        let total: u64 = counts.iter().sum();
        let usual = (0..).zip(counts).find(|&(_, count)| count as f64 >= USUAL * total as f64);
        let (Origin::Random, Some((usual, _))) = (self.source.origin, usual) else { return Ok(()) };
        let max_length = self.job.options.max_length;
        let mut found = rare::short_words(usual, max_length, &mut self.subject)?;
        log::info!("random words have one class, and {} short words another", found.len());
        self.subject.deadline = self.job.deadline.share(CLIMBING_SHARE);
        let climbed = rare::climb(usual, max_length, self.source.seed(), &mut self.subject);
        self.subject.deadline = self.job.deadline.clone();
        found.extend(climbed?.iter());
        log::info!("after a climb of the model's score, {} words are examples", found.len());
        if found.is_empty() {
            return Ok(());
        }
        (self.source.examples, self.source.origin) = (found, Origin::Guided);
        self.renew_jury()
    }

    /// Brings the ordinary words up to date, and says whether they showed nothing new.
    pub(super) fn look_around(&mut self, has_converged: bool) -> Result<bool, ModelError> {
        let last = self.exact.hypothesis().minimise();
        self.source.notice_rare_classes(&last, &self.sample);
        let mut is_complete = true;
        if self.source.origin == Origin::Guided {
            let tolerance = if self.is_exhaustive() { 0.0 } else { GUIDE_TOLERANCE };
            let near = self.curve.smallest_within(tolerance);
            let near = near.filter(|_| !has_converged && self.source.guide.is_some());
            let guide = near.map_or(&last, |near| &near.machine).clone();
            is_complete = !self.find_rare_words(&guide)?;
            self.source.guide = Some(guide);
            self.renew_jury()?;
        }
        if has_converged {
            if self.source.origin != Origin::Own {
                self.source.cover(&mut self.curve.jury.ordinary, &last, &mut self.subject)?;
                self.curve.rescore();
            }
            let errors = self.curve.jury.ordinary.errors(&last, 8);
            errors.iter().for_each(|error| self.exact.counterexamples.push(error));
            is_complete &= errors.is_empty() || self.is_beyond_improvement();
        }
        self.curve.offer(&last);
        Ok(is_complete)
    }

    /// Tries each choice on its own words, until one stands.
    pub(super) fn challenge_choice(&mut self) -> Result<(), ModelError> {
        if self.source.origin != Origin::Guided || self.curve.tolerance == 0.0 {
            return Ok(());
        }
        let mut tried = self.source.guide.clone();
        for _ in 0..MOST_CHALLENGES {
            let choice = self.curve.choice().map(|choice| choice.machine.clone());
            let Some(choice) = choice.filter(|choice| tried.as_ref() != Some(choice)) else {
                break;
            };
            self.source.challenge(&mut self.curve.jury.ordinary, &choice, &mut self.subject)?;
            self.curve.rescore();
            tried = Some(choice);
        }
        Ok(())
    }

    /// Adds the words of a rarer class that `guide` misses to the examples, and says if there were
    /// any.
    fn find_rare_words(&mut self, guide: &Moore) -> Result<bool, ModelError> {
        if !self.subject.model.has_states() || !self.job.options.oracles.is_empty() {
            return Ok(false);
        }
        let counts = self.sample.class_counts();
        let count = |class: Class| counts.get(class as usize).copied().unwrap_or(0);
        let mut oracle = Novelty::new(8 + self.size / (64 * guide.symbols()));
        let mut found = self.subject.ask(|teacher| oracle.counterexamples(guide, teacher))?;
        found.retain(|it| count(it.output) < count(guide.run(&it.word)));
        found.retain(|it| it.word.len() <= self.job.options.max_length);
        found.truncate(16 + self.source.examples.len() / 2);
        self.source.examples.extend(found.iter().map(|example| &example.word));
        Ok(!found.is_empty())
    }
}
