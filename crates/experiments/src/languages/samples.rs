//! Words to train and test on.

use anyhow::Result;
use autex_automata::{Symbol, Words};
use autex_words::Sampler;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{Definition, Language, Rule};

/// The deepest of the balanced words that Weiss, Goldberg and Yahav train on (§7.2).
const DEEPEST_PARENTHESES: usize = 11;
/// The chance of one more `a`. Stopping must stay likelier than the acceptor's threshold of 0.1.
const CHANCE_OF_A: f64 = 0.8;

impl Definition {
    /// `count` words of the kind that the language's networks learn from: its own words for a
    /// language model, and else words with all kinds of answer.
    pub fn words(&self, count: usize, seed: u64) -> Result<Words> {
        let mut sampler = Sampler::new(self.alphabet.len(), seed);
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let positives = match (&self.language, &self.rule) {
            (_, Rule::Weighted(_)) => return Ok(sampler.random(count, 1..=20)),
            (Language::Email, Rule::Regular(dfa)) => {
                let walks = sampler.walks(dfa, count, 7..=25);
                walks.iter().filter(|word| dfa.accepts(word)).collect()
            }
            (_, Rule::Regular(dfa)) => return Ok(sampler.walks(dfa, count, 1..=100)),
            (Language::AnBn, _) => {
                let nest = |_| {
                    let n = 1 + (0..).take_while(|_| random.random_bool(CHANCE_OF_A)).count();
                    [vec![Symbol(0); n], vec![Symbol(1); n]].concat()
                };
                return Ok((0..count).map(nest).collect());
            }
            (Language::Dyck, Rule::Nested(nesting)) => {
                return nesting.matched_words(count, 100, seed);
            }
            (_, Rule::Nested(nesting)) => {
                let longest = if self.is_weighted() { 20 } else { 40 };
                let words = nesting.matched_words(count * 3 / 5, longest, seed)?;
                words.iter().filter(|word| nesting.depth(word) <= DEEPEST_PARENTHESES).collect()
            }
        };
        let mut words: Words = positives;
        let mutations = sampler.mutations(&words, (count - words.len()) / 2);
        words.extend(mutations.iter());
        let uniform = sampler.random(count - words.len(), 0..=20);
        let mut mixed: Vec<_> = words.iter().chain(uniform.iter()).collect();
        mixed.shuffle(&mut random);
        Ok(mixed.into_iter().collect())
    }
}
