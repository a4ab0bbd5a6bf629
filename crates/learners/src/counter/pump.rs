//! Families of words that grow in several places at once, as aⁿbⁿcⁿ does.

use std::ops::Range;

use autex_automata::{BlackBox, Class, ModelError, Symbol, Word, Words};
use rand::{Rng, RngExt};

/// A ladder has so many rungs. More than a few are seldom a finite automaton's.
const RUNGS: usize = 5;

/// Looks among `words` for a sign that no small finite automaton will do: factors that can all be
/// repeated together without changing the class, while repeating one of them further changes it.
/// Returns such a word.
///
/// ```
/// use autex_automata::{Symbol, Words};
/// use autex_learners::counter::ladder;
/// use rand::SeedableRng;
///
/// let words = Words::from_iter([[Symbol(0), Symbol(1)]; 30]);
/// let rng = &mut rand_pcg::Pcg64Mcg::seed_from_u64(0);
/// let ones = |word: &[Symbol]| word.iter().filter(|symbol| symbol.0 == 1).count();
/// let mut half = |word: &[Symbol]| u32::from(2 * ones(word) == word.len());
/// let mut odd = |word: &[Symbol]| ones(word) as u32 % 2;
/// assert!(ladder(&mut half, &words, rng)?.is_some() && ladder(&mut odd, &words, rng)?.is_none());
/// # Ok::<(), autex_automata::ModelError>(())
/// ```
///
/// # Errors
/// If the model fails.
pub fn ladder(
    model: &mut dyn BlackBox<Output = Class>,
    words: &Words,
    rng: &mut impl Rng,
) -> Result<Option<Word>, ModelError> {
    let family = |(word, class): (&[Symbol], Class)| {
        let pump = Pump::new(word, rng);
        (pump.factors.len() > 1).then(|| (rng.random_range(0..pump.factors.len()), pump, class))
    };
    let mut families = Vec::from_iter(words.iter().zip(model.answer(words)?).filter_map(family));
    // Every lead up to the number of rungs is tried, so that counting modulo a few is no ladder.
    for (rung, lead) in (1..=RUNGS).flat_map(|rung| (0..=RUNGS + 1).map(move |lead| (rung, lead))) {
        if families.is_empty() {
            break;
        }
        let word = |(leader, pump, _): &(usize, Pump, Class)| {
            pump.word(|factor| rung + if factor == *leader { lead } else { 0 })
        };
        let mut classes = model.answer(&families.iter().map(word).collect())?.into_iter();
        families.retain(|&(_, _, class)| (classes.next() == Some(class)) == (lead == 0));
    }
    Ok(families.into_iter().next().map(|(_, pump, _)| pump.word))
}

/// A word with up to four short factors that can be repeated.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pump {
    word: Word,
    /// In order, and without overlap.
    factors: Vec<Range<usize>>,
}

impl Pump {
    /// `word`, with random factors. The empty word has none.
    pub(super) fn new(word: &[Symbol], rng: &mut impl Rng) -> Self {
        let mut factors: Vec<Range<usize>> = Vec::new();
        let wanted = [1, 2, 2, 2, 3, 3, 4][rng.random_range(0..7)];
        for _ in (0..3 * wanted).take_while(|_| !word.is_empty()) {
            let factor = random_factor(word.len(), rng);
            let is_free = factors.iter().all(|it| it.end <= factor.start || factor.end <= it.start);
            if is_free && factors.len() < wanted {
                factors.push(factor);
            }
        }
        factors.sort_by_key(|factor| factor.start);
        Self { word: word.to_vec(), factors }
    }

    /// The word with so many `extra` copies of each factor, by its position.
    pub(super) fn word(&self, extra: impl Fn(usize) -> usize) -> Word {
        let (mut word, mut done) = (Word::new(), 0);
        for (at, factor) in self.factors.iter().enumerate() {
            word.extend(&self.word[done..factor.end]);
            word.extend(self.word[factor.clone()].repeat(extra(at)));
            done = factor.end;
        }
        word.extend(&self.word[done..]);
        word
    }
}

/// One to three positions in a word of `length`, or as many as it has.
pub(super) fn random_factor(length: usize, rng: &mut impl Rng) -> Range<usize> {
    let size = [1, 1, 1, 2, 2, 3][rng.random_range(0..6)].min(length);
    let start = rng.random_range(0..=length - size);
    start..start + size
}
