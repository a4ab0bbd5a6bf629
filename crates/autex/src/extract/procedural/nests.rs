//! Accepted words of a system, at any depth.

use autex_automata::spa::{Procedure, Sequences, Spa};
use autex_automata::{ModelError, Word, Words};
use rand::Rng;
use rand::seq::IndexedRandom;

/// One level of a nest: what stands around a callee's body within the body of its caller.
struct Level {
    before: Word,
    callee: Procedure,
    after: Word,
}

pub(super) struct Nests {
    sequences: Sequences,
    /// For each caller, its levels, shortest first.
    levels: Vec<Vec<Level>>,
    /// For each procedure, how many levels can stand below it.
    heights: Vec<usize>,
}

impl Nests {
    /// Takes the levels from accepted `examples`, with the calls beside them made shortest.
    pub(super) fn new(
        system: &Spa,
        examples: &Words,
        max_depth: usize,
    ) -> Result<Self, ModelError> {
        let (signature, sequences) = (system.signature(), system.sequences()?);
        let mut levels: Vec<Vec<Level>> = signature.procedures().map(|_| Vec::new()).collect();
        for caller in examples.iter().filter_map(|word| signature.invocations(word)).flatten() {
            for (at, &call) in caller.projection.iter().enumerate() {
                let Some(callee) = signature.callee(call) else { continue };
                let mut before = Word::new();
                let mut after = Word::from_iter(signature.brackets(callee).map(|pair| pair.1));
                sequences.expand(&caller.projection[..at], &mut before);
                before.push(call);
                sequences.expand(&caller.projection[at + 1..], &mut after);
                levels[caller.procedure.index()].push(Level { before, callee, after });
            }
        }
        levels.iter_mut().for_each(|levels| levels.sort_by_key(Level::len));
        let mut heights = vec![0; levels.len()];
        for _ in 0..max_depth {
            let height = |level: &Level| heights[level.callee.index()] + 1;
            heights = levels.iter().map(|own| own.iter().map(height).max().unwrap_or(0)).collect();
        }
        Ok(Self { sequences, levels, heights })
    }

    /// A word of `depth` levels, if the system nests that deep. A `plain` one has as little as
    /// can be between its brackets.
    pub(super) fn word(&self, depth: usize, plain: bool, rng: &mut impl Rng) -> Option<Word> {
        let (mut procedure, mut descent) = (Procedure::START, Vec::new());
        for remaining in (0..depth).rev() {
            let goes_on = |level: &&Level| self.heights[level.callee.index()] >= remaining;
            let levels = &self.levels[procedure.index()];
            let shortest = levels.iter().find(goes_on)?.len();
            let longest = if plain { shortest } else { shortest + 3 };
            let fitting = &levels[..levels.partition_point(|level| level.len() <= longest)];
            let level = std::iter::repeat_with(|| fitting.choose(rng)).flatten().find(goes_on)?;
            descent.push(level);
            procedure = level.callee;
        }
        let (access, rest) = self.sequences.context(Procedure::START)?;
        let parts = [access].into_iter().chain(descent.iter().map(|level| &level.before[..]));
        let parts = parts.chain(self.sequences.terminating(procedure));
        let parts = parts.chain(descent.iter().rev().map(|level| &level.after[..])).chain([rest]);
        Some(parts.flatten().copied().collect())
    }
}

impl Level {
    fn len(&self) -> usize {
        self.before.len() + self.after.len()
    }
}
