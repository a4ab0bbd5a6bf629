//! One front over all kinds: the machine with the shortest description of the model names the kind.

use autex_automata::{ModelError, Words};
use autex_words::lengths::shares;
use autex_words::{Counting, Sample, Sampler};

use super::entry::{Contender, Entry};
use crate::finite::Finite;
use crate::job::Job;
use crate::kind::{Measurement, Search};

/// All kinds on the same validation words, with the finite one first.
pub(super) struct Comparison {
    /// That of each kind's result.
    pub(super) fidelities: Vec<f64>,
    pub(super) winner: usize,
}

impl Comparison {
    /// The words are like the user's, or else deeper ones of each kind's own. Beyond the lengths of its
    /// training, a network may follow no kind, and a DFA whose depth is limited can then be as faithful
    /// as the counter that it approximates. It loses by its size.
    pub(super) fn new(
        finite: &Search<Finite>,
        others: &[Contender],
        like_given: Option<&Sample>,
        sampler: &mut Sampler,
        job: &mut Job<'_>,
    ) -> Result<Self, ModelError> {
        let config = &job.options.config.auto;
        let mut entries: Vec<&dyn Entry> = vec![finite];
        entries.extend(others.iter().map(|other| other.search.as_ref()));
        let is_given = like_given.is_some();
        let mut own;
        let (ordinary, deciding) = match like_given {
            Some(sample) => (sample, sample),
            None => {
                let ordinary = own_sample(&entries, job.options.max_length, sampler, job)?;
                own = [ordinary, own_sample(&entries, deep_length(job), sampler, job)?];
                // No machine's own words show a part of a rare class that all of them lack.
                let examples = finite.kind.examples().iter().take(config.words_per_kind).collect();
                job.model.ask(|teacher| own[1].ask(&examples, Counting::Whole(1), teacher))?;
                (&own[0], &own[1])
            }
        };

        // A machine's own words have its classes in shares that mean nothing.
        let fidelity = |measurement: &Measurement| match is_given {
            true => measurement.fidelity(),
            false => balanced(measurement),
        };
        let finite_fidelity = fidelity(&finite.fares_on(ordinary));
        let extra_errors = if job.options.is_exhaustive() { 0.0 } else { config.extra_errors };
        let is_eligible = |&at: &usize| {
            let Some(other) = at.checked_sub(1).map(|at| &others[at]) else { return true };
            let own = fidelity(&other.search.fares_on(ordinary));
            if !other.counts {
                let allowed = extra_errors * (1.0 - finite_fidelity);
                return finite_fidelity - own <= allowed.max(finite.front().tolerance());
            }
            let is_good = balanced(&other.search.fares_at_home()) >= config.good_fidelity;
            own >= config.min_fidelity && (own >= finite_fidelity || is_good)
        };

        let words = deciding.count() as f64;
        let bits = |(parts, measurement): &(usize, Measurement)| {
            let errors = error_bits(fidelity(measurement), job.model.classes());
            config.bits_per_state * *parts as f64 + words * errors
        };
        let shortest = |entry: &&dyn Entry| {
            entry.front_on(deciding).iter().map(bits).fold(f64::INFINITY, f64::min)
        };
        let lengths = Vec::from_iter(entries.iter().map(shortest));
        let eligible = (0..entries.len()).filter(is_eligible);
        let winner = eligible.min_by(|&a, &b| lengths[a].total_cmp(&lengths[b])).unwrap_or(0);
        let fidelities =
            Vec::from_iter(entries.iter().map(|entry| fidelity(&entry.fares_on(deciding))));
        log::info!("the kinds score {fidelities:.3?} and take {lengths:.0?} bits");
        Ok(Self { fidelities, winner })
    }
}

pub(super) fn balanced(measurement: &Measurement) -> f64 {
    measurement.balanced().unwrap_or(0.0)
}

/// The user's validation words and splices of them. The finite search keeps only the splices that keep
/// their class, which are easier, so its words serve only where these show one side of the boundary.
pub(super) fn like_given(
    finite: &Search<Finite>,
    sampler: &mut Sampler,
    job: &mut Job<'_>,
) -> Result<Sample, ModelError> {
    let config = &job.options.config;
    let given = job.given;
    let affordable = job.model.queries_left().map_or(usize::MAX, |left| left / 4);
    let count = config.auto.max_given_words.min(affordable);
    let own = if given.validation.is_empty() { &given.training } else { &given.validation };
    let mut words: Words = given.validation.iter().take(count).collect();
    words.extend(sampler.splices(own, count - words.len()).iter());
    let mut sample = Sample::default();
    job.model.ask(|teacher| sample.ask(&words, Counting::Whole(1), teacher))?;
    let most = sample.class_counts().into_iter().max().unwrap_or(0);
    let is_one_sided = most as f64 >= config.auto.one_sided_share * sample.count() as f64;
    Ok(if is_one_sided {
        whole_words(finite.validation(), config.auto.max_given_words)
    } else {
        sample
    })
}

/// The `most` first words of `sample`, without their prefixes.
pub(super) fn whole_words(sample: &Sample, most: usize) -> Sample {
    let mut whole = Sample::default();
    sample.classified().take(most).for_each(|(word, class)| whole.push_word(word, class));
    whole
}

/// About `count` words of each of `entries`, and more if they may be long.
pub(super) fn own_words(
    entries: &[&dyn Entry],
    count: usize,
    max_length: usize,
    sampler: &mut Sampler,
) -> Result<Words, ModelError> {
    let mut words = Words::new();
    for entry in entries {
        for (count, length) in shares(count, max_length) {
            words.extend(entry.own_words(count, length, sampler)?.iter());
        }
    }
    Ok(words)
}

/// Words of each of `entries`, with the model's classes.
pub(super) fn own_sample(
    entries: &[&dyn Entry],
    max_length: usize,
    sampler: &mut Sampler,
    job: &mut Job<'_>,
) -> Result<Sample, ModelError> {
    let words = own_words(entries, job.options.config.auto.words_per_kind, max_length, sampler)?;
    let mut sample = Sample::default();
    job.model.ask(|teacher| sample.ask(&words, Counting::Whole(1), teacher))?;
    Ok(sample)
}

/// Deeper words have twice the usual length.
pub(super) fn deep_length(job: &Job<'_>) -> usize {
    (2 * job.options.max_length)
        .min(job.options.config.auto.max_length)
        .max(job.options.max_length)
        .min(job.model.length_limit())
}

/// The bits for each word that it takes to say on which of them a machine of this `fidelity` is wrong,
/// and which of the other `classes` is right. One that is no better than chance saves nothing.
fn error_bits(fidelity: f64, classes: usize) -> f64 {
    let classes = classes.max(2) as f64;
    let term = |share: f64| if share > 0.0 { -share * share.log2() } else { 0.0 };
    let right = fidelity.max(1.0 / classes);
    term(right) + term(1.0 - right) + (1.0 - right) * (classes - 1.0).log2()
}
