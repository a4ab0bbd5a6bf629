//! The bounds also hold what other runtimes compute: overshooting activations, and unfolded layers.

use autex_automata::Symbol;
use autex_neural::weights::{Affine, Cell, Folded, Front, Layer, Linear, Matrix, Stage, Weights};
use autex_verify::bounds::{Interval, NetworkBounds, Runtimes};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// The largest values that ONNX Runtime was measured to give.
const LARGEST_TANH: f32 = 1.0 + 5.0 * f32::EPSILON;
const LARGEST_SIGMOID: f32 = 1.0 + f32::EPSILON;

fn matrix(columns: usize, values: &[f32]) -> Matrix {
    Matrix::new(values.len() / columns, columns, values.to_vec()).unwrap()
}

fn map(columns: usize, values: &[f32]) -> Linear {
    Linear { weight: matrix(columns, values), bias: None }
}

/// Whether one step from `start` may give `value` as the first number of the state.
fn may_reach(weights: &Weights, runtimes: Runtimes, start: &[f32], value: f32) -> bool {
    let bounds = NetworkBounds::new(weights, 0.0, None, runtimes).unwrap();
    let sides = Vec::from_iter(start.iter().map(|&side| Interval::point(side.into())));
    let image = bounds.step(&bounds.states_in(&sides).unwrap(), Symbol(0));
    image.is_none_or(|image| image.hull().next().unwrap().contains(Interval::point(value.into())))
}

#[test]
fn a_saturated_cell_may_pass_its_limit_only_where_activations_overshoot() {
    let largest_cell = (1 << 25) as f32;
    let held = LARGEST_SIGMOID - (1.0 - LARGEST_SIGMOID);
    let cases = [
        (Cell::Tanh, &[50.0][..], &[0.0][..], LARGEST_TANH),
        (Cell::Gru, &[0.0, -50.0, 50.0], &[0.0], LARGEST_TANH),
        (Cell::Gru, &[0.0, 50.0, -50.0], &[1.0], held),
        (
            Cell::Lstm,
            &[-50.0, 50.0, 0.0, 0.0],
            &[largest_cell, 0.0],
            LARGEST_SIGMOID * largest_cell,
        ),
    ];
    for (cell, gates, start, value) in cases {
        let layer = Layer::new(cell, map(1, gates), map(1, &vec![0.0; gates.len()]));
        let weights = Weights::new(vec![layer], Vec::new());
        assert!(may_reach(&weights, Runtimes::All, start, value), "{cell:?}");
        assert!(!may_reach(&weights, Runtimes::InRange, start, value), "{cell:?}");
    }
}

/// A ReLU unit that passes on the first number that `stage` makes of `vector`, if that is positive.
fn behind(stage: Stage, vector: &[f32]) -> Weights {
    let width = stage.linear().map_or(vector.len(), |linear| linear.weight.rows());
    let first = Vec::from_iter((0..width).map(|at| f32::from(at == 0)));
    let layer = Layer::new(Cell::Relu, map(width, &first), map(1, &[0.0]));
    let mut weights = Weights::new(vec![layer], Vec::new());
    weights.embedding = Some(matrix(width, &first));
    weights.front =
        Some(Front { embedding: Some(matrix(vector.len(), vector)), stages: vec![stage] });
    weights
}

#[test]
fn a_front_is_bounded_in_every_order_of_its_operations() {
    let random = &mut Pcg64Mcg::seed_from_u64(0);
    for _ in 0..2000 {
        // Numbers of one size, which are often equal, make sums cancel.
        let size = *[1.0, 1e3, 16_777_216.0_f32].choose(random).unwrap();
        let mut number = || {
            let any = random.random_range(-2.0..2.0);
            *[size, -size, 1.0, any, any * size].choose(random).unwrap()
        };
        let [x, y, z, bias, mean, shift] = std::array::from_fn(|_| number());
        let scale = *[1.0, -0.3, 7.0].choose(random).unwrap();
        let assert_held = |stage: Stage, values: &[f32]| {
            let weights = behind(stage, &[x, y, z]);
            for value in values.iter().filter(|value| value.is_finite()) {
                let is_held = may_reach(&weights, Runtimes::InRange, &[0.0], value.max(0.0));
                assert!(is_held, "{value} from {:?}", weights.front);
            }
        };

        let sum = Linear { weight: matrix(3, &[1.0; 3]), bias: Some(vec![bias]) };
        let sums = [x + y + z + bias, bias + z + y + x, (x + bias) + (y + z)];
        assert_held(Stage::Linear(sum.clone()), &sums);

        let step = Affine { mean: vec![mean], scale: vec![scale], shift: vec![shift] };
        let offset = shift - scale * mean;
        let mut normalised = vec![x * scale + y * scale + z * scale + (bias * scale + offset)];
        normalised.extend(sums.map(|sum| (sum - mean) * scale + shift));
        normalised.extend(sums.map(|sum| sum * scale + offset));
        let folded = Folded { linear: sum.clone(), first: Some(sum), steps: vec![step] };
        assert_held(Stage::Folded(folded.into()), &normalised);

        let average = (x + y + z) / 3.0;
        let variances = [
            [x, y, z].map(|value| (value - average).powi(2)).iter().sum::<f32>() / 3.0,
            (x * x + y * y + z * z) / 3.0 - average * average,
        ];
        let factors = variances.map(|variance| scale / (variance + 1e-5).sqrt());
        let forms =
            |factor| [(x - average) * factor + shift, x * factor + (shift - average * factor)];
        let norm = Stage::LayerNorm { scale: vec![scale; 3], shift: vec![shift; 3], epsilon: 1e-5 };
        assert_held(norm, factors.map(forms).as_flattened());
    }
}

#[test]
fn the_bounds_of_an_ordinary_layer_normalisation_are_tight() {
    let norm = Stage::LayerNorm { scale: vec![2.0; 2], shift: vec![1.0; 2], epsilon: 0.0 };
    let weights = behind(norm, &[5.0, 1.0]);
    let reaches = |value| may_reach(&weights, Runtimes::All, &[0.0], value);
    assert_eq!([2.999, 3.0, 3.001].map(reaches), [false, true, false]);
}
