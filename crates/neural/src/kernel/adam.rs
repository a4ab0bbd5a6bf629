//! Kingma and Ba's optimiser, in one pass over the weights.

use super::lanes::NEGLIGIBLE;
use super::{InstructionSet, Job, Kernel};

/// PyTorch's β₁, β₂ and ε.
const DECAYS: [f32; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-8;

/// Weights, with the running means of their gradients and of the squares of those.
pub(crate) struct Parameter {
    pub(crate) values: Vec<f32>,
    moments: [Vec<f32>; 2],
}

/// What is the same for all weights in one step.
#[derive(Clone, Copy)]
pub(crate) struct AdamStep {
    gain: f32,
    rate: f32,
    correction: f32,
}

impl AdamStep {
    /// The step of this `number`, from 1 on, with each gradient multiplied by `gain`.
    pub(crate) fn new(number: u64, learning_rate: f64, gain: f64) -> Self {
        let [first, second] = DECAYS.map(|decay| 1.0 - libm::pow(decay.into(), number as f64));
        let (rate, correction) = (learning_rate / first, second.sqrt().recip());
        Self { gain: gain as f32, rate: rate as f32, correction: correction as f32 }
    }
}

impl Parameter {
    pub(crate) fn new(values: Vec<f32>) -> Self {
        Self { moments: [(); 2].map(|()| vec![0.0; values.len()]), values }
    }

    pub(crate) fn descend(&mut self, kernel: Kernel, gradient: &[f32], step: AdamStep) {
        kernel.run(Descent { parameter: self, gradient, step });
    }
}

struct Descent<'a> {
    parameter: &'a mut Parameter,
    gradient: &'a [f32],
    step: AdamStep,
}

impl Job for Descent<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: InstructionSet>(self, _: S) {
        let Self { parameter: Parameter { values, moments: [means, squares] }, gradient, step } =
            self;
        let flushed = |value: f32, least: f32| if value.abs() < least { 0.0 } else { value };
        let moments = means.iter_mut().zip(squares);
        for ((value, (mean, square)), &slope) in values.iter_mut().zip(moments).zip(gradient) {
            let slope = flushed(slope * step.gain, 1e3 * NEGLIGIBLE);
            *mean = flushed(DECAYS[0] * *mean + (1.0 - DECAYS[0]) * slope, NEGLIGIBLE);
            let next = DECAYS[1] * *square + (1.0 - DECAYS[1]) * slope * slope;
            *square = flushed(next, NEGLIGIBLE * NEGLIGIBLE);
            *value -= step.rate * *mean / (square.sqrt() * step.correction + EPSILON);
        }
    }
}
