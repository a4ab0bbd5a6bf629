//! Words with the model's answers, on which systems are compared.

use autex_automata::spa::{Signature, Spa};
use autex_automata::{ModelError, Symbol, Words};
use autex_learners::sample::Agreement;
use autex_words::near_misses;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use rustc_hash::FxHashSet;

use super::Acceptor;
use super::corpus::random_words;
use crate::findings::{Lengths, Measurement};
use crate::front::Metric;
use autex_words::lengths::shares;

/// How many words of each kind are drawn in each pass. A slow model may get through the first only.
const WORDS_PER_KIND: [usize; 4] = [50, 150, 400, 400];
const WORDS_PER_BATCH: usize = 1024;

/// Distinct words, and whether the model accepts each.
#[derive(Clone, Debug, Default)]
pub(super) struct Verdicts {
    words: Words,
    answers: Vec<bool>,
    known: FxHashSet<Box<[Symbol]>>,
}

impl Verdicts {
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
        let passes = WORDS_PER_KIND.into_iter().flat_map(|count| shares(count, max_length));
        for (count, max_length) in passes {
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

    /// How well `system` does on these words, which are from `source`.
    pub(super) fn measure(&self, system: &Spa, source: String) -> Measurement {
        let is_right = |word: &[Symbol], accepted| system.accepts(word) == accepted;
        let mut lengths = Lengths::default();
        self.iter().for_each(|(word, accepted)| lengths.add(word.len(), is_right(word, accepted)));
        Measurement::of_classes(&self.agreement(is_right), self.len(), lengths, source)
    }

    /// The mean, over accepted and rejected words, of the share that `system` gets right.
    pub(super) fn fidelity(&self, system: &Spa) -> f64 {
        self.agreement(|word, accepted| system.accepts(word) == accepted).balanced()
    }

    /// The fidelity that no system can exceed, as none accepts a word that is not well matched.
    pub(super) fn ceiling(&self, signature: &Signature) -> f64 {
        let any = Spa::well_matched(signature.clone());
        self.agreement(|word, accepted| !accepted || any.accepts(word)).balanced()
    }

    fn agreement(&self, is_right: impl Fn(&[Symbol], bool) -> bool) -> Agreement {
        let mut agreement = Agreement::default();
        self.iter().for_each(|(word, is)| agreement.add(is.into(), 1, is_right(word, is)));
        agreement
    }
}

impl Metric for Verdicts {
    type Machine = Spa;

    fn states(system: &Spa) -> usize {
        system.states()
    }

    fn score(&self, system: &Spa) -> f64 {
        self.fidelity(system)
    }

    fn words(&self) -> usize {
        self.len()
    }

    /// The model itself is asked whether a richer system's further states are noise.
    fn noise(&self, _: f64, _: f64) -> f64 {
        0.0
    }
}
