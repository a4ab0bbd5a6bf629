//! A graph that we cannot see into, as a model over words.

mod axes;
mod caller;
mod cost;
mod probing;

use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use autex_automata::{Deadline, ModelError, Words};

pub(super) use self::axes::Axes;
pub(super) use self::caller::Caller;
use self::cost::Cost;
pub(super) use self::probing::{Lengths, Prober};
use super::runtime::{Runner, Runtime};
use super::trace::Trace;
use super::{Graph, flow};
use autex_neural::{PADDING, RawModel, run_each_prefix};

/// About how many symbols go through the graph together. It does not depend on the number of
/// threads, and so neither does the rounding.
const SYMBOLS_PER_BATCH: usize = 512;
const DEFAULT_MEMORY: usize = 1 << 30;
/// A batch that is expected to end so many seconds after the deadline is not begun.
const GRACE: f64 = 0.2;

pub(super) struct BlackBox {
    runtime: Runtime,
    caller: Caller,
    axes: Axes,
    cost: Cost,
    symbols: usize,
    shortest: usize,
    longest: Option<usize>,
    /// Whether a word's outputs would depend on the others in its batch.
    runs_alone: bool,
    /// Whether one run gives the outputs of all prefixes.
    is_causal: bool,
    memory: usize,
    /// The most work that a batch has had so far, and the seconds that it took.
    pace: Mutex<(f64, f64)>,
    steps: u64,
    deadline: Deadline,
}

impl BlackBox {
    /// `plain` is the [plain](Runtime::plain) runtime for `output`.
    pub(super) fn new(
        (graph, output): (&Graph, &str),
        plain: Runtime,
        caller: Caller,
        trace: &Trace,
        lengths: Lengths,
        axes: Axes,
    ) -> Self {
        let prober = Prober { runner: plain.runner(), caller: &caller, trace };
        let cost = Cost::measure(&prober, lengths);
        let words = prober.words(2, lengths.usual());
        let outputs = |runner: Runner<'_>| axes.rows(runner, &caller, &words, |_| usize::MAX);
        let runtime = plain.fastest(graph, output, outputs);
        let prober = Prober { runner: runtime.runner(), caller: &caller, trace };
        let fits = |length| cost.bytes(length) <= DEFAULT_MEMORY / 4;
        let longest =
            lengths.fixed().or(trace.positions).or_else(|| prober.longest(lengths.shortest, fits));
        let nodes = flow::all_nodes(&graph.proto);
        let has_short_words = !lengths.is_fixed && lengths.shortest <= 1;
        Self {
            is_causal: has_short_words && axes.are_causal(&prober, lengths.usual()),
            symbols: caller.symbols().or(trace.symbols).unwrap_or(PADDING.index()),
            shortest: if lengths.is_fixed { 1 } else { lengths.shortest },
            runs_alone: nodes.iter().any(|node| node.operator == "DynamicQuantizeLinear"),
            runtime,
            caller,
            axes,
            cost,
            longest,
            memory: DEFAULT_MEMORY,
            pace: Mutex::default(),
            steps: 0,
            deadline: Deadline::default(),
        }
    }

    fn check_length(&self, length: usize) -> Result<(), ModelError> {
        if let Some(longest) = self.longest.filter(|&longest| length > longest) {
            return Err(ModelError::TooLong { length, limit: longest });
        }
        if self.cost.bytes(length) > self.memory {
            let [needed, given] = [self.cost.bytes(length), self.memory].map(|bytes| bytes >> 20);
            return Err(ModelError::Failed(format!(
                "the graph needs about {needed} MiB for a word of {length} symbols, and has \
                 {given} MiB; raise --memory"
            )));
        }
        Ok(())
    }

    fn batch_size(&self, length: usize) -> usize {
        let most = self.axes.most_words(&self.caller);
        match self.caller.inputs.fixed_batch {
            _ if self.runs_alone => 1,
            Some(_) => most,
            None => {
                let fitting = (self.memory / self.cost.bytes(length)).max(1);
                SYMBOLS_PER_BATCH.div_ceil(length).min(fitting).min(most)
            }
        }
    }

    /// The row of each word at its `position` or, without one, at each of its positions.
    fn rows(
        &mut self,
        words: &Words,
        position: Option<&(dyn Fn(usize) -> usize + Sync)>,
    ) -> Result<Vec<f32>, ModelError> {
        for symbols in words.symbols().split(|&symbol| symbol == PADDING) {
            ModelError::check_symbols(symbols, self.symbols)?;
        }
        // A graph has no outputs for the empty word, nor for one that is shorter than its windows.
        let mut order: Vec<_> = (0..words.len())
            .filter(|&at| words[at].len() >= self.shortest.max(position.is_none().into()))
            .collect();
        order.sort_by_key(|&at| Reverse(words[at].len()));
        order.first().map_or(Ok(()), |&at| self.check_length(words[at].len()))?;

        let width = self.width();
        let size_of = |at: usize| width * if position.is_some() { 1 } else { words[at].len() };
        let mut sorted = vec![0.0; order.iter().map(|&at| size_of(at)).sum()];
        let mut rest = &mut sorted[..];
        let mut jobs = Vec::new();
        let mut largest = 1;
        for alike in order.chunk_by(|&a, &b| words[a].len() == words[b].len()) {
            let length = words[alike[0]].len();
            let size = self.batch_size(length).min(alike.len());
            largest = largest.max(self.cost.bytes(length).saturating_mul(size));
            let with_rows = |batch: &[usize]| rest.split_off_mut(..batch.len() * size_of(alike[0]));
            jobs.extend(alike.chunks(size).zip(alike.chunks(size).filter_map(with_rows)));
        }

        let Self { runtime, caller, axes, cost, deadline, memory, .. } = self;
        let pace = || self.pace.lock().unwrap_or_else(PoisonError::into_inner);
        runtime.share(jobs, *memory / largest, |(indices, out), runner| {
            deadline.check()?;
            let batch: Vec<_> = indices.iter().map(|&at| &words[at]).collect();
            let length = batch[0].len();
            let work = cost.work(length) * batch.len() as f64;
            let (most_work, seconds) = *pace();
            let left = deadline.remaining().map_or(f64::INFINITY, |left| left.as_secs_f64());
            if work * seconds > (left + GRACE) * most_work {
                return Err(ModelError::TimeLimit);
            }

            let start = Instant::now();
            let rows = match position {
                Some(position) => axes.rows(runner, caller, &batch, |word| position(indices[word])),
                None => axes.rows_at(runner, caller, &batch, |_| 0..=length.saturating_sub(1)),
            };
            let fault = |cause| format!("the graph failed on a word of length {length}: {cause}");
            out.copy_from_slice(&rows.map_err(|cause| ModelError::Failed(fault(cause)))?);
            if work >= most_work {
                *pace() = (work, start.elapsed().as_secs_f64());
            }
            Ok(())
        })?;

        self.steps += words.symbols().len() as u64;
        let mut rows = Vec::from_iter((0..words.len()).map(|at| vec![0.0; size_of(at)]));
        let mut sorted = sorted.into_iter();
        for at in order {
            rows[at].iter_mut().zip(&mut sorted).for_each(|(output, value)| *output = value);
        }
        Ok(rows.concat())
    }
}

impl RawModel for BlackBox {
    fn symbols(&self) -> usize {
        self.symbols
    }

    fn width(&self) -> usize {
        self.axes.width()
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        self.rows(words, Some(&|_| usize::MAX))
    }

    fn run_prefixes(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        if self.is_causal { self.rows(words, None) } else { run_each_prefix(self, words) }
    }

    fn answers_prefixes(&self) -> bool {
        self.is_causal
    }

    fn run_at(&mut self, words: &Words, positions: &[usize]) -> Result<Vec<f32>, ModelError> {
        self.rows(words, Some(&|word| positions.get(word).copied().unwrap_or(usize::MAX)))
    }

    fn set_padding(&mut self, input: usize) {
        self.caller.padding = input.min(self.symbols.saturating_sub(1));
    }

    fn set_memory(&mut self, bytes: usize) {
        self.memory = bytes;
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        self.deadline = deadline.clone();
    }

    fn set_threads(&mut self, threads: usize) {
        self.runtime.threads = threads;
    }

    fn longest_word(&self) -> Option<usize> {
        self.longest.into_iter().chain(self.cost.longest(self.memory)).min()
    }

    fn steps(&self) -> u64 {
        self.steps
    }
}
