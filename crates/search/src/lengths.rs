//! Samples that keep their short words, however long the longest may be.

/// Each scale is this many times shorter than the one before it.
const RATIO: usize = 4;
/// No further scale is shorter than this.
const SHORTEST: usize = 16;

/// The longest word of each part of a sample, from `max_length` down. Each part gets as many
/// symbols. With lengths drawn evenly up to thousands, a sample would be a few long words.
pub(crate) fn scales(max_length: usize) -> Vec<usize> {
    let shorter = |length: &usize| Some(length / RATIO).filter(|&shorter| shorter >= SHORTEST);
    std::iter::successors(Some(max_length), shorter).collect()
}

/// For each scale, its share of about `count` words, and its longest word.
pub(crate) fn shares(count: usize, max_length: usize) -> Vec<(usize, usize)> {
    let scales = scales(max_length);
    let shortest = scales[scales.len() - 1];
    scales.into_iter().map(|length| ((count * shortest).div_ceil(length), length)).collect()
}
