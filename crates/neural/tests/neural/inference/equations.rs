//! The equations of PyTorch's and ONNX's manuals, one word at a time in f64.

use autex_automata::Symbol;
use autex_neural::weights::{
    Activation, Cell, Layer, Linear, Matrix, Pooling, Stage, Vocabulary, Weights,
};

type Vector = Vec<f64>;

pub(super) fn widen(values: &[f32]) -> Vector {
    values.iter().copied().map(f64::from).collect()
}

fn times(matrix: &Matrix, x: &[f64]) -> Vector {
    let dot = |row: &[f32]| widen(row).iter().zip(x).map(|(w, x)| w * x).sum();
    matrix.values().chunks(matrix.columns()).map(dot).collect()
}

fn affine(Linear { weight, bias }: &Linear, x: &[f64]) -> Vector {
    let bias = |row: usize| bias.as_ref().map_or(0.0, |bias| f64::from(bias[row]));
    times(weight, x).iter().enumerate().map(|(row, sum)| sum + bias(row)).collect()
}

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

/// The layer's outputs at each position, and its final state.
pub(super) fn read(layer: &Layer, inputs: &[Vector]) -> (Vec<Vector>, Vector) {
    let n = layer.units();
    let mut h = layer.start_hidden.as_deref().map_or(vec![0.0; layer.outputs()], widen);
    let mut c = layer.start_cell.as_deref().map_or(vec![0.0; n], widen);
    let mut outputs = Vec::new();
    for x in inputs {
        let (wx, uh) = (affine(&layer.input, x), affine(&layer.recurrent, &h));
        let gate = |k: usize, j: usize| wx[k * n + j] + uh[k * n + j];
        let mix = |j, new: f64| (1.0 - sigmoid(gate(1, j))) * new + sigmoid(gate(1, j)) * h[j];
        let reset = || (0..n).map(|j| sigmoid(gate(0, j)) * h[j]).collect::<Vector>();
        let urh = (layer.cell == Cell::GruResetBefore).then(|| affine(&layer.recurrent, &reset()));
        let unit = |j: usize| match layer.cell {
            Cell::Tanh => gate(0, j).tanh(),
            Cell::Relu => gate(0, j).max(0.0),
            Cell::Gru => mix(j, (wx[2 * n + j] + sigmoid(gate(0, j)) * uh[2 * n + j]).tanh()),
            Cell::GruResetBefore => {
                mix(j, (wx[2 * n + j] + urh.as_ref().unwrap()[2 * n + j]).tanh())
            }
            _ => {
                c[j] = sigmoid(gate(1, j)) * c[j] + sigmoid(gate(0, j)) * gate(2, j).tanh();
                sigmoid(gate(3, j)) * c[j].tanh()
            }
        };
        let next: Vector = (0..n).map(unit).collect();
        h = layer.projection.as_ref().map_or(next.clone(), |matrix| times(matrix, &next));
        outputs.push(h.clone());
    }
    (outputs, h)
}

fn activate(activation: Activation, x: f64, row: &[f64]) -> f64 {
    use std::f64::consts::{PI, SQRT_2};
    let softmax = || 1.0 / row.iter().map(|other| (other - x).exp()).sum::<f64>();
    match activation {
        Activation::Relu => x.max(0.0),
        Activation::LeakyRelu(slope) => x.max(0.0) + f64::from(slope) * x.min(0.0),
        Activation::Elu(factor) => x.max(0.0) + f64::from(factor) * (x.min(0.0).exp() - 1.0),
        Activation::Tanh => x.tanh(),
        Activation::Sigmoid => sigmoid(x),
        Activation::Gelu => x / 2.0 * (1.0 + libm::erf(x / SQRT_2)),
        Activation::GeluTanh => {
            x / 2.0 * (1.0 + ((2.0 / PI).sqrt() * (x + 0.044715 * x.powi(3))).tanh())
        }
        Activation::Silu => x * sigmoid(x),
        Activation::Softplus => (1.0 + x.exp()).ln(),
        Activation::Softmax => softmax(),
        _ => softmax().ln(),
    }
}

pub(super) fn head(stages: &[Stage], input: Vector) -> Vector {
    stages.iter().fold(input, |row, stage| match stage {
        Stage::Linear(linear) => affine(linear, &row),
        Stage::Activation(kind) => row.iter().map(|&x| activate(*kind, x, &row)).collect(),
        Stage::LayerNorm { scale, shift, epsilon } => {
            let mean = row.iter().sum::<f64>() / row.len() as f64;
            let variance = row.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / row.len() as f64;
            let normal = |j: usize| (row[j] - mean) / (variance + f64::from(*epsilon)).sqrt();
            (0..row.len()).map(|j| normal(j) * f64::from(scale[j]) + f64::from(shift[j])).collect()
        }
        _ => unreachable!(),
    })
}

pub(super) fn run(weights: &Weights, word: &[Symbol]) -> Vector {
    let all = Vocabulary::new(weights.inputs(), None, None);
    let Vocabulary { symbols, start, end } = weights.vocabulary.clone().unwrap_or(all);
    let inputs = start.into_iter().chain(word.iter().map(|s| symbols[s.index()])).chain(end);
    let embed = |input| {
        let one_hot: Vector = (0..weights.inputs()).map(|at| f64::from(at == input)).collect();
        weights.embedding.as_ref().map_or(one_hot.clone(), |e| times(&e.transposed(), &one_hot))
    };
    let mut outputs: Vec<Vector> = inputs.map(embed).collect();
    let mut finals = Vec::new();
    for (height, layer) in weights.layers.iter().enumerate() {
        let (mut above, mut last) = read(layer, &outputs);
        if let Some(layer) = weights.backward.get(height) {
            outputs.reverse();
            let (backward, first) = read(layer, &outputs);
            above.iter_mut().rev().zip(backward).for_each(|(both, back)| both.extend(back));
            last.extend(first);
        }
        outputs = above;
        finals.push(last);
    }
    let last = finals.last().unwrap();
    let over_positions = |combine: fn(f64, f64) -> f64, divisor: usize| -> Vector {
        let unit = |j: usize| outputs.iter().map(|row| row[j]).reduce(combine).unwrap_or(0.0);
        (0..last.len()).map(|j| unit(j) / divisor.max(1) as f64).collect()
    };
    let pooled = match weights.pooling {
        Pooling::Last => last.clone(),
        Pooling::LastPosition => outputs.last().unwrap_or(last).clone(),
        Pooling::AllLayers => finals.concat(),
        Pooling::Mean => over_positions(|a, b| a + b, outputs.len()),
        Pooling::Max => over_positions(f64::max, 1),
        _ => over_positions(|a, b| a + b, 1),
    };
    head(&weights.head, pooled)
}
