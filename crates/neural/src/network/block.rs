//! One block of a network that reads whole words, packed for the kernels.

use std::ops::Range;

use autex_automata::{Deadline, ModelError};

use super::head::Head;
use super::input::{Input, Symbols};
use super::layer::{Buffers, PackedLayer};
use crate::kernel::{Kernel, Rows};
use crate::weights::{Block, Linear, Matrix, Reduction, WeightsError, Window};

/// A vector at each position of some words. Positions that must be equal share a row, so a run of
/// padding costs as much as one symbol until it reaches a recurrent layer.
#[derive(Default)]
pub(super) struct Signal {
    /// Rows of `width`; none where the rows are symbols.
    pub(super) values: Vec<f32>,
    pub(super) width: usize,
    /// The row of each position.
    pub(super) rows: Vec<u32>,
    /// The positions of each word. No word has more than the one before it.
    pub(super) words: Vec<Range<usize>>,
}

impl Signal {
    fn all(&self) -> Rows<'_> {
        Rows::within(&self.values, self.width.max(1), 0)
    }

    pub(super) fn row(&self, row: u32) -> &[f32] {
        &self.values[row as usize * self.width..][..self.width]
    }

    /// The signal that `fill` makes of the rows in each window, where a margin has none.
    fn slide(
        &self,
        window: Window,
        width: usize,
        mut fill: impl FnMut(&[Option<u32>], &mut [f32]),
    ) -> Self {
        let mut made = Self { width, ..Self::default() };
        let (mut taps, mut previous, mut count) = (Vec::new(), Vec::new(), 0_usize);
        for word in &self.words {
            let (rows, start) = (&self.rows[word.clone()], made.rows.len());
            let before = window.before(rows.len());
            for first in (0..window.positions(rows.len())).map(|at| at * window.stride) {
                let place = |tap: usize| (first + tap * window.dilation).checked_sub(before);
                taps.clear();
                taps.extend((0..window.size).map(|tap| rows.get(place(tap)?).copied()));
                if taps != previous {
                    made.values.resize((count + 1) * width, 0.0);
                    fill(&taps, &mut made.values[count * width..]);
                    std::mem::swap(&mut taps, &mut previous);
                    count += 1;
                }
                made.rows.push(count as u32 - 1);
            }
            made.words.push(start..made.rows.len());
        }
        made
    }
}

pub(super) enum PackedBlock {
    /// `taps` gives what a row adds to the outputs from each place of a window.
    Convolution {
        window: Window,
        taps: Input,
        bias: Vec<f32>,
    },
    Pool(Window, Reduction),
    Stages(Head),
    Recurrent {
        directions: Vec<PackedLayer>,
        masked: Option<usize>,
    },
}

/// What a block needs beside its signal.
pub(super) struct Pass<'a> {
    /// The network's input at each position of the words themselves.
    pub(super) inputs: &'a [usize],
    pub(super) buffers: &'a mut Buffers,
    pub(super) deadline: &'a Deadline,
    /// For each word, the final outputs of the recurrent layers so far.
    pub(super) finals: Vec<Vec<f32>>,
}

impl PackedBlock {
    /// A block that reads `symbols` or, without them, rows of `width`.
    pub(super) fn new(
        kernel: Kernel,
        block: &Block,
        width: usize,
        symbols: Option<Symbols<'_>>,
    ) -> Result<Self, WeightsError> {
        Ok(match block {
            &Block::Convolution(window, Linear { ref weight, ref bias }) => {
                let rows = weight.values().chunks(weight.columns());
                let tap = |tap| rows.clone().flat_map(move |row| &row[tap * width..][..width]);
                let values = (0..window.size).flat_map(tap).copied().collect();
                let by_tap = Matrix::new(window.size * weight.rows(), width, values)?;
                let taps = Input::new(kernel, &Linear { weight: by_tap, bias: None }, symbols)?;
                let bias = bias.clone().unwrap_or_else(|| vec![0.0; weight.rows()]);
                Self::Convolution { window, taps, bias }
            }
            &Block::Pool(window, reduction) => Self::Pool(window, reduction),
            Block::Stages(stages) => Self::Stages(Head::new(kernel, stages, width)),
            Block::Recurrent { forward, backward, masked } => {
                let layers = std::iter::once(forward).chain(backward);
                let directions = layers.map(|layer| PackedLayer::new(kernel, layer, symbols));
                Self::Recurrent {
                    directions: directions.collect::<Result<_, _>>()?,
                    masked: *masked,
                }
            }
        })
    }

    /// About how many multiplications a position takes.
    pub(super) fn cost(&self) -> usize {
        match self {
            Self::Convolution { window, taps, bias } => taps.cost() + window.size * bias.len(),
            Self::Pool(window, _) => window.size,
            Self::Stages(head) => head.cost(),
            Self::Recurrent { directions, .. } => directions.iter().map(PackedLayer::cost).sum(),
        }
    }

    /// A recurrent layer keeps only its final outputs, unless its signal `is_read`.
    pub(super) fn apply(
        &self,
        signal: Signal,
        is_read: bool,
        pass: &mut Pass<'_>,
    ) -> Result<Signal, ModelError> {
        Ok(match self {
            Self::Convolution { window, taps, bias } => {
                let products = taps.products(signal.all(), &mut pass.buffers.input);
                signal.slide(*window, bias.len(), |rows, sums| {
                    sums.copy_from_slice(bias);
                    for (tap, row) in rows.iter().enumerate() {
                        let Some(row) = *row else { continue };
                        let terms = &products.row(row as usize)[tap * bias.len()..];
                        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
                    }
                })
            }
            Self::Pool(window, reduction) => signal
                .slide(*window, signal.width, |rows, out| reduce(&signal, *reduction, rows, out)),
            Self::Stages(head) => {
                let mut values = vec![0.0; signal.all().count * head.outputs];
                head.apply(signal.all(), &mut values, pass.buffers);
                Signal { values, width: head.outputs, ..signal }
            }
            Self::Recurrent { directions, masked } => {
                let width = directions.iter().map(|layer| layer.outputs).sum();
                let kept = if is_read { signal.rows.len() } else { 0 };
                let mut values = vec![0.0; kept * width];
                for (layer, offset) in directions.iter().zip([0, directions[0].outputs]) {
                    let keep = |position: usize, outputs: &[f32], is_masked: bool| {
                        if is_read && !(is_masked && directions.len() > 1) {
                            values[position * width + offset..][..outputs.len()]
                                .copy_from_slice(outputs);
                        }
                    };
                    recur(layer, &signal, offset > 0, *masked, pass, keep)?;
                }
                Signal { values, width, rows: (0..kept as u32).collect(), words: signal.words }
            }
        })
    }
}

fn reduce(signal: &Signal, reduction: Reduction, window: &[Option<u32>], out: &mut [f32]) {
    let mut rows = window.iter().flatten().map(|&row| signal.row(row));
    let count = if reduction == Reduction::Mean { rows.clone().count() } else { window.len() };
    let Some(first) = rows.next() else { return };
    out.copy_from_slice(first);
    for pairs in rows {
        let pairs = out.iter_mut().zip(pairs);
        match reduction {
            Reduction::Max => {
                pairs.for_each(|(most, &x)| *most = if x > *most { x } else { *most })
            }
            _ => pairs.for_each(|(sum, x)| *sum += x),
        }
    }
    if reduction != Reduction::Max {
        out.iter_mut().for_each(|sum| *sum /= count as f32);
    }
}

/// Steps `layer` along all words, and shows `keep` its outputs at each position.
fn recur(
    layer: &PackedLayer,
    signal: &Signal,
    is_backward: bool,
    masked: Option<usize>,
    pass: &mut Pass<'_>,
    mut keep: impl FnMut(usize, &[f32], bool),
) -> Result<(), ModelError> {
    let mut buffer = std::mem::take(&mut pass.buffers.input);
    let products = layer.input.products(signal.all(), &mut buffer);
    let (size, outputs) = (layer.start.len(), layer.output_offset());
    let mut states = layer.start.repeat(signal.words.len());
    let (mut chosen, mut earlier) = (Vec::new(), Vec::new());
    for step in 0..signal.words.first().map_or(0, Range::len) {
        if step % 16 == 15 {
            pass.deadline.check()?;
        }
        let words = signal.words.iter().take_while(|word| word.len() > step);
        let positions =
            words.map(|at| if is_backward { at.end - 1 - step } else { at.start + step });
        chosen.clear();
        chosen.extend(positions.clone().map(|position| signal.rows[position]));
        let states = &mut states[..chosen.len() * size];
        if masked.is_some() {
            (*states).clone_into(&mut earlier);
        }
        layer.advance((products, Some(&chosen)), (states, size), 0, pass.buffers);
        for (word, (position, state)) in positions.zip(states.chunks_exact_mut(size)).enumerate() {
            let is_masked = masked.is_some_and(|input| pass.inputs[position] == input);
            if is_masked {
                state.copy_from_slice(&earlier[word * size..][..size]);
            }
            keep(position, &state[outputs..], is_masked);
        }
    }
    for (finals, state) in pass.finals.iter_mut().zip(states.chunks_exact(size)) {
        finals.extend_from_slice(&state[outputs..]);
    }
    pass.buffers.input = buffer;
    Ok(())
}
