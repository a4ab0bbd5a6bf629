//! Keeps the ordinary words in step with what was learned, where random ones would miss a class.

use autex_automata::{Class, ModelError, Moore};
use autex_learners::Oracle;
use autex_oracles::Novelty;

use super::search::FiniteSearch;
use super::source::Origin;
use super::{nests, rare};
use crate::{Heuristic, Kind};

/// The guide is the smallest machine this near the best. Walks through the best itself would dwell
/// on its noise, and so make that look ordinary.
const GUIDE_TOLERANCE: f64 = 0.02;
const MOST_CHALLENGES: usize = 4;
/// The share of the time that may go into climbing towards a second class.
const CLIMBING_SHARE: f64 = 0.4;
/// A class with this share of random words leaves too few of the others to learn from.
const USUAL: f64 = 0.98;
/// No more nests are required once so many words are.
const MOST_REQUIRED: usize = 200;

impl FiniteSearch<'_, '_> {
    /// Finds examples of a second class, if nearly all of the first random words have one.
    pub(super) fn seek_second_class(&mut self) -> Result<(), ModelError> {
        let counts = self.front.metric().ordinary.class_counts();
        let total: u64 = counts.iter().sum();
        let usual = (0..).zip(counts).find(|&(_, count)| count as f64 >= USUAL * total as f64);
        let (Origin::Random, Some((usual, _))) = (self.source.origin, usual) else { return Ok(()) };
        let (max_length, model) = (self.job.options.max_length, &mut self.job.model);
        let mut found = rare::short_words(usual, max_length, model)?;
        log::info!("random words have one class, and {} short words another", found.len());
        let (deadline, seed) = (self.job.deadline.share(CLIMBING_SHARE), self.source.seed());
        found.extend(model.until(deadline, |it| rare::climb(usual, max_length, seed, it))?.iter());
        log::info!("after a climb of the model's score, {} words are examples", found.len());
        if found.is_empty() {
            return Ok(());
        }
        (self.source.examples, self.source.origin) = (found, Origin::Guided);
        self.draw_validation()
    }

    /// Brings the ordinary words up to date with the learner's `last` hypothesis, and returns whether
    /// they showed nothing new.
    pub(super) fn follow(&mut self, last: &Moore, has_converged: bool) -> Result<bool, ModelError> {
        self.source.notice_rare_classes(last, &self.training);
        let mut is_complete = true;
        if self.source.origin == Origin::Guided {
            let tolerance = if self.job.options.is_exhaustive() { 0.0 } else { GUIDE_TOLERANCE };
            let guide = match has_converged || self.source.guide.is_none() {
                true => last.clone(),
                false => self.front.smallest_within(tolerance).machine.clone(),
            };
            is_complete = !self.find_rare_words(&guide)?;
            self.source.guide = Some(guide);
            self.draw_validation()?;
        }
        if has_converged {
            if self.source.origin != Origin::Own && self.job.uses(Heuristic::StateCover) {
                let (source, model) = (&mut self.source, &mut self.job.model);
                self.front.amend(|set| source.cover(&mut set.ordinary, last, model))?;
            }
            let errors = self.front.metric().ordinary.errors(last, 8);
            errors.iter().for_each(|error| self.counterexamples.push(error));
            is_complete &= errors.is_empty() || self.is_beyond_improvement();
        }
        self.front.offer_minimal(last);
        Ok(!self.require_nests()? && is_complete)
    }

    /// Tries each choice on its own words, until one stands.
    pub(super) fn challenge_choice(&mut self) -> Result<(), ModelError> {
        let is_wanted = self.front.tolerance() > 0.0 && self.job.uses(Heuristic::Challenge);
        if self.source.origin != Origin::Guided || !is_wanted {
            return Ok(());
        }
        let mut tried = self.source.guide.clone();
        for _ in 0..MOST_CHALLENGES {
            let choice = self.front.choice().machine.clone();
            if tried.as_ref() == Some(&choice) {
                break;
            }
            let (source, model) = (&mut self.source, &mut self.job.model);
            self.front.amend(|set| source.challenge(&mut set.ordinary, &choice, model))?;
            tried = Some(choice);
        }
        Ok(())
    }

    /// Requires a family of nests that the choice lacks, and returns whether there was one. The most
    /// faithful machine gets them from the pumping oracle.
    fn require_nests(&mut self) -> Result<bool, ModelError> {
        let (options, required) = (self.job.options, &self.front.metric().required);
        let choice = &self.front.choice().machine;
        let is_wanted = options.oracles.is_empty() && self.front.tolerance() > 0.0;
        let is_possible = self.kind == Kind::Dfa && self.source.origin != Origin::Own;
        let is_due = required.count() < MOST_REQUIRED && required.errors(choice, 1).is_empty();
        if !is_wanted || !is_possible || !is_due || !self.job.uses(Heuristic::Nests) {
            return Ok(false);
        }
        let found = nests::missed_nests(choice, 1, options.max_length, &mut self.job.model)?;
        if !found.is_empty() {
            log::info!("the model has nests that the choice lacks, to depth {}", found.len() / 3);
            // Random words would show nothing of the deeper states.
            self.source.origin = Origin::Guided;
            found.iter().for_each(|nest| self.counterexamples.push(nest));
            self.source
                .examples
                .extend(found.iter().filter(|it| it.output == 1).map(|it| &it.word));
            self.front.amend(|set| found.iter().for_each(|nest| set.required.push(nest)));
        }
        Ok(!found.is_empty())
    }

    /// Adds the words of a rarer class that `guide` misses to the examples, and returns whether there
    /// were any.
    fn find_rare_words(&mut self, guide: &Moore) -> Result<bool, ModelError> {
        let is_wanted = self.job.options.oracles.is_empty() && self.job.uses(Heuristic::Novelty);
        if !self.job.model.has_states() || !is_wanted {
            return Ok(false);
        }
        let counts = self.training.class_counts();
        let count = |class: Class| counts.get(class as usize).copied().unwrap_or(0);
        let mut oracle = Novelty::new(8 + self.size / (64 * guide.symbols()));
        let mut found = self.job.model.ask(|teacher| oracle.counterexamples(guide, teacher))?;
        found.retain(|it| count(it.output) < count(guide.run(&it.word)));
        found.retain(|it| it.word.len() <= self.job.options.max_length);
        found.truncate(16 + self.source.examples.len() / 2);
        self.source.examples.extend(found.iter().map(|example| &example.word));
        Ok(!found.is_empty())
    }
}
