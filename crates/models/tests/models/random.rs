//! Seeded networks and words.

use autex_automata::{Symbol, Word, Words};
use autex_neural::weights::{Cell, Layer, Linear, Matrix, Stage, Weights};
use autex_neural::{Network, NetworkOptions};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub(crate) fn random_weights(cell: Cell, inputs: usize, units: usize, outputs: usize) -> Weights {
    let mut random = Pcg64Mcg::seed_from_u64(3);
    let mut linear = |rows: usize, columns: usize| {
        let mut values = |count| (0..count).map(|_| random.random_range(-0.5..0.5)).collect();
        let weight = Matrix::new(rows, columns, values(rows * columns)).unwrap();
        Linear { weight, bias: Some(values(rows)) }
    };
    let gates = cell.gates() * units;
    let layer = Layer::new(cell, linear(gates, inputs), linear(gates, units));
    Weights::new(vec![layer], vec![Stage::Linear(linear(outputs, units))])
}

pub(crate) fn random_words(symbols: usize, count: usize, longest: usize) -> Words {
    let mut random = Pcg64Mcg::seed_from_u64(count as u64);
    let word = |_| -> Word {
        let length = random.random_range(0..=longest);
        (0..length).map(|_| Symbol::new(random.random_range(0..symbols))).collect()
    };
    (0..count).map(word).collect()
}

pub(crate) fn network(weights: &Weights) -> Network {
    Network::new(weights, &NetworkOptions::default()).unwrap()
}
