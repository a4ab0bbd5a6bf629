//! A network that needs the whole word, and so is a black box: a bidirectional or a convolutional one.

use std::cmp::Reverse;

use autex_automata::{Deadline, ModelError, Symbol, Words};

use super::block::{PackedBlock, Pass, Signal};
use super::head::Head;
use super::layer::Buffers;
use super::workers::Workers;
use super::{Framing, NetworkOptions};
use crate::kernel::Rows;
use crate::weights::{Block, Pooling, Weights, WeightsError};

/// The most outputs of one block that a thread holds, unless a single word has more.
const VALUES_PER_JOB: usize = 1 << 20;

pub(super) struct WholeWord {
    stack: Stack,
    /// The most outputs that a block has at a position.
    widest: usize,
    pub(super) workers: Workers,
    pub(super) steps: u64,
}

struct Stack {
    /// The vector of each symbol and its width, where the first block has no table of its own.
    embedding: Option<(Vec<f32>, usize)>,
    blocks: Vec<PackedBlock>,
    pooling: Pooling,
    head: Head,
    framing: Framing,
}

impl WholeWord {
    pub(super) fn new(weights: &Weights, options: &NetworkOptions) -> Result<Self, WeightsError> {
        let framing = Framing::new(weights);
        let symbols = framing.over(weights);
        let mut width = weights.embedding.as_ref().map_or(weights.inputs(), |it| it.columns());
        let embedding = match weights.blocks.first() {
            Some(Block::Pool(..) | Block::Stages(_)) => symbols.embedded().zip(Some(width)),
            _ => None,
        };
        let (mut blocks, mut widest) = (Vec::new(), 1);
        for block in weights.all_blocks() {
            let symbols = blocks.is_empty().then_some(symbols);
            blocks.push(PackedBlock::new(options.kernel, &block, width, symbols)?);
            width = block.outputs(width);
            widest = widest.max(width);
        }
        let head = Head::new(options.kernel, &weights.head, weights.pooled());
        let stack = Stack { embedding, blocks, pooling: weights.pooling, head, framing };
        Ok(Self { stack, widest, workers: Workers::new(options.threads), steps: 0 })
    }

    /// With `positions`, the head reads each word there, and nothing is pooled.
    pub(super) fn run(
        &mut self,
        words: &Words,
        positions: Option<&[usize]>,
    ) -> Result<Vec<f32>, ModelError> {
        let (stack, deadline) = (&self.stack, self.workers.deadline.clone());
        let mut order: Vec<usize> = (0..words.len()).collect();
        order.sort_by_key(|&index| Reverse(words[index].len()));
        let longest = order.first().map_or(0, |&index| words[index].len()) + 2;
        let cost: usize = stack.blocks.iter().map(PackedBlock::cost).sum();
        let block = self.workers.block(words.len(), cost * longest);
        let block = block.min(self.workers.block(words.len(), cost));
        let block = block.min(VALUES_PER_JOB.div_ceil(longest * self.widest));

        let outputs = stack.head.outputs;
        let mut sorted = vec![0.0; words.len() * outputs];
        let jobs = order.chunks(block).zip(sorted.chunks_mut(block * outputs));
        let steps = words.iter().map(|word| stack.framing.around(word).count()).sum::<usize>();
        self.workers.run(jobs, steps * cost, |(indices, out), scratch| {
            let words: Vec<&[Symbol]> = indices.iter().map(|&index| &words[index]).collect();
            let position = |&index: &usize| positions?.get(index).copied();
            let positions: Option<Vec<usize>> = indices.iter().map(position).collect();
            let pooled =
                stack.read(&words, positions.as_deref(), &mut scratch.buffers, &deadline)?;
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
        positions: Option<&[usize]>,
        buffers: &mut Buffers,
        deadline: &Deadline,
    ) -> Result<Vec<f32>, ModelError> {
        let mut signal = Signal::default();
        for word in words {
            let start = signal.rows.len();
            signal.rows.extend(self.framing.around(word));
            signal.words.push(start..signal.rows.len());
        }
        let inputs: Vec<_> =
            signal.rows.iter().map(|&row| self.framing.inputs[row as usize]).collect();
        if let &Some((ref table, width)) = &self.embedding {
            for (position, row) in signal.rows.iter_mut().enumerate() {
                signal.values.extend_from_slice(&table[*row as usize * width..][..width]);
                *row = position as u32;
            }
            signal.width = width;
        }

        let ends_in_a_layer = matches!(self.blocks.last(), Some(PackedBlock::Recurrent { .. }));
        let reads_finals = ends_in_a_layer
            && positions.is_none()
            && matches!(self.pooling, Pooling::Last | Pooling::AllLayers);
        let finals = vec![Vec::new(); words.len()];
        let mut pass = Pass { inputs: &inputs, buffers, deadline, finals };
        for (block, above) in self.blocks.iter().zip((0..self.blocks.len()).rev()) {
            signal = block.apply(signal, above > 0 || !reads_finals, &mut pass)?;
        }

        let width = self.head.inputs;
        let mut pooled = vec![0.0; words.len() * (width + 1)];
        for (word, total) in pooled.chunks_exact_mut(width + 1).enumerate() {
            // The empty word has no last position, and there the start states stand for it.
            let is_at_start =
                self.pooling == Pooling::LastPosition && signal.words[word].is_empty();
            let rows = || &signal.rows[signal.words[word].clone()];
            if let Some(positions) = positions.filter(|_| !is_at_start) {
                let position = positions[word] + usize::from(self.framing.start.is_some());
                let row = rows().get(position).filter(|_| rows().len() >= words[word].len());
                let fault = "the network has fewer positions than the word has symbols";
                let row = row.ok_or_else(|| ModelError::BadInput(fault.into()))?;
                total[..width].copy_from_slice(signal.row(*row));
            } else if reads_finals || is_at_start && ends_in_a_layer {
                let finals = &pass.finals[word];
                total[..width].copy_from_slice(&finals[finals.len() - width..]);
            } else {
                self.pool(&signal, rows(), total)?;
            }
        }
        Ok(pooled)
    }

    fn pool(&self, signal: &Signal, rows: &[u32], total: &mut [f32]) -> Result<(), ModelError> {
        match self.pooling {
            Pooling::Flatten(count) if count != rows.len() => {
                let given = rows.len();
                let fault = format!("the head reads {count} positions, but a word gives {given}");
                return Err(ModelError::BadInput(fault));
            }
            Pooling::Flatten(_) => {
                let places = total.chunks_exact_mut(signal.width).zip(rows);
                places.for_each(|(place, &row)| place.copy_from_slice(signal.row(row)));
            }
            pooling => rows.iter().for_each(|&row| pooling.add(total, signal.row(row))),
        }
        Ok(())
    }
}
