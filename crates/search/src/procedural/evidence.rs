//! Telling a rare construct from a slip.
//!
//! Both move the fidelity by little. But a model has a construct in every word that shows it, short
//! ones too, while a slip comes and goes as the word around it changes.

use autex_automata::spa::Spa;
use autex_automata::{BlackBox, Class, ModelError, Symbol};
use autex_words::{Sample, Sampler, near_misses};

/// A construct shows in a word at most this much longer than it takes to run each procedure.
const MOST_EXTRA_SYMBOLS: usize = 6;
/// Few of a system's words have a rare construct, and only those that do are asked about.
const DERIVED: usize = 2000;
const GENERATIONS: usize = 4;
const OFFSPRING: usize = 200;
const LEAST_WORDS: usize = 4;

/// Whether the model takes the side of `system` on a share `min_support` of the short words that tell it from
/// the `other`.
pub(super) fn is_borne_out(
    system: &Spa,
    other: &Spa,
    min_support: f64,
    sampler: &mut Sampler,
    model: &mut dyn BlackBox<Output = Class>,
) -> Result<bool, ModelError> {
    let signature = system.signature();
    let short = longest_witness(system)? + MOST_EXTRA_SYMBOLS;
    let differences = system.differences(other)?;
    let mut sample = Sample::default();
    sample
        .ask_new(differences.iter().map(Vec::as_slice).filter(|word| word.len() <= short), model)?;
    let is_telling = |word: &&[Symbol]| {
        word.len() <= short + MOST_EXTRA_SYMBOLS && system.accepts(word) != other.accepts(word)
    };
    for source in [system, other] {
        let derived = source.random_words(DERIVED, short + MOST_EXTRA_SYMBOLS, sampler.seed())?;
        sample.ask_new(derived.iter().filter(is_telling).take(OFFSPRING), model)?;
    }
    for _ in 0..GENERATIONS {
        let offspring = near_misses(signature, sample.words(), OFFSPRING, sampler.seed());
        sample.ask_new(offspring.iter().filter(is_telling), model)?;
    }
    Ok(sample.count() >= LEAST_WORDS && sample.agreement(system).accuracy() >= min_support)
}

/// How many symbols it takes to run the procedure that is hardest to reach.
pub(super) fn longest_witness(system: &Spa) -> Result<usize, ModelError> {
    let sequences = system.sequences()?;
    let witnesses =
        system.signature().procedures().filter_map(|procedure| sequences.witness(procedure));
    Ok(witnesses.map(|word| word.len()).max().unwrap_or(0))
}
