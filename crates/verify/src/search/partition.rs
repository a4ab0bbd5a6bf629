//! Boxes around the states that the kernels reach, split where the proof fails.
//!
//! A box's image is followed as a zonotope until the network has forgotten enough for it to fit
//! another box. Where that fails, the box is halved, and the failing word is run from its samples:
//! it may be a counterexample, or reach states that no box has yet.

use autex_automata::{ModelError, State, Symbol, Word};
use rayon::prelude::*;

use super::cell::{Axis, Cell};
use super::samples::{Batch, Halt, Origin, Samples, is_bounded};
use super::unroll::{Choice, Tree, Unroller, encloses};
use crate::Region;
use crate::bounds::Interval;

/// The most numbers in all samples, and in all cells' boxes. They keep memory under about 500 MB.
const MOST_SAMPLED: usize = 1 << 25;
const MOST_SIDES: usize = 1 << 21;

/// How many samples a cell keeps even if they are not novel, and from how many a failing word is run.
const WITNESSES: usize = 16;

/// The inner nodes that a tree gains with each split of its cell, and the most that it may have.
const PATIENCE_GAINED: usize = 3;
const MOST_PATIENCE: usize = 2048;

/// How many runs are stepped at once.
const BATCH: usize = 1024;

/// How many cells' trees are grown side by side, against the boxes as they were before. It does not
/// depend on the threads, and so neither does the result.
pub(super) const CELLS_AT_ONCE: usize = 16;

/// A tree from one cell, and what it asks of the others.
struct Attempt {
    cell: usize,
    /// The cell's bounds at the time.
    bounds: Vec<Interval>,
    tree: Tree,
    /// Each cell in which it lands, with the box that it must grow to hold, if any.
    landings: Vec<(usize, Vec<Interval>)>,
    steps: u64,
}

/// A node of a k-d tree over measures.
enum Node {
    Leaf(usize),
    Split { axis: usize, at: f64, below: usize, above: usize },
}

pub(super) struct Partition {
    axes: Vec<Axis>,
    /// Node `q` is the root for state `q`.
    nodes: Vec<Node>,
    /// Cell 0 is the start alone, and in no k-d tree.
    cells: Vec<Cell>,
    /// The samples from this one on have not been stepped yet.
    stepped: usize,
    /// How many cells there were when all samples were last stepped.
    cells_when_stepped: usize,
    /// The cells to try next. Those that failed come before all others, whose trees they would undo.
    pending: Vec<usize>,
    failures: Vec<(usize, Word)>,
    /// For each transition of the claim, how many trees have failed at it.
    pub(super) failed_at: Vec<u64>,
    /// The latest words on which a tree failed.
    pub(super) suspects: Vec<Word>,
}

impl Partition {
    pub(super) fn new(unroller: &Unroller<'_>, start: &[Interval]) -> Self {
        let machine = unroller.claim.machine();
        let mut first = Cell::new(State::START);
        (first.samples, first.bounds) = (vec![0], start.to_vec());
        Self {
            axes: unroller.limits.iter().map(|&limit| Axis { limit }).collect(),
            nodes: (1..=machine.states()).map(Node::Leaf).collect(),
            cells: [first].into_iter().chain(State::all(machine.states()).map(Cell::new)).collect(),
            stepped: 0,
            cells_when_stepped: 0,
            pending: Vec::new(),
            failures: Vec::new(),
            failed_at: vec![0; machine.states() * machine.symbols()],
            suspects: Vec::new(),
        }
    }

    /// Whether it has all the cells that memory allows.
    pub(super) fn is_full(&self) -> bool {
        self.cells.len() * self.axes.len().max(16) >= MOST_SIDES
    }

    /// Works until the regions close, or `unroller` has taken `until` steps.
    pub(super) fn run(
        &mut self,
        unroller: &mut Unroller<'_>,
        samples: &mut Samples<'_>,
        until: u64,
    ) -> Result<Option<Vec<Region>>, Halt> {
        while unroller.steps < until {
            if !self.pending.is_empty() {
                let cells =
                    self.pending.split_off(self.pending.len().saturating_sub(CELLS_AT_ONCE));
                let attempt = |&number: &usize| self.attempt(number, unroller);
                let attempts: Result<Vec<_>, _> = cells.par_iter().rev().map(attempt).collect();
                attempts?.into_iter().for_each(|attempt| self.take_in(attempt, unroller));
                continue;
            }
            for (number, word) in std::mem::take(&mut self.failures) {
                unroller.deadline.check()?;
                self.refine(number, &word, samples)?;
            }
            self.step_samples(unroller, samples)?;
            if self.pending.is_empty() {
                let is_open = |cell: &Cell| cell.tree.is_none() && !cell.bounds.is_empty();
                self.pending.extend((0..self.cells.len()).filter(|&it| is_open(&self.cells[it])));
            }
            if self.pending.is_empty() {
                return Ok(Some(self.regions()));
            }
        }
        Ok(None)
    }

    /// Keeps a state as a sample if it is novel, or its cell has few.
    pub(super) fn offer(
        &mut self,
        samples: &mut Samples<'_>,
        (state, hidden): (State, &[f32]),
        origin: impl FnOnce() -> Origin,
    ) {
        if !is_bounded(hidden) || samples.len() * hidden.len().max(32) >= MOST_SAMPLED {
            return;
        }
        let (_, number) = self.locate(state, |axis| hidden[axis].into());
        let cell = &mut self.cells[number];
        let is_new = || cell.samples.iter().all(|&known| samples.hidden(known) != hidden);
        if cell.is_novel(hidden, &self.axes) || (cell.samples.len() < WITNESSES && is_new()) {
            cell.add(samples.add(state, hidden, origin()), hidden, &self.axes);
            cell.fit(&self.axes);
        }
    }

    /// Offers the successors of the new samples, until none is kept. When many cells have been
    /// split, it offers those of all samples again.
    pub(super) fn step_samples(
        &mut self,
        unroller: &mut Unroller<'_>,
        samples: &mut Samples<'_>,
    ) -> Result<(), Halt> {
        if 2 * self.cells.len() > 3 * self.cells_when_stepped {
            (self.stepped, self.cells_when_stepped) = (0, self.cells.len());
        }
        let claim = samples.claim;
        while self.stepped < samples.len() {
            unroller.deadline.check()?;
            let (mut parents, mut symbols) = (Vec::new(), Vec::new());
            while self.stepped < samples.len() && parents.len() < BATCH {
                symbols.extend(claim.transitions(samples.state(self.stepped)).map(|it| it.0));
                parents.resize(symbols.len(), self.stepped);
                self.stepped += 1;
            }
            let origin =
                |run: usize| Origin { parent: parents[run], piece: vec![symbols[run]], length: 1 };
            let mut batch = samples.batch(parents.iter().copied());
            samples.step(&mut batch, &symbols, origin)?;
            self.offer_all(samples, &batch, origin);
        }
        Ok(())
    }

    fn offer_all(
        &mut self,
        samples: &mut Samples<'_>,
        batch: &Batch,
        origin: impl Fn(usize) -> Origin,
    ) {
        let runs = batch.states.iter().copied().zip(batch.hidden.chunks_exact(samples.size));
        runs.enumerate().for_each(|(run, it)| self.offer(samples, it, || origin(run)));
    }

    /// The leaf and the cell in which a hidden state lies.
    fn locate(&self, state: State, value: impl Fn(usize) -> f64) -> (usize, usize) {
        let mut node = state.index();
        loop {
            node = match self.nodes[node] {
                Node::Leaf(cell) => return (node, cell),
                Node::Split { axis, at, below, above } => {
                    if self.axes[axis].measure(value(axis)) <= at { below } else { above }
                }
            };
        }
    }

    /// Grows the tree of a cell, and changes nothing.
    fn attempt(&self, cell: usize, unroller: &Unroller<'_>) -> Result<Attempt, ModelError> {
        let Cell { state, ref bounds, patience, .. } = self.cells[cell];
        let mut unroller = Unroller { steps: 0, ..unroller.clone() };
        let mut nodes_left = patience;
        let mut landings = Vec::new();
        let tree = unroller.tree(state, bounds, &mut |_, state, hull| {
            let (_, landing) = self.locate(state, |axis| hull[axis].middle());
            let target = &self.cells[landing];
            let is_held = encloses(&target.bounds, hull);
            if !target.bounds.is_empty() && (is_held || encloses(&target.allowed, hull)) {
                landings.push((landing, if is_held { Vec::new() } else { hull.to_vec() }));
                return Choice::Land(landing);
            }
            nodes_left -= 1;
            if nodes_left > 0 { Choice::Deeper } else { Choice::GiveUp }
        })?;
        Ok(Attempt { cell, bounds: bounds.clone(), tree, landings, steps: unroller.steps })
    }

    fn take_in(&mut self, attempt: Attempt, unroller: &mut Unroller<'_>) {
        let Attempt { cell, bounds, tree, landings, steps } = attempt;
        unroller.steps += steps;
        for (landing, hull) in landings {
            let target = &mut self.cells[landing];
            target.grow(&hull, &self.axes);
            if !target.sources.contains(&cell) {
                target.sources.push(cell);
            }
        }
        let source = &mut self.cells[cell];
        match tree {
            // A cell that has grown since must be tried again.
            Ok(tree) => source.tree = (source.bounds == bounds).then_some(tree),
            Err(word) => {
                let machine = unroller.claim.machine();
                if let [before @ .., last] = &word[..] {
                    let state = machine.walk(source.state, before);
                    self.failed_at[state.index() * machine.symbols() + last.index()] += 1;
                }
                self.failures.push((cell, word));
            }
        }
    }

    fn refine(
        &mut self,
        number: usize,
        word: &[Symbol],
        samples: &mut Samples<'_>,
    ) -> Result<(), Halt> {
        if self.suspects.len() == BATCH {
            self.suspects.drain(..BATCH / 2);
        }
        self.suspects.push(word.to_vec());
        self.pending.push(number);
        // The latest samples are the most extreme.
        let parents =
            Vec::from_iter(self.cells[number].samples.iter().rev().take(WITNESSES).copied());
        let mut batch = samples.batch(parents.iter().copied());
        for (length, &symbol) in (1..).zip(word) {
            let origin = |run: usize| Origin {
                parent: parents[run],
                piece: word[..length].to_vec(),
                length,
            };
            samples.step(&mut batch, &vec![symbol; parents.len()], origin)?;
            self.offer_all(samples, &batch, origin);
        }
        if !self.split(number, samples) {
            self.cells[number].patience = MOST_PATIENCE.min(2 * self.cells[number].patience);
        }
        Ok(())
    }

    /// Halves the widest side of a cell's core, and returns whether that was possible.
    fn split(&mut self, number: usize, samples: &Samples<'_>) -> bool {
        let Cell { state, ref core, samples: ref own, .. } = self.cells[number];
        let sides = core.iter().copied().enumerate();
        let Some((axis, side)) = sides.max_by(|a, b| a.1.radius().total_cmp(&b.1.radius())) else {
            return false;
        };
        let (at, other) = (side.middle(), self.cells.len());
        if at >= side.upper || self.is_full() {
            return false;
        }
        let (leaf, _) = self.locate(state, |axis| samples.hidden(own[0])[axis].into());
        let old = std::mem::replace(&mut self.cells[number], Cell::new(state));
        self.cells.push(Cell::new(state));
        let below = self.nodes.len();
        self.nodes[leaf] = Node::Split { axis, at, below, above: below + 1 };
        self.nodes.extend([Node::Leaf(number), Node::Leaf(other)]);
        for sample in old.samples {
            let hidden = samples.hidden(sample);
            let half =
                if self.axes[axis].measure(hidden[axis].into()) <= at { number } else { other };
            self.cells[half].add(sample, hidden, &self.axes);
        }
        for half in [number, other] {
            self.cells[half].patience = MOST_PATIENCE.min(old.patience + PATIENCE_GAINED);
            self.cells[half].fit(&self.axes);
        }
        old.sources.into_iter().for_each(|source| self.cells[source].tree = None);
        self.pending.push(other);
        true
    }

    /// The cells in which trees land, from the start on.
    fn regions(&self) -> Vec<Region> {
        let (mut order, mut regions) = (vec![0], Vec::new());
        let mut numbers = vec![None; self.cells.len()];
        while let Some(cell) = order.get(regions.len()).map(|&it: &usize| &self.cells[it]) {
            let mut renumber = |landing: u32| {
                *numbers[landing as usize].get_or_insert_with(|| {
                    order.push(landing as usize);
                    order.len() as u32 - 1
                })
            };
            let tree = cell.tree.iter().flatten().map(|node| node.map(&mut renumber)).collect();
            regions.push(Region::new(cell.state, &cell.bounds, tree));
        }
        regions
    }
}
