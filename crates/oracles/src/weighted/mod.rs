//! Oracles for weighted automata, after Okudono, Waga, Sekiyama and Hasuo, "Weighted automata
//! extraction from recurrent neural networks via regression on state spaces".

mod breadth_first;
mod gaussian_process;
mod regression;

pub use breadth_first::BreadthFirst;
pub use regression::{Regression, Search};

/// The slides' e, for outputs of up to 1: those that differ by this much make a counterexample.
pub const PAPER_MARGIN: f64 = 0.05;

/// The least difference that makes a counterexample.
#[derive(Clone, Copy, Debug, Default)]
struct Margin {
    given: Option<f64>,
    largest_output: f64,
}

impl Margin {
    fn observe(&mut self, outputs: &[f64]) {
        let sizes = outputs.iter().map(|output| output.abs());
        self.largest_output = sizes.fold(self.largest_output, f64::max);
    }

    /// Unless one is given, it shrinks with the outputs, which may all be small probabilities.
    fn get(self) -> f64 {
        let is_small = self.largest_output > 0.0 && self.largest_output < 1.0;
        self.given.unwrap_or(PAPER_MARGIN * if is_small { self.largest_output } else { 1.0 })
    }
}

/// A hypothesis that has overflowed differs from everything.
fn differ(output: f64, weight: f64, margin: f64) -> bool {
    let gap = (output - weight).abs();
    gap >= margin || gap.is_nan()
}
