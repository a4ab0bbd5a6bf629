//! Learns a weighted automaton for the probabilities of words.

use autex_oracles::learners::{Alphabet, BalleMohri, Learning, Symbol};
use autex_oracles::weighted::BreadthFirst;

/// A source that stops with a chance of 2%, and otherwise repeats its last symbol nine times in ten.
fn probability(word: &[Symbol]) -> f64 {
    let first = if word.is_empty() { 1.0 } else { 0.98 * 0.5 };
    let later = word.windows(2).map(|pair| 0.98 * if pair[0] == pair[1] { 0.9 } else { 0.1 });
    first * later.product::<f64>() * 0.02
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let alphabet: Alphabet = "ab".parse()?;
    let mut learner = BalleMohri::new(alphabet.len());
    let outcome = Learning::new().run(&mut learner, &mut BreadthFirst::new(), &mut probability);

    let word = alphabet.parse("aaabb")?;
    let wfa = outcome.hypothesis;
    println!("{} states give {:.6} for {:.6}", wfa.states(), wfa.weight(&word), probability(&word));
    Ok(())
}
