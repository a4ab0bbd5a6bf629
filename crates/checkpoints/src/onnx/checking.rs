//! Holds what a trace found against the general runtime, and sees what padding does to a word.

use autex_automata::{Symbol, Words};

use super::black_box::{Axes, Lengths, Prober};
use super::runtime::agree;
use autex_neural::{PADDING, RawModel};

/// How far rounding may part our kernels from the runtime, on words of a few hundred symbols.
pub(super) const TOLERANCE: f32 = 1e-3;
/// Past the cuts that people make most often.
const LONG: [usize; 2] = [70, 260];
/// How many words of each length are padded.
const PADDED_WORDS: usize = 6;

/// The sides, as the question `pad-side` names them.
pub(super) const SIDES: [(&str, usize); 2] = [("right", 0), ("left", 1)];

/// A graph on the general runtime.
pub(super) struct Reference<'a> {
    pub(super) prober: Prober<'a>,
    pub(super) axes: &'a Axes,
    pub(super) lengths: Lengths,
}

/// What padding on one side does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    /// The outputs stay the same.
    Skipped,
    /// The graph then reads only padding, or fails, so nobody pads it there.
    Senseless,
    Changes,
}

impl Reference<'_> {
    fn rows(
        &self,
        words: &[Vec<Symbol>],
        position: impl Fn(usize) -> usize,
    ) -> Result<Vec<f32>, String> {
        self.axes.rows(self.prober.runner, self.prober.caller, words, position)
    }

    /// The length of a word on which `ours` differs. Every length is tried up to the `traced` one.
    pub(super) fn difference(&self, ours: &mut dyn RawModel, traced: usize) -> Option<usize> {
        let lengths = match self.lengths.fixed() {
            Some(length) => vec![length],
            None => (self.lengths.shortest..=traced).chain(LONG).collect(),
        };
        let count = |length| if length > traced { 1 } else { 3 };
        self.first_difference(ours, lengths.into_iter().map(|length| (count(length), length)))
    }

    /// Whether `ours` agrees on a graph that reads at most `longest` symbols. All short lengths are tried.
    pub(super) fn agrees_up_to(&self, ours: &mut dyn RawModel, longest: usize) -> bool {
        let shorter = self.lengths.shortest..longest.min(LONG[0]);
        let groups = [(3, longest)].into_iter().chain(shorter.map(|length| (1, length)));
        self.first_difference(ours, groups).is_none()
    }

    /// The first length at which `ours` differs, among `groups` of so many words of a length.
    fn first_difference(
        &self,
        ours: &mut dyn RawModel,
        groups: impl Iterator<Item = (usize, usize)>,
    ) -> Option<usize> {
        let groups = Vec::from_iter(groups.map(|(count, length)| self.prober.words(count, length)));
        // In one batch, large weights pass through the cache far less often.
        let all = ours.run(&groups.iter().flatten().collect::<Words>()).unwrap_or_default();
        let mut rest = &all[..];
        let differs = |words: &&Vec<Vec<Symbol>>| {
            let own = rest.split_off(..words.len() * ours.width());
            let both = own.zip(self.rows(words, |_| usize::MAX).ok());
            !both.is_some_and(|(ours, theirs)| agree(ours, &theirs, TOLERANCE))
        };
        groups.iter().find(differs).map(|words| words[0].len())
    }

    /// The effect of padding on each of the [`SIDES`]. Words without any are run by `ours` or else
    /// by the graph. If it reads no such words, those padded on the right stand for them.
    pub(super) fn effects(&self, mut ours: Option<&mut dyn RawModel>) -> [Effect; 2] {
        let Lengths { shortest, is_fixed } = self.lengths;
        // Padding shows most on short words. Some of a long one's may lie past a cut.
        let (own_lengths, totals) = match is_fixed {
            true => (vec![1, 2, 3, shortest / 2], vec![shortest]),
            false => ((shortest..shortest + 3).collect(), vec![2 * shortest + 5, LONG[0]]),
        };
        let own_lengths = own_lengths.into_iter().filter(|length| (1..totals[0]).contains(length));
        let groups: Vec<_> = own_lengths.map(|n| self.prober.words(PADDED_WORDS, n)).collect();
        let words = groups.concat();
        let padded = |words: &[Vec<Symbol>], total: usize, side: usize| {
            let pad = |word: &Vec<Symbol>| {
                let mut padded = word.clone();
                padded.resize(total, PADDING);
                padded.rotate_right(side * (total - word.len()));
                padded
            };
            let last = |word: usize| match self.axes.tags && side == 0 {
                true => words[word].len() - 1,
                false => usize::MAX,
            };
            self.rows(&words.iter().map(pad).collect::<Vec<_>>(), last).ok()
        };
        let bare = match &mut ours {
            Some(ours) => ours.run(&words.iter().collect::<Words>()).ok(),
            None if is_fixed => padded(&words, shortest, 0),
            None => {
                let rows = groups.iter().map(|group| self.rows(group, |_| usize::MAX).ok());
                rows.collect::<Option<Vec<_>>>().map(|rows| rows.concat())
            }
        };
        let Some(bare) = bare.filter(|bare| !bare.is_empty()) else { return [Effect::Changes; 2] };

        let width = bare.len() / words.len();
        SIDES.map(|(_, side)| {
            let Some(first) = padded(&words, totals[0], side) else { return Effect::Senseless };
            // A graph with a table of positions may read no long word at all.
            let mut longer = totals[1..].iter().filter(|&&total| total > totals[0]);
            let is_skipped = |&total: &usize| {
                let rows = padded(&words[..PADDED_WORDS], total, side);
                rows.is_none_or(|rows| are_same(&rows, &bare, width))
            };
            let is_blind = |group: &[f32]| group.chunks(width).all(|row| row == &group[..width]);
            if are_same(&first, &bare, width) && longer.all(is_skipped) {
                Effect::Skipped
            } else if first.chunks(PADDED_WORDS * width).all(is_blind) && spread(&bare, width) > 0.0
            {
                Effect::Senseless
            } else {
                Effect::Changes
            }
        })
    }
}

/// Whether `rows` are those that `bare` begins with. A sigmoid that is nearly saturated moves little,
/// so a difference is measured against those between words, and outputs that never move show nothing.
fn are_same(rows: &[f32], bare: &[f32], width: usize) -> bool {
    let spread = spread(bare, width);
    let is_near =
        |(row, bare): (&f32, &f32)| (row - bare).abs() <= TOLERANCE * spread + 1e-6 * bare.abs();
    spread > 0.0 && rows.iter().zip(bare).all(is_near)
}

/// How far the outputs of any word lie from those of the first.
fn spread(rows: &[f32], width: usize) -> f32 {
    let pairs = rows.iter().zip(rows[..width].iter().cycle());
    pairs.fold(0.0, |most, (value, first)| (value - first).abs().max(most))
}
