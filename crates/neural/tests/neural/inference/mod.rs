//! Networks on the kernels, against the equations in f64 and against themselves.

mod architectures;
mod equations;
mod fixtures;
mod invariance;
mod views;

use autex_automata::{Symbol, Words};
use autex_neural::weights::{Cell, Layer, Linear, Matrix, Stage, Vocabulary, Weights};
use autex_neural::{Kernel, Network, NetworkOptions, RawModel, RowNetwork};

use architectures::Random;

fn network(weights: &Weights, change: impl FnOnce(&mut NetworkOptions)) -> Network {
    let mut options = NetworkOptions::default();
    options.threads = 1;
    change(&mut options);
    Network::new(weights, &options).unwrap()
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f64], context: &str) {
    assert_eq!(found.len(), expected.len(), "{context}");
    for (&found, &expected) in found.iter().zip(expected) {
        let error = (f64::from(found) - expected).abs() / expected.abs().max(1.0);
        assert!(error < 1e-4, "{context}: {found} is not {expected}");
    }
}

#[test]
fn random_architectures_follow_the_equations_on_every_kernel() {
    for seed in 0..300 {
        let mut random = Random::new(seed);
        let weights = random.weights();
        let words = random.words(&weights, 1 + seed as usize % 11, 9);
        let expected: Vec<f64> = words.iter().flat_map(|w| equations::run(&weights, w)).collect();
        for kernel in Kernel::available() {
            let found = network(&weights, |options| options.kernel = kernel).run(&words).unwrap();
            assert_close(&found, &expected, &format!("seed {seed} on {kernel}"));
        }
    }
}

#[test]
fn wide_layers_are_summed_in_slices() {
    let mut random = Random::new(0);
    // The GRU's matrix is large enough for huge pages, and the LSTM's are not.
    let layers = vec![random.layer(Cell::Gru, 3, 601), random.layer(Cell::Lstm, 601, 70)];
    let weights = Weights::new(layers, vec![]);
    let words = random.words(&weights, 9, 5);
    let expected: Vec<f64> = words.iter().flat_map(|w| equations::run(&weights, w)).collect();
    for kernel in Kernel::available() {
        let mut network = network(&weights, |o| (o.kernel, o.cache_bytes) = (kernel, 0));
        let together = network.run(&words).unwrap();
        assert_close(&together, &expected, &kernel.to_string());
        let alone = |word| network.run(&Words::from_iter([word])).unwrap();
        assert_eq!(words.iter().flat_map(alone).collect::<Vec<_>>(), together);
    }
}

#[test]
fn tanh_is_accurate_from_tiny_to_huge() {
    let sizes = (-150..370).map(|tenths| 10f32.powf(tenths as f32 / 10.0));
    let inputs: Vec<f32> = sizes.flat_map(|size| [size, -size]).collect();
    let linear = |values: Vec<f32>| Linear {
        weight: Matrix::new(1, values.len(), values).unwrap(),
        bias: None,
    };
    let layer = Layer::new(Cell::Tanh, linear(inputs.clone()), linear(vec![0.0]));
    let weights = Weights::new(vec![layer], vec![]);
    let words: Words = Symbol::all(inputs.len()).map(|symbol| [symbol]).collect();
    for kernel in Kernel::available() {
        let found = network(&weights, |options| options.kernel = kernel).run(&words).unwrap();
        for (&input, found) in inputs.iter().zip(found) {
            let ratio = f64::from(found) / f64::from(input).tanh();
            assert!((ratio - 1.0).abs() < 1e-6, "tanh {input} is not {found} on {kernel}");
        }
    }
}

#[test]
fn a_fading_state_becomes_zero_and_never_denormal() {
    let linear = |value| Linear { weight: Matrix::new(1, 1, vec![value]).unwrap(), bias: None };
    let mut layer = Layer::new(Cell::Tanh, linear(0.0), linear(0.6));
    layer.start_hidden = Some(vec![1.0]);
    let mut network = network(&Weights::new(vec![layer], vec![]), |_| {});
    let states = network.run_prefixes(&Words::from_iter([[Symbol(0); 300]])).unwrap();
    assert!(states.iter().all(|state| !state.is_subnormal()));
    assert_eq!(states[299], 0.0);
}

#[test]
fn networks_over_rows_follow_the_equations() {
    for seed in 0..60 {
        let mut random = Random::new(seed);
        let layers = random.stack(5, seed as usize % 3);
        let width = layers.last().map_or(5, Layer::outputs);
        let head = [vec![Stage::Linear(random.linear(7, width))], random.head(7)].concat();
        let network = RowNetwork::new(&layers, &head).unwrap();
        let values = random.values(5 * 70, 1.0);
        let rows: Vec<Vec<f64>> = values.chunks(5).map(equations::widen).collect();
        let expected = |rows: &[Vec<f64>]| -> Vec<f64> {
            let top =
                layers.iter().fold(rows.to_vec(), |rows, layer| equations::read(layer, &rows).0);
            top.into_iter().flat_map(|row| equations::head(&head, row)).collect()
        };
        let apart: Vec<f64> = rows.chunks(1).flat_map(expected).collect();
        assert_close(&network.run(&values), &apart, &format!("seed {seed}"));
        assert_close(&network.run_sequence(&values), &expected(&rows), &format!("seed {seed}"));
    }
}

#[test]
fn faulty_weights_are_named() {
    type Fault = fn(&mut Weights);
    let faults: [(Fault, &str); 7] = [
        (|w| w.layers.clear(), "no recurrent layer"),
        (
            |w| w.layers.swap(0, 1),
            "layer 2's input weight has 3 columns, but the rest of the network needs 6",
        ),
        (|w| w.layers[0].cell = Cell::Lstm, "layer 1's recurrent weight has 12 rows"),
        (|w| w.layers[1].input.bias = Some(vec![f32::NAN; 24]), "layer 2's input bias holds a NaN"),
        (|w| w.layers[0].start_hidden = Some(vec![0.0]), "layer 1's start state has 1 values"),
        (|w| w.backward.push(w.layers[0].clone()), "the backward direction has 1 layers"),
        (|w| w.vocabulary = Some(Vocabulary::new(3, Some(3), None)), "the network has 3 inputs"),
    ];
    for (fault, message) in faults {
        let mut random = Random::new(0);
        let layers = vec![random.layer(Cell::Gru, 3, 4), random.layer(Cell::Lstm, 4, 6)];
        let mut weights = Weights::new(layers, vec![]);
        fault(&mut weights);
        let error = Network::new(&weights, &NetworkOptions::default()).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}
