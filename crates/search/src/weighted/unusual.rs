//! The words that matter to a regressor which gives most words the same output.

use std::collections::BTreeSet;

use autex_automata::{ModelError, Symbol, Word, Words};
use autex_words::lengths::scales;
use autex_words::{Breeder, BreederConfig, Sampler};

use super::outputs::values;
use crate::access::ModelAccess;
use crate::job::Job;

/// The way from the usual output to the farthest has so many cells.
const OUTPUT_CELLS: f64 = 16.0;
const LARGEST_GENERATION: usize = 512;
/// How many words are tried for each that is wanted, at most.
const TRIES: usize = 8;

/// Breeds words with an unusual output. It keeps a few for each length, range of outputs and number
/// of distinct symbols, so that no one sort crowds out the rest.
pub(super) struct Unusual {
    usual: f64,
    /// How far from it the farthest output lies.
    farthest: f64,
    /// The share of that from which an output is unusual.
    min_distance: f64,
    breeder: Breeder,
}

impl Unusual {
    /// Looks at random words, as many that repeat a few symbols, and the hints. There is nothing to
    /// breed unless most random words have one output.
    pub(super) fn discover(seed: u64, job: &mut Job<'_>) -> Result<Option<Self>, ModelError> {
        let config = &job.options.config.weighted;
        let hints = &job.given.hints;
        let max_length = job.options.max_length.min(config.max_length);
        let short = scales(max_length)[0];
        let count = if job.model.has_states() { 512 } else { 64 };
        let count = job.model.queries_left().map_or(count, |left| (left / 16).clamp(1, count));
        let mut sampler = Sampler::new(job.model.symbols(), seed);
        let mut words = sampler.random(count, 1..=short);
        for few in sampler.random(count, 1..=3).iter() {
            let picks = Sampler::new(few.len(), sampler.seed()).random(1, 1..=short.min(10));
            words.push(&Word::from_iter(picks.symbols().iter().map(|pick| few[pick.index()])));
        }
        words.extend(hints.iter());
        let outputs = values(&words, &mut job.model)?;
        ModelError::check_answers(outputs.len(), words.len())?;

        let mut random = outputs[..count].to_vec();
        let usual = *random.select_nth_unstable_by(count / 2, f64::total_cmp).1;
        let distances = outputs.iter().map(|output| (output - usual).abs());
        let farthest = distances.filter(|distance| distance.is_finite()).fold(0.0, f64::max);
        let near = farthest * config.unusual_distance / 5.0;
        let usual_words = random.iter().filter(|&output| (output - usual).abs() < near).count();
        if (usual_words as f64) < config.usual_share * count as f64 {
            return Ok(None);
        }

        let mut settings = BreederConfig::default();
        settings.max_length = hints.iter().map(<[_]>::len).fold(max_length, usize::max);
        settings.words_per_cell = 4;
        // All unusual words are wanted alike, so none leads.
        settings.leading_share = 1.0;
        // Nor is there a slope to climb, so bold changes get as many children as small ones.
        settings.edited = 1;
        settings.strewn = 1;
        let breeder = Breeder::new(job.model.symbols(), settings, sampler.seed());
        let mut unusual = Self { usual, farthest, min_distance: config.unusual_distance, breeder };
        for (word, output) in words.iter().zip(outputs) {
            unusual.admit(word, output);
        }
        Ok(Some(unusual))
    }

    /// Up to `count` new words: three unusual ones to each near miss, if that many turn up.
    pub(super) fn breed(
        &mut self,
        count: usize,
        model: &mut ModelAccess<'_>,
    ) -> Result<Words, ModelError> {
        let wanted = count * 3 / 4;
        let generation = count.clamp(1, LARGEST_GENERATION);
        let mut hits = Words::new();
        let mut misses = Words::new();
        for _ in 0..TRIES * count / generation {
            let children = self.breeder.offspring(generation);
            for (word, output) in children.iter().zip(values(&children, model)?) {
                if self.admit(word, output) { hits.push(word) } else { misses.push(word) }
            }
            if hits.len() >= wanted {
                break;
            }
        }
        Ok(hits.iter().take(wanted).chain(misses.iter()).take(count).collect())
    }

    /// Gives `word` to the breeder if it is unusual, and says whether it is.
    fn admit(&mut self, word: &[Symbol], output: f64) -> bool {
        let distance = (output - self.usual) / self.farthest;
        let is_unusual = distance.is_finite() && distance.abs() >= self.min_distance;
        if is_unusual {
            let range = (distance.clamp(-2.0, 2.0) * OUTPUT_CELLS).round() as i64;
            let variety = BTreeSet::from_iter(word).len().next_power_of_two().ilog2();
            self.breeder.admit_with(word, 0.0, (range << 8) + i64::from(variety));
        }
        is_unusual
    }
}
