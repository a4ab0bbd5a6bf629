//! The search for rare words: MAP-Elites (Mouret and Clune).

use std::collections::BTreeMap;

use autex_automata::{Symbol, Word, Words};

use crate::Sampler;
use crate::sampler::Mutation::{Embed, Graft, Insert, Wrap};

/// The settings of a [`Breeder`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BreederConfig {
    /// The longest of the offspring; 20 by default.
    pub max_length: usize,
    /// How many words a cell keeps; 1 by default, which climbs a score fastest. Where many words
    /// score the same, as with verdicts, more of them keep the offspring varied.
    pub words_per_cell: usize,
    /// The share of the kept words that are leaders, and that have half of all offspring; an eighth
    /// by default. Leaders are the best words, and of equal ones the shortest.
    pub leading_share: f64,
    /// How many parts of the offspring get a few small edits; 4 by default, since those follow a
    /// slope best.
    pub edited: usize,
    /// How many parts have a few stretches repeated alike; 1 by default, to reach words that count.
    pub pumped: usize,
    /// How many parts get a word or a pair of symbols put in; 1 by default, to reach words that nest.
    pub nested: usize,
    /// How many parts get many random symbols strewn in; none by default, since few such words are
    /// like their parent unless the model skips most symbols.
    pub strewn: usize,
}

impl Default for BreederConfig {
    fn default() -> Self {
        Self {
            max_length: 20,
            words_per_cell: 1,
            leading_share: 0.125,
            edited: 4,
            pumped: 1,
            nested: 1,
            strewn: 0,
        }
    }
}

/// Keeps the best words of each length and last symbol, and mutates them. A single population
/// would settle on one slope of the score, and often on one that leads nowhere.
///
/// The caller runs the generations, so it decides how words are scored and when to stop.
///
/// ```
/// use autex_words::{Breeder, BreederConfig, Sampler, Symbol};
///
/// // One random word in 10⁸ is the code, but each right digit scores a point.
/// let code = [3, 1, 4, 1, 5, 9, 2, 6].map(Symbol);
/// let score = |word: &[Symbol]| word.iter().zip(code).filter(|(a, b)| *a == b).count() as f32;
///
/// let mut breeder = Breeder::new(10, BreederConfig::default(), 0);
/// let mut words = Sampler::new(10, 0).random(500, 1..=20);
/// for _ in 0..40 {
///     words.iter().for_each(|word| breeder.admit(word, score(word)));
///     words = breeder.offspring(500);
/// }
/// assert!(breeder.elites().any(|(word, _)| word.starts_with(&code)));
/// ```
#[derive(Clone, Debug)]
pub struct Breeder {
    config: BreederConfig,
    /// By length and feature.
    cells: BTreeMap<(usize, i64), Vec<Elite>>,
    sampler: Sampler,
}

#[derive(Clone, Debug)]
struct Elite {
    word: Word,
    score: f32,
}

impl Breeder {
    /// A breeder over an alphabet of `symbols`, which has no word yet.
    pub fn new(symbols: usize, config: BreederConfig, seed: u64) -> Self {
        Self { config, cells: BTreeMap::new(), sampler: Sampler::new(symbols, seed) }
    }

    /// Keeps `word` if it is among the best of its length and last symbol. A higher `score` is better.
    pub fn admit(&mut self, word: &[Symbol], score: f32) {
        self.admit_with(word, score, word.last().map_or(-1, |last| last.0.into()));
    }

    /// As [`admit`](Self::admit), with a `feature` of the caller's in place of the last symbol.
    pub fn admit_with(&mut self, word: &[Symbol], score: f32, feature: i64) {
        if score.is_nan() {
            return;
        }
        let cell = self.cells.entry((word.len(), feature)).or_default();
        if cell.iter().any(|elite| elite.word == word) {
            return;
        }
        if cell.len() < self.config.words_per_cell.max(1) {
            cell.push(Elite { word: word.to_vec(), score });
            return;
        }
        // The word competes with a random one of its cell, and wins a tie, so that a cell keeps
        // moving where the score is flat.
        let at = self.sampler.below(cell.len());
        if score >= cell[at].score {
            cell[at] = Elite { word: word.to_vec(), score };
        }
    }

    /// The words that it keeps with their scores, shortest first.
    pub fn elites(&self) -> impl Iterator<Item = (&[Symbol], f32)> + Clone {
        self.cells.values().flatten().map(|elite| (elite.word.as_slice(), elite.score))
    }

    /// `count` of the kept words, with repeats. Half of them are leaders.
    pub fn parents(&mut self, count: usize) -> Words {
        let pool = self.pool();
        self.sampler.choose(&pool, count)
    }

    /// Up to `count` new words: kept ones after a few edits, spliced with each other, or pumped.
    /// Those that grow too long are left out, and there are none while no word is kept.
    pub fn offspring(&mut self, count: usize) -> Words {
        let pool = self.pool();
        let max_length = self.config.max_length;
        let children = (0..count).filter_map(|_| self.child(&pool));
        children.filter(|child| child.len() <= max_length).collect()
    }

    /// A child of one or two of `parents`, of a sort that is drawn by the parts of the settings.
    fn child(&mut self, parents: &Words) -> Option<Word> {
        let Self { config, sampler, .. } = self;
        let lot = sampler.below(config.pumped + config.nested + config.strewn + config.edited);
        if lot >= config.pumped + config.nested + config.strewn {
            return sampler.mutant(parents);
        }
        let mut word = sampler.pick(parents)?.to_vec();
        if lot < config.pumped {
            let pump = sampler.pump(&word);
            let copies = sampler.among(2..=pump.most_copies(config.max_length));
            word = pump.word(|_| copies);
        } else if lot < config.pumped + config.nested {
            sampler.mutate(&mut word, &[Wrap, Embed, Graft], parents);
        } else {
            let room = config.max_length.saturating_sub(word.len()).max(1);
            for _ in 0..sampler.among(1..=room) {
                sampler.mutate(&mut word, &[Insert], &Words::new());
            }
        }
        Some(word)
    }

    /// Each kept word once, and as many copies of the leaders.
    fn pool(&self) -> Words {
        let mut ranked = Vec::from_iter(self.elites());
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let leaders = (ranked.len() as f64 * self.config.leading_share).ceil() as usize;
        let copies = ranked.iter().take(leaders).cycle().take(ranked.len());
        ranked.iter().chain(copies).map(|(word, _)| word).collect()
    }
}
