//! A witness, in the manner of the pumping lemma, that no small finite automaton will do.

use std::collections::{BTreeMap, BTreeSet};

use autex_automata::{BlackBox, Class, ModelError, Symbol, Word, Words};
use autex_words::{Pump, Sampler};

/// Factors are repeated up to so many times. More than a few are seldom a finite automaton's.
const MOST_REPEATS: usize = 5;
/// How many of the shortest words of each class, and of the shortest errors, are pumped in every way.
const EXHAUSTED_WORDS: usize = 4;
/// The longest factor of a word that is pumped in every way.
const LONGEST_FACTOR: usize = 3;
/// The longest error that is pumped in every way. A longer one has too many pairs of factors.
const LONGEST_ERROR: usize = 12;

/// A word with factors that may have to be repeated together.
struct Family {
    pump: Pump,
    class: Class,
    /// The factor that is repeated more often than the others.
    leader: usize,
}

/// Looks among `words` for one with factors that can all be repeated together without changing its
/// class, while repeating one of them further changes it, as in aⁿbⁿ. A DFA for such a family is a
/// ladder, with a rung for each n. `errors` are those of such a DFA, shortest first.
pub(super) fn find_pumping_witness(
    words: &Words,
    errors: &Words,
    sampler: &mut Sampler,
    model: &mut dyn BlackBox<Output = Class>,
) -> Result<Option<Word>, ModelError> {
    let mut pumps = Vec::new();
    let mut by_class = BTreeMap::<Class, BTreeSet<_>>::new();
    for (word, class) in words.iter().zip(model.answer(words)?) {
        pumps.push((sampler.pump(word), class));
        if (2..=2 * LONGEST_FACTOR).contains(&word.len()) {
            by_class.entry(class).or_default().insert((word.len(), word));
        }
    }
    // A thin language has few short words, and chance would seldom hit the right factors in those.
    for (class, shortest_first) in by_class {
        for (_, word) in shortest_first.into_iter().take(EXHAUSTED_WORDS) {
            pumps.extend(with_two_factors(word).map(|pump| (pump, class)));
        }
    }
    // A ladder's shortest errors lie just past its last rung, where one more symbol tips the count.
    let short_errors = errors.iter().filter(|word| word.len() <= LONGEST_ERROR);
    let short_errors = Words::from_iter(short_errors.take(EXHAUSTED_WORDS));
    for (word, class) in short_errors.iter().zip(model.answer(&short_errors)?) {
        pumps.extend(with_two_factors(word).map(|pump| (pump, class)));
    }
    let mut families = Vec::new();
    for (pump, class) in pumps.into_iter().filter(|(pump, _)| pump.factors() > 1) {
        families.push(Family { leader: sampler.seed() as usize % pump.factors(), pump, class });
    }

    // With no extra copy, a family must keep its class. Then one factor gets 1 to 6 extra copies, and
    // each must change the class. That rules out counting modulo a small number.
    for repeats in 1..=MOST_REPEATS {
        for extra_copies in 0..=MOST_REPEATS + 1 {
            if families.is_empty() {
                return Ok(None);
            }
            let word = |family: &Family| {
                let extra = |factor| if factor == family.leader { extra_copies } else { 0 };
                family.pump.word(|factor| 1 + repeats + extra(factor))
            };
            let mut classes = model.answer(&families.iter().map(word).collect())?.into_iter();
            let should_keep_class = extra_copies == 0;
            families.retain(|family| {
                let keeps_class = classes.next() == Some(family.class);
                keeps_class == should_keep_class
            });
        }
    }
    Ok(families.first().map(|family| family.pump.word(|_| 1)))
}

/// `word` with each two short factors.
fn with_two_factors(word: &[Symbol]) -> impl Iterator<Item = Pump> {
    let factors = |from: usize| {
        let starts = from..word.len();
        starts.flat_map(|start| {
            (start + 1..=word.len().min(start + LONGEST_FACTOR)).map(move |end| start..end)
        })
    };
    factors(0).flat_map(move |first| {
        factors(first.end).map(move |second| Pump::new(word, [first.clone(), second]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_counts_have_a_witness_and_a_parity_has_none() -> Result<(), ModelError> {
        let words = Words::from_iter([[Symbol(0), Symbol(1)]; 30]);
        let sampler = &mut Sampler::new(2, 0);
        let ones = |word: &[Symbol]| word.iter().filter(|symbol| symbol.0 == 1).count();
        let mut half = |word: &[Symbol]| u32::from(2 * ones(word) == word.len());
        let mut odd = |word: &[Symbol]| ones(word) as u32 % 2;
        assert!(find_pumping_witness(&words, &Words::new(), sampler, &mut half)?.is_some());
        assert!(find_pumping_witness(&words, &Words::new(), sampler, &mut odd)?.is_none());
        Ok(())
    }
}
