//! Chooses the kind: the one with the shortest description of the model on validation words.
//!
//! The search for a finite machine comes first, since it is all that most models need. Counters and a
//! grammar are tried once there is a sign of counting, and scorecards and the caller's own kinds once
//! the finite machine keeps erring. No test word has a say in any of this.

mod comparison;
mod contenders;
mod entry;
mod witness;

use std::ops::ControlFlow;

use autex_automata::{ModelError, Task, Word, Words};
use autex_learners::Stop;
use autex_words::{Sample, Sampler};

use self::comparison::{Comparison, balanced, deep_length, like_given, own_words};
pub(crate) use self::contenders::{Approximation, approximation};
use self::entry::{Contender, Entry};
use self::witness::find_pumping_witness;
use crate::additive::Additive;
use crate::driver::{Finished, drive_under};
use crate::error::ExtractError;
use crate::exceptions::Exceptions;
use crate::extraction::{Extraction, KindsTried};
use crate::finite::Finite;
use crate::job::Job;
use crate::kind::Search;
use crate::measure::cut_short;
use crate::names::Kind;

/// The share of the remaining time for reviewing the final result of the finite search.
const LAST_REVIEW_SHARE: f64 = 0.5;

/// The result of the best kind, among autex's own and the `added` ones.
pub(crate) fn extract(
    added: &[Approximation<'_>],
    test: &Words,
    job: &mut Job<'_>,
) -> Result<Extraction, ExtractError> {
    let config = &job.options.config.auto;
    let kind = if job.model.task() == Task::Classifier { Kind::Moore } else { Kind::Dfa };
    // A language model rejects a word for any one symbol, which is no sum of evidence.
    let may_add_up = job.options.can_save(Kind::Scorecard.name()) && !job.model.is_language_model();
    let scorecards = may_add_up.then(|| approximation(Additive::new));
    let mut choice = KindChoice::new(added.iter().chain(&scorecards).collect(), job);

    // The finite search is reviewed after each epoch, and ends once another kind has clearly won.
    let Finished { search: finite, stop } =
        drive_under(Finite::new(kind, job)?, job, &mut |search, job| {
            if search.plan().training < config.first_review {
                return ControlFlow::Continue(());
            }
            match choice.review(search, false, job) {
                Err(error) => ControlFlow::Break(error.into()),
                Ok(()) if choice.is_decided => ControlFlow::Break(Stop::Stable),
                Ok(()) => ControlFlow::Continue(()),
            }
        });

    // Otherwise its final result is reviewed. Without the time for that, the last comparison stands.
    let mut error = match &stop {
        Stop::Failed(cause) => Some(ModelError::Failed(cause.clone())),
        Stop::Interrupted => Some(ModelError::Interrupted),
        _ => None,
    };
    if !choice.is_decided && error.is_none() {
        job.model.set_end(job.closing_deadline());
        let reviewed = job.within(LAST_REVIEW_SHARE, |job| choice.review(&finite, true, job));
        // A model that was cut off at the time limit may fail as a result, which is not reported.
        error = reviewed.err().filter(|error| !error.is_limit() && stop != Stop::TimeLimit);
    }

    let mut all = choice.others;
    all.insert(0, Contender::new(Finished { search: finite, stop }, false));
    let mut kinds_tried = None;
    let mut winner = 0;
    if let Some(comparison) = choice.comparison {
        let name = |contender: &Contender| contender.search.publish().map(|machine| machine.kind());
        let names: Vec<_> = all.iter().map(name).collect::<Result<_, _>>()?;
        kinds_tried = Some(KindsTried {
            fidelities: names.into_iter().zip(comparison.fidelities).collect(),
            max_length: job.given.training.is_empty().then(|| deep_length(job)),
        });
        winner = comparison.winner;
    }
    let Contender { search, mut stop, .. } = all.swap_remove(winner);
    if let Some(error) = error {
        stop = cut_short(stop, error);
    }
    Ok(Extraction { kinds_tried, ..search.conclude(stop, test, job)? })
}

/// The other kinds, and how they compare with the finite one.
struct KindChoice<'a> {
    has_tried_counting: bool,
    /// The approximations that have not been tried yet.
    untried: Vec<&'a Approximation<'a>>,
    others: Vec<Contender>,
    /// The words on which all comparisons are made, if the user gave any.
    like_given: Option<Sample>,
    comparison: Option<Comparison>,
    /// How many comparisons in a row another kind has won.
    wins_in_a_row: usize,
    /// Whether the finite search need not go on.
    is_decided: bool,
    sampler: Sampler,
}

impl<'a> KindChoice<'a> {
    fn new(untried: Vec<&'a Approximation<'a>>, job: &Job<'_>) -> Self {
        Self {
            has_tried_counting: false,
            untried,
            others: Vec::new(),
            like_given: None,
            comparison: None,
            wins_in_a_row: 0,
            is_decided: false,
            sampler: Sampler::new(job.model.symbols(), job.options.seed),
        }
    }

    /// Tries the other kinds if there is a reason to, and compares them with the finite choice.
    fn review(
        &mut self,
        finite: &Search<Finite>,
        is_last: bool,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        let config = &job.options.config.auto;
        let errs = 1.0 - finite.front().choice().score > config.negligible_error;
        let keeps_growing = errs && !is_last && finite.plan().training >= config.long_search;
        // Most networks that people have are not regular, and they are the ones that come with words.
        let is_given = !job.given.training.is_empty();
        let is_large = finite.result().states() > job.options.config.driver.readable_states;
        let wants_approximation =
            keeps_growing || (errs && is_last) || (is_given && (errs || is_large));

        if !self.has_tried_counting {
            // Mere growth is no sign of counting where an approximation explains it.
            let keeps_growing = keeps_growing && self.wins_in_a_row == 0;
            // Where a model adds up evidence it also seems to count, so time is kept for that.
            let share = if wants_approximation && is_given { config.time_share } else { 1.0 };
            match job.within(share, |job| self.try_counting(finite, keeps_growing, job)) {
                Err(error) if !error.is_limit() => return Err(error),
                _ => {}
            }
        }
        self.compare(finite, job)?;
        let counts_well = self.counting_winner().is_some_and(|own| own >= config.good_fidelity);
        if wants_approximation && !counts_well && !self.untried.is_empty() {
            log::info!("the finite machine keeps erring, so approximations are tried");
            for approximate in std::mem::take(&mut self.untried) {
                let can_save = |found: &Contender| {
                    found.search.publish().is_ok_and(|machine| job.options.can_save(machine.kind()))
                };
                let found = approximate(finite, job)?;
                self.others.extend(found.filter(can_save));
            }
            self.compare(finite, job)?;
        }
        Ok(())
    }

    /// The fidelity on its own words of a counting kind that has won.
    fn counting_winner(&self) -> Option<f64> {
        let winner = &self.others[self.comparison.as_ref()?.winner.checked_sub(1)?];
        winner.counts.then(|| balanced(&winner.search.fares_at_home()))
    }

    /// A counting kind ends the finite search if it is all but perfect, or is good and has won twice in
    /// a row. A good approximation does so only once the finite search has grown long, since until
    /// then the finite machine may turn out exact.
    fn compare(&mut self, finite: &Search<Finite>, job: &mut Job<'_>) -> Result<(), ModelError> {
        if self.others.is_empty() {
            return Ok(());
        }
        let config = &job.options.config.auto;
        if self.like_given.is_none() && !job.given.training.is_empty() {
            self.like_given = Some(like_given(finite, &mut self.sampler, job)?);
        }
        let sample = self.like_given.as_ref();
        let comparison = Comparison::new(finite, &self.others, sample, &mut self.sampler, job)?;
        let fidelity = comparison.fidelities[comparison.winner];
        self.wins_in_a_row = if comparison.winner > 0 { self.wins_in_a_row + 1 } else { 0 };
        self.comparison = Some(comparison);
        let wins_again = self.wins_in_a_row > 1;
        self.is_decided = match self.counting_winner() {
            Some(own_fidelity) => {
                fidelity > config.decisive_fidelity
                    || (wins_again && own_fidelity >= config.good_fidelity)
            }
            None => {
                let is_long = finite.plan().training >= config.long_search;
                wins_again && is_long && fidelity >= config.min_fidelity
            }
        };
        Ok(())
    }

    /// Tries counters and a grammar if the model shows a sign of counting, or if the finite machine
    /// `keeps_growing`.
    fn try_counting(
        &mut self,
        finite: &Search<Finite>,
        keeps_growing: bool,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        let config = &job.options.config.auto;
        let is_shallow = || {
            let words = finite.result().access_sequences();
            words.iter().flatten().all(|word| word.len() < config.min_depth)
        };
        if finite.front().choice().score == 1.0 && is_shallow() {
            return Ok(());
        }
        let witness = self.seek_witness(finite, job)?;
        if witness.is_none() && !keeps_growing {
            return Ok(());
        }
        log::info!("a finite machine may not do, so counters and a grammar are tried");
        let length = job.options.max_length;
        let mut hints = own_words(&[finite], config.probes, length, &mut self.sampler)?;
        let shows_a_count = witness.is_some();
        hints.extend(witness);
        // They get one try, even if it is cut short.
        self.has_tried_counting = true;
        self.others.extend(contenders::counting(
            finite,
            &hints,
            shows_a_count,
            &mut self.sampler,
            job,
        )?);
        Ok(())
    }

    /// Pumps the finite choice's short words, the hints, and the shortest words on which it is wrong.
    fn seek_witness(
        &mut self,
        finite: &Search<Finite>,
        job: &mut Job<'_>,
    ) -> Result<Option<Word>, ModelError> {
        let config = &job.options.config.auto;
        let mut words = finite.own_words(config.probes, config.probe_length, &mut self.sampler)?;
        let most = job.options.config.driver.max_exceptions;
        let samples = [&finite.validation, finite.kind.counterexamples()];
        let mut errors = Exceptions::new(finite.result(), most, &samples);
        job.model.ask(|teacher| errors.shrink(finite.plan().validation, teacher))?;
        let errors = Words::from_iter(errors.iter().map(|(word, _)| word));
        let others = errors.iter().chain(job.given.hints.iter());
        let short = others.filter(|word| word.len() <= job.options.max_length);
        words.extend(short.cycle().take(config.probes / 4));
        job.model.ask(|teacher| find_pumping_witness(&words, &errors, &mut self.sampler, teacher))
    }
}
