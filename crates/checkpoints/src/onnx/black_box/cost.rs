//! The memory and the work that a word of some length takes. The runtime has no limits of its own and
//! cannot be stopped, so both must be known before a run.

use super::probing::{Lengths, Prober};

/// Attention takes the square of the length, and little takes more.
const POWERS: usize = 4;
/// An operator's inputs and its output, and the buffers that are kept for the next.
const HELD_AT_ONCE: f64 = 4.0;

/// For each power of the length, the factors of the values that grow with it.
#[derive(Default)]
pub(super) struct Cost {
    largest: [f64; POWERS],
    total: [f64; POWERS],
}

impl Cost {
    /// Sees how each value on the way grows as a word doubles.
    pub(super) fn measure(prober: &Prober<'_>, lengths: Lengths) -> Self {
        let sizes = |length| {
            let words = prober.words(1, length);
            prober.caller.with_batch(&words, |batch| prober.runner.sizes(batch)).ok()
        };
        let half = 8 * lengths.shortest.max(2);
        let doubled = (!lengths.is_fixed).then(|| sizes(half).zip(sizes(2 * half))).flatten();
        let (short, long) = doubled.unwrap_or_else(|| {
            let only = sizes(lengths.shortest).unwrap_or_default();
            (only.clone(), only)
        });
        let mut cost = Self::default();
        for (short, long) in short.into_iter().zip(long) {
            let power =
                ((long as f64 / short.max(1) as f64).log2().round() as usize).min(POWERS - 1);
            let factor = long as f64 / (2.0 * half as f64).powi(power as i32);
            cost.largest[power] = cost.largest[power].max(factor);
            cost.total[power] += factor;
        }
        cost
    }

    /// The most memory that one word takes at a time.
    pub(super) fn bytes(&self, length: usize) -> usize {
        let largest = terms(self.largest, length).fold(1.0, f64::max);
        (largest * HELD_AT_ONCE * size_of::<f32>() as f64) as usize
    }

    /// How many numbers are computed for it.
    pub(super) fn work(&self, length: usize) -> f64 {
        terms(self.total, length).sum()
    }

    /// The length of the longest word that fits in `memory`, unless hardly any does not.
    pub(super) fn longest(&self, memory: usize) -> Option<usize> {
        const BITS: u32 = 20;
        let longer = |length: usize, bit: u32| match length | 1 << bit {
            longer if self.bytes(longer) <= memory => longer,
            _ => length,
        };
        (self.bytes(1 << BITS) > memory).then(|| (0..BITS).rev().fold(0, longer))
    }
}

fn terms(factors: [f64; POWERS], length: usize) -> impl Iterator<Item = f64> {
    factors.into_iter().zip(0..).map(move |(factor, power)| factor * (length as f64).powi(power))
}
