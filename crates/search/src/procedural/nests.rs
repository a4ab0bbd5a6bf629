//! Accepted words of a system, at any depth.

use autex_automata::spa::{Procedure, Sequences, Spa};
use autex_automata::{Dfa, ModelError, State, Symbol, Word, Words};
use rand::Rng;
use rand::seq::IndexedRandom;

/// One level of a nest: what stands around a callee's body within the body of its caller.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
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
    /// Takes the levels from accepted `examples` and from each call in `system`. The calls beside a
    /// level's own are made shortest.
    pub(super) fn new(
        system: &Spa,
        examples: &Words,
        max_depth: usize,
    ) -> Result<Self, ModelError> {
        let signature = system.signature();
        let sequences = system.sequences()?;
        let mut levels: Vec<Vec<Level>> = signature.procedures().map(|_| Vec::new()).collect();
        let invocations = examples.iter().filter_map(|word| signature.invocations(word)).flatten();
        let bodies = invocations.map(|caller| (caller.procedure, caller.projection));
        for (caller, body) in bodies.chain(shortest_bodies(system, &sequences)) {
            for (at, &call) in body.iter().enumerate() {
                let Some(callee) = signature.callee(call) else { continue };
                let mut before = Word::new();
                let mut after = Word::from_iter(signature.brackets(callee).map(|pair| pair.1));
                sequences.expand(&body[..at], &mut before);
                before.push(call);
                sequences.expand(&body[at + 1..], &mut after);
                levels[caller.index()].push(Level { before, callee, after });
            }
        }
        for levels in &mut levels {
            levels.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
            levels.dedup();
        }
        let mut heights = vec![0; levels.len()];
        for _ in 0..max_depth {
            let height = |level: &Level| heights[level.callee.index()] + 1;
            heights = levels.iter().map(|own| own.iter().map(height).max().unwrap_or(0)).collect();
        }
        Ok(Self { sequences, levels, heights })
    }

    /// A random word of `depth` levels, if the system nests that deep. A `plain` one has as little
    /// as can be between its brackets.
    pub(super) fn word(&self, depth: usize, plain: bool, rng: &mut impl Rng) -> Option<Word> {
        let mut descent = Vec::new();
        for remaining in (0..depth).rev() {
            let levels = self.next_levels(&descent, remaining, if plain { 0 } else { 3 });
            descent.push(*levels.choose(rng)?);
        }
        self.spell(&descent)
    }

    /// Every plain word of `depth` levels, unless there are more than `most`.
    pub(super) fn all_plain(&self, depth: usize, most: usize) -> Option<Vec<Word>> {
        let mut descents = vec![Vec::new()];
        for remaining in (0..depth).rev() {
            let deeper = descents.iter().flat_map(|descent| {
                let levels = self.next_levels(descent, remaining, 0).into_iter();
                levels.map(move |level| [&descent[..], &[level]].concat())
            });
            descents = deeper.take(most + 1).collect();
        }
        let words = descents.iter().filter_map(|descent| self.spell(descent));
        (descents.len() <= most).then(|| words.collect())
    }

    /// The levels that can follow `descent` and have `remaining` below them, and are at most `slack`
    /// symbols longer than the shortest.
    fn next_levels(&self, descent: &[&Level], remaining: usize, slack: usize) -> Vec<&Level> {
        let caller = descent.last().map_or(Procedure::START, |level| level.callee);
        let goes_on = |level: &&Level| self.heights[level.callee.index()] >= remaining;
        let levels = self.levels[caller.index()].iter().filter(goes_on);
        let longest = levels.clone().next().map_or(0, |shortest| shortest.len() + slack);
        levels.take_while(|level| level.len() <= longest).collect()
    }

    fn spell(&self, descent: &[&Level]) -> Option<Word> {
        let innermost = descent.last().map_or(Procedure::START, |level| level.callee);
        let (access, rest) = self.sequences.context(Procedure::START)?;
        let parts = [access].into_iter().chain(descent.iter().map(|level| &level.before[..]));
        let parts = parts.chain(self.sequences.terminating(innermost));
        let parts = parts.chain(descent.iter().rev().map(|level| &level.after[..])).chain([rest]);
        Some(parts.flatten().copied().collect())
    }
}

/// For each transition that calls, a shortest body of its procedure that takes it.
fn shortest_bodies(system: &Spa, sequences: &Sequences) -> Vec<(Procedure, Word)> {
    let signature = system.signature();
    let returns = |&symbol: &Symbol| {
        signature.callee(symbol).is_none_or(|callee| sequences.terminating(callee).is_some())
    };
    let mut bodies = Vec::new();
    for procedure in signature.procedures() {
        let dfa = system.procedure(procedure);
        let nothing = Dfa::constant(signature.symbols(), false);
        let ending = |state| dfa.starting_at(state).difference(&nothing).ok().flatten();
        let endings: Vec<_> = State::all(dfa.states()).map(ending).collect();
        for (state, access) in State::all(dfa.states()).zip(dfa.access_sequences()) {
            for (call, _) in signature.pairs() {
                let parts = access.as_ref().zip(endings[dfa.next(state, call).index()].as_ref());
                let body = parts.map(|(access, ending)| [access, &[call][..], ending].concat());
                bodies.extend(
                    body.filter(|body| body.iter().all(returns)).map(|body| (procedure, body)),
                );
            }
        }
    }
    bodies
}

impl Level {
    fn len(&self) -> usize {
        self.before.len() + self.after.len()
    }
}
