//! Words on which to get to know a model: the same every time, and none empty.

use autex_automata::{Symbol, Words};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// Nearly every model was trained on words of up to this length.
const SHORT: usize = 12;
/// Readings that agree on words of up to this length are taken to be the same.
const LONG: usize = 64;

/// Two words of each short length.
pub(crate) fn short(symbols: usize, limit: Option<usize>) -> Words {
    let longest = limit.unwrap_or(SHORT).clamp(1, SHORT);
    random(symbols, (0..2 * SHORT).map(|number| 1 + number % longest))
}

/// A few short words, for the model's owner to run.
pub(crate) fn few(symbols: usize, limit: Option<usize>) -> Words {
    random(symbols, [1, 2, 3, 5, 8, SHORT].map(|length| length.min(limit.unwrap_or(SHORT))))
}

/// Words of each length, shortest first, and some that just fit the `limit`.
pub(crate) fn of_all_lengths(symbols: usize, limit: Option<usize>) -> Words {
    let longest = limit.unwrap_or(LONG);
    let lengths = (1..=longest.min(LONG)).chain([longest]);
    random(symbols, lengths.flat_map(|length| [length; 2]))
}

fn random(symbols: usize, lengths: impl IntoIterator<Item = usize>) -> Words {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let mut symbol = || Symbol::new(random.random_range(0..symbols));
    lengths.into_iter().map(|length| Vec::from_iter((0..length).map(|_| symbol()))).collect()
}
