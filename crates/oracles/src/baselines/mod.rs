//! Extraction without a learner, as Weiss, Goldberg and Yahav compare their method with (§7.5 and
//! §7.6): fix a partitioning of a white box's states, and take its cells as a machine's states.
//!
//! [`quantise`] needs nothing more. `Clustering` is behind the feature `k-means`.

#[cfg(feature = "k-means")]
mod clustering;
mod quantisation;

use std::collections::VecDeque;
use std::hash::Hash;

use autex_automata::{Deadline, Label, ModelError, Moore, State, Symbol, WhiteBox, Words};
use rustc_hash::FxHashMap;

#[cfg(feature = "k-means")]
pub use self::clustering::Clustering;
pub use self::quantisation::quantise;

/// About how many vectors are stepped in one batch.
const STEPS_PER_BATCH: usize = 256;

/// Where the mapping of cells gives up, and leaves transitions missing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// About the most cells; a million by default.
    pub cells: usize,
    /// About the most bytes for the vectors of cells yet to be mapped; 1 GiB by default.
    pub memory: usize,
    /// About the most steps of the model; by default any number.
    pub steps: usize,
    /// By default, never.
    pub deadline: Deadline,
}

impl Default for Limits {
    fn default() -> Self {
        Self { cells: 1_000_000, memory: 1 << 30, steps: usize::MAX, deadline: Deadline::default() }
    }
}

/// The machine whose states are the cells of a partitioning. The first vector met in a cell gives
/// it its output and its transitions (§4). Some transitions may be missing.
#[derive(Clone, Debug)]
pub struct CellMachine<O> {
    /// A missing transition leads to the last state, which has no output.
    machine: Moore<Option<O>>,
    is_complete: bool,
}

impl<O: Label> CellMachine<O> {
    /// Maps the cells that `model` reaches, breadth first. `cell` names a vector's cell.
    pub fn explore<C: Eq + Hash>(
        model: &mut dyn WhiteBox<Output = O>,
        symbols: usize,
        limits: &Limits,
        mut cell: impl FnMut(&[f32]) -> C,
    ) -> Result<Self, ModelError> {
        let start = model.start().to_vec();
        let size = dimensions(model)?;
        let mut states = FxHashMap::from_iter([(cell(&start), State::START)]);
        let mut outputs: Vec<_> = model.outputs(&start)?.into_iter().map(Some).collect();
        let mut open = VecDeque::from([start]);
        let mut transitions = Vec::new();
        while !open.is_empty()
            && states.len() <= limits.cells
            && transitions.len() < limits.steps
            && open.len() * size * size_of::<f32>() <= limits.memory
            && limits.deadline.check().is_ok()
        {
            let count = open.len().min(STEPS_PER_BATCH.div_ceil(symbols.max(1)));
            let mut vectors: Vec<f32> =
                open.drain(..count).flat_map(|vector| vector.repeat(symbols)).collect();
            model.step(&mut vectors, &Vec::from_iter(Symbol::all(symbols)).repeat(count))?;
            for (vector, output) in vectors.chunks(size).zip(model.outputs(&vectors)?) {
                transitions.push(*states.entry(cell(vector)).or_insert_with(|| {
                    open.push_back(vector.to_vec());
                    outputs.push(Some(output));
                    State::new(outputs.len() - 1)
                }));
            }
        }
        let nowhere = State::new(outputs.len());
        outputs.push(None);
        transitions.resize(outputs.len() * symbols, nowhere);
        let machine = Moore::from_table(symbols, transitions, outputs)
            .map_err(|error| ModelError::Failed(error.to_string()))?;
        Ok(Self { machine, is_complete: open.is_empty() })
    }

    /// How many cells were reached.
    pub fn cells(&self) -> usize {
        self.machine.states() - 1
    }

    /// Whether no transition is missing.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// The output for `word`, unless it needs a missing transition.
    pub fn run(&self, word: &[Symbol]) -> Option<O> {
        self.machine.run(word)
    }

    /// The share of `words` that have an output.
    pub fn coverage(&self, words: &Words) -> f64 {
        let covered = words.iter().filter_map(|word| self.run(word)).count();
        covered as f64 / words.len().max(1) as f64
    }

    /// The minimal machine, if no transition is missing.
    pub fn minimal(&self) -> Option<Moore<O>> {
        self.is_complete.then(|| self.machine.map(Option::unwrap_or_default).minimise())
    }
}

fn dimensions<O>(model: &dyn WhiteBox<Output = O>) -> Result<usize, ModelError> {
    Some(model.start().len()).filter(|&size| size > 0).ok_or(ModelError::BlackBox)
}
