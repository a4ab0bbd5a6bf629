//! Feed-forward stages: the head of a recurrent network, or a whole MLP.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};
use std::mem;

use super::layer::{Buffers, copy_rows, pack};
use crate::kernel::{Kernel, Packed, Rows};
use crate::weights::{Activation, Linear, Stage, stage_outputs};

enum PackedStage {
    Linear { map: Packed, outputs: usize },
    Activation(Activation),
    LayerNorm { scale: Vec<f32>, shift: Vec<f32>, epsilon: f32 },
}

pub(super) struct Head {
    stages: Vec<PackedStage>,
    pub(super) inputs: usize,
    pub(super) outputs: usize,
}

impl Head {
    pub(super) fn new(kernel: Kernel, stages: &[Stage], inputs: usize) -> Self {
        let pack_linear = |linear: &Linear| PackedStage::Linear {
            map: pack(kernel, linear),
            outputs: linear.weight.rows(),
        };
        let pack = |stage: &Stage| match stage {
            Stage::Linear(linear) => pack_linear(linear),
            Stage::Folded(folded) => pack_linear(&folded.linear),
            &Stage::Activation(activation) => PackedStage::Activation(activation),
            Stage::LayerNorm { scale, shift, epsilon } => {
                let (scale, shift, epsilon) = (scale.clone(), shift.clone(), *epsilon);
                PackedStage::LayerNorm { scale, shift, epsilon }
            }
        };
        let outputs = stage_outputs(stages, inputs);
        Self { stages: stages.iter().map(pack).collect(), inputs, outputs }
    }

    /// About how many multiplications a row takes.
    pub(super) fn cost(&self) -> usize {
        let cost = |stage: &PackedStage| match stage {
            PackedStage::Linear { map, .. } => map.cost(),
            _ => self.inputs,
        };
        self.stages.iter().map(cost).sum::<usize>() + self.outputs
    }

    /// Fills `out` with the outputs for `rows`.
    pub(super) fn apply(&self, rows: Rows<'_>, out: &mut [f32], buffers: &mut Buffers) {
        let Buffers { input: current, recurrent: next, .. } = buffers;
        let count = rows.count;
        let (mut stride, mut width, rest) = match self.stages.as_slice() {
            [PackedStage::Linear { map, outputs }, rest @ ..] => {
                (map.apply(rows, current).stride, *outputs, rest)
            }
            all => {
                copy_rows(rows, self.inputs, current.room(count * self.inputs), self.inputs);
                (self.inputs, self.inputs, all)
            }
        };
        for stage in rest {
            let values = &mut current.room(count * stride)[..count * stride];
            let each_row = values.chunks_exact_mut(stride).map(move |row| &mut row[..width]);
            match stage {
                PackedStage::Linear { map, outputs } => {
                    let rows = Rows { values: current.values(), stride, count };
                    (stride, width) = (map.apply(rows, next).stride, *outputs);
                    mem::swap(current, next);
                }
                PackedStage::Activation(kind) => each_row.for_each(|row| activate(*kind, row)),
                PackedStage::LayerNorm { scale, shift, epsilon } => {
                    each_row.for_each(|row| normalise(row, scale, shift, *epsilon));
                }
            }
        }
        copy_rows(Rows { values: current.values(), stride, count }, width, out, width);
    }
}

fn activate(activation: Activation, row: &mut [f32]) {
    fn each(row: &mut [f32], function: impl Fn(f32) -> f32) {
        row.iter_mut().for_each(|x| *x = function(*x));
    }
    let sigmoid = |x: f32| 1.0 / (1.0 + (-x).exp());
    let softplus = |x: f32| x.max(0.0) + (-x.abs()).exp().ln_1p();
    match activation {
        Activation::Relu => each(row, |x| if x < 0.0 { 0.0 } else { x }),
        Activation::LeakyRelu(slope) => each(row, |x| if x < 0.0 { slope * x } else { x }),
        Activation::Elu(factor) => each(row, |x| if x < 0.0 { factor * x.exp_m1() } else { x }),
        Activation::Tanh => each(row, f32::tanh),
        Activation::Sigmoid => each(row, sigmoid),
        Activation::HardSigmoid(slope) => each(row, |x| (slope * x + 0.5).clamp(0.0, 1.0)),
        Activation::Softsign => each(row, |x| x / (1.0 + x.abs())),
        Activation::Selu => {
            each(row, |x| 1.050_701 * if x < 0.0 { 1.673_263_2 * x.exp_m1() } else { x });
        }
        Activation::Mish => each(row, |x| x * softplus(x).tanh()),
        Activation::Identity => {}
        Activation::Gelu => each(row, |x| 0.5 * x * (1.0 + libm::erff(x * FRAC_1_SQRT_2 as f32))),
        Activation::GeluTanh => {
            let scale = (FRAC_2_SQRT_PI * FRAC_1_SQRT_2) as f32;
            each(row, |x| x * sigmoid(2.0 * scale * (x + 0.044715 * x * x * x)));
        }
        Activation::Silu => each(row, |x| x * sigmoid(x)),
        Activation::Softplus => each(row, softplus),
        Activation::Softmax => {
            let total = log_sum_exp(row);
            each(row, |x| (f64::from(x) - total).exp() as f32);
        }
        Activation::LogSoftmax => {
            let total = log_sum_exp(row);
            each(row, |x| (f64::from(x) - total) as f32);
        }
    }
}

/// What a log-softmax subtracts from each of `logits`.
pub fn log_sum_exp(logits: &[f32]) -> f64 {
    let largest = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let sum: f64 = logits.iter().map(|logit| f64::from((logit - largest).exp())).sum();
    f64::from(largest) + sum.ln()
}

fn normalise(row: &mut [f32], scale: &[f32], shift: &[f32], epsilon: f32) {
    let count = row.len() as f32;
    let mean = row.iter().sum::<f32>() / count;
    let variance = row.iter().map(|x| (x - mean) * (x - mean)).sum::<f32>() / count;
    let deviation = (variance + epsilon).sqrt();
    for ((x, scale), shift) in row.iter_mut().zip(scale).zip(shift) {
        *x = (*x - mean) / deviation * scale + shift;
    }
}
