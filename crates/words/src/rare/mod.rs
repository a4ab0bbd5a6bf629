//! The search for the words of a class that random words never have.

mod beam;

use std::collections::BTreeMap;

use autex_automata::{ModelError, Symbol, Word, Words};
use rustc_hash::FxHashSet;

use self::beam::Keeping;
pub use self::beam::squared_distance;
use crate::lengths::shares;
use crate::{Breeder, BreederConfig, Sampler};

/// The generations of a round.
const GENERATIONS: usize = 16;
/// A beam's squared width is so many times the effort: 150 prefixes for 1,000. Its time grows with
/// that square.
const SQUARED_WIDTH_PER_EFFORT: usize = 22;
/// One in so many offspring is a splice.
const SPLICED_ONE_IN: usize = 4;
/// Each prefix of a beam is tried with about so many ends of the words found.
const ENDS_PER_PREFIX: usize = 12;
/// A word is firm if it has this share of the widest margin. Narrower ones are mostly slips.
const FIRM_SHARE: f32 = 0.7;
/// Symbols share cells beyond this many, so that a large alphabet leaves the cells competition.
const MOST_SYMBOLS_IN_CELLS: u32 = 64;

/// A model as a [`RareSearch`] sees it. A closure that gives the margins is one.
pub trait Landscape {
    /// For each word, by how much it is one of those sought: above 0 it is. NaN leaves a word out.
    ///
    /// # Errors
    /// The model's.
    fn margins(&mut self, words: &Words) -> Result<Vec<f32>, ModelError>;

    /// The hidden state before the first symbol, if the model has any to show.
    ///
    /// # Errors
    /// The model's.
    fn start(&mut self) -> Result<Option<Vec<f32>>, ModelError> {
        Ok(None)
    }

    /// As [`WhiteBox::step`](autex_automata::WhiteBox::step), for a model that has a start.
    ///
    /// # Errors
    /// The model's.
    fn step(&mut self, _states: &mut [f32], _symbols: &[Symbol]) -> Result<(), ModelError> {
        Err(ModelError::BlackBox)
    }

    /// Whether a word that is sought may begin with `prefix`. A beam visits no other.
    fn may_begin_with(&self, _prefix: &[Symbol]) -> bool {
        true
    }
}

impl<F: FnMut(&Words) -> Result<Vec<f32>, ModelError>> Landscape for F {
    fn margins(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        self(words)
    }
}

/// Finds rare words by a model's score and its hidden states, in rounds of three steps.
///
/// 1. Two beams follow the prefixes on which the hidden states stand out. A network that waits for
///    `://` is in an unusual state after `ssh`, long before its score rises.
/// 2. MAP-Elites climbs the score, from those prefixes and from random words, with a cell for each
///    length, first symbol and last symbol.
/// 3. The prefixes get the ends of the words found. That finds `ftp://` once `ssh://` is known.
///
/// ```
/// use autex_words::{RareSearch, Symbol, Words};
///
/// // One random word in 10⁹ is the code, but each right digit scores.
/// let code = [3, 1, 4, 1, 5, 9, 2, 6].map(Symbol);
/// let points = |word: &[Symbol]| word.iter().zip(code).filter(|(a, b)| *a == b).count();
/// let margin = |word: &[Symbol]| 2.0 * points(word) as f32 - word.len().max(8) as f32 - 7.5;
/// let mut model = |words: &Words| Ok(words.iter().map(margin).collect());
///
/// let mut search = RareSearch::new(10, 12, 0);
/// while search.widest_margin() <= 0.0 {
///     search.advance(&mut model, 500)?;
/// }
/// assert_eq!(search.examples(5), Words::from_iter([code]));
/// # Ok::<(), autex_words::automata::ModelError>(())
/// ```
#[derive(Clone, Debug)]
pub struct RareSearch {
    symbols: usize,
    max_length: usize,
    breeder: Breeder,
    /// What the beams of this round have kept.
    prefixes: Words,
    /// For each pair of neighbouring symbols, the firmest word found that has it. The breeder's cells
    /// would keep only one of two words that differ in the middle.
    found: BTreeMap<[Option<Symbol>; 2], (Word, f32)>,
    sampler: Sampler,
}

impl RareSearch {
    /// A search over an alphabet of `symbols`, among words of up to `max_length`.
    pub fn new(symbols: usize, max_length: usize, seed: u64) -> Self {
        let mut sampler = Sampler::new(symbols, seed);
        // Small edits follow the slope. Bolder ones mostly reach the network's slips on long words.
        let config = BreederConfig { max_length, pumped: 0, nested: 0, ..Default::default() };
        let breeder = Breeder::new(symbols, config, sampler.seed());
        let prefixes = Words::new();
        Self { symbols, max_length, breeder, prefixes, found: BTreeMap::new(), sampler }
    }

    /// Takes in a `word` whose `margin` is known, to go on from.
    pub fn admit(&mut self, word: &[Symbol], margin: f32) {
        let (Some(first), Some(last)) = (word.first(), word.last()) else { return };
        let [first, last] = [first, last].map(|end| end.0 % MOST_SYMBOLS_IN_CELLS);
        self.breeder.admit_with(word, margin, (first * MOST_SYMBOLS_IN_CELLS + last).into());
        for pair in pairs(word).filter(|_| margin > 0.0) {
            if self.found.get(&pair).is_none_or(|&(_, known)| margin > known) {
                self.found.insert(pair, (word.to_vec(), margin));
            }
        }
    }

    /// Runs a round whose generations have about `effort` words. With 1,000, a round over 40 symbols
    /// takes about a million steps of a white box, and 16,000 words of a black box. Double it from
    /// round to round.
    ///
    /// # Errors
    /// The model's. What was found before stays.
    pub fn advance(&mut self, model: &mut dyn Landscape, effort: usize) -> Result<(), ModelError> {
        self.prefixes.clear();
        if let Some(start) = model.start()? {
            let width = (SQUARED_WIDTH_PER_EFFORT * effort).isqrt().max(1);
            self.beam(model, &start, width, Keeping::Novel)?;
            self.beam(model, &start, width, Keeping::Promising)?;
        }
        for generation in 0..GENERATIONS {
            let words = match generation > 0 && self.has_slope() {
                true => self.offspring(effort),
                false => self.random(effort),
            };
            self.score(&words, model)?;
        }
        let examples = self.examples(ENDS_PER_PREFIX);
        for _ in 0..ENDS_PER_PREFIX {
            let heads = self.prefixes.clone();
            let words = self.joined(heads.iter(), &examples);
            self.score(&words, model)?;
        }
        Ok(())
    }

    /// Whether the margins differ. While they do not, as with verdicts alone, a round only tries
    /// random words.
    pub fn has_slope(&self) -> bool {
        let mut margins = self.breeder.elites().map(|(_, margin)| margin);
        margins.next().is_some_and(|first| margins.any(|other| other != first))
    }

    /// The best margin so far. It is above 0 once a word was found.
    pub fn widest_margin(&self) -> f32 {
        self.breeder.elites().map(|(_, margin)| margin).fold(f32::NEG_INFINITY, f32::max)
    }

    /// Up to `count` of the words found by a firm margin, which differ from each other as much as
    /// they can: each has the most pairs of neighbouring symbols that no earlier one has.
    pub fn examples(&self, count: usize) -> Words {
        /// Of more words than this many for each example, only some are looked at.
        const CHOICE: usize = 16;
        let least = FIRM_SHARE * self.widest_margin();
        let firm = self.found.values().filter(|(_, margin)| *margin >= least);
        let mut firm = Vec::from_iter(firm.map(|(word, _)| word.as_slice()));
        firm.sort_unstable();
        firm.dedup();
        let stride = firm.len().div_ceil(CHOICE.saturating_mul(count).max(1));
        let mut firm = Vec::from_iter(firm.into_iter().step_by(stride.max(1)));

        let mut known = FxHashSet::default();
        let mut examples = Words::new();
        while examples.len() < count && !firm.is_empty() {
            let new_pairs =
                |&at: &usize| pairs(firm[at]).filter(|pair| !known.contains(pair)).count();
            let word = firm.swap_remove((0..firm.len()).max_by_key(new_pairs).unwrap_or(0));
            known.extend(pairs(word));
            examples.push(word);
        }
        examples
    }

    fn score(&mut self, words: &Words, model: &mut dyn Landscape) -> Result<(), ModelError> {
        if !words.is_empty() {
            let margins = model.margins(words)?;
            words.iter().zip(margins).for_each(|(word, margin)| self.admit(word, margin));
        }
        Ok(())
    }

    fn random(&mut self, count: usize) -> Words {
        let mut words = Words::new();
        for (count, length) in shares(count, self.max_length) {
            words.extend(self.sampler.random(count, 1..=length).iter());
        }
        words
    }

    /// Edits of the elites, and their ends after other beginnings. Edits alone seldom change a
    /// beginning that scores well.
    fn offspring(&mut self, count: usize) -> Words {
        let spliced = count / SPLICED_ONE_IN;
        let mut words = self.breeder.offspring(count - spliced);
        let parents = self.breeder.parents(spliced);
        let mut heads = self.sampler.choose(&self.prefixes, spliced / 2);
        for parent in parents.iter().skip(heads.len()) {
            heads.push(&parent[..self.sampler.among(1..=parent.len())]);
        }
        words.extend(self.joined(heads.iter(), &parents).iter());
        words
    }

    /// Each of `heads` before a random end of one of `donors`, unless that is too long.
    fn joined<'w>(&mut self, heads: impl Iterator<Item = &'w [Symbol]>, donors: &Words) -> Words {
        let mut words = Words::new();
        for head in heads {
            let Some(donor) = self.sampler.pick(donors) else { break };
            let end = &donor[self.sampler.below(donor.len())..];
            if head.len() + end.len() <= self.max_length {
                words.push_joined(&[head, end]);
            }
        }
        words
    }
}

/// The pairs of neighbours in `word`, where `None` stands for its two ends.
fn pairs(word: &[Symbol]) -> impl Iterator<Item = [Option<Symbol>; 2]> {
    let symbols = || word.iter().copied().map(Some);
    [None].into_iter().chain(symbols()).zip(symbols().chain([None])).map(<[_; 2]>::from)
}
