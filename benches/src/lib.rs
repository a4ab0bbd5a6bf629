//! Inputs for the benchmarks. `cargo bench` runs those, and the scripts in
//! `peers/` compare autex with other tools.
//!
//! ```
//! use autex_benches::{random_words, recurrent_weights};
//! use autex_neural::weights::Cell;
//! use autex_neural::{Network, NetworkOptions, RawModel};
//!
//! let weights = recurrent_weights(Cell::Gru, 10, 50, 0)?;
//! let mut network = Network::new(&weights, &NetworkOptions::default())?;
//! assert_eq!(network.run(&random_words(10, 256, 20, 0))?.len(), 256);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use autex_automata::{Symbol, Word, Words};
use autex_neural::weights::{Cell, Layer, Linear, Matrix, Stage, Weights, WeightsError};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// An untrained acceptor with two layers of `units`, drawn as PyTorch draws them.
pub fn recurrent_weights(
    cell: Cell,
    symbols: usize,
    units: usize,
    seed: u64,
) -> Result<Weights, WeightsError> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let bound = (units as f32).sqrt().recip();
    let mut draw = |count| (0..count).map(|_| random.random_range(-bound..bound)).collect();
    let mut linear = |rows, columns| {
        let weight = Matrix::new(rows, columns, draw(rows * columns))?;
        Ok(Linear { weight, bias: Some(draw(rows)) })
    };
    let gates = cell.gates() * units;
    let mut layer = |inputs| Ok(Layer::new(cell, linear(gates, inputs)?, linear(gates, units)?));
    let layers = vec![layer(symbols)?, layer(units)?];
    Ok(Weights::new(layers, vec![Stage::Linear(linear(1, units)?)]))
}

/// `count` uniformly random words of `length`.
pub fn random_words(symbols: usize, count: usize, length: usize, seed: u64) -> Words {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let mut symbol = move || Symbol::new(random.random_range(0..symbols));
    (0..count).map(|_| (0..length).map(|_| symbol()).collect::<Word>()).collect()
}
