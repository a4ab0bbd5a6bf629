//! The search over all words: rounds of tests, until one of them has a finding that is confirmed.

use autex_automata::{BlackBox, Deadline, ModelError, Words};
use autex_words::{Sampler, all_words};

use super::breeding::Breeding;
use super::drawing::test_words;
use super::exploring::{test_difference, visit_novel_states};
use super::kinds::Grouping;
use super::monitor::Monitor;
use super::options::AuditOptions;
use super::violation::Finding;

/// Findings are confirmed this many at a time, so that the time limit loses few.
const CONFIRMED_AT_ONCE: usize = 8;

/// Exhaustive testing stops at this length. Only an alphabet of one symbol gets that far, and its
/// longer words are covered by pumping.
const LONGEST_ENUMERATED: usize = 32;

/// The search, with what it has found so far.
pub(super) struct Rounds<'a> {
    pub(super) confirmed: Vec<Finding>,
    /// The shortest unconfirmed finding. It is kept only while no finding is confirmed.
    pub(super) doubtful: Option<Finding>,
    /// Whether a whole round was searched, and no confirming was cut short. Only then can the
    /// verdict be that nothing was found.
    pub(super) has_complete_round: bool,
    options: &'a AuditOptions,
    effort: usize,
    sampler: Sampler,
    breeding: Breeding<'a>,
}

impl<'a> Rounds<'a> {
    pub(super) fn new(monitor: &Monitor<'_>, options: &'a AuditOptions) -> Self {
        let effort = options.config.effort_for(monitor.model.parameters());
        let mut sampler = Sampler::new(monitor.specification.symbols(), options.seed);
        let breeding = Breeding::new(monitor, &options.config.breeding, effort, sampler.seed());
        Self {
            confirmed: Vec::new(),
            doubtful: None,
            has_complete_round: false,
            options,
            effort,
            sampler,
            breeding,
        }
    }

    /// Searches round by round until some findings are confirmed. After an error, what was found
    /// until then is kept.
    pub(super) fn run(
        &mut self,
        monitor: &mut Monitor<'_>,
        grouping: &Grouping<'_>,
    ) -> Result<(), ModelError> {
        let AuditOptions { deadline, config, rounds, .. } = self.options;
        let search_deadline = deadline.share(config.search_share);
        for round in 0..*rounds {
            monitor.set_deadline(&search_deadline);
            let searched = match round {
                0 => self.first_round(monitor, &search_deadline),
                _ => self.later_round(monitor),
            };
            let findings = grouping.representatives(monitor.take_findings());
            if searched.as_ref().is_err_and(is_failure) {
                // The model cannot be asked again, so these are reported without being confirmed.
                self.confirmed = findings;
                return searched;
            }

            // Findings are still confirmed after the time limit or an interrupt, for a moment.
            match deadline.check() {
                Ok(()) => monitor.set_deadline(deadline),
                Err(_) => monitor.set_deadline(&Deadline::after(config.grace)),
            }
            let confirmed = self.confirm(monitor, findings);
            monitor.set_deadline(deadline);
            self.has_complete_round =
                (self.has_complete_round || searched.is_ok()) && confirmed.is_ok();
            searched.and(confirmed)?;
            if !self.confirmed.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// The work of any round, and what is done only once: the shortest words, the given ones, the
    /// novelty search and the learner.
    fn first_round(
        &mut self,
        monitor: &mut Monitor<'_>,
        deadline: &Deadline,
    ) -> Result<(), ModelError> {
        // The shortest words take turns with the user's, so that a slow model is asked some of each.
        let limit = monitor.model.length_limit();
        let mut given = self.options.words.iter().filter(|word| word.len() <= limit);
        let max_length = monitor.max_length.min(LONGEST_ENUMERATED);
        let non_empty = all_words(monitor.specification.symbols()).skip(1);
        let shortest = non_empty.take(self.effort / 2);
        let mut words = Words::new();
        for word in shortest.take_while(|word| word.len() <= max_length) {
            words.push(&word);
            words.extend(given.next());
        }
        monitor.test(words.iter())?;
        self.test_drawn_words(monitor)?;
        // The rest of the user's words may be very many, so they come after the drawn ones.
        monitor.test(given)?;

        self.breeding.advance(monitor, &mut self.sampler, &self.options.words)?;
        visit_novel_states(monitor, self.effort, deadline)?;
        test_difference(monitor, self.effort, deadline)
    }

    fn later_round(&mut self, monitor: &mut Monitor<'_>) -> Result<(), ModelError> {
        self.test_drawn_words(monitor)?;
        self.breeding.advance(monitor, &mut self.sampler, &self.options.words)
    }

    /// Tests fresh words at each length. Each length gets about the same number of symbols.
    fn test_drawn_words(&mut self, monitor: &mut Monitor<'_>) -> Result<(), ModelError> {
        let longest = monitor.max_length;
        let shorter =
            self.options.config.lengths.iter().copied().filter(|&length| length < longest);
        for length in shorter.chain([longest]) {
            let count = (self.effort / length.max(1)).max(2);
            let words = test_words(monitor, &mut self.sampler, &self.options.words, count, length)?;
            monitor.test(words.iter())?;
        }
        Ok(())
    }

    /// Keeps those of `findings` that rounding cannot have decided.
    fn confirm(
        &mut self,
        monitor: &mut Monitor<'_>,
        findings: Vec<Finding>,
    ) -> Result<(), ModelError> {
        let result = findings.chunks(CONFIRMED_AT_ONCE).try_for_each(|batch| {
            for (finding, is_confirmed) in batch.iter().zip(monitor.confirm(batch)?) {
                self.confirmed.extend(is_confirmed.then(|| finding.clone()));
            }
            Ok(())
        });
        let unconfirmed = self.doubtful.take().into_iter().chain(findings);
        if self.confirmed.is_empty() {
            self.doubtful = unconfirmed.min_by_key(|finding| finding.word.len());
        }
        result
    }
}

/// Whether the model itself has failed, and cannot be asked again.
pub(super) fn is_failure(error: &ModelError) -> bool {
    !matches!(error, ModelError::TimeLimit | ModelError::Interrupted)
}
