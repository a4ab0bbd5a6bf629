//! The summary's figures, on fresh words, each beside that of the best constant.

use std::collections::BTreeMap;

use autex_automata::{Automaton, ModelError, Output, Wfa, Word, Words};
use autex_learners::Stop;
use autex_learners::weighted::Target;
use autex_words::wilson_interval;

use super::source::TraceSource;
use crate::access::ModelAccess;
use crate::findings::{Findings, Lengths, Measurement};
use crate::{Exception, Fact, SizePoint};

/// The slides' e: a weight that is closer than this to the model's agrees with it.
const MARGIN: f64 = 0.05;
/// These are asked before the search, so that there are figures however it ends.
const FIRST_WORDS: usize = 32;
const MOST_WORDS: usize = 10_000;
const MOST_SYMBOLS: usize = 1 << 17;
const SYMBOLS_OF_LONG_WORDS: usize = 1 << 14;
const MOST_EXCEPTIONS: usize = 10;
/// A result that explains less of the variance deserves a warning.
const POOR: f64 = 0.9;

/// Words that the search never sees.
#[derive(Default)]
pub(super) struct TestSet {
    ordinary: Answered,
    long: Answered,
}

/// Words, and the model's outputs or the logarithms of its probabilities.
#[derive(Default)]
struct Answered {
    words: Words,
    values: Vec<f64>,
}

/// How far one set of guesses is from the model's values.
struct Errors {
    within_margin: f64,
    mean_square: f64,
}

impl TestSet {
    pub(super) fn begin(
        source: &mut TraceSource,
        model: &mut ModelAccess<'_>,
    ) -> Result<Self, ModelError> {
        let mut fresh = Self::default();
        fresh.ordinary.add(&source.for_report(FIRST_WORDS, model)?, model)?;
        if fresh.ordinary.values.is_empty() {
            return Err(ModelError::Failed("the model gave no finite value for any word".into()));
        }
        Ok(fresh)
    }

    /// Adds more words. After an error, those that were answered are kept.
    pub(super) fn complete(
        &mut self,
        source: &mut TraceSource,
        model: &mut ModelAccess<'_>,
    ) -> Result<(), ModelError> {
        let mut asked = FIRST_WORDS;
        while asked < MOST_WORDS && self.ordinary.words.symbols().len() < MOST_SYMBOLS {
            let count = asked.min(MOST_WORDS - asked).min(2048);
            self.ordinary.add(&source.for_report(count, model)?, model)?;
            asked += count;
            if asked == 32 * FIRST_WORDS && model.target() == Target::Number {
                self.long
                    .add(&source.long_words(SYMBOLS_OF_LONG_WORDS / source.long_length), model)?;
            }
        }
        Ok(())
    }

    /// How well `wfa` does, which is the machine of `automaton`.
    pub(super) fn judge(
        &self,
        wfa: &Wfa,
        source: &TraceSource,
        automaton: Automaton,
        stop: Stop,
        curve: Vec<SizePoint>,
    ) -> Findings {
        let Answered { words, values } = &self.ordinary;
        let is_language = source.target == Target::Distribution;
        let mut guesses = wfa.weights(words);
        if is_language {
            for (guess, word) in guesses.iter_mut().zip(words.iter()) {
                *guess = if guess.is_normal() { guess.ln() } else { wfa.log_weight(word) };
            }
        }
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let (errors, constant) = (Errors::of(&guesses, values), Errors::of(&[mean], values));
        let r_squared = match constant.mean_square {
            0.0 => errors.within_margin,
            variance => 1.0 - errors.mean_square / variance,
        };

        let mut lengths = Lengths::default();
        for ((word, &guess), &value) in words.iter().zip(&guesses).zip(values) {
            lengths.add(word.len(), agree(guess, value));
        }
        let distinct = rustc_hash::FxHashSet::from_iter(words.iter()).len();
        let measurement = Measurement {
            fidelity: errors.within_margin,
            interval: (!is_language).then(|| wilson_interval(errors.within_margin, distinct)),
            balanced: None,
            has_one_class: false,
            words: distinct as u64,
            source: source.description(),
            by_length: lengths.points(),
        };
        let mut facts = Vec::new();
        if is_language {
            facts.extend(self.ordinary.losses(&guesses, wfa.symbols(), &measurement.description()));
        }
        let compared = if is_language { "log-probabilities" } else { "outputs" };
        let [share, constant_share] = [&errors, &constant].map(|of| 100.0 * of.within_margin);
        let text =
            format!("{share:.2}% of {compared} within {MARGIN} (a constant: {constant_share:.2}%)");
        facts.extend([
            Fact::new("compared", compared, ""),
            Fact::new("margin", MARGIN, ""),
            Fact::new("within_margin", errors.within_margin, text),
            Fact::new("constant_within_margin", constant.within_margin, ""),
            Fact::new("mean_squared_error", errors.mean_square, errors.beside(&constant)),
            Fact::new("constant_mean_squared_error", constant.mean_square, ""),
            Fact::new("r_squared", r_squared, format!("{r_squared:.4} (a constant: 0)")),
        ]);
        if !self.long.values.is_empty() {
            let Answered { words, values } = &self.long;
            let (errors, constant) =
                (Errors::of(&wfa.weights(words), values), Errors::of(&[mean], values));
            let text = format!("{} at length {}", errors.beside(&constant), source.long_length);
            facts.extend([
                Fact::new("long_word_error", errors.mean_square, text),
                Fact::new("constant_long_word_error", constant.mean_square, ""),
            ]);
        }

        let impossible = guesses.iter().filter(|guess| !guess.is_finite()).count();
        let note = if is_language && impossible > 0 {
            Some(format!(
                "{impossible} of these words have no positive weight. Without `learner` and \
                 `oracles`, the result is a probabilistic automaton."
            ))
        } else if r_squared < POOR {
            Some(
                "The automaton leaves much unexplained. More `time` or `max_states` may help, or \
                 the model is far from any small weighted automaton."
                    .into(),
            )
        } else {
            (constant.mean_square < MARGIN * MARGIN / 100.0 && !is_language).then(|| {
                "Every word tried got nearly the same output. If other words are rare, give one \
                 with `hints`."
                    .into()
            })
        };
        let (exceptions, notes) =
            (self.ordinary.exceptions(&guesses, is_language), Vec::from_iter(note));
        Findings { automaton, stop, measurement, facts, exceptions, curve, sketch: None, notes }
    }
}

impl Answered {
    /// The negative log-likelihood for each symbol and end: of `guesses`, the model and a bigram.
    fn losses(&self, guesses: &[f64], symbols: usize, measured_on: &str) -> [Fact; 3] {
        let outcomes = (self.words.symbols().len() + self.words.len()) as f64;
        let [ours, model] = [guesses, &self.values].map(|all| -all.iter().sum::<f64>() / outcomes);
        let bigram = -bigram_likelihood(&self.words, symbols) / outcomes;
        let text = format!(
            "{ours:.4} nats (the network: {model:.4}; a bigram: {bigram:.4}) on {measured_on}"
        );
        [
            Fact::new("loss_per_symbol", ours, text),
            Fact::new("network_loss_per_symbol", model, ""),
            Fact::new("bigram_loss_per_symbol", bigram, ""),
        ]
    }

    /// Words on which the model overflows are left out.
    fn add(&mut self, words: &Words, model: &mut ModelAccess<'_>) -> Result<(), ModelError> {
        for (word, value) in words.iter().zip(model.values(words)?).filter(|(_, x)| x.is_finite()) {
            self.words.push(word);
            self.values.push(value);
        }
        Ok(())
    }

    /// The shortest words on which the guess is off, with weights as `autex run` prints them.
    fn exceptions(&self, guesses: &[f64], are_logarithms: bool) -> Vec<Exception> {
        let mut wrong =
            Vec::from_iter((0..guesses.len()).filter(|&at| !agree(guesses[at], self.values[at])));
        wrong.sort_by_key(|&at| (self.words[at].len(), &self.words[at]));
        wrong.dedup_by_key(|at| &self.words[*at]);
        let weight =
            |value: f64| Output::Weight(if are_logarithms { value.exp().max(0.0) } else { value });
        let exception = |&at: &usize| Exception {
            word: Word::from(&self.words[at]),
            network: weight(self.values[at]),
            automaton: weight(guesses[at]),
        };
        wrong.iter().take(MOST_EXCEPTIONS).map(exception).collect()
    }
}

impl Errors {
    /// One guess stands for all. One that is no number is infinitely far off.
    fn of(guesses: &[f64], values: &[f64]) -> Self {
        let (pairs, count) = (guesses.iter().cycle().zip(values), values.len() as f64);
        let squares = pairs.clone().map(|(guess, value)| (guess - value).powi(2)).sum::<f64>();
        Self {
            within_margin: pairs.filter(|&(&guess, &value)| agree(guess, value)).count() as f64
                / count,
            mean_square: if squares.is_nan() { f64::INFINITY } else { squares / count },
        }
    }

    fn beside(&self, constant: &Self) -> String {
        format!("{:.2e} (a constant: {:.2e})", self.mean_square, constant.mean_square)
    }
}

fn agree(guess: f64, value: f64) -> bool {
    (guess - value).abs() < MARGIN
}

/// The log-likelihood of each pair of neighbours in `words`, by the counts of all other pairs. Start
/// and end count as a symbol, and each context has one more pair, spread over all that may follow.
fn bigram_likelihood(words: &Words, symbols: usize) -> f64 {
    let (mut pairs, mut contexts) = (BTreeMap::<_, f64>::new(), BTreeMap::<_, f64>::new());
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
