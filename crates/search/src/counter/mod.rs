//! Counter automata: the one that a model follows, how far it follows it, and the units that count.

mod departures;
mod units;

use autex_automata::counter::CounterAutomaton;
use autex_automata::{BlackBox, Class, Machine, ModelError, Words};
use autex_learners::Stop;
use autex_learners::counter::{Config, Learned, TestWords, learn};
use autex_learners::sample::Agreement;
use autex_words::Sampler;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashSet;

use self::departures::Departures;
use crate::findings::{Findings, Lengths, Measurement};
use crate::given::GivenWords;
use crate::job::Job;
use crate::{ExtractError, Fact};
use autex_words::lengths::shares;

/// How many of a language model's own words, and of the user's, seed the search.
const SEEDS: usize = 300;
/// How many words measure the result, and how many are asked at once.
const TEST_WORDS: usize = 4000;
const BATCH: usize = 250;
/// Under this balanced fidelity, an automaton is a rough sketch of its model.
const ROUGH: f64 = 0.9;

pub(crate) fn extract(job: &mut Job<'_>) -> Result<Findings, ExtractError> {
    extract_from(job, &Words::new(), None)
}

/// As [`extract`], with further `hints` and a limit on the learner's `effort`.
pub(crate) fn extract_from(
    job: &mut Job<'_>,
    hints: &Words,
    effort: Option<u64>,
) -> Result<Findings, ExtractError> {
    let rng = &mut Pcg64Mcg::seed_from_u64(job.options.seed);
    let given = GivenWords::split(job.options, rng);
    let mut config = Config::default();
    config.hints = job.model.samples(SEEDS, job.options.max_length, rng.random())?;
    config.hints.extend(given.hints.iter().chain(given.own.iter().take(SEEDS)).chain(hints.iter()));
    (config.max_length, config.seed) = (job.options.max_length, rng.random());
    config.max_states = job.options.max_states.unwrap_or(config.max_states);
    config.effort = effort.unwrap_or(config.effort);

    let Learned { automaton, stop, .. } = search(job, &config)?;
    conclude(job, automaton, stop, &given.held_out, rng)
}

fn search(job: &mut Job<'_>, config: &Config) -> Result<Learned, ModelError> {
    let is_classifier = job.model.is_classifier();
    let typed = |it: CounterAutomaton| if is_classifier { it.into_classifier() } else { it };
    let Job { model, journal, alphabet, .. } = job;
    let mut last = None;
    let mut observer = |automaton: &CounterAutomaton, fidelity| {
        if last.replace(automaton.clone()).as_ref() != Some(automaton) {
            let machine = || Some(Machine::Counter(typed(automaton.clone())));
            journal.record(None, automaton.states(), machine);
        }
        journal.show(automaton.states(), Some(fidelity));
    };
    let mut learned = model.ask(|teacher| learn(teacher, alphabet.len(), config, &mut observer))?;
    learned.automaton = typed(learned.automaton);
    Ok(learned)
}

/// Measures `automaton` on fresh words, and finds where the model leaves it.
fn conclude(
    job: &mut Job<'_>,
    automaton: CounterAutomaton,
    mut stop: Stop,
    held_out: &Words,
    rng: &mut Pcg64Mcg,
) -> Result<Findings, ExtractError> {
    let (length, limit) = (job.options.max_length, job.model.length_limit());
    let mut own = Words::new();
    let mut random = Words::new();
    let mut sampler = Sampler::new(automaton.symbols(), rng.random());
    for (count, length) in shares(TEST_WORDS / 4, length) {
        own.extend(TestWords::new(&automaton, length, rng.random())?.draw(3 * count).iter());
        random.extend(sampler.random(count, 1..=length).iter());
    }
    let (words, source) = if held_out.is_empty() {
        let mut words = Vec::from_iter(own.iter().chain(random.iter()));
        words.shuffle(rng);
        let sorts = "the automaton's own, near misses and random ones";
        (Words::from_iter(words), format!("fresh words of length up to {length}: {sorts}"))
    } else {
        (held_out.iter().take(TEST_WORDS).collect(), GivenWords::DESCRIPTION.into())
    };

    let (mut classes, mut departures, mut units) = (Vec::new(), Departures::default(), None);
    job.model.set_deadline(job.closing_deadline());
    let studied = job.model.ask(|teacher| {
        for batch in Vec::from_iter(words.iter()).chunks(BATCH) {
            classes.extend(teacher.answer(&batch.iter().collect())?);
        }
        departures.note(&automaton, &words, &classes);
        units = units::find(teacher, &automaton, &own)?;
        departures.climb(teacher, &automaton, limit)?;
        departures.shrink(teacher, &automaton)
    });
    if let (Err(error), Stop::Converged | Stop::Stable) = (studied, &stop) {
        stop = error.into();
    }

    let text = automaton.text(&job.alphabet);
    let mut facts = vec![Fact::new("counters", text.as_str(), text.as_str())];
    facts.extend(units);
    facts.extend(departures.facts(&automaton, &job.alphabet));
    let measurement = measure(&automaton, &words, &classes, source);
    Ok(Findings {
        notes: caution(&automaton, &measurement).map(String::from).into_iter().collect(),
        exceptions: departures.exceptions(&automaton),
        automaton: job.automaton(Machine::Counter(automaton))?,
        stop,
        measurement,
        facts,
        curve: Vec::new(),
        sketch: None,
    })
}

fn measure(
    automaton: &CounterAutomaton,
    words: &Words,
    classes: &[Class],
    source: String,
) -> Measurement {
    let (mut agreement, mut lengths) = (Agreement::default(), Lengths::default());
    for (word, &class) in words.iter().zip(classes) {
        let agrees = automaton.run(word) == class;
        agreement.add(class, 1, agrees);
        lengths.add(word.len(), agrees);
    }
    // The few words of a thin language are drawn many times.
    let distinct = FxHashSet::from_iter(words.iter().take(classes.len())).len();
    let measurement = Measurement::of_classes(&agreement, distinct, lengths, source);
    let is_constant = automaton.sinks()[0] && measurement.fidelity == 1.0;
    if is_constant { measurement.of_one_class() } else { measurement }
}

fn caution(automaton: &CounterAutomaton, measurement: &Measurement) -> Option<&'static str> {
    if measurement.has_one_class {
        Some(
            "Every word tried got the same answer. If other words are rare, give one with `hints`.",
        )
    } else if automaton.counters() == 0 {
        Some("No counter helped, so this is a small finite machine. Try `kind=\"auto\"` too.")
    } else {
        let is_rough = measurement.balanced.is_some_and(|fidelity| fidelity < ROUGH);
        is_rough
            .then_some("The model follows these counters only roughly. Try `kind=\"auto\"` too.")
    }
}
