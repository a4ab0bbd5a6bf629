//! Chooses the kind: the one with the shortest description of the model on deeper validation words.
//!
//! The search for a finite machine comes first, since it is all that most models need. Counters and a
//! grammar are tried once there is a sign that it will not do. No test word has a say in any of this.

mod entry;
mod witness;

use std::ops::ControlFlow;

use autex_automata::{ModelError, Task, Word, Words};
use autex_learners::Stop;
use autex_words::lengths::shares;
use autex_words::{Counting, Sample, Sampler};

use self::entry::{Comparable, Entry, Named};
use self::witness::find_pumping_witness;
use crate::config::AutoConfig;
use crate::counter::Counter;
use crate::driver::{Finished, drive, drive_under};
use crate::error::ExtractError;
use crate::exceptions::Exceptions;
use crate::extraction::{Extraction, KindsTried};
use crate::finite::Finite;
use crate::job::Job;
use crate::kind::{MachineKind, Search};
use crate::names::Kind;
use crate::procedural::{Detection, Procedural};

/// The share of the remaining time for reviewing the final result of the finite search.
const LAST_REVIEW_SHARE: f64 = 0.5;
/// The second search for counters gets this many times the work of the first.
const SECOND_WORK_FACTOR: u64 = 8;

/// When a review tries the other kinds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TryOthers {
    /// Only if the model shows a sign of counting.
    WithWitness,
    /// Without such a sign too, since the finite machine keeps growing.
    EvenWithoutWitness,
}

pub(crate) fn extract(test: &Words, job: &mut Job<'_>) -> Result<Extraction, ExtractError> {
    let config = &job.options.config.auto;
    let kind = if job.model.task() == Task::Classifier { Kind::Moore } else { Kind::Dfa };
    let sampler = Sampler::new(job.model.symbols(), job.options.seed);
    let mut choice =
        KindChoice { config, others: None, comparison: None, wins_in_a_row: 0, sampler };

    // The finite search is reviewed after each epoch, and ends once another kind has clearly won.
    let mut is_decided = false;
    let finite = drive_under(Finite::new(kind, job)?, job, &mut |search, job| {
        if search.plan().training < config.first_review {
            return ControlFlow::Continue(());
        }
        let errors = 1.0 - search.front().choice().score;
        let keeps_growing =
            search.plan().training >= config.long_search && errors > config.negligible_error;
        let try_others =
            if keeps_growing { TryOthers::EvenWithoutWitness } else { TryOthers::WithWitness };
        if let Err(error) = choice.review(search, try_others, job) {
            return ControlFlow::Break(error.into());
        }
        is_decided = choice.is_decided();
        if is_decided { ControlFlow::Break(Stop::Stable) } else { ControlFlow::Continue(()) }
    });

    // Otherwise its final result is reviewed. Without the time for that, the last comparison stands.
    let mut error = match &finite.stop {
        Stop::Failed(cause) => Some(ModelError::Failed(cause.clone())),
        Stop::Interrupted => Some(ModelError::Interrupted),
        _ => None,
    };
    if !is_decided && error.is_none() {
        job.model.set_end(job.closing_deadline());
        let reviewed = job.within(LAST_REVIEW_SHARE, |job| {
            choice.review(&finite.search, TryOthers::WithWitness, job)
        });
        // A model that was cut off at the time limit may fail as a result, which is not reported.
        error = reviewed.err().filter(|error| !error.is_limit() && finite.stop != Stop::TimeLimit);
    }

    let mut entries: Vec<Box<dyn Entry>> =
        vec![Box::new(Named { name: kind.name(), finished: finite })];
    let Some(comparison) = choice.comparison else {
        return entries.remove(0).measure(error, test, job);
    };
    entries.extend(choice.others.into_iter().flatten());
    let fidelities =
        entries.iter().map(|entry| entry.kind()).zip(comparison.deep_fidelities).collect();
    let kinds_tried = Some(KindsTried { fidelities, max_length: deep_length(job) });
    Ok(Extraction {
        kinds_tried,
        ..entries.swap_remove(comparison.winner).measure(error, test, job)?
    })
}

/// The results of the kinds beside the finite one, and how they compare with it.
struct KindChoice<'c> {
    config: &'c AutoConfig,
    /// The simplest kind first. It is `None` until they have been tried.
    others: Option<Vec<Box<dyn Entry>>>,
    comparison: Option<Comparison>,
    /// How many reviews in a row another kind than the finite one has won.
    wins_in_a_row: usize,
    sampler: Sampler,
}

/// All kinds on the same validation words, with the finite one first.
struct Comparison {
    deep_fidelities: Vec<f64>,
    winner: usize,
}

impl KindChoice<'_> {
    /// Tries the other kinds if there is a reason to, and compares them with the finite choice.
    fn review(
        &mut self,
        search: &Search<Finite>,
        try_others: TryOthers,
        job: &mut Job<'_>,
    ) -> Result<(), ModelError> {
        let machine = search.result();
        if self.others.is_none() {
            let is_perfect = search.front().choice().score == 1.0;
            let is_shallow = || {
                machine
                    .access_sequences()
                    .iter()
                    .flatten()
                    .all(|word| word.len() < self.config.min_depth)
            };
            if is_perfect && is_shallow() {
                return Ok(());
            }
            let witness = self.seek_witness(search, job)?;
            if witness.is_none() && try_others == TryOthers::WithWitness {
                return Ok(());
            }
            log::info!("a finite machine may not do, so other kinds are tried");
            let mut hints = own_words(
                &[machine],
                self.config.probes,
                job.options.max_length,
                &mut self.sampler,
            )?;
            hints.extend(witness);
            // They get one try, even if it is cut short.
            self.others = Some(Vec::new());
            self.others = Some(self.try_others(machine, &hints, job)?);
        }
        if self.others.as_ref().is_some_and(|others| !others.is_empty()) {
            let comparison = self.compare(machine, job)?;
            self.wins_in_a_row = if comparison.winner == 0 { 0 } else { self.wins_in_a_row + 1 };
            self.comparison = Some(comparison);
        }
        Ok(())
    }

    /// Whether the finite search need not go on: another kind is all but perfect, or is good and has
    /// won twice in a row.
    fn is_decided(&self) -> bool {
        let (Some(others), Some(comparison)) = (&self.others, &self.comparison) else {
            return false;
        };
        let Some(winner) = comparison.winner.checked_sub(1).map(|at| &others[at]) else {
            return false;
        };
        comparison.deep_fidelities[comparison.winner] > self.config.decisive_fidelity
            || (self.wins_in_a_row > 1 && winner.own_fidelity() >= self.config.good_fidelity)
    }

    /// Pumps the finite choice's short words, the hints, and the shortest words on which it is wrong.
    fn seek_witness(
        &mut self,
        search: &Search<Finite>,
        job: &mut Job<'_>,
    ) -> Result<Option<Word>, ModelError> {
        let machine = search.result();
        let count = self.config.probes;
        let mut words = machine.own_words(count, self.config.min_depth, self.sampler.seed())?;
        let most = job.options.config.driver.max_exceptions;
        let samples = [&search.validation, search.kind.counterexamples()];
        let mut errors = Exceptions::new(machine, most, &samples);
        job.model.ask(|teacher| errors.shrink(search.plan().validation, teacher))?;
        let errors = Words::from_iter(errors.iter().map(|(word, _)| word));
        let others = errors.iter().chain(job.given.hints.iter());
        words.extend(
            others.filter(|word| word.len() <= job.options.max_length).cycle().take(count / 4),
        );
        job.model.ask(|teacher| find_pumping_witness(&words, &errors, &mut self.sampler, teacher))
    }

    /// Counters are tried first, since they are simpler than a stack. A grammar is tried only if they
    /// leave errors or run out of work.
    fn try_others(
        &mut self,
        finite: &dyn Comparable,
        hints: &Words,
        job: &mut Job<'_>,
    ) -> Result<Vec<Box<dyn Entry>>, ModelError> {
        let config = self.config;
        let search_counters = |work: u64, job: &mut Job<'_>| {
            side_search(job, |job| Counter::with(hints, work, job).map(Some))
        };
        let mut counting = search_counters(config.first_counter_work, job)?;
        let needs_more_work = counting.as_ref().is_some_and(|found| found.stop == Stop::Budget);
        let mut grammar = None;
        if needs_more_work
            || !self.reaches(finite, counting.as_ref(), 1.0 - config.negligible_error, job)?
        {
            grammar = side_search(job, |job| match Procedural::detect(job)? {
                Detection::Found(kind) => Ok(Some(*kind)),
                Detection::NoBrackets(cut) => cut.map_or(Ok(None), |error| Err(error.into())),
            })?;
        }
        if needs_more_work {
            let grammar_suffices =
                self.reaches(finite, grammar.as_ref(), config.sufficient_fidelity, job)?;
            let more_work = config.first_counter_work.saturating_mul(SECOND_WORK_FACTOR);
            counting = if grammar_suffices { None } else { search_counters(more_work, job)? };
        }

        let mut others: Vec<Box<dyn Entry>> = Vec::new();
        if let Some(found) = counting.filter(|found| found.search.result().counters() > 0) {
            others.push(Box::new(Named { name: Kind::Counter.name(), finished: found }));
        }
        if let Some(found) = grammar {
            others.push(Box::new(Named { name: Kind::Spa.name(), finished: found }));
        }
        Ok(others)
    }

    /// Whether what was `found` has this `fidelity` on deeper words of its own and of the `finite` one.
    fn reaches<K: MachineKind<Machine: Comparable>>(
        &mut self,
        finite: &dyn Comparable,
        found: Option<&Finished<K>>,
        fidelity: f64,
        job: &mut Job<'_>,
    ) -> Result<bool, ModelError> {
        let Some(machine) = found.map(|found| found.search.result()) else { return Ok(false) };
        let words = own_words(
            &[finite, machine],
            self.config.words_per_kind,
            deep_length(job),
            &mut self.sampler,
        )?;
        Ok(machine.fidelity(&labelled(&words, job)?) >= fidelity)
    }

    /// Of the kinds that are faithful on ordinary words, the one with the shortest description wins.
    /// Beyond the lengths of its training, a network may follow none of them, and a DFA whose depth is
    /// limited can then be as faithful as the counter that it approximates. It loses by its size.
    fn compare(
        &mut self,
        finite: &dyn Comparable,
        job: &mut Job<'_>,
    ) -> Result<Comparison, ModelError> {
        let config = self.config;
        let others = self.others.as_deref().unwrap_or_default();
        let machines =
            Vec::from_iter([finite].into_iter().chain(others.iter().map(|entry| entry.machine())));
        let mut draw = |max_length: usize, job: &mut Job<'_>| {
            labelled(
                &own_words(&machines, config.words_per_kind, max_length, &mut self.sampler)?,
                job,
            )
        };
        let ordinary = draw(job.options.max_length, job)?;
        let deep = draw(deep_length(job), job)?;
        let deep_fidelities =
            Vec::from_iter(machines.iter().map(|machine| machine.fidelity(&deep)));

        let finite_fidelity = finite.fidelity(&ordinary);
        let is_eligible = |&at: &usize| {
            let Some(entry) = at.checked_sub(1).map(|other| &others[other]) else { return true };
            let fidelity = entry.machine().fidelity(&ordinary);
            fidelity >= config.min_fidelity
                && (fidelity >= finite_fidelity || entry.own_fidelity() >= config.good_fidelity)
        };
        let bits = |&at: &usize| {
            config.bits_per_state * machines[at].parts() as f64
                + deep.count() as f64 * entropy(deep_fidelities[at])
        };
        let eligible = (0..machines.len()).filter(is_eligible);
        let winner = eligible.min_by(|a, b| bits(a).total_cmp(&bits(b))).unwrap_or(0);
        let lengths = Vec::from_iter((0..machines.len()).map(|at| bits(&at)));
        log::info!(
            "on deeper words, the kinds score {deep_fidelities:.3?} and take {lengths:.0?} bits"
        );
        Ok(Comparison { deep_fidelities, winner })
    }
}

/// About `count` words of each of `machines`, and more if they may be long.
fn own_words(
    machines: &[&dyn Comparable],
    count: usize,
    max_length: usize,
    sampler: &mut Sampler,
) -> Result<Words, ModelError> {
    let mut words = Words::new();
    for machine in machines {
        for (count, length) in shares(count, max_length) {
            words.extend(machine.own_words(count, length, sampler.seed())?.iter());
        }
    }
    Ok(words)
}

fn labelled(words: &Words, job: &mut Job<'_>) -> Result<Sample, ModelError> {
    let mut sample = Sample::default();
    job.model.ask(|teacher| sample.ask(words, Counting::Whole(1), teacher))?;
    Ok(sample)
}

/// Searches for the kind that `make` gives, in a share of the time. A kind that does not suit the
/// model, or that gets nowhere in its time, is left out.
fn side_search<K: MachineKind>(
    job: &mut Job<'_>,
    make: impl FnOnce(&mut Job<'_>) -> Result<Option<K>, ExtractError>,
) -> Result<Option<Finished<K>>, ModelError> {
    job.within(job.options.config.auto.time_share, |job| match make(job) {
        Ok(kind) => match kind.map(|kind| drive(kind, job)) {
            Some(Finished { stop: Stop::Failed(cause), .. }) => Err(ModelError::Failed(cause)),
            Some(Finished { stop: Stop::Interrupted, .. }) => Err(ModelError::Interrupted),
            found => Ok(found),
        },
        Err(ExtractError::Model(error)) => Err(error),
        Err(_) => Ok(None),
    })
}

/// Kinds are compared on words of twice the usual length.
fn deep_length(job: &Job<'_>) -> usize {
    (2 * job.options.max_length)
        .min(job.options.config.auto.max_length)
        .max(job.options.max_length)
        .min(job.model.length_limit())
}

/// The bits for each word that it takes to say on which of them a machine of this `fidelity` is wrong.
/// One that is no better than a coin saves nothing.
fn entropy(fidelity: f64) -> f64 {
    let term = |share: f64| if share > 0.0 { -share * share.log2() } else { 0.0 };
    if fidelity <= 0.5 { 1.0 } else { term(fidelity) + term(1.0 - fidelity) }
}
