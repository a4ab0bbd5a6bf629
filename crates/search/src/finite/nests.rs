//! Nests that a model clearly has, and a machine lacks: words u·aⁿ·v·bⁿ·w of one class for every n,
//! which lose it with one b less.

use std::collections::BTreeSet;

use autex_automata::{BlackBox, Class, ModelError, Moore, State, Symbol, Word, Words};
use autex_learners::Counterexample;

use crate::access::ModelAccess;

const LONGEST_SEED: usize = 4;
const MOST_SEEDS: usize = 12;
/// A model that follows fewer depths than this may do so by chance.
const LEAST_DEPTH: usize = 4;
const MOST_DEPTH: usize = 50;

/// A word, and the two places in it that are repeated.
struct Family<'w> {
    seed: &'w [Symbol],
    places: [usize; 2],
}

impl Family<'_> {
    fn word(&self, [openers, closers]: [usize; 2]) -> Word {
        let (seed, [a, b]) = (self.seed, self.places);
        let parts = [
            &seed[..a],
            &[seed[a]].repeat(openers),
            &seed[a + 1..b],
            &[seed[b]].repeat(closers),
            &seed[b + 1..],
        ];
        parts.concat()
    }

    fn depths(&self, max_length: usize) -> std::ops::RangeInclusive<usize> {
        1..=(1 + max_length.saturating_sub(self.seed.len()) / 2).min(MOST_DEPTH)
    }
}

/// The words of one family of `class` that `machine` gets wrong, with their near misses and the
/// model's class for each. They reach as deep as the model is right, within `max_length`.
pub(super) fn missed_nests(
    machine: &Moore,
    class: Class,
    max_length: usize,
    model: &mut ModelAccess<'_>,
) -> Result<Vec<Counterexample<Class>>, ModelError> {
    let seeds = seeds(machine, class);
    let families = seeds.iter().flat_map(|seed| {
        let pairs = (0..seed.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        pairs.filter(|&[a, b]| seed[a] != seed[b]).map(move |places| Family { seed, places })
    });
    // One word of each family shows whether it is worth the others.
    let first_missed = |family: Family<'_>| {
        let mut nests = family.depths(max_length).map(|depth| family.word([depth; 2]));
        nests.find(|nest| machine.run(nest) != class)
    };
    let probes = Vec::from_iter(families.clone().map(first_missed));
    let classes = model.ask(|teacher| teacher.answer(&probes.iter().flatten().collect()))?;
    let probed = families.zip(&probes).filter(|(_, probe)| probe.is_some()).zip(classes);

    for ((family, _), _) in probed.filter(|&(_, given)| given == class) {
        let rung = |n: usize| [[n, n], [n, n - 1], [n - 1, n]].map(|counts| family.word(counts));
        let words: Words = family.depths(max_length).flat_map(rung).collect();
        let classes = model.ask(|teacher| teacher.answer(&words))?;
        let depth = classes.chunks(3).take_while(|it| it[0] == class && it[1] != class).count();
        let known = words.iter().zip(classes).take(3 * depth);
        let known = Vec::from_iter(
            known.map(|(word, output)| Counterexample { word: word.to_vec(), output }),
        );
        if depth >= LEAST_DEPTH && known.iter().any(|it| machine.run(&it.word) != it.output) {
            return Ok(known);
        }
    }
    Ok(Vec::new())
}

/// The shortest words of `class` through each edge of `machine`.
fn seeds(machine: &Moore, class: Class) -> Vec<Word> {
    let distances = machine.distances_to(|state| machine.output(state) == class);
    let onward = |state: State| {
        let is_nearer = |&symbol: &Symbol| {
            let after = distances[machine.next(state, symbol).index()];
            after.is_some() && after < distances[state.index()]
        };
        Symbol::all(machine.symbols())
            .find(is_nearer)
            .map(|symbol| (symbol, machine.next(state, symbol)))
    };
    let mut seeds = BTreeSet::new();
    for (state, access) in State::all(machine.states()).zip(machine.access_sequences()) {
        let (Some(access), mut targets) = (access, BTreeSet::new()) else { continue };
        for (symbol, &target) in Symbol::all(machine.symbols()).zip(machine.successors(state)) {
            let length = distances[target.index()].map(|left| access.len() + 1 + left);
            if let Some(length @ 2..=LONGEST_SEED) = length
                && targets.insert(target)
            {
                let steps = std::iter::successors(Some((symbol, target)), |&(_, at)| onward(at));
                seeds
                    .insert((length, access.iter().copied().chain(steps.map(|it| it.0)).collect()));
            }
        }
    }
    seeds.into_iter().take(MOST_SEEDS).map(|(_, seed)| seed).collect()
}

#[cfg(test)]
mod tests {
    use autex_automata::Deadline;

    use super::*;
    use crate::Closure;

    fn depth_after(depth: &Option<usize>, symbol: Symbol) -> Option<usize> {
        if symbol.0 == 0 { Some((*depth)? + 1) } else { (*depth)?.checked_sub(1) }
    }

    fn ladder(deepest: usize) -> Moore {
        let next = |depth: &_, symbol| depth_after(depth, symbol).filter(|&it| it <= deepest);
        Moore::explore(2, Some(0), next, |&depth| Class::from(depth == Some(0)))
    }

    #[test]
    fn nests_are_asked_for_as_deep_as_the_model_has_them() -> Result<(), Box<dyn std::error::Error>>
    {
        for (models, machines, deepest) in [(7, 1, 7), (30, 2, 10), (7, 7, 0), (2, 1, 0)] {
            let truth = ladder(models);
            let mut closure = Closure::acceptor("()".parse()?, |word| truth.run(word) == 1);
            let mut model = ModelAccess::new(&mut closure, Deadline::default(), 0);
            assert_eq!(missed_nests(&ladder(machines), 1, 20, &mut model)?.len(), 3 * deepest);
        }
        Ok(())
    }
}
