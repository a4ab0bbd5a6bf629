//! Random conformance tests for Mealy machines.

use autex_automata::{BlackBox, Label, Mealy, ModelError, Moore, Words};
use autex_learners::{Counterexample, Oracle, Teacher};
use autex_words::Sampler;

/// Tests are run in batches of so many, which double while they find nothing.
const FIRST_BATCH: usize = 4;
const LARGEST_BATCH: usize = 1024;

/// The randomised W-method for a Mealy machine, which can miss a difference. A test is a shortest word
/// to some state, a random middle, and a suffix that tells the state then reached from another. The
/// output of each of its steps is checked.
///
/// ```
/// use autex_learners::{Learning, Mealy, Ttt};
/// use autex_oracles::MealyTesting;
///
/// let mut model = Mealy::random(30, 3, 2, 0)?;
/// let outcome = Learning::new().run(&mut Ttt::mealy(3), &mut MealyTesting::new(3, 0), &mut model);
/// assert_eq!(outcome.hypothesis.difference(&model)?, None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct MealyTesting {
    symbols: usize,
    sampler: Sampler,
    words_per_state: usize,
    middle: usize,
    tests_prefixes: bool,
}

impl MealyTesting {
    /// The oracle for an alphabet of `symbols`.
    pub fn new(symbols: usize, seed: u64) -> Self {
        Self {
            symbols,
            sampler: Sampler::new(symbols, seed),
            words_per_state: 100,
            middle: 10,
            tests_prefixes: true,
        }
    }

    /// Gives up on a hypothesis after `words` tests for each of its states; 100 by default.
    pub fn words_per_state(self, words: usize) -> Self {
        Self { words_per_state: words, ..self }
    }

    /// Whether each step of a test is checked, as by default, or only its last. That is for a model
    /// which has to be asked about each prefix by itself.
    pub fn prefixes(self, tests_prefixes: bool) -> Self {
        Self { tests_prefixes, ..self }
    }

    /// Makes the middles about `length` symbols long; 10 by default.
    pub fn middle(self, length: usize) -> Self {
        Self { middle: length, ..self }
    }
}

impl<O: Label> Oracle<Mealy<O>> for MealyTesting {
    fn counterexamples(
        &mut self,
        hypothesis: &Mealy<O>,
        teacher: &mut Teacher<'_, O>,
    ) -> Result<Vec<Counterexample<O>>, ModelError> {
        if self.symbols != hypothesis.symbols() {
            return Err(ModelError::BadInput(format!(
                "the oracle draws from {} symbols, but the hypothesis reads {}",
                self.symbols,
                hypothesis.symbols()
            )));
        }
        let accesses: Words = hypothesis.control().access_sequences().iter().flatten().collect();
        let mut left = self.words_per_state.saturating_mul(hypothesis.states());
        let mut batch = FIRST_BATCH;
        while left > 0 {
            let words =
                self.sampler.mealy_tests(hypothesis, &accesses, batch.min(left), self.middle);
            let mut found = Vec::new();
            if self.tests_prefixes {
                let mut outputs = &teacher.answer_prefixes(&words)?[..];
                for word in words.iter() {
                    let own = outputs.split_off(..word.len()).unwrap_or_default();
                    let wrong =
                        hypothesis.outputs(word).zip(own).position(|(ours, own)| ours != *own);
                    found.extend(wrong.map(|at| (&word[..=at], own[at])));
                }
            } else {
                found.extend(words.iter().zip(teacher.answer(&words)?));
                found.retain(|&(word, own)| hypothesis.run(word).is_some_and(|ours| ours != own));
            }
            if !found.is_empty() {
                found.sort_by_key(|(word, _)| word.len());
                let example =
                    |(word, output): (&[_], O)| Counterexample { word: word.to_vec(), output };
                return Ok(found.into_iter().map(example).collect());
            }
            left = left.saturating_sub(batch);
            batch = (2 * batch).min(LARGEST_BATCH);
        }
        Ok(Vec::new())
    }
}

/// A Moore machine is tested as the Mealy machine that gives its classes, on no empty word.
impl<O: Label> Oracle<Moore<O>> for MealyTesting {
    fn counterexamples(
        &mut self,
        hypothesis: &Moore<O>,
        teacher: &mut Teacher<'_, O>,
    ) -> Result<Vec<Counterexample<O>>, ModelError> {
        self.counterexamples(&Mealy::from_moore(hypothesis).minimise(), teacher)
    }
}
