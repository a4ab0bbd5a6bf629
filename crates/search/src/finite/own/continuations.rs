//! Words that a language model accepts, and that stray from the user's.

use autex_automata::{ModelError, Symbol, Word, Words};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::access::ModelAccess;

const WORDS_AT_ONCE: usize = 512;

/// About `symbols` symbols in all, with which the model goes on from beginnings of `accepted` words.
/// A `stray_share` of them is any that the model allows, and not one that it would draw.
///
/// `observe` sees each word on the way, with whether each symbol and then the end is allowed after
/// it. That list is empty where the model judges nothing yet.
pub(crate) fn continuations(
    accepted: &[&[Symbol]],
    symbols: usize,
    stray_share: f64,
    seed: u64,
    model: &mut ModelAccess<'_>,
    mut observe: impl FnMut(&[Symbol], &[bool]),
) -> Result<Words, ModelError> {
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let total_length: usize = accepted.iter().map(|word| word.len()).sum();
    let mean_length = (total_length / accepted.len().max(1)).max(1);
    let end = model.symbols();
    let mut done = Words::new();
    let mut spent = 0;
    while spent < symbols && !accepted.is_empty() {
        // Each open word has the length at which it is cut.
        let mut open: Vec<(Word, usize)> = Vec::new();
        for _ in 0..(symbols - spent).div_ceil(mean_length).min(WORDS_AT_ONCE) {
            let word = accepted[rng.random_range(0..accepted.len())];
            let cut = rng.random_range(0..=word.len());
            let length = cut + rng.random_range(1..=2 * mean_length);
            open.push((word[..cut].to_vec(), length.min(model.length_limit())));
        }
        while !open.is_empty() {
            spent += open.len();
            let words = open.iter().map(|(word, _)| word).collect();
            let rows = model.predictor(open.len())?.next_probabilities(&words)?;
            for ((mut word, length), next) in
                std::mem::take(&mut open).into_iter().zip(rows.chunks(end + 1))
            {
                let least = model.least_probability(word.len(), next);
                let mut allowed = Vec::from_iter(next.iter().map(|&chance| chance >= least));
                // A model with no output for the end leaves it unjudged.
                allowed[end] |= next[end] == 0.0;
                observe(&word, if least > 0.0 { &allowed } else { &[] });

                let strays = least > 0.0 && rng.random::<f64>() < stray_share;
                let weight = |at: usize| {
                    f64::from(allowed[at]) * if strays && at < end { 1.0 } else { next[at] }
                };
                let mut left = rng.random::<f64>() * (0..=end).map(weight).sum::<f64>();
                let drawn = (0..end).find(|&at| {
                    left -= weight(at);
                    left < 0.0
                });
                match drawn.filter(|_| word.len() < length) {
                    Some(symbol) => {
                        word.push(Symbol::new(symbol));
                        open.push((word, length));
                    }
                    None => done.push(&word),
                }
            }
        }
    }
    Ok(done)
}
