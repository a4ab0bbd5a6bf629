//! Runs [`Weights`] on the vector kernels.

mod block;
mod forward;
mod head;
mod input;
mod layer;
mod pooling;
mod rows;
mod transformer;
mod whole_word;
mod workers;

use autex_automata::{Deadline, ModelError, Symbol, Words};

use crate::cache::PrefixCache;
use crate::kernel::Kernel;
use crate::raw::{run_each_prefix, up_to};
use crate::weights::{Pooling, Vocabulary, Weights, WeightsError};
use crate::{RawModel, Stepper, sweep};
use forward::Forward;
pub use head::log_sum_exp;
use input::Symbols;
pub use rows::RowNetwork;
pub use transformer::TransformerNetwork;
use whole_word::WholeWord;

/// How a [`Network`] runs. Only the kernel can change an output, and only by rounding.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NetworkOptions {
    /// The most threads that share a batch; by default 0, for one on each core.
    pub threads: usize,
    /// The memory for the states of prefixes; by default 64 MiB. With 0, nothing is kept.
    pub cache_bytes: usize,
    /// The instruction set; by default the fastest.
    pub kernel: Kernel,
}

impl Default for NetworkOptions {
    fn default() -> Self {
        Self { threads: 0, cache_bytes: PrefixCache::DEFAULT_BYTES, kernel: Kernel::default() }
    }
}

/// A recurrent network, ready to run. It can be stepped unless it is bidirectional or has
/// [blocks](Weights::blocks).
///
/// A word's outputs are the same, bit for bit, alone or in any batch, from the cache or not, run
/// or stepped, and on any number of threads.
pub struct Network {
    symbols: usize,
    width: usize,
    cache_bytes: usize,
    reader: Reader,
}

enum Reader {
    Forward(Forward, PrefixCache),
    WholeWord(WholeWord),
}

impl Network {
    /// Checks `weights` and packs them.
    pub fn new(weights: &Weights, options: &NetworkOptions) -> Result<Self, WeightsError> {
        weights.check()?;
        let is_flat = matches!(weights.pooling, Pooling::Flatten(_));
        let reader = if weights.backward.is_empty() && weights.blocks.is_empty() && !is_flat {
            Reader::Forward(Forward::new(weights, options)?, PrefixCache::new(options.cache_bytes))
        } else {
            Reader::WholeWord(WholeWord::new(weights, options)?)
        };
        let (symbols, width) = (Framing::new(weights).symbols, weights.outputs());
        Ok(Self { symbols, width, cache_bytes: options.cache_bytes, reader })
    }
}

impl RawModel for Network {
    fn symbols(&self) -> usize {
        self.symbols
    }

    fn width(&self) -> usize {
        self.width
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols)?;
        match &mut self.reader {
            Reader::Forward(forward, cache) => cache.run(forward, words),
            Reader::WholeWord(network) => network.run(words, None),
        }
    }

    fn run_at(&mut self, words: &Words, positions: &[usize]) -> Result<Vec<f32>, ModelError> {
        ModelError::check_symbols(words.symbols(), self.symbols)?;
        match &mut self.reader {
            Reader::Forward(forward, cache) => cache.run(forward, &up_to(words, positions)),
            Reader::WholeWord(network) => network.run(words, Some(positions)),
        }
    }

    fn run_prefixes(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        match &mut self.reader {
            Reader::Forward(forward, _) => sweep::step_prefixes(forward, words, self.width),
            Reader::WholeWord(_) => run_each_prefix(self, words),
        }
    }

    fn set_deadline(&mut self, deadline: &Deadline) {
        match &mut self.reader {
            Reader::Forward(forward, _) => forward.workers.deadline = deadline.clone(),
            Reader::WholeWord(network) => network.workers.deadline = deadline.clone(),
        }
    }

    fn steps(&self) -> u64 {
        match &self.reader {
            Reader::Forward(forward, _) => forward.steps,
            Reader::WholeWord(network) => network.steps,
        }
    }

    fn cache_bytes(&self) -> usize {
        self.cache_bytes
    }

    fn stepper(&mut self) -> Option<&mut dyn Stepper> {
        match &mut self.reader {
            Reader::Forward(forward, _) => Some(forward),
            Reader::WholeWord(_) => None,
        }
    }
}

/// The rows of a first layer's table: the alphabet, and then the symbols around every word.
struct Framing {
    /// The network's input for each row.
    inputs: Vec<usize>,
    symbols: usize,
    start: Option<u32>,
    end: Option<u32>,
}

impl Framing {
    fn new(weights: &Weights) -> Self {
        let all = || Vocabulary::new(weights.inputs(), None, None);
        let Vocabulary { symbols: mut inputs, start, end } =
            weights.vocabulary.clone().unwrap_or_else(all);
        let symbols = inputs.len();
        let mut add_row = |input| {
            inputs.push(input);
            inputs.len() as u32 - 1
        };
        let (start, end) = (start.map(&mut add_row), end.map(&mut add_row));
        Self { inputs, symbols, start, end }
    }

    fn around(&self, word: &[Symbol]) -> impl Iterator<Item = u32> {
        self.start.into_iter().chain(word.iter().map(|symbol| symbol.0)).chain(self.end)
    }

    fn over<'a>(&'a self, weights: &'a Weights) -> Symbols<'a> {
        Symbols { embedding: weights.embedding.as_ref(), inputs: &self.inputs }
    }
}
