//! A network that reads in both directions. It needs the whole word, so it is a black box.

use std::cmp::Reverse;

use autex_automata::{Deadline, ModelError, Symbol, Words};

use super::head::Head;
use super::layer::{Buffers, PackedLayer, Source, copy_rows};
use super::workers::Workers;
use super::{Framing, NetworkOptions};
use crate::kernel::Rows;
use crate::weights::{Pooling, Weights, WeightsError};

/// The most outputs of one layer that a thread holds, unless a single word has more.
const VALUES_PER_JOB: usize = 1 << 22;

pub(super) struct Bidirectional {
    stack: Stack,
    pub(super) workers: Workers,
    pub(super) steps: u64,
}

struct Stack {
    /// The forward and the backward layer of each level.
    levels: Vec<[PackedLayer; 2]>,
    pooling: Pooling,
    head: Head,
    framing: Framing,
}

impl Bidirectional {
    pub(super) fn new(weights: &Weights, options: &NetworkOptions) -> Result<Self, WeightsError> {
        let framing = Framing::new(weights);
        let forward = framing.pack(options.kernel, weights, &weights.layers)?;
        let backward = framing.pack(options.kernel, weights, &weights.backward)?;
        let levels: Vec<[_; 2]> = forward.into_iter().zip(backward).map(Into::into).collect();
        let head = Head::new(options.kernel, &weights.head, weights.pooled());
        let stack = Stack { levels, pooling: weights.pooling, head, framing };
        Ok(Self { stack, workers: Workers::new(options.threads), steps: 0 })
    }

    pub(super) fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        let (stack, deadline) = (&self.stack, self.workers.deadline.clone());
        let mut order: Vec<usize> = (0..words.len()).collect();
        order.sort_by_key(|&index| Reverse(words[index].len()));
        let longest = order.first().map_or(0, |&index| words[index].len()) + 2;
        let widest = stack.levels.iter().map(width).max().unwrap_or(1);
        let cost: usize = stack.levels.iter().flatten().map(PackedLayer::cost).sum();
        let block = self.workers.block(words.len(), cost * longest);
        let block = block.min(VALUES_PER_JOB.div_ceil(longest * widest));

        let outputs = stack.head.outputs;
        let mut sorted = vec![0.0; words.len() * outputs];
        let jobs = order.chunks(block).zip(sorted.chunks_mut(block * outputs));
        let steps = words.iter().map(|word| stack.framing.around(word).count()).sum::<usize>();
        self.workers.run(jobs, steps * cost, |(indices, out), scratch| {
            let words: Vec<&[Symbol]> = indices.iter().map(|&index| &words[index]).collect();
            let pooled = stack.read(&words, &mut scratch.buffers, &deadline)?;
            let rows = Rows::within(&pooled, stack.head.inputs + 1, 0);
            stack.head.apply(rows, out, &mut scratch.buffers);
            Ok(())
        })?;
        self.steps += steps as u64;
        let mut rows = vec![0.0; sorted.len()];
        for (&index, row) in order.iter().zip(sorted.chunks_exact(outputs)) {
            rows[index * outputs..][..outputs].copy_from_slice(row);
        }
        Ok(rows)
    }
}

impl Stack {
    /// The pooled total of each of `words`, which come longest first.
    fn read(
        &self,
        words: &[&[Symbol]],
        buffers: &mut Buffers,
        deadline: &Deadline,
    ) -> Result<Vec<f32>, ModelError> {
        // The symbols of the words that reach each position; those words are always the first.
        let mut columns: Vec<Vec<u32>> = Vec::new();
        for word in words {
            for (position, symbol) in self.framing.around(word).enumerate() {
                match columns.get_mut(position) {
                    Some(column) => column.push(symbol),
                    None => columns.push(vec![symbol]),
                }
            }
        }
        let stride = self.head.inputs + 1;
        let (mut pooled, mut filled) = (vec![0.0; words.len() * stride], 0);
        let (mut below, mut below_width) = (Vec::<Vec<f32>>::new(), 0);
        for (height, level) in self.levels.iter().enumerate() {
            let width = width(level);
            let mut above: Vec<_> = columns.iter().map(|at| vec![0.0; at.len() * width]).collect();
            for (layer, offset) in level.iter().zip([0, level[0].outputs]) {
                let size = layer.start.len();
                let mut states = layer.start.repeat(words.len());
                for step in 0..columns.len() {
                    if step % 16 == 15 {
                        deadline.check()?;
                    }
                    let position = if offset == 0 { step } else { columns.len() - 1 - step };
                    let source = match below.get(position) {
                        Some(values) => Source::Rows(Rows::within(values, below_width, 0)),
                        None => Source::Symbols(&columns[position]),
                    };
                    let states = &mut states[..columns[position].len() * size];
                    layer.step(source, (states, size), 0, buffers);
                    let outputs = Rows::within(states, size, layer.output_offset());
                    copy_rows(outputs, layer.outputs, &mut above[position][offset..], width);
                }
                let is_top = height + 1 == self.levels.len();
                if self.pooling == Pooling::AllLayers || is_top && !self.pooling.spans_positions() {
                    let last = Rows::within(&states, size, layer.output_offset());
                    copy_rows(last, layer.outputs, &mut pooled[filled..], stride);
                    filled += layer.outputs;
                }
            }
            (below, below_width) = (above, width);
        }
        if self.pooling.spans_positions() || self.pooling == Pooling::LastPosition {
            for column in &below {
                for (total, outputs) in pooled.chunks_mut(stride).zip(column.chunks(below_width)) {
                    self.pooling.add(total, outputs);
                }
            }
        }
        Ok(pooled)
    }
}

fn width([forward, backward]: &[PackedLayer; 2]) -> usize {
    forward.outputs + backward.outputs
}
