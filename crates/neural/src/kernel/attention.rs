//! Attention for one vector of positions, which may belong to different words.
//!
//! The vector goes through every key that any of its lanes sees. A lane gets a weight of exactly
//! zero for the others, so its sums are those that it would have alone.

use super::columns::{Columns, PANEL};
use super::lanes::Lanes;
use super::{Aligned, InstructionSet, Job, Kernel};
use crate::weights::Heads;

/// A position that some lanes attend to.
#[derive(Clone, Copy)]
pub(crate) struct Attended<'a> {
    /// The keys of all heads, then their values, and then [`Attention::SLACK`] values of any kind.
    pub(crate) row: &'a [f32],
    /// A bit for each lane that sees it.
    pub(crate) lanes: u32,
}

pub(crate) struct Attention<'a> {
    pub(crate) heads: Heads,
    pub(crate) scale: f32,
    /// Each lane's positions must come in their order.
    pub(crate) attended: &'a [Attended<'a>],
    pub(crate) queries: &'a Columns,
    pub(crate) results: &'a mut Columns,
    /// Which vector of `queries` and `results`.
    pub(crate) vector: usize,
    pub(crate) scores: &'a mut Aligned,
}

impl Attention<'_> {
    /// Values are read a whole panel at a time, which may reach past the last.
    pub(crate) const SLACK: usize = PANEL;

    pub(crate) fn apply(self, kernel: Kernel) {
        kernel.run(self);
    }
}

impl Job for Attention<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: InstructionSet>(self, simd: S) {
        let Self { heads, scale, attended, queries, results, vector, scores } = self;
        let room = attended.len().next_multiple_of(PANEL) * S::F32_LANES;
        let scores: &mut [S::f32s] = bytemuck::cast_slice_mut(&mut scores.room(room)[..room]);
        let queries = queries.vector::<S>(vector).chunks_exact(heads.width);
        let results = results.vector_mut::<S>(vector).chunks_exact_mut(heads.width);
        for (head, (query, result)) in queries.zip(results).take(heads.queries).enumerate() {
            let key = head / (heads.queries / heads.keys) * heads.width;
            score(simd, query, attended, key, scores);
            let total = weigh(simd, attended, scale, scores);
            mix(simd, attended, heads.keys * heads.width + key, scores, total, result);
        }
    }
}

/// The product of `query` with the key that starts at `offset` in each row.
#[inline(always)]
fn score<S: InstructionSet>(
    simd: S,
    query: &[S::f32s],
    attended: &[Attended<'_>],
    offset: usize,
    scores: &mut [S::f32s],
) {
    for (group, scores) in attended.chunks(PANEL).zip(scores.as_chunks_mut::<PANEL>().0) {
        let mut keys: [&[f32]; PANEL] = [&[]; PANEL];
        for (index, key) in keys.iter_mut().enumerate() {
            *key = &group[index.min(group.len() - 1)].row[offset..][..query.len()];
        }
        let mut sums = [simd.splat_f32s(0.0); PANEL];
        for (index, &value) in query.iter().enumerate() {
            for (sum, key) in sums.iter_mut().zip(&keys) {
                *sum = simd.multiply_add(simd.splat_f32s(key[index]), value, *sum);
            }
        }
        *scores = sums;
    }
}

/// Turns scores into the numerators of a softmax, and gives its denominator.
#[inline(always)]
fn weigh<S: InstructionSet>(
    simd: S,
    attended: &[Attended<'_>],
    scale: f32,
    scores: &mut [S::f32s],
) -> S::f32s {
    let mut lane_bits = simd.splat_u32s(0);
    for (lane, bit) in bytemuck::cast_slice_mut::<_, u32>(std::slice::from_mut(&mut lane_bits))
        .iter_mut()
        .enumerate()
    {
        *bit = 1 << lane;
    }
    let unseen = simd.splat_f32s(f32::MIN);
    let mut largest = unseen;
    for (score, position) in scores.iter_mut().zip(attended) {
        let own_bit = simd.and_u32s(simd.splat_u32s(position.lanes), lane_bits);
        let is_seen = simd.greater_than_u32s(own_bit, simd.splat_u32s(0));
        *score = simd.select_f32s(is_seen, simd.mul_f32s(*score, simd.splat_f32s(scale)), unseen);
        largest = simd.max_f32s(largest, *score);
    }
    let mut total = simd.splat_f32s(0.0);
    for score in &mut scores[..attended.len()] {
        *score = Lanes(simd, simd.sub_f32s(*score, largest)).exp_of_negative().1;
        total = simd.add_f32s(total, *score);
    }
    total
}

/// The weighted mean of the values that start at `offset` in each row.
#[inline(always)]
fn mix<S: InstructionSet>(
    simd: S,
    attended: &[Attended<'_>],
    offset: usize,
    weights: &[S::f32s],
    total: S::f32s,
    result: &mut [S::f32s],
) {
    let share = simd.div_f32s(simd.splat_f32s(1.0), total);
    for (panel, result) in result.chunks_mut(PANEL).enumerate() {
        let mut sums = [simd.splat_f32s(0.0); PANEL];
        for (position, &weight) in attended.iter().zip(weights) {
            let values = &position.row[offset + panel * PANEL..][..PANEL];
            for (sum, &value) in sums.iter_mut().zip(values) {
                *sum = simd.multiply_add(simd.splat_f32s(value), weight, *sum);
            }
        }
        for sum in &mut sums {
            *sum = simd.mul_f32s(*sum, share);
        }
        for (place, sum) in result.iter_mut().zip(sums) {
            *place = sum;
        }
    }
}
