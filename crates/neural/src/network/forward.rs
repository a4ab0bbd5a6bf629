//! A network that reads in one direction, and so can be stepped.

use autex_automata::{ModelError, Symbol};

use super::head::Head;
use super::layer::{PackedLayer, Source, step_stack};
use super::workers::{Scratch, Workers};
use super::{Framing, NetworkOptions};
use crate::Stepper;
use crate::kernel::Rows;
use crate::raw::count_states;
use crate::weights::{Pooling, Weights, WeightsError};

/// A state is the layers' states from the input up, and then pooling's running total.
pub(super) struct Forward {
    stack: Stack,
    start: Vec<f32>,
    head: Head,
    framing: Framing,
    pub(super) workers: Workers,
    pub(super) steps: u64,
}

struct Stack {
    layers: Vec<PackedLayer>,
    pooling: Pooling,
    /// How many values a state has.
    stride: usize,
    /// Where the top layer's outputs lie in a state.
    top: usize,
    /// Where the head's inputs lie.
    pooled: usize,
    cost: usize,
}

impl Stack {
    /// Reads `scratch.symbols`.
    fn step(&self, states: &mut [f32], scratch: &mut Scratch) {
        let symbols = Source::Symbols(&scratch.symbols);
        step_stack(&self.layers, symbols, (states, self.stride), &mut scratch.buffers);
        if self.pooling.spans_positions() {
            for state in states.chunks_exact_mut(self.stride) {
                let (layers, total) = state.split_at_mut(self.pooled);
                self.pooling.add(total, &layers[self.top..]);
            }
        }
    }

    /// What the head reads of `states`.
    fn pooled<'a>(&self, states: &'a [f32], gathered: &'a mut Vec<f32>) -> Rows<'a> {
        if self.pooling != Pooling::AllLayers {
            return Rows::within(states, self.stride, self.pooled);
        }
        gathered.clear();
        for mut state in states.chunks_exact(self.stride) {
            for layer in &self.layers {
                gathered.extend_from_slice(&state[layer.output_offset()..layer.start.len()]);
                state = &state[layer.start.len()..];
            }
        }
        Rows::within(gathered, self.layers.iter().map(|layer| layer.outputs).sum(), 0)
    }

    fn step_all(&self, states: &mut [f32], symbol: u32, scratch: &mut Scratch) {
        scratch.symbols.clear();
        scratch.symbols.resize(states.len() / self.stride, symbol);
        self.step(states, scratch);
    }
}

impl Forward {
    pub(super) fn new(weights: &Weights, options: &NetworkOptions) -> Result<Self, WeightsError> {
        let framing = Framing::new(weights);
        let pack = |(height, layer)| {
            PackedLayer::new(options.kernel, layer, (height == 0).then(|| framing.over(weights)))
        };
        let layers: Vec<_> =
            weights.layers.iter().enumerate().map(pack).collect::<Result<_, _>>()?;
        let mut start: Vec<f32> = layers.iter().flat_map(|layer| &layer.start).copied().collect();
        let width = layers.last().map_or(0, |layer| layer.outputs);
        let top = start.len() - width;
        let mut pooled = top;
        if weights.pooling.spans_positions() {
            pooled = start.len();
            start.resize(pooled + width + 1, 0.0);
        }
        let (cost, stride) = (layers.iter().map(PackedLayer::cost).sum(), start.len());
        let stack = Stack { layers, pooling: weights.pooling, stride, top, pooled, cost };
        if let Some(symbol) = framing.start {
            stack.step_all(&mut start, symbol, &mut Scratch::default());
        }
        let head = Head::new(options.kernel, &weights.head, weights.pooled());
        Ok(Self { stack, start, head, framing, workers: Workers::new(options.threads), steps: 0 })
    }
}

impl Stepper for Forward {
    fn start(&self) -> &[f32] {
        &self.start
    }

    fn step(&mut self, states: &mut [f32], symbols: &[Symbol]) -> Result<(), ModelError> {
        let stack = &self.stack;
        let count = count_states(states, stack.stride, Some(symbols))?;
        ModelError::check_symbols(symbols, self.framing.symbols)?;
        let block = self.workers.block(count, stack.cost);
        let jobs = states.chunks_mut(block * stack.stride).zip(symbols.chunks(block));
        self.workers.run(jobs, count * stack.cost, |(states, symbols), scratch| {
            scratch.symbols.clear();
            scratch.symbols.extend(symbols.iter().map(|symbol| symbol.0));
            stack.step(states, scratch);
            Ok(())
        })?;
        self.steps += count as u64;
        Ok(())
    }

    fn outputs(&mut self, states: &[f32]) -> Result<Vec<f32>, ModelError> {
        let (stack, head, end) = (&self.stack, &self.head, self.framing.end);
        let count = count_states(states, stack.stride, None)?;
        let cost = head.cost() + end.map_or(0, |_| stack.cost);
        let block = self.workers.block(count, cost);
        let mut outputs = vec![0.0; count * head.outputs];
        let jobs =
            states.chunks(block * stack.stride).zip(outputs.chunks_mut(block * head.outputs));
        self.workers.run(jobs, count * cost, |(states, out), scratch| {
            let mut ended = std::mem::take(&mut scratch.states);
            if let Some(end) = end {
                states.clone_into(&mut ended);
                stack.step_all(&mut ended, end, scratch);
            }
            let states = if end.is_some() { &ended } else { states };
            head.apply(stack.pooled(states, &mut scratch.pooled), out, &mut scratch.buffers);
            scratch.states = ended;
            Ok(())
        })?;
        self.steps += end.map_or(0, |_| count as u64);
        Ok(outputs)
    }
}
