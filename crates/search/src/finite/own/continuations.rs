//! Words that a language model accepts, and that stray from the user's.

use autex_automata::{ModelError, Symbol, Word, Words};
use rand::{Rng, RngExt};

use crate::access::ModelAccess;

/// One in so many symbols is any that is allowed, and not one that the model would draw.
const STRAYS_ONE_IN: u32 = 10;
const WORDS_AT_ONCE: usize = 512;

/// What a language model allows after a word.
pub(crate) struct Outlook<'a> {
    pub(crate) word: &'a [Symbol],
    /// For each symbol, and then for the end. It is empty where nothing is judged yet.
    pub(crate) allowed: &'a [bool],
}

/// About `symbols` symbols in all, with which the model goes on from beginnings of `accepted` words.
/// `observe` sees each step.
pub(crate) fn continuations(
    accepted: &[&[Symbol]],
    symbols: usize,
    rng: &mut impl Rng,
    model: &mut ModelAccess<'_>,
    mut observe: impl FnMut(Outlook<'_>),
) -> Result<Words, ModelError> {
    let (mut done, mut spent, limit) = (Words::new(), 0, model.length_limit());
    let mean_length = accepted.iter().map(|word| word.len()).sum::<usize>() / accepted.len().max(1);
    while spent < symbols && !accepted.is_empty() {
        let begin = |_| {
            let word = accepted[rng.random_range(0..accepted.len())];
            let cut = rng.random_range(0..=word.len());
            (word[..cut].to_vec(), (cut + rng.random_range(1..=2 * mean_length.max(1))).min(limit))
        };
        let count = (symbols - spent).div_ceil(mean_length.max(1)).min(WORDS_AT_ONCE);
        let mut open: Vec<(Word, usize)> = (0..count).map(begin).collect();
        while !open.is_empty() {
            spent += open.len();
            let words = open.iter().map(|(word, _)| word).collect();
            let rows = model.predictor(open.len())?.next_probabilities(&words)?;
            let mut rows = rows.chunks(model.symbols() + 1);
            open.retain_mut(|(word, length)| {
                let Some(next) = rows.next() else { return false };
                let (least, end) = (model.least_probability(word.len(), next), next.len() - 1);
                let mut allowed = Vec::from_iter(next.iter().map(|&chance| chance >= least));
                // A model with no output for the end leaves it unjudged.
                allowed[end] |= next[end] == 0.0;
                observe(Outlook { word, allowed: if least > 0.0 { &allowed } else { &[] } });

                let strays = least > 0.0 && rng.random_ratio(1, STRAYS_ONE_IN);
                let weight = |at: usize| {
                    f64::from(allowed[at]) * if strays && at < end { 1.0 } else { next[at] }
                };
                let mut left = rng.random::<f64>() * (0..=end).map(weight).sum::<f64>();
                let drawn = (0..end).find(|&at| {
                    left -= weight(at);
                    left < 0.0
                });
                match drawn.filter(|_| word.len() < *length) {
                    Some(symbol) => word.push(Symbol::new(symbol)),
                    None => {
                        done.push(word);
                        return false;
                    }
                }
                true
            });
        }
    }
    Ok(done)
}
