//! The bounds hold what the kernels compute, on every vector path.

use autex_automata::{Symbol, WhiteBox};
use autex_neural::weights::{
    Activation, Cell, Layer, Linear, Matrix, Pooling, Stage, Vocabulary, Weights,
};
use autex_neural::{Classifier, Kernel, Network, NetworkOptions};
use autex_verify::bounds::{ACTIVATION_ERROR, Interval, NetworkBounds, Runtimes, Zonotope};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

const SYMBOLS: usize = 3;
const POINTS: usize = 24;

fn network(weights: &Weights, kernel: Kernel) -> Network {
    let mut options = NetworkOptions::default();
    (options.kernel, options.threads, options.cache_bytes) = (kernel, 1, 0);
    Network::new(weights, &options).unwrap()
}

fn linear(rows: usize, columns: usize, scale: f32, random: &mut Pcg64Mcg) -> Linear {
    let mut values = |count| Vec::from_iter((0..count).map(|_| random.random_range(-scale..scale)));
    Linear {
        weight: Matrix::new(rows, columns, values(rows * columns)).unwrap(),
        bias: Some(values(rows)),
    }
}

fn weights(random: &mut Pcg64Mcg) -> Weights {
    use Activation::{HardSigmoid, Identity, LogSoftmax, Relu, Sigmoid, Softmax, Softsign, Tanh};
    let scale = *[0.3, 1.0, 4.0, 30.0].choose(random).unwrap();
    let embedding = random.random_bool(0.5).then(|| linear(SYMBOLS + 2, 4, 1.0, random).weight);
    let (mut width, mut layers) = (embedding.as_ref().map_or(SYMBOLS + 2, Matrix::columns), vec![]);
    for _ in 0..random.random_range(1..=2) {
        let cells = [Cell::Tanh, Cell::Relu, Cell::Gru, Cell::GruResetBefore, Cell::Lstm];
        let (cell, units) =
            (*cells.choose(random).unwrap(), *[1, 2, 5, 17].choose(random).unwrap());
        let projects = cell == Cell::Lstm && random.random_bool(0.3);
        let (rows, outputs) = (cell.gates() * units, if projects { 2 } else { units });
        let mut layer = Layer::new(
            cell,
            linear(rows, width, scale, random),
            linear(rows, outputs, scale, random),
        );
        layer.projection = projects.then(|| linear(outputs, units, 1.0, random).weight);
        if cell.gates() > 1 && random.random_bool(0.3) {
            let gates = *[Sigmoid, HardSigmoid(0.2)].choose(random).unwrap();
            layer = layer
                .activated(gates, *[Softsign, Relu, Sigmoid, Identity].choose(random).unwrap());
        }
        layers.push(layer);
        width = outputs;
    }
    let mut weights = Weights::new(layers, Vec::new());
    weights.embedding = embedding;
    let [start, end] = [SYMBOLS, SYMBOLS + 1].map(|input| random.random_bool(0.3).then_some(input));
    weights.vocabulary = Some(Vocabulary { symbols: (0..SYMBOLS).rev().collect(), start, end });
    weights.pooling = *[Pooling::Last, Pooling::AllLayers].choose(random).unwrap();
    let outputs = random.random_range(1..=3);
    weights.head = vec![
        Stage::Linear(linear(3, weights.pooled(), 1.0, random)),
        Stage::Activation(*[Identity, Relu, Tanh].choose(random).unwrap()),
        Stage::Linear(linear(outputs, 3, 1.0, random)),
    ];
    let last =
        if outputs > 1 { [Identity, Softmax, LogSoftmax] } else { [Identity, Sigmoid, Tanh] };
    weights.head.push(Stage::Activation(*last.choose(random).unwrap()));
    weights
}

fn holds(set: &Zonotope, state: &[f32]) -> bool {
    set.hull().zip(state).all(|(side, &value)| side.contains(Interval::point(value.into())))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// A box of no width leaves only rounding to be covered.
    #[test]
    fn the_image_of_a_box_holds_the_images_of_its_points(
        seed: u64,
        radius in prop::sample::select(&[0.0, 1e-5, 1e-2, 0.2, 1.0_f32][..]),
    ) {
        let random = &mut Pcg64Mcg::seed_from_u64(seed);
        let weights = weights(random);
        let accepting = random.random_bool(0.3).then_some(random.random_range(0..2));
        let runtimes = *[Runtimes::InRange, Runtimes::All].choose(random).unwrap();
        let bounds = NetworkBounds::new(&weights, 0.4, accepting, runtimes).unwrap();
        let mut side = |_| {
            let middle = random.random_range(-1.0..1.0_f32);
            [(middle - radius).max(-1.0), (middle + radius).min(1.0)]
        };
        let sides = Vec::from_iter((0..bounds.size()).map(&mut side));
        let mut value = |&[lower, upper]: &[f32; 2]| {
            *[lower, upper, random.random_range(lower..=upper)].choose(random).unwrap()
        };
        let points = Vec::from_iter(sides.iter().cycle().take(POINTS * sides.len()).map(&mut value));
        let word = Vec::from_iter((0..6).map(|_| Symbol::new(random.random_range(0..SYMBOLS))));

        for kernel in Kernel::available() {
            let mut network = network(&weights, kernel);
            let mut view = Classifier::above(&mut network, 0.4);
            if let Some(class) = accepting {
                view = view.accepting(class);
            }
            prop_assert!(holds(&bounds.start().unwrap(), view.start()));
            let interval = |it: &[f32; 2]| Interval { lower: it[0].into(), upper: it[1].into() };
            let (mut set, mut states) = (bounds.states_in(&Vec::from_iter(sides.iter().map(interval))).unwrap(), points.clone());
            for &symbol in &word {
                let Some(image) = bounds.step(&set, symbol) else { break };
                set = image;
                view.step(&mut states, &[symbol; POINTS]).unwrap();
                prop_assert!(states.chunks(sides.len()).all(|state| holds(&set, state)), "{kernel}");
                let classes = view.outputs(&states).unwrap();
                for class in (0..3).filter(|&class| bounds.gives(&set, class)) {
                    prop_assert!(classes.iter().all(|&given| given == class), "{kernel}");
                }
            }
        }
    }
}

#[test]
fn the_kernels_activations_stay_in_range_and_within_the_stated_error() {
    let map = |weight| Linear { weight: Matrix::new(1, 1, vec![weight]).unwrap(), bias: None };
    let inputs = Vec::from_iter((-200_000..=200_000).map(|step| step as f32 * 2e-4));
    let exact = [
        (Activation::Tanh, f64::tanh as fn(f64) -> f64, -1.0..=1.0),
        (Activation::Sigmoid, |x| 1.0 / (1.0 + (-x).exp()), 0.0..=1.0),
    ];
    for (activation, exact, range) in exact {
        let layer =
            Layer::new(Cell::Tanh, map(0.0), map(1.0)).activated(Activation::Sigmoid, activation);
        let weights = Weights::new(vec![layer], Vec::new());
        for kernel in Kernel::available() {
            let (mut network, mut states) = (network(&weights, kernel), inputs.clone());
            Classifier::new(&mut network)
                .step(&mut states, &vec![Symbol(0); inputs.len()])
                .unwrap();
            for (&x, &y) in inputs.iter().zip(&states) {
                let error = (f64::from(y) - exact(x.into())).abs();
                assert!(range.contains(&y) && error < ACTIVATION_ERROR / 2.0, "{kernel}: {x}, {y}");
            }
        }
    }
}

#[test]
fn a_saturated_cell_stays_within_the_limits_that_rounding_sets() {
    let column = |values: &[f32]| Linear {
        weight: Matrix::new(values.len(), 1, values.to_vec()).unwrap(),
        bias: None,
    };
    let largest = (1 << 25) as f32;
    let below_one = (0..2000).map(|step| step as f32 * -5e-3);
    for new in below_one.chain([50.0]) {
        let gru = Layer::new(Cell::Gru, column(&[0.0, 50.0, new]), column(&[0.0; 3]));
        let lstm = Layer::new(Cell::Lstm, column(&[50.0, 50.0, -new, 50.0]), column(&[0.0; 4]));
        for (layer, start) in [(gru, vec![1.0]), (lstm, vec![largest, 1.0])] {
            let weights = Weights::new(vec![layer], Vec::new());
            let bounds = NetworkBounds::new(&weights, 0.0, None, Runtimes::InRange).unwrap();
            let sides = Vec::from_iter(start.iter().map(|&it| Interval::point(it.into())));
            let image = bounds.step(&bounds.states_in(&sides).unwrap(), Symbol(0)).unwrap();
            assert_eq!(image.hull().next().unwrap().upper, f64::from(start[0]));
            for kernel in Kernel::available() {
                let (mut network, mut state) = (network(&weights, kernel), start.clone());
                Classifier::new(&mut network).step(&mut state, &[Symbol(0)]).unwrap();
                assert!(holds(&image, &state), "{kernel}: {state:?}");
            }
        }
    }
}
