//! Oracles for systems of procedural automata. A known [`Spa`] is an exact oracle for itself, and
//! [`Coverage`] tests a black box.
//!
//! ```
//! use autex_automata::spa::{Signature, Spa};
//! use autex_automata::{Alphabet, Symbol};
//! use autex_learners::{Learning, Ttt, spa::SpaLearner};
//! use autex_oracles::procedural::Coverage;
//!
//! let (a, b) = (Symbol(0), Symbol(1));
//! let mut anbn = |word: &[Symbol]| *word == [[a].repeat(word.len() / 2), [b].repeat(word.len() / 2)].concat();
//! let mut learner = SpaLearner::<Ttt<bool>>::new(Signature::bracketed(2, &[(a, b)])?);
//! let outcome = Learning::new().run(&mut learner, &mut Coverage::new(0), &mut anbn);
//! assert_eq!(outcome.hypothesis.grammar(&"ab".parse()?), "S ::= ( \"a\" S \"b\" )?\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cover;

use autex_automata::spa::{Procedure, Role, Signature, Spa};
use autex_automata::{BlackBox, ModelError, Symbol, Word, Words};
use autex_learners::{Counterexample, Oracle, Teacher};
use autex_words::near_misses;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use self::cover::Cover;

/// Tests a black box against a system, with words of six kinds:
///
/// - the shortest well-matched words, and the hints;
/// - each transition of each procedure, followed by suffixes that tell its target from other states;
/// - random detours between the states of each procedure;
/// - each procedure, discovered or not, called from each state of each other one;
/// - random words of the hypothesis, and random well-matched words;
/// - [near misses](near_misses) of accepted words, mismatched closers among them.
///
/// Where a kind has more words than the budget, each round draws a new sample. Counterexamples come
/// shortest first.
#[derive(Clone, Debug)]
#[must_use]
pub struct Coverage {
    rng: Pcg64Mcg,
    budget: usize,
    random_length: usize,
    max_length: usize,
    hints: Words,
}

impl Coverage {
    /// An oracle with a budget of 2,000 words of each kind, and random words of up to 20 symbols.
    pub fn new(seed: u64) -> Self {
        let rng = Pcg64Mcg::seed_from_u64(seed);
        Self { rng, budget: 2000, random_length: 20, max_length: usize::MAX, hints: Words::new() }
    }

    /// Tries about `words` words of each kind in a round.
    pub fn budget(self, words: usize) -> Self {
        Self { budget: words, ..self }
    }

    /// Keeps random words to `symbols` symbols.
    pub fn random_length(self, symbols: usize) -> Self {
        Self { random_length: symbols, ..self }
    }

    /// Leaves out every word of more than `symbols` symbols, whatever its kind.
    pub fn max_length(self, symbols: usize) -> Self {
        Self { max_length: symbols, ..self }
    }

    /// Also tries `hints`. An accepted one shows procedures whose runs are too long to guess.
    pub fn hints(self, hints: Words) -> Self {
        Self { hints, ..self }
    }

    fn tests(&mut self, hypothesis: &Spa) -> Result<Words, ModelError> {
        let length = self.random_length.min(self.max_length);
        let Self { rng, budget, hints, .. } = self;
        let signature = hypothesis.signature();
        ModelError::check_symbols(hints.symbols(), signature.symbols())?;
        let bodies = short_bodies(signature, *budget);
        let (call, closer) = signature.brackets(Procedure::START).unzip();
        let mut tests = hints.clone();
        bodies
            .iter()
            .for_each(|body| tests.push_joined(&[call.as_slice(), body, closer.as_slice()]));

        let cover = Cover::new(hypothesis, &bodies)?;
        cover.transitions(*budget, rng, &mut tests);
        cover.detours(*budget, rng, &mut tests);
        cover.calling_contexts(*budget, rng, &mut tests);
        cover.mismatches(*budget, rng, &mut tests);

        let accepted = hypothesis.random_words(*budget / 2, length, rng.random())?;
        let any = Spa::well_matched(signature.clone());
        tests.extend(accepted.iter());
        tests.extend(any.random_words(*budget / 2, length, rng.random())?.iter());

        let originals = accepted.iter().chain(hints.iter().filter(|hint| hypothesis.accepts(hint)));
        tests.extend(near_misses(signature, &originals.collect(), *budget, rng.random()).iter());
        Ok(tests)
    }
}

impl Oracle<Spa> for Coverage {
    fn counterexamples(
        &mut self,
        hypothesis: &Spa,
        teacher: &mut Teacher<'_, bool>,
    ) -> Result<Vec<Counterexample<bool>>, ModelError> {
        let tests = self.tests(hypothesis)?;
        let mut tests: Vec<&[Symbol]> =
            tests.iter().filter(|w| w.len() <= self.max_length).collect();
        tests.sort_unstable_by_key(|&word| (word.len(), word));
        tests.dedup();
        let answers = teacher.answer(&tests.iter().collect())?;
        let wrong = tests.iter().zip(answers).filter(|(word, is)| hypothesis.accepts(word) != *is);
        Ok(wrong.map(|(word, output)| Counterexample { word: word.to_vec(), output }).collect())
    }
}

/// The well-matched words, shortest first, that are among the first few times `budget` prefixes.
fn short_bodies(signature: &Signature, budget: usize) -> Words {
    let mut bodies = Words::from_iter([[]]);
    // Each prefix, with the closers that it waits for.
    let mut prefixes = vec![(Word::new(), Word::new())];
    let mut at = 0;
    while at < prefixes.len() && prefixes.len() < 4 * budget && bodies.len() < budget {
        let (prefix, waiting) = std::mem::take(&mut prefixes[at]);
        for symbol in Symbol::all(signature.symbols()) {
            let mut waiting = waiting.clone();
            match signature.role(symbol) {
                Role::Internal => {}
                Role::Call(callee) => waiting.extend(signature.brackets(callee).map(|pair| pair.1)),
                Role::Return if waiting.pop() == Some(symbol) => {}
                Role::Return => continue,
            }
            let longer = [&prefix[..], &[symbol]].concat();
            bodies.extend(waiting.is_empty().then_some(&longer));
            prefixes.push((longer, waiting));
        }
        at += 1;
    }
    bodies
}
