//! Measures a weighted or probabilistic automaton, each figure beside that of the best constant.

use std::collections::BTreeMap;
use std::sync::Arc;

use autex_automata::{Output, Wfa, Words};
use autex_learners::weighted::Target;
use autex_words::Sample;

use super::details::{Beside, LongWords, Losses, WeightedDetails};
use super::outputs::{add_values, value_of};
use super::source::TraceSource;
use crate::exceptions::Exception;
use crate::job::Job;
use crate::kind::{Measurement, Study};

/// The symbols of the long words on which a regressor's automaton is tried.
const LONG_WORDS_SIZE: usize = 1 << 14;

/// An automaton's value for each word: a weight, or the logarithm of a probability.
type Guesses<'a> = &'a dyn Fn(&Words) -> Vec<f64>;

pub(super) fn guesses(wfa: &Wfa, target: Target) -> impl Fn(&Words) -> Vec<f64> {
    move |words| {
        let mut guesses = wfa.weights(words);
        if target == Target::Distribution {
            for (guess, word) in guesses.iter_mut().zip(words.iter()) {
                *guess = if guess.is_normal() { guess.ln() } else { wfa.log_weight(word) };
            }
        }
        guesses
    }
}

/// For each word of a sample, the model's value and the automaton's guess at it.
struct Comparison {
    values: Vec<f64>,
    guesses: Vec<f64>,
    margin: f64,
}

impl Comparison {
    fn new(guess: Guesses<'_>, sample: &Sample<f32>, source: &TraceSource) -> Self {
        Self {
            values: sample.traces().map(value_of).collect(),
            guesses: guess(sample.words()),
            margin: source.config.margin,
        }
    }

    fn agrees(&self, at: usize) -> bool {
        (self.guesses[at] - self.values[at]).abs() < self.margin
    }

    /// The mean `cost` of the automaton's misses, and of those of a `constant`. A guess that is no
    /// number is infinitely far off.
    fn mean(&self, constant: f64, cost: impl Fn(f64) -> f64) -> Beside {
        let mean = |guess: &dyn Fn(usize) -> f64| {
            let misses =
                self.values.iter().enumerate().map(|(at, value)| (guess(at) - value).abs());
            let costs = misses.map(|miss| cost(if miss.is_nan() { f64::INFINITY } else { miss }));
            costs.sum::<f64>() / self.values.len() as f64
        };
        Beside { automaton: mean(&|at| self.guesses[at]), constant: mean(&|_| constant) }
    }
}

pub(crate) fn measure(
    guess: Guesses<'_>,
    sample: &Sample<f32>,
    source: &TraceSource,
) -> Measurement {
    let comparison = Comparison::new(guess, sample, source);
    let mut measurement = Measurement::default();
    for (at, word) in sample.words().iter().enumerate() {
        measurement.add(word.len(), None, comparison.agrees(at));
    }
    measurement
}

pub(crate) fn study(
    guess: Guesses<'_>,
    test: &Sample<f32>,
    source: &mut TraceSource,
    job: &mut Job<'_>,
) -> Study {
    let is_language = source.target == Target::Distribution;
    let margin = source.config.margin;
    let comparison = Comparison::new(guess, test, source);
    let mean = comparison.values.iter().sum::<f64>() / comparison.values.len() as f64;
    let within_margin = comparison.mean(mean, |miss| f64::from(miss < margin));
    let mean_squared_error = comparison.mean(mean, |miss| miss * miss);
    let r_squared = match mean_squared_error.constant {
        0.0 => within_margin.automaton,
        variance => 1.0 - mean_squared_error.automaton / variance,
    };

    let mut long = Sample::default();
    let words = if is_language { Words::new() } else { source.long_words(LONG_WORDS_SIZE) };
    let error = add_values(&words, &mut long, &mut job.model).err();
    let long_words = (!long.words().is_empty()).then(|| LongWords {
        length: source.long_length,
        mean_squared_error: Comparison::new(guess, &long, source).mean(mean, |miss| miss * miss),
    });
    let losses = is_language.then(|| losses(&comparison, test.words(), source.symbols));
    let details = WeightedDetails {
        margin,
        within_margin,
        mean_squared_error,
        r_squared,
        long_words,
        losses,
    };

    let config = &job.options.config.driver;
    Study {
        notes: Vec::from_iter(caution(&details, &comparison, config.rough_fidelity)),
        details: Some(Arc::new(details)),
        exceptions: exceptions(&comparison, test.words(), is_language, config.max_exceptions),
        // Few of a language model's words come within a margin, however good its automaton is.
        hides_interval: is_language,
        error,
    }
}

fn caution(details: &WeightedDetails, comparison: &Comparison, rough: f64) -> Option<String> {
    let is_language = details.losses.is_some();
    let impossible = comparison.guesses.iter().filter(|guess| !guess.is_finite()).count();
    let is_flat = details.mean_squared_error.constant.sqrt() < details.margin / 10.0;
    if is_language && impossible > 0 {
        Some(format!(
            "{impossible} of these words have no positive weight. Without `learner` and `oracles`, the \
             weights are probabilities."
        ))
    } else if details.r_squared < rough {
        let note = "The automaton leaves much unexplained. More `time` or `max_states` may help, or \
                    the model is far from any small automaton of this kind.";
        Some(note.into())
    } else {
        let note = "Every word tried got nearly the same output. If other words are rare, give one \
                    with `hints`.";
        (is_flat && !is_language).then(|| note.into())
    }
}

/// The `most` shortest words on which the guess is off, with weights as `autex run` prints them.
fn exceptions(
    comparison: &Comparison,
    words: &Words,
    are_logarithms: bool,
    most: usize,
) -> Vec<Exception> {
    let mut wrong = Vec::from_iter((0..words.len()).filter(|&at| !comparison.agrees(at)));
    wrong.sort_by_key(|&at| (words[at].len(), &words[at]));
    wrong.dedup_by_key(|at| &words[*at]);
    let weight =
        |value: f64| Output::Weight(if are_logarithms { value.exp().max(0.0) } else { value });
    let exception = |&at: &usize| {
        Exception::new(
            words[at].to_vec(),
            weight(comparison.values[at]),
            weight(comparison.guesses[at]),
        )
    };
    wrong.iter().take(most).map(exception).collect()
}

fn losses(comparison: &Comparison, words: &Words, symbols: usize) -> Losses {
    let outcomes = (words.symbols().len() + words.len()) as f64;
    Losses {
        automaton: -comparison.guesses.iter().sum::<f64>() / outcomes,
        network: -comparison.values.iter().sum::<f64>() / outcomes,
        bigram: -bigram_likelihood(words, symbols) / outcomes,
    }
}

/// The log-likelihood of each pair of neighbours in `words`, by the counts of all other pairs. Start
/// and end count as a symbol, and each context has one more pair, spread over all that may follow.
fn bigram_likelihood(words: &Words, symbols: usize) -> f64 {
    let mut pairs = BTreeMap::<_, f64>::new();
    let mut contexts = BTreeMap::<_, f64>::new();
    for word in words.iter() {
        let places = || word.iter().copied().map(Some);
        for pair in [None].into_iter().chain(places()).zip(places().chain([None])) {
            *pairs.entry(pair).or_default() += 1.0;
            *contexts.entry(pair.0).or_default() += 1.0;
        }
    }
    let prior = 1.0 / (symbols + 1) as f64;
    pairs
        .iter()
        .map(|((from, _), count)| count * ((count - 1.0 + prior) / contexts[from]).ln())
        .sum()
}
