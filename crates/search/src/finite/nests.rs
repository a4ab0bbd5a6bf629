//! Nests that a model clearly has, and a DFA lacks: words u·aⁿ·v·bⁿ·w that are accepted for every n,
//! and rejected with one b less.

use std::collections::BTreeSet;

use autex_automata::{ModelError, Moore, State, Symbol, Word, Words};
use autex_words::{Pump, Sample, completion};

use crate::access::ModelAccess;
use crate::options::ExtractOptions;

const LONGEST_SEED: usize = 4;
const MOST_SEEDS: usize = 12;

/// The words of one family of nests that `dfa` gets wrong, with their near misses. They reach as deep
/// as the model is right, within the longest ordinary word. The sample is empty if there is no such
/// family.
pub(super) fn missed_nests(
    dfa: &Moore,
    options: &ExtractOptions,
    model: &mut ModelAccess<'_>,
) -> Result<Sample, ModelError> {
    let config = &options.config.finite;
    let depths =
        |family: &Pump| 1..=family.most_copies(options.max_length).min(config.max_nest_depth);

    // The first nest that the DFA rejects shows whether a family is worth its other words.
    let mut suspects = Vec::new();
    let mut probes = Words::new();
    for family in families(dfa) {
        let mut nests = depths(&family).map(|depth| family.word(|_| depth));
        if let Some(missed) = nests.find(|nest| dfa.run(nest) != 1) {
            probes.push(&missed);
            suspects.push(family);
        }
    }
    let verdicts = model.answer(&probes)?;

    for (family, _) in suspects.iter().zip(verdicts).filter(|&(_, class)| class == 1) {
        // Each depth has the nest, the same with a closer less, and with an opener less.
        let rung =
            |n: usize| [[n, n], [n, n - 1], [n - 1, n]].map(|copies| family.word(|at| copies[at]));
        let words: Words = depths(family).flat_map(rung).collect();
        let classes = model.answer(&words)?;
        let depth = classes.chunks(3).take_while(|rung| rung[0] == 1 && rung[1] != 1).count();
        let mut known = Sample::default();
        for (word, class) in words.iter().zip(classes).take(3 * depth) {
            known.push_word(word, class);
        }
        if depth >= config.min_nest_depth && !known.errors(dfa, 1).is_empty() {
            return Ok(known);
        }
    }
    Ok(Sample::default())
}

/// Each short word of `dfa`, with each two of its symbols that differ as the factors.
fn families(dfa: &Moore) -> Vec<Pump> {
    let mut families = Vec::new();
    for seed in seeds(dfa) {
        for closer in 0..seed.len() {
            let openers = (0..closer).filter(|&opener| seed[opener] != seed[closer]);
            families.extend(
                openers.map(|opener| Pump::new(&seed, [opener..opener + 1, closer..closer + 1])),
            );
        }
    }
    families
}

/// The shortest accepted words through each edge of `dfa`.
fn seeds(dfa: &Moore) -> Vec<Word> {
    let distances = dfa.distances_to(|state| dfa.output(state) == 1);
    let mut seeds = BTreeSet::new();
    for (state, access) in State::all(dfa.states()).zip(dfa.access_sequences()) {
        let Some(access) = access else { continue };
        let mut targets = BTreeSet::new();
        for (symbol, &target) in Symbol::all(dfa.symbols()).zip(dfa.successors(state)) {
            let length = distances[target.index()].map(|left| access.len() + 1 + left);
            if let Some(length @ 2..=LONGEST_SEED) = length
                && targets.insert(target)
            {
                let seed = [&access[..], &[symbol], &completion(dfa, target, &distances)].concat();
                seeds.insert((length, seed));
            }
        }
    }
    seeds.into_iter().take(MOST_SEEDS).map(|(_, seed)| seed).collect()
}

#[cfg(test)]
mod tests {
    use autex_automata::{Class, Deadline};

    use super::*;
    use crate::Closure;

    fn depth_after(depth: &Option<usize>, symbol: Symbol) -> Option<usize> {
        if symbol.0 == 0 { Some((*depth)? + 1) } else { (*depth)?.checked_sub(1) }
    }

    fn ladder(deepest: usize) -> Moore {
        let next = |depth: &_, symbol| depth_after(depth, symbol).filter(|&depth| depth <= deepest);
        Moore::explore(2, Some(0), next, |&depth| Class::from(depth == Some(0)))
    }

    #[test]
    fn nests_are_asked_for_as_deep_as_the_model_has_them() -> Result<(), Box<dyn std::error::Error>>
    {
        for (models, machines, deepest) in [(7, 1, 7), (30, 2, 10), (7, 7, 0), (2, 1, 0)] {
            let truth = ladder(models);
            let mut closure = Closure::acceptor("()".parse()?, |word| truth.run(word) == 1);
            let mut model = ModelAccess::new(&mut closure, Deadline::default(), 0);
            assert_eq!(
                missed_nests(&ladder(machines), &ExtractOptions::default(), &mut model)?.count(),
                3 * deepest
            );
        }
        Ok(())
    }
}
