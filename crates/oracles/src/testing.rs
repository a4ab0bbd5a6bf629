//! Oracles that test a black box on sampled words.

use std::ops::RangeInclusive;

use autex_automata::{BlackBox, Label, ModelError, Moore, State, Words};
use autex_learners::{Counterexample, Oracle, Teacher};

use autex_words::Sampler;

const FIRST_BATCH: usize = 32;
const LARGEST_BATCH: usize = 4096;

type Source<'a, O> = Box<dyn FnMut(&Moore<O>, usize) -> Words + 'a>;

/// Tests each hypothesis on words from a source, in growing batches, until a batch has
/// counterexamples. A white box answers all prefixes of a word at no cost, so they are tested too.
///
/// ```
/// use autex_learners::{Dfa, Learning, MooreLearner, Ttt};
/// use autex_oracles::Testing;
///
/// let mut model = Dfa::random(30, 3, 0)?;
/// let mut oracle = Testing::w_method(3, 0).words(5000);
/// let outcome = Learning::new().run(&mut Ttt::new(3), &mut oracle, &mut model);
/// assert_eq!(outcome.hypothesis.difference(&model)?, None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub struct Testing<'a, O> {
    source: Source<'a, O>,
    /// The size of the alphabet that the source draws from, if that is known.
    symbols: Option<usize>,
    words: usize,
    words_per_state: usize,
    /// Without it, whether the model is a white box.
    tests_prefixes: Option<bool>,
    first_batch: Option<usize>,
}

impl<'a, O: Label> Testing<'a, O> {
    /// Tests on the words that `source` gives for a hypothesis and a count: samples of a language
    /// model, for one (Weiss, Goldberg and Yahav, §8.1.3).
    pub fn from_fn(source: impl FnMut(&Moore<O>, usize) -> Words + 'a) -> Self {
        Self {
            source: Box::new(source),
            symbols: None,
            words: 1000,
            words_per_state: 0,
            tests_prefixes: None,
            first_batch: None,
        }
    }

    /// Tests on the words that `source` draws with a sampler over `symbols`.
    fn sampled(
        symbols: usize,
        seed: u64,
        mut source: impl FnMut(&mut Sampler, &Moore<O>, usize) -> Words + 'a,
    ) -> Self {
        let mut sampler = Sampler::new(symbols, seed);
        let testing =
            Self::from_fn(move |hypothesis, count| source(&mut sampler, hypothesis, count));
        Self { symbols: Some(symbols), ..testing }
    }

    /// Tests on [`Sampler::random`] words.
    pub fn random(symbols: usize, lengths: RangeInclusive<usize>, seed: u64) -> Self {
        Self::sampled(symbols, seed, move |sampler, _, count| {
            sampler.random(count, lengths.clone())
        })
    }

    /// Tests on a random sample of the W-method's words, which can miss a difference.
    /// [`WMethod`](crate::WMethod) and [`WpMethod`](crate::WpMethod) are complete.
    pub fn w_method(symbols: usize, seed: u64) -> Self {
        Self::sampled(symbols, seed, |sampler, hypothesis, count| {
            sampler.w_method(hypothesis, count, 5)
        })
    }

    /// Tests on words of about `length` symbols: [`Sampler::pumped`] ones, and short walks that are
    /// [`Sampler::pumped_twice`].
    pub fn pumping(symbols: usize, length: usize, seed: u64) -> Self {
        Self::sampled(symbols, seed, move |sampler, hypothesis, count| {
            let walks = sampler.walks(hypothesis, count / 2, 2..=6);
            let mut words = sampler.pumped_twice(&walks, count / 4, length);
            words.extend(sampler.pumped(hypothesis, count - words.len(), length).iter());
            words
        })
    }

    /// Gives up on a hypothesis after `words` tests; 1,000 by default.
    pub fn words(self, words: usize) -> Self {
        Self { words, ..self }
    }

    /// Leaves the prefixes out, as the papers' samplers do.
    pub fn whole_words(self) -> Self {
        self.prefixes(false)
    }

    /// Says whether prefixes are tested too, for a black box that answers them at no cost.
    pub fn prefixes(self, are_tested: bool) -> Self {
        Self { tests_prefixes: Some(are_tested), ..self }
    }

    /// Begins with so few `words`, and lets batches only double, for a model whose queries are costly.
    pub fn first_batch(self, words: usize) -> Self {
        Self { first_batch: Some(words.max(1)), ..self }
    }

    /// Adds `words` tests for each state of the hypothesis; none by default.
    pub fn words_per_state(self, words: usize) -> Self {
        Self { words_per_state: words, ..self }
    }
}

impl<O: Label> Oracle<Moore<O>> for Testing<'_, O> {
    fn counterexamples(
        &mut self,
        hypothesis: &Moore<O>,
        teacher: &mut Teacher<'_, O>,
    ) -> Result<Vec<Counterexample<O>>, ModelError> {
        // Tests that lack a symbol would pass a hypothesis that is wrong on it.
        if let Some(symbols) = self.symbols.filter(|&symbols| symbols != hypothesis.symbols()) {
            return Err(ModelError::BadInput(format!(
                "the oracle draws from {symbols} symbols, but the hypothesis reads {}",
                hypothesis.symbols()
            )));
        }
        let states = hypothesis.states();
        let mut left = self.words.saturating_add(self.words_per_state.saturating_mul(states));
        // A source may study the whole hypothesis, so by default a batch is no smaller than that.
        let mut batch = self.first_batch.unwrap_or(FIRST_BATCH.max(states));
        let growth = if self.first_batch.is_some() { 2 } else { 4 };
        let tests_prefixes = self.tests_prefixes.unwrap_or(teacher.white_box().is_some());
        while left > 0 {
            let words = (self.source)(hypothesis, batch.min(left));
            let found = match tests_prefixes {
                true => first_disagreements(hypothesis, &words, teacher)?,
                false => teacher.disagreements(hypothesis, &words)?,
            };
            if !found.is_empty() {
                return Ok(found);
            }
            left = left.saturating_sub(batch);
            batch = (growth * batch).min(LARGEST_BATCH.max(states));
        }
        Ok(Vec::new())
    }
}

/// The shortest prefix of each word on which `hypothesis` is wrong, shortest first.
fn first_disagreements<O: Label>(
    hypothesis: &Moore<O>,
    words: &Words,
    teacher: &mut Teacher<'_, O>,
) -> Result<Vec<Counterexample<O>>, ModelError> {
    ModelError::check_symbols(words.symbols(), hypothesis.symbols())?;
    let outputs = teacher.answer_prefixes(words)?;
    let mut found = Vec::new();
    let mut start = 0;
    for word in words.iter() {
        let mut state = State::START;
        let wrong = word.iter().zip(&outputs[start..]).position(|(&symbol, &output)| {
            state = hypothesis.next(state, symbol);
            hypothesis.output(state) != output
        });
        let example =
            |at| Counterexample { word: word[..=at].to_vec(), output: outputs[start + at] };
        found.extend(wrong.map(example));
        start += word.len();
    }
    found.sort_by_key(|counterexample| counterexample.word.len());
    Ok(found)
}
