//! Runs a [`Transformer`] on the vector kernels. A causal one keeps a trie of keys and values, so
//! that each distinct prefix costs one position. Of the last block, a position needs only its keys
//! and values until the head reads it, which for a whole word is most often at one position alone.

mod plan;
mod stack;

use autex_automata::{Deadline, ModelError, Words};

use self::plan::{Plan, Trie};
use self::stack::{PlanRows, Stack};
use super::NetworkOptions;
use super::head::Head;
use super::workers::Workers;
use crate::RawModel;
use crate::kernel::Rows;
use crate::weights::{Linear, Pooling, Readout, Stage, Transformer, WeightsError};

pub(super) use self::stack::Buffers;

/// A plan takes no further word once it has so many chunks of positions.
const CHUNKS_PER_PLAN: usize = 4;
/// The most rows that are planned before any is computed.
const ROWS_PER_WAVE: usize = 1 << 13;
/// What a row takes in the trie, when its tables are at their emptiest.
const BYTES_PER_EDGE: usize = 56;

/// A transformer, ready to run. Its symbols are its inputs, and its outputs for the empty word are
/// zeros.
///
/// A word's outputs are the same, bit for bit, alone or in any batch, from the trie or not, and on
/// any number of threads.
pub struct TransformerNetwork {
    stack: Stack,
    readout: Readout,
    head: Head,
    longest: usize,
    trie: Trie,
    rows: Vec<f32>,
    /// How many rows the memory allows. A full trie is emptied: the prefixes in use soon return.
    capacity: usize,
    workers: Workers,
    steps: u64,
}

/// The positions of each word whose states are wanted.
#[derive(Clone, Copy)]
enum Wanted<'a> {
    Readout,
    At(&'a [usize]),
    Each,
}

impl TransformerNetwork {
    /// Checks `weights` and packs them. No word may be longer than the memory for prefixes can hold.
    pub fn new(weights: &Transformer, options: &NetworkOptions) -> Result<Self, WeightsError> {
        weights.check()?;
        let stack = Stack::new(weights, options.kernel);
        let output =
            Linear { weight: (*weights.output).clone(), bias: weights.output_bias.clone() };
        let mut stages = weights.head.clone();
        stages.push(Stage::Linear(output));
        stages.extend(weights.output_activation.map(Stage::Activation));
        let row_bytes = stack.row_length() * size_of::<f32>() + BYTES_PER_EDGE;
        let capacity = (options.cache_bytes / row_bytes).clamp(2 * stack.chunk(), 1 << 31);
        Ok(Self {
            head: Head::new(options.kernel, &stages, stack.width()),
            stack,
            readout: weights.readout,
            longest: weights.longest.min(capacity),
            trie: Trie::default(),
            rows: Vec::new(),
            capacity,
            workers: Workers::new(options.threads),
            steps: 0,
        })
    }

    /// The states that the head reads, in the order of the words and then of their positions.
    fn states(&mut self, words: &Words, wanted: Wanted<'_>) -> Result<Vec<f32>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.stack.inputs())?;
        let longest = words.iter().map(<[_]>::len).max().unwrap_or(0);
        if longest > self.longest {
            return Err(ModelError::TooLong { length: longest, limit: self.longest });
        }
        self.stack.prepare(longest);

        // Each word with the place of its first state.
        let mut count = 0;
        let mut order = Vec::with_capacity(words.len());
        for (index, word) in words.iter().enumerate() {
            order.extend((!word.is_empty()).then_some((index, count)));
            count += if matches!(wanted, Wanted::Each) { word.len() } else { 1 };
        }
        if self.stack.is_causal {
            order.sort_unstable_by_key(|&(index, _)| &words[index]);
        }
        let mut states = vec![0.0; count * self.stack.width()];
        let mut rest = order.as_slice();
        while !rest.is_empty() {
            // An error leaves rows that were never computed.
            let done =
                self.wave(words, rest, wanted, &mut states).inspect_err(|_| self.trie.clear())?;
            rest = &rest[done..];
        }
        Ok(states)
    }

    /// Finds the states of as many words of `order` as there is room for, and says how many.
    fn wave(
        &mut self,
        words: &Words,
        order: &[(usize, usize)],
        wanted: Wanted<'_>,
        states: &mut [f32],
    ) -> Result<usize, ModelError> {
        let is_causal = self.stack.is_causal;
        if !is_causal || self.trie.rows() + words[order[0].0].len() > self.capacity {
            self.trie.clear();
        }
        let known = self.trie.rows();
        let plan_size = CHUNKS_PER_PLAN * self.stack.chunk();
        let mut plans = Vec::<Plan>::new();
        // Each row that the head reads, with the place of the state that it goes into.
        let mut reads = Vec::new();
        let mut done = 0;
        for &(index, place) in order {
            let word = &words[index];
            if self.trie.rows() + word.len() > self.capacity
                || self.trie.rows() >= known + ROWS_PER_WAVE
            {
                break;
            }
            let open = plans.pop_if(|plan| plan.tokens.len().max(plan.reads.len()) < plan_size);
            let mut plan = open.unwrap_or_else(|| Plan::new(known, &self.trie));
            plan.add(word, &mut self.trie, is_causal);
            let last = word.len() - 1;
            let positions = match (wanted, self.readout) {
                (Wanted::At(positions), _) => {
                    positions[index].min(last)..=positions[index].min(last)
                }
                (Wanted::Readout, Readout::First) => 0..=0,
                (Wanted::Readout, Readout::Last) => last..=last,
                (Wanted::Readout, Readout::Mean | Readout::Max) | (Wanted::Each, _) => 0..=last,
            };
            for position in positions {
                let offset = if matches!(wanted, Wanted::Each) { position } else { 0 };
                reads.push((plan.read(position, &mut self.trie, is_causal), place + offset));
            }
            plans.push(plan);
            done += 1;
        }
        self.compute(&plans, known)?;

        let width = self.stack.width();
        let row_length = self.stack.row_length();
        let pooling = if self.readout == Readout::Max { Pooling::Max } else { Pooling::Mean };
        let mut total = vec![0.0; width + 1];
        for group in reads.chunk_by(|a, b| a.1 == b.1) {
            let state = |&(row, _): &(usize, usize)| &self.rows[row * row_length..][..width];
            let place = &mut states[group[0].1 * width..][..width];
            if let [only] = group {
                place.copy_from_slice(state(only));
                continue;
            }
            total.fill(0.0);
            group.iter().for_each(|read| pooling.add(&mut total, state(read)));
            place.copy_from_slice(&total[..width]);
        }
        Ok(done)
    }

    /// Fills the rows from `known` on, and finishes those that are read.
    fn compute(&mut self, plans: &[Plan], known: usize) -> Result<(), ModelError> {
        let row_length = self.stack.row_length();
        if self.rows.len() < self.trie.rows() * row_length {
            // Doubling must not pass the limit on memory.
            let room = self.trie.rows().next_power_of_two().min(self.capacity) * row_length;
            self.rows.reserve_exact(room - self.rows.len());
            self.rows.resize(self.trie.rows() * row_length, 0.0);
        }
        let (known_rows, mut free) = self.rows.split_at_mut(known * row_length);
        let width = self.stack.width();
        let reads: usize = plans.iter().map(|plan| plan.reads.len()).sum();
        let mut finished = vec![0.0; reads * width];
        let mut unclaimed = finished.as_mut_slice();
        let mut jobs = Vec::new();
        for plan in plans.iter().filter(|plan| !plan.tokens.is_empty() || !plan.reads.is_empty()) {
            let rows = free.split_off_mut(..plan.tokens.len() * row_length);
            let states = unclaimed.split_off_mut(..plan.reads.len() * width);
            jobs.extend(rows.zip(states).map(|(own, states)| (plan, own, states)));
        }
        let tokens = self.trie.rows() - known;
        let stack = &self.stack;
        let deadline = self.workers.deadline.clone();
        let work = tokens.max(reads) * stack.cost();
        self.workers.run(jobs.into_iter(), work, |(plan, own, states), scratch| {
            let rows = PlanRows { known: known_rows, own };
            stack.run(plan, rows, states, &mut scratch.transformer, &deadline)
        })?;

        // A known row is shared while the plans run, so it can change only now.
        let rows = plans.iter().flat_map(|plan| plan.reads.iter().map(|token| plan.row(token)));
        for (row, state) in rows.zip(finished.chunks_exact(width)) {
            self.rows[row * row_length..][..width].copy_from_slice(state);
        }
        self.steps += tokens as u64;
        Ok(())
    }

    fn outputs(&mut self, words: &Words, wanted: Wanted<'_>) -> Result<Vec<f32>, ModelError> {
        let states = self.states(words, wanted)?;
        let head = &self.head;
        let count = states.len() / head.inputs;
        let mut outputs = vec![0.0; count * head.outputs];
        let block = self.workers.block(count, head.cost());
        let jobs = states.chunks(block * head.inputs).zip(outputs.chunks_mut(block * head.outputs));
        self.workers.run(jobs, count * head.cost(), |(states, outputs), scratch| {
            head.apply(Rows::within(states, head.inputs, 0), outputs, &mut scratch.buffers);
            Ok(())
        })?;
        if !matches!(wanted, Wanted::Each) {
            let rows = outputs.chunks_exact_mut(head.outputs).zip(words.iter());
            rows.filter(|(_, word)| word.is_empty()).for_each(|(row, _)| row.fill(0.0));
        }
        Ok(outputs)
    }
}

impl RawModel for TransformerNetwork {
    fn symbols(&self) -> usize {
        self.stack.inputs()
    }

    fn width(&self) -> usize {
        self.head.outputs
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        self.outputs(words, Wanted::Readout)
    }

    fn run_at(&mut self, words: &Words, positions: &[usize]) -> Result<Vec<f32>, ModelError> {
        ModelError::check_answers(positions.len(), words.len())?;
        self.outputs(words, Wanted::At(positions))
    }

    fn run_prefixes(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        if self.stack.is_causal && self.readout == Readout::Last {
            return self.outputs(words, Wanted::Each);
        }
        crate::raw::run_each_prefix(self, words)
    }

    fn vectors(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        self.states(words, Wanted::Readout)
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.workers.deadline = deadline.clone();
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn longest_word(&self) -> Option<usize> {
        Some(self.longest)
    }
}
