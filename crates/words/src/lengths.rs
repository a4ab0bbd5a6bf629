//! Samples that keep their short words, however long the longest may be.
//!
//! With lengths drawn evenly up to thousands, a sample would be a few long words. So it has a part
//! for each scale of lengths, and each part gets as many symbols.
//!
//! ```
//! use autex_words::lengths::{scales, shares};
//!
//! assert_eq!(scales(50), [50]);
//! assert_eq!(scales(400), [25, 100, 400]);
//! assert_eq!(shares(16, 400), [(16, 25), (4, 100), (1, 400)]);
//! ```

/// Each scale is this many times as long as the one before it.
const RATIO: usize = 4;
/// No further scale is shorter than this.
const SHORTEST: usize = 16;

/// The longest word of each part of a sample, from the shortest part up to `max_length`.
pub fn scales(max_length: usize) -> Vec<usize> {
    let shorter = |length: &usize| Some(length / RATIO).filter(|&shorter| shorter >= SHORTEST);
    let mut scales = Vec::from_iter(std::iter::successors(Some(max_length), shorter));
    scales.reverse();
    scales
}

/// For each scale, how many words it gets if the shortest gets `count`, and its longest word.
pub fn shares(count: usize, max_length: usize) -> Vec<(usize, usize)> {
    let scales = scales(max_length);
    let symbols = count.saturating_mul(scales[0]);
    scales.into_iter().map(|length| (symbols.div_ceil(length.max(1)), length)).collect()
}
