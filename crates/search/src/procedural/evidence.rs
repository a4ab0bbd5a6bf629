//! Telling a rare construct from a slip.
//!
//! Both move the fidelity by little. But a model has a construct in every word that shows it, short
//! ones too, while a slip comes and goes as the word around it changes.

use autex_automata::spa::Spa;
use autex_automata::{ModelError, Symbol, Words};
use autex_words::near_misses;
use rand::{Rng, RngExt};

use super::Acceptor;
use super::verdicts::Verdicts;

/// A construct shows in a word at most this much longer than it takes to run each procedure.
const MOST_EXTRA_SYMBOLS: usize = 6;
/// Few of a system's words have a rare construct, and only those that do are asked about.
const DERIVED: usize = 2000;
const GENERATIONS: usize = 4;
const OFFSPRING: usize = 200;
const LEAST_WORDS: usize = 4;
const LEAST_AGREEMENT: f64 = 0.95;

/// Whether the model takes the side of `system` on nearly all of the short words that tell it from
/// its `rival`.
pub(super) fn is_borne_out(
    model: Acceptor<'_>,
    system: &Spa,
    rival: &Spa,
    rng: &mut impl Rng,
) -> Result<bool, ModelError> {
    let signature = system.signature();
    let short = longest_witness(system)? + MOST_EXTRA_SYMBOLS;
    let differences = system.differences(rival)?;
    let mut sample = Verdicts::default();
    sample.ask(model, differences.iter().map(Vec::as_slice).filter(|word| word.len() <= short))?;
    let is_telling = |word: &&[Symbol]| {
        word.len() <= short + MOST_EXTRA_SYMBOLS && system.accepts(word) != rival.accepts(word)
    };
    for source in [system, rival] {
        let derived = source.random_words(DERIVED, short + MOST_EXTRA_SYMBOLS, rng.random())?;
        sample.ask(model, derived.iter().filter(is_telling).take(OFFSPRING))?;
    }
    for _ in 0..GENERATIONS {
        let parents: Words = sample.iter().map(|(word, _)| word).collect();
        let offspring = near_misses(signature, &parents, OFFSPRING, rng.random());
        sample.ask(model, offspring.iter().filter(is_telling))?;
    }
    let agreed = sample.len() - sample.errors(system).count();
    Ok(agreed >= LEAST_WORDS && agreed as f64 >= LEAST_AGREEMENT * sample.len() as f64)
}

/// How many symbols it takes to run the procedure that is hardest to reach.
pub(super) fn longest_witness(system: &Spa) -> Result<usize, ModelError> {
    let sequences = system.sequences()?;
    let witnesses = system.signature().procedures().filter_map(|p| sequences.witness(p));
    Ok(witnesses.map(|word| word.len()).max().unwrap_or(0))
}
