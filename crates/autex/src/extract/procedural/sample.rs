//! Words with the model's answers, on which systems are compared.

use std::collections::BTreeMap;

use autex_automata::spa::{Signature, Spa};
use autex_automata::{ModelError, Symbol, Words};
use autex_oracles::procedural::near_misses;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use rustc_hash::FxHashSet;

use super::Acceptor;
use super::corpus::random_words;
use crate::extract::LengthPoint;

/// How many words of each kind are drawn in each pass. A slow model may get through the first only.
const WORDS_PER_KIND: [usize; 4] = [50, 150, 400, 400];
const WORDS_PER_BATCH: usize = 1024;

/// Distinct words, and whether the model accepts each.
#[derive(Clone, Debug, Default)]
pub(super) struct Sample {
    words: Words,
    answers: Vec<bool>,
    known: FxHashSet<Box<[Symbol]>>,
}

impl Sample {
    /// Adds ordinary words of a language with brackets: `typical` ones, random well-matched ones,
    /// near misses of those that the model accepts, and some of any symbols.
    pub(super) fn draw(
        &mut self,
        model: Acceptor<'_>,
        signature: &Signature,
        typical: &Words,
        max_length: usize,
        rng: &mut impl Rng,
    ) -> Result<(), ModelError> {
        let any = Spa::well_matched(signature.clone());
        let fits = |word: &&[Symbol]| word.len() <= max_length && any.accepts(word);
        let typical: Vec<_> = typical.iter().filter(fits).collect();
        for count in WORDS_PER_KIND {
            self.ask(model, typical.sample(rng, count).copied())?;
            self.ask(model, any.random_words(count, max_length, rng.random())?.iter())?;
            let accepted: Vec<_> = self.accepted().filter(fits).collect();
            let originals = accepted.sample(rng, count).collect();
            let misses = near_misses(signature, &originals, 2 * count, rng.random());
            self.ask(model, misses.iter().filter(|word| word.len() <= max_length))?;
            self.ask(model, random_words(signature.symbols(), count / 2, max_length, rng).iter())?;
        }
        Ok(())
    }

    /// Adds those of `words` that are new. After an error, those that were answered are in.
    pub(super) fn ask<'a>(
        &mut self,
        model: Acceptor<'_>,
        words: impl Iterator<Item = &'a [Symbol]>,
    ) -> Result<(), ModelError> {
        let mut seen = FxHashSet::default();
        let new: Vec<_> = words.filter(|&w| !self.known.contains(w) && seen.insert(w)).collect();
        for batch in new.chunks(WORDS_PER_BATCH) {
            self.answers.append(&mut model.answer(&batch.iter().collect())?);
            self.words.extend(batch);
            self.known.extend(batch.iter().map(|&word| word.into()));
        }
        Ok(())
    }

    pub(super) fn len(&self) -> usize {
        self.words.len()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&[Symbol], bool)> + Clone {
        self.words.iter().zip(self.answers.iter().copied())
    }

    pub(super) fn accepted(&self) -> impl Iterator<Item = &[Symbol]> {
        self.iter().filter_map(|(word, accepted)| accepted.then_some(word))
    }

    /// The words that `system` gets wrong.
    pub(super) fn errors(&self, system: &Spa) -> impl Iterator<Item = &[Symbol]> {
        self.iter().filter_map(|(word, is)| (system.accepts(word) != is).then_some(word))
    }

    /// The share of the words that `system` gets right.
    pub(super) fn agreement(&self, system: &Spa) -> f64 {
        (self.len() - self.errors(system).count()) as f64 / self.len().max(1) as f64
    }

    pub(super) fn by_length(&self, system: &Spa) -> Vec<LengthPoint> {
        let mut lengths: BTreeMap<usize, (usize, usize)> = BTreeMap::new();
        for (word, accepted) in self.iter() {
            let (right, words) = lengths.entry(word.len()).or_default();
            *right += usize::from(system.accepts(word) == accepted);
            *words += 1;
        }
        let point = |(length, (right, words))| LengthPoint {
            length,
            words,
            fidelity: right as f64 / words as f64,
        };
        lengths.into_iter().map(point).collect()
    }

    /// The mean, over accepted and rejected words, of the share that `system` gets right.
    pub(super) fn fidelity(&self, system: &Spa) -> f64 {
        self.balanced(|word, accepted| system.accepts(word) == accepted)
    }

    /// The fidelity that no system can exceed, as none accepts a word that is not well matched.
    pub(super) fn ceiling(&self, signature: &Signature) -> f64 {
        let any = Spa::well_matched(signature.clone());
        self.balanced(|word, accepted| !accepted || any.accepts(word))
    }

    fn balanced(&self, is_right: impl Fn(&[Symbol], bool) -> bool) -> f64 {
        let mut classes = [(0_u32, 0_u32); 2];
        for (word, accepted) in self.iter() {
            let (right, all) = &mut classes[usize::from(accepted)];
            *right += u32::from(is_right(word, accepted));
            *all += 1;
        }
        let present = classes.iter().filter(|(_, all)| *all > 0);
        let shares = present.clone().map(|&(right, all)| f64::from(right) / f64::from(all));
        shares.sum::<f64>() / present.count().max(1) as f64
    }
}
