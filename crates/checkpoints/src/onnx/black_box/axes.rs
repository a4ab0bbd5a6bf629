//! What the axes of a graph's output mean. Their sizes do not tell: there may be as many classes as
//! positions. So each is found by changing what it would depend on.

use std::ops::RangeInclusive;

use autex_automata::Symbol;

use super::caller::Caller;
use super::probing::{Lengths, Prober};
use crate::onnx::runtime::{Output, ROUNDING, Runner, agree};
use crate::tensor::gather;

/// How many words show whether a graph takes batches.
const TRIAL: usize = 3;

#[derive(Clone)]
pub(in super::super) struct Axes {
    /// The shape of one word's part of the output, at the usual length.
    shape: Vec<usize>,
    /// The axis along which the words of a batch lie. Without one, they are run alone.
    batch: Option<usize>,
    /// The axis along which positions lie. All others hold scores.
    time: Option<usize>,
    /// Whether there is one position for each symbol.
    pub(in super::super) tags: bool,
}

impl Axes {
    /// Also gives the axes that could be time, if the graph leaves that open.
    pub(in super::super) fn find(
        prober: &Prober<'_>,
        lengths: Lengths,
    ) -> Result<(Self, Vec<usize>), String> {
        let length = lengths.usual();
        let (mut axes, count) = Self::of_batch(prober, length)?;

        // A graph that declares one length will often run on another all the same.
        let others = [length / 2, length + 1, length - 1, 2 * length + 1];
        let shapes = others.into_iter().filter(|&other| other > 1).filter_map(|other| {
            let shape = axes.of_one(prober.output(count, other).ok()?.shape, count)?;
            (shape.len() == axes.shape.len()).then_some((other, shape))
        });
        let mut is_known = false;
        let Some((other, shape)) =
            shapes.inspect(|_| is_known = true).find(|(_, shape)| *shape != axes.shape)
        else {
            let fits = |&axis: &usize| !is_known && length > 1 && axes.shape[axis] == length;
            let open = (0..axes.shape.len()).filter(fits).collect();
            return Ok((axes, open));
        };

        let changed: Vec<_> = (0..shape.len()).filter(|&at| shape[at] != axes.shape[at]).collect();
        match changed[..] {
            [time] if shape[time].abs_diff(axes.shape[time]) <= other.abs_diff(length) => {
                axes.tags = shape[time] == other && axes.shape[time] == length;
                axes.time = Some(time);
            }
            _ if lengths.is_fixed => {}
            _ => {
                return Err("the number of its scores grows with the word; export a model that \
                            gives a row of scores for the word, or for each position"
                    .into());
            }
        }
        Ok((axes, Vec::new()))
    }

    /// The same, with a position for each symbol along `time`.
    pub(in super::super) fn with_time(self, time: Option<usize>) -> Self {
        let time = time.filter(|&axis| axis < self.shape.len());
        Self { time, tags: time.is_some(), ..self }
    }

    /// The axes without time, and a number of words that the graph reads together. Exporters often
    /// fix the size of their example somewhere inside, whatever they declare.
    fn of_batch(prober: &Prober<'_>, length: usize) -> Result<(Self, usize), String> {
        let Prober { runner, caller, .. } = *prober;
        let count = caller.inputs.fixed_batch.unwrap_or(TRIAL);
        let words = prober.words(count.min(TRIAL), length);
        let alone = words.iter().map(|word| caller.run(runner, &[word]));
        let mut alone = alone.collect::<Result<Vec<_>, _>>()?;
        let together = (count > 1).then(|| caller.run(runner, &words).ok()).flatten();
        let along = |output: &Output, axis: usize| {
            let mut axes = Self { shape: Vec::new(), batch: Some(axis), time: None, tags: false };
            axes.shape = axes.of_one(output.shape.clone(), count)?;
            let is_as_alone = |(word, own): (usize, &Output)| {
                let own = axes.row(own, caller.inputs.fixed_batch.unwrap_or(1), 0, 0);
                let rows = axes.row(output, count, word, 0).zip(own);
                rows.is_some_and(|(together, alone)| agree(&together, &alone, ROUNDING))
            };
            alone.iter().enumerate().all(is_as_alone).then_some((axes, count))
        };
        let found = together
            .and_then(|output| (0..output.shape.len()).find_map(|axis| along(&output, axis)));
        match (found, caller.inputs.fixed_batch) {
            (Some(found), _) => Ok(found),
            (None, Some(2..)) => Err(format!(
                "it reads {count} words at a time, and its output has no axis for them; export it \
                 with a batch of 1"
            )),
            (None, _) => {
                let shape = alone.swap_remove(0).shape;
                Ok((Self { shape, batch: None, time: None, tags: false }, 1))
            }
        }
    }

    /// One word's part of an output of `shape` for `count` words.
    fn of_one(&self, mut shape: Vec<usize>, count: usize) -> Option<Vec<usize>> {
        if let Some(axis) = self.batch {
            let size = shape.get_mut(axis).filter(|size| size.is_multiple_of(count))?;
            *size /= count;
        }
        Some(shape)
    }

    /// How many scores a word has.
    pub(super) fn width(&self) -> usize {
        let scores = (0..self.shape.len()).filter(|&axis| Some(axis) != self.time);
        scores.map(|axis| self.shape[axis]).product()
    }

    /// How many words may be run together.
    pub(super) fn most_words(&self, caller: &Caller) -> usize {
        self.batch.map_or(1, |_| caller.inputs.fixed_batch.unwrap_or(usize::MAX))
    }

    /// The scores of `words`, which have one length, each at its `position`, or at the last if there
    /// are fewer.
    pub(in super::super) fn rows(
        &self,
        runner: Runner<'_>,
        caller: &Caller,
        words: &[impl AsRef<[Symbol]>],
        position: impl Fn(usize) -> usize,
    ) -> Result<Vec<f32>, String> {
        self.rows_at(runner, caller, words, |word| position(word)..=position(word))
    }

    /// Whether the scores at a position are those of the word that ends there.
    pub(super) fn are_causal(&self, prober: &Prober<'_>, length: usize) -> bool {
        let Prober { runner, caller, .. } = *prober;
        let words = prober.words(TRIAL, length);
        let agrees_at = |position: usize| {
            let prefixes = Vec::from_iter(words.iter().map(|word| &word[..=position]));
            let within = self.rows(runner, caller, &words, |_| position).ok();
            let alone = self.rows(runner, caller, &prefixes, |_| usize::MAX).ok();
            within.zip(alone).is_some_and(|(within, alone)| agree(&within, &alone, ROUNDING))
        };
        self.tags && length > 2 && [0, length / 2, length - 2].into_iter().all(agrees_at)
    }

    /// As [`rows`](Self::rows), at each of several `positions`.
    pub(super) fn rows_at(
        &self,
        runner: Runner<'_>,
        caller: &Caller,
        words: &[impl AsRef<[Symbol]>],
        positions: impl Fn(usize) -> RangeInclusive<usize>,
    ) -> Result<Vec<f32>, String> {
        let mut rows = Vec::new();
        let size = self.most_words(caller);
        for (number, batch) in words.chunks(size).enumerate() {
            let output = caller.run(runner, batch)?;
            let count = caller.inputs.fixed_batch.unwrap_or(batch.len());
            for word in 0..batch.len() {
                for position in positions(number * size + word) {
                    let row = self.row(&output, count, word, position);
                    rows.extend(
                        row.ok_or_else(|| format!("its output has the shape {:?}", output.shape))?,
                    );
                }
            }
        }
        Ok(rows)
    }

    fn row(&self, output: &Output, count: usize, word: usize, position: usize) -> Option<Vec<f32>> {
        let mut own = self.shape.clone();
        let positions = output.values.len().checked_div(count * self.width())?;
        self.time.into_iter().for_each(|axis| own[axis] = positions);
        let mut whole = own.clone();
        self.batch.into_iter().for_each(|axis| whole[axis] *= count);
        // A `squeeze()` drops the axis of a single word or position.
        let is_wide = |&&size: &&usize| size != 1;
        if !whole.iter().filter(is_wide).eq(output.shape.iter().filter(is_wide)) {
            return None;
        }

        let strides: Vec<usize> =
            (1..=whole.len()).map(|at| whole[at..].iter().product()).collect();
        let mut offset = self.batch.map_or(0, |axis| word * own[axis] * strides[axis]);
        if let Some(axis) = self.time {
            offset += position.min(positions.checked_sub(1)?) * strides[axis];
            own[axis] = 1;
        }
        gather(&output.values, offset, &own, &strides)
    }
}
