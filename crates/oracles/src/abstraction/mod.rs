//! The equivalence oracle of Weiss, Goldberg and Yahav (§5).

mod partitioning;

use std::collections::VecDeque;

use autex_automata::{Label, ModelError, Moore, Symbol, Word, Words};
use autex_learners::{Counterexample, Oracle, Teacher};
use rustc_hash::FxHashMap;

use self::partitioning::{Cell, Partitioning, Refinement};
use crate::visits::{Visits, white_box};
use crate::{Combined, Testing};

/// About how many R-states are stepped in one batch.
const VISITS_PER_BATCH: usize = 256;
/// An exploration ends once its R-states take this much memory.
const MOST_BYTES: usize = 1 << 28;

/// Compares a hypothesis with an abstraction of a white box: the automaton whose states are the
/// cells of a partitioning of its state space. Where the two conflict, the model itself decides
/// whether the hypothesis or the partitioning must be refined.
///
/// In the paper's terms, the model's vectors are R-states, the cells are A-states, and the
/// hypothesis has L-states.
#[derive(Debug)]
#[must_use]
pub struct Abstraction {
    partitioning: Partitioning,
    max_visits: usize,
    is_reversed: bool,
}

/// How an exploration ends.
enum Ending<O> {
    Found(Vec<Counterexample<O>>),
    /// The partitioning has changed under cells that were explored.
    Outdated,
}

impl Default for Abstraction {
    fn default() -> Self {
        Self::new(10)
    }
}

impl Abstraction {
    /// The oracle whose first refinement splits `split_depth` dimensions (d in §6.3.1; 10 in the
    /// paper and by default, and at most 32).
    pub fn new(split_depth: usize) -> Self {
        let partitioning = Partitioning::new(split_depth);
        Self { partitioning, max_visits: usize::MAX, is_reversed: false }
    }

    /// Tries the symbols from the last to the first. The paper fixes no order, and the first
    /// vector in a cell speaks for all, so the order can decide what is found.
    pub fn reversed(self) -> Self {
        Self { is_reversed: true, ..self }
    }

    /// Gives up on a hypothesis after visiting about this many R-states; at first, never.
    pub fn set_max_visits(&mut self, max_visits: usize) {
        self.max_visits = max_visits;
    }

    /// The oracle as §7.3 runs it: what passes it is tried on 100 random words of length 0 to
    /// 10. Starting words go before both, as [`KnownWords`](crate::KnownWords).
    pub fn published<'a, O: Label + 'a>(
        &'a mut self,
        symbols: usize,
        seed: u64,
    ) -> Combined<'a, Moore<O>> {
        let random = Testing::random(symbols, 0..=10, seed).words(100).whole_words();
        Combined::in_order().with(self).with(random)
    }

    /// How many cells the partitioning has, reached or not.
    pub fn cells(&self) -> u64 {
        self.partitioning.cells()
    }

    /// In how many refinements the SVM separated nothing, and a plane stood in for it.
    pub fn planes(&self) -> usize {
        self.partitioning.planes()
    }

    /// The cell that `vector` lies in. [`CellMachine`](crate::baselines::CellMachine) makes the
    /// abstraction's own automaton from it.
    pub fn cell(&self, vector: &[f32]) -> u64 {
        self.partitioning.cell(vector)
    }

    /// The parallel exploration of §5.1, breadth first. Each visit is taken from `budget`.
    fn explore<O: Label>(
        &mut self,
        minimal: &Moore<O>,
        teacher: &mut Teacher<'_, O>,
        budget: &mut usize,
    ) -> Result<Ending<O>, ModelError> {
        let mut visits = Visits::new(minimal, white_box(teacher)?);
        // A cell is associated with the L-state of its first visitor.
        let mut visitors: FxHashMap<Cell, Vec<usize>> = FxHashMap::default();
        let mut unexpanded = VecDeque::new();
        let mut symbols = Word::from_iter(Symbol::all(minimal.symbols()));
        if self.is_reversed {
            symbols.reverse();
        }
        let mut batch = 0..1;
        while !batch.is_empty() && *budget > 0 && visits.bytes() < MOST_BYTES {
            *budget = budget.saturating_sub(batch.len());
            let misclassified = visits.disagreements(batch.clone(), white_box(teacher)?)?;
            let first_wrong = misclassified.first().map(|wrong| wrong.word.clone());
            for visit in batch {
                // The batch only saves time: conflicts are met in the order of their visits.
                if first_wrong.as_ref().is_some_and(|word| *word == visits.word(visit)) {
                    return Ok(Ending::Found(misclassified));
                }
                let mut cell = self.partitioning.cell(visits.vector(visit));
                let earlier = visitors.get(&cell).map_or(&[][..], Vec::as_slice);
                if earlier.first().is_some_and(|&first| visits.state(first) != visits.state(visit))
                {
                    let found = partitioning_conflict(minimal, &visits, visit, earlier, teacher)?;
                    if !found.is_empty() {
                        return Ok(Ending::Found(found));
                    }
                    let others: Vec<_> =
                        earlier.iter().map(|&other| visits.vector(other)).collect();
                    match self.partitioning.refine(visits.vector(visit), &others) {
                        Refinement::Alone(own) => cell = own,
                        Refinement::Regrouped => return Ok(Ending::Outdated),
                        Refinement::Impossible => continue,
                    }
                }
                let group = visitors.entry(cell).or_default();
                unexpanded.extend(group.is_empty().then_some(visit));
                group.push(visit);
            }
            let count = unexpanded.len().min(VISITS_PER_BATCH.div_ceil(minimal.symbols().max(1)));
            let steps = |parent| symbols.iter().map(move |&symbol| (parent, symbol));
            batch = visits.step(unexpanded.drain(..count).flat_map(steps), white_box(teacher)?)?;
        }
        Ok(Ending::Found(Vec::new()))
    }
}

/// §5.2: words that share a cell have reached different L-states. If the model disagrees with the
/// hypothesis after the suffix that separates those, the fault is not the partitioning's.
fn partitioning_conflict<O: Label>(
    minimal: &Moore<O>,
    visits: &Visits<'_, O>,
    visit: usize,
    earlier: &[usize],
    teacher: &mut Teacher<'_, O>,
) -> Result<Vec<Counterexample<O>>, ModelError> {
    let suffix = minimal.separating_suffix(visits.state(earlier[0]), visits.state(visit));
    let suffix = suffix.unwrap_or_default();
    let mut words = Words::new();
    for &visitor in earlier.iter().chain([&visit]) {
        words.push_joined(&[&visits.word(visitor), &suffix]);
    }
    teacher.disagreements(minimal, &words)
}

impl<O: Label> Oracle<Moore<O>> for Abstraction {
    fn counterexamples(
        &mut self,
        hypothesis: &Moore<O>,
        teacher: &mut Teacher<'_, O>,
    ) -> Result<Vec<Counterexample<O>>, ModelError> {
        let minimal = hypothesis.minimise();
        let mut budget = self.max_visits;
        loop {
            if let Ending::Found(found) = self.explore(&minimal, teacher, &mut budget)? {
                return Ok(found);
            }
        }
    }
}
