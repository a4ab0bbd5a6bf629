//! The user's words, and which of them are held out.

use autex_automata::Words;
use rand::Rng;
use rand::seq::SliceRandom;

use crate::ExtractOptions;

/// Fewer words than this are no distribution, and serve only as hints.
const LEAST_WORDS: usize = 20;
const HELD_OUT_ONE_IN: usize = 5;

pub(crate) struct GivenWords {
    pub(crate) hints: Words,
    /// Words for the search, in random order.
    pub(crate) own: Words,
    /// Words that only measure its result.
    pub(crate) held_out: Words,
}

impl GivenWords {
    /// What [`held_out`](Self::held_out) words are, after their number.
    pub(crate) const DESCRIPTION: &str = "of the given words, held out from the search";

    pub(crate) fn split(options: &ExtractOptions, rng: &mut impl Rng) -> Self {
        let mut words = Vec::from_iter(options.words.iter().filter(|word| !word.is_empty()));
        let mut hints = options.hints.clone();
        if words.len() < LEAST_WORDS {
            hints.extend(words.drain(..));
        }
        words.shuffle(rng);
        let (held_out, own) = words.split_at(words.len() / HELD_OUT_ONE_IN);
        Self { hints, own: own.iter().collect(), held_out: held_out.iter().collect() }
    }
}
