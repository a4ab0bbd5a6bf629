//! Breeds the words that matter to a regressor which gives most words the same output.

use std::collections::{BTreeMap, BTreeSet};

use autex_automata::{ModelError, Symbol, Word, Words};
use autex_words::Sampler;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::access::ModelAccess;

/// An output is unusual this share of the way from the usual one to the farthest.
const FAR: f64 = 0.25;
/// Outputs are sparse if this share of random words is within a fifth of that distance.
const USUAL_SHARE: f64 = 0.75;
const OUTPUT_BINS: f64 = 16.0;
const LENGTH_BINS: usize = 5;
const WORDS_PER_NICHE: usize = 16;
const LARGEST_GENERATION: usize = 512;
/// How many words are tried for each that is wanted, at most.
const TRIES: usize = 8;

/// Words with an unusual output, a few for each range of outputs, of lengths and of distinct
/// symbols, so that no one sort crowds out the rest.
pub(super) struct Unusual {
    usual: f64,
    farthest: f64,
    niches: BTreeMap<(i64, usize, u32), Vec<Word>>,
    symbols: usize,
    max_length: usize,
    sampler: Sampler,
    rng: Pcg64Mcg,
}

impl Unusual {
    /// Looks at `count` random words, as many that repeat a few symbols, and `hints`. There is
    /// nothing to breed unless the outputs are sparse.
    pub(super) fn discover(
        hints: &Words,
        count: usize,
        max_length: usize,
        seed: u64,
        model: &mut ModelAccess<'_>,
    ) -> Result<Option<Self>, ModelError> {
        let symbols = model.symbols();
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let mut sampler = Sampler::new(symbols, rng.random());
        let mut words = sampler.random(count, 1..=max_length);
        words.extend(sampler.random(count, 1..=3).iter().map(|few| {
            let length = rng.random_range(1..=max_length.min(10));
            (0..length).filter_map(|_| few.choose(&mut rng).copied()).collect::<Word>()
        }));
        words.extend(hints.iter());
        let outputs = model.values(&words)?;

        let mut random = outputs[..count].to_vec();
        let usual = *random.select_nth_unstable_by(count / 2, f64::total_cmp).1;
        let distances = outputs.iter().map(|output| (output - usual).abs());
        let farthest = distances.filter(|distance| distance.is_finite()).fold(0.0, f64::max);
        let near = random.iter().filter(|&output| (output - usual).abs() < farthest * FAR / 5.0);
        if (near.count() as f64) < USUAL_SHARE * count as f64 {
            return Ok(None);
        }
        let max_length = hints.iter().map(<[_]>::len).fold(max_length, usize::max);
        let niches = BTreeMap::new();
        let mut unusual = Self { usual, farthest, niches, symbols, max_length, sampler, rng };
        for (word, output) in words.iter().zip(outputs) {
            unusual.admit(word, output);
        }
        Ok(Some(unusual))
    }

    /// `count` new words: three unusual ones to each near miss, if that many turn up.
    pub(super) fn breed(
        &mut self,
        count: usize,
        model: &mut ModelAccess<'_>,
    ) -> Result<Words, ModelError> {
        let (mut hits, mut misses) = (Words::new(), Words::new());
        while hits.len() < count * 3 / 4 && hits.len() + misses.len() < TRIES * count {
            let children = self.children(count.min(LARGEST_GENERATION));
            for (word, output) in children.iter().zip(model.values(&children)?) {
                if self.admit(word, output) { hits.push(word) } else { misses.push(word) }
            }
        }
        Ok(hits.iter().take(count * 3 / 4).chain(misses.iter()).take(count).collect())
    }

    /// Keeps `word` if it is unusual, and says whether it is.
    fn admit(&mut self, word: &[Symbol], output: f64) -> bool {
        let distance = (output - self.usual) / self.farthest;
        let is_unusual = distance.is_finite() && distance.abs() >= FAR;
        if is_unusual {
            let bin = (distance.clamp(-2.0, 2.0) * OUTPUT_BINS).round() as i64;
            let variety = BTreeSet::from_iter(word).len().next_power_of_two().ilog2();
            let key = (bin, word.len() * LENGTH_BINS / (self.max_length + 1), variety);
            let niche = self.niches.entry(key).or_default();
            if !niche.iter().any(|known| known == word) {
                niche.push(word.to_vec());
            }
            if niche.len() > WORDS_PER_NICHE {
                niche.swap_remove(self.rng.random_range(0..niche.len()));
            }
        }
        is_unusual
    }

    /// One word inside another, a word with symbols strewn in, one pumped in two places, and small
    /// edits.
    fn children(&mut self, count: usize) -> Words {
        let parents: Words = self.niches.values().flatten().collect();
        let hosts = self.sampler.choose(&parents, count);
        let guests = self.sampler.choose(&parents, count);
        let edited = self.sampler.mutations(&parents, count);
        let pumped = self.sampler.pumped_twice(&parents, count / 4, self.max_length);
        let mut children: Words = pumped.iter().filter(|it| it.len() <= self.max_length).collect();
        let hosts = hosts.iter().skip(children.len());
        for ((host, guest), edited) in hosts.zip(guests.iter()).zip(edited.iter()) {
            let (mut child, room) = (host.to_vec(), self.max_length - host.len());
            match self.rng.random_range(0..3) {
                0 if guest.len() <= room => {
                    let gap = self.rng.random_range(0..=host.len());
                    child.splice(gap..gap, guest.iter().copied());
                }
                1 if room > 0 => {
                    for _ in 0..self.rng.random_range(1..=room) {
                        let symbol = Symbol::new(self.rng.random_range(0..self.symbols));
                        child.insert(self.rng.random_range(0..=child.len()), symbol);
                    }
                }
                _ => child = edited[..edited.len().min(self.max_length)].to_vec(),
            }
            children.push(&child);
        }
        children
    }
}
