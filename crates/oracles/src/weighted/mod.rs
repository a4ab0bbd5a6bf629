//! Oracles for weighted automata, after Okudono, Waga, Sekiyama and Hasuo, "Weighted automata
//! extraction from recurrent neural networks via regression on state spaces".

mod breadth_first;
mod gaussian_process;
mod regression;

pub use breadth_first::BreadthFirst;
pub use regression::{Regression, Search};

/// The slides' e: outputs that differ by this much make a counterexample.
const DEFAULT_MARGIN: f64 = 0.05;

/// A hypothesis that has overflowed differs from everything.
fn differ(output: f64, weight: f64, margin: f64) -> bool {
    let gap = (output - weight).abs();
    gap >= margin || gap.is_nan()
}
