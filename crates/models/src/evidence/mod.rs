//! Weighs the readings that a file leaves open, and takes the one that the evidence settles.
//!
//! Each reading has log-odds: how usual its conventions are, how much its outputs look like those of
//! a trained network, and how well it meets what is expected of it.

mod expectation;
mod profile;
mod unsettled;

use autex_automata::ModelError;
use autex_neural::checkpoint::{Assumption, Conventions};

pub use self::expectation::Expectation;
use self::profile::{Probes, Profile, Training};
pub use self::unsettled::Unsettled;
use crate::{Model, ModelOptions, OpenError};

/// The most readings that are weighed. Those with the most usual conventions are kept.
const MAX_READINGS: usize = 48;
/// The share of all odds that the readings which agree with the likeliest must have.
const SETTLED: f64 = 0.95;
/// The largest alphabet of the networks to which the weighing of outputs was fitted.
const FITTED_SYMBOLS: f64 = 6.0;
const READINGS_SHOWN: usize = 4;

/// How far a file can be expected to follow the usual conventions.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Trust {
    Usual,
    High,
}

/// The log-odds of `value` against the first answer to a question, if it is worth weighing: where
/// the outputs are evidence too, and where they are not, so that custom must decide or nothing can.
fn prior(question: &Assumption, value: &str, trust: Trust) -> Option<[f64; 2]> {
    let [with_outputs, without] = match (question.name.as_str(), value) {
        ("activation", "tanh" | "relu") if trust == Trust::High => [0.0, -8.0],
        ("activation", "tanh" | "relu") => [0.0, 0.0],
        ("gate-order", _) => [-1.0, -1.0],
        ("pooling", "last-position" | "mean" | "max" | "sum") => [-2.0, -8.0],
        ("head-activation" | "convolution-activation", "tanh") => [-0.5, -4.0],
        ("convolution-pooling", "max-2" | "none") => [-2.0, -8.0],
        ("gate-activation" | "pad-side" | "length" | "convolution-padding", _) => [-4.0, -8.0],
        _ => return None,
    };
    Some([if trust == Trust::High { without } else { with_outputs }, without])
}

struct Reading {
    /// Where it departs from the first answers.
    changes: Vec<(String, String)>,
    prior: [f64; 2],
}

struct Weighed {
    reading: Reading,
    profile: Profile,
    /// The log-odds that it has from meeting expectations.
    met: f64,
    odds: f64,
}

/// Builds the model under the reading that the evidence settles, and leaves that in `conventions`.
pub(crate) fn weigh(
    conventions: &mut Conventions,
    options: &ModelOptions,
    trust: Trust,
    build: impl Fn(&mut Conventions) -> Result<Model, OpenError>,
) -> Result<Model, OpenError> {
    let given = conventions.clone();
    let mut first = build(conventions)?;
    let questions: Vec<_> = conventions.assumed().cloned().collect();
    let readings = readings(&questions, trust);
    if let Some(unsettled) = unknown_modules(&questions, &first) {
        return guess(first, unsettled, options);
    }
    if readings.len() == 1 {
        return Ok(first);
    }

    let probes = Probes::new(&first);
    let under = |reading: &Reading| {
        reading.changes.iter().fold(given.clone(), |all, (name, value)| all.with(name, value))
    };
    let expected = options.expectations.iter().filter_map(|it| it.of(&first, &probes.words));
    let (expected, mut weighed) = (expected.collect::<Vec<_>>(), Vec::new());
    for reading in readings {
        options.deadline.check()?;
        let mut other = None;
        let model = match reading.changes.is_empty() {
            true => &mut first,
            false => match build(&mut under(&reading)) {
                Ok(model) => other.insert(model),
                Err(_) => continue,
            },
        };
        let supports = expected.iter().map(|it| it.support(model));
        let met = supports.sum::<Result<f64, ModelError>>()?;
        let pooling = reading.changes.iter().find(|(name, _)| name == "pooling");
        let profile = Profile::new(model, &probes, pooling.map(|(_, value)| value.as_str()))?;
        weighed.push(Weighed { reading, profile, met, odds: met });
    }
    // Where no reading looks trained, how they look says nothing.
    let training = weighed.iter().map(|it| it.profile.training).max();
    let is_trained = training > Some(Training::None);
    // The probes cover ever less of a larger alphabet, so custom has more to say.
    let sparseness = (first.alphabet().len() as f64 / FITTED_SYMBOLS).ln().max(0.0);
    for it in &mut weighed {
        it.odds -= if it.reading.prior[1] < -1.0 { sparseness } else { 0.0 };
        it.odds += it.profile.support(is_trained) + it.reading.prior[usize::from(!is_trained)];
    }
    weighed.sort_by(|a, b| b.odds.total_cmp(&a.odds));

    let best = &weighed[0];
    let chance = |it: &Weighed| (it.odds - best.odds).exp();
    let agreeing = weighed.iter().filter(|it| it.profile.agrees_with(&best.profile));
    let is_settled =
        agreeing.map(chance).sum::<f64>() >= SETTLED * weighed.iter().map(chance).sum::<f64>();
    // Faint signs can cast doubt on the usual pooling, but cannot settle another.
    let pools = best.reading.changes.iter().any(|(name, _)| name == "pooling");
    let is_disputed = weighed.iter().any(|it| !it.profile.agrees_with(&best.profile));
    let is_weak = training == Some(Training::Faint) && pools && is_disputed && best.met < 1.0;
    if !best.reading.changes.is_empty() {
        *conventions = under(&best.reading);
        first = build(conventions)?;
    }
    if is_settled && !is_weak {
        return Ok(first);
    }
    let unsettled = rivals(&weighed, &questions, &probes, &first);
    guess(first, unsettled, options)
}

fn guess(
    mut model: Model,
    unsettled: Unsettled,
    options: &ModelOptions,
) -> Result<Model, OpenError> {
    if !options.guesses {
        return Err(unsettled.into());
    }
    model.description.unsettled = Some(unsettled);
    Ok(model)
}

/// Every combination of the answers that are worth weighing, the one without changes first.
fn readings(questions: &[Assumption], trust: Trust) -> Vec<Reading> {
    let mut readings = vec![Reading { changes: Vec::new(), prior: [0.0; 2] }];
    for question in questions {
        let earlier = readings.len();
        for value in &question.alternatives {
            let Some(odds) = prior(question, value, trust) else { continue };
            for at in 0..earlier {
                let change = (question.name.clone(), value.clone());
                let changes = readings[at].changes.iter().cloned().chain([change]).collect();
                let prior = [0, 1].map(|kind| readings[at].prior[kind] + odds[kind]);
                readings.push(Reading { changes, prior });
            }
        }
        readings.sort_by(|a, b| b.prior[0].total_cmp(&a.prior[0]));
        readings.truncate(MAX_READINGS);
    }
    readings
}

/// A module of the user's own may do anything, so no evidence but its outputs can settle it.
fn unknown_modules(questions: &[Assumption], model: &Model) -> Option<Unsettled> {
    let unknown = questions.iter().filter(|question| question.name.starts_with("module-"));
    let likeliest: Vec<_> = unknown.map(|it| (it.name.clone(), it.value.clone())).collect();
    let words = || Probes::new(model).spread().map(|word| model.alphabet().format(word)).collect();
    (!likeliest.is_empty()).then(|| Unsettled { readings: vec![likeliest], words: words() })
}

/// The likeliest reading and those that contest it, with words on which they differ from it.
fn rivals(
    weighed: &[Weighed],
    questions: &[Assumption],
    probes: &Probes,
    model: &Model,
) -> Unsettled {
    let best = &weighed[0];
    let others = weighed.iter().filter(|it| !it.profile.agrees_with(&best.profile));
    let least = others.clone().next().map_or(0.0, |it| it.odds - 2.0);
    let others = others.take_while(|it| it.odds >= least).take(READINGS_SHOWN - 1);
    let shown: Vec<_> = [best].into_iter().chain(others).collect();

    let answer = |it: &Weighed, question: &Assumption| {
        let change = it.reading.changes.iter().find(|(name, _)| *name == question.name);
        change.cloned().unwrap_or_else(|| (question.name.clone(), question.value.clone()))
    };
    let is_changed =
        |question: &&Assumption| shown.iter().any(|it| answer(it, question).1 != question.value);
    let open: Vec<_> = questions.iter().filter(is_changed).collect();
    let readings =
        shown.iter().map(|it| open.iter().map(|question| answer(it, question)).collect());

    let telling = shown.iter().filter_map(|it| it.profile.differences(&best.profile).next());
    let mut words: Vec<_> = telling.map(|at| &probes.words[at]).chain(probes.spread()).collect();
    words.sort_by_key(|word| (word.len(), *word));
    words.dedup();
    let words = words.into_iter().map(|word| model.alphabet().format(word)).collect();
    Unsettled { readings: readings.collect(), words }
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, count), it| (sum + it, count + 1));
    sum / f64::from(count.max(1))
}
