//! Feed-forward stages, as the file has them.

use std::borrow::Cow;

use autex_neural::weights::{Affine, Folded, Linear, Stage};

use super::activation::{Monotone, Runtimes};
use super::form::Forms;
use super::interval::{Interval, NEGLIGIBLE, ROUNDING};
use super::linear::{LARGEST, LinearBounds};
use crate::Unsupported;

/// More than the roundings of one normalisation or affine step, in whatever order a runtime takes
/// its subtraction, square root, division, product and sum.
const ROUNDINGS_OF_A_STEP: usize = 16;

enum Step {
    Linear(LinearBounds),
    /// The linear map of an affine step, and how far rounding may move each of its offsets.
    Affine(LinearBounds, Vec<f64>),
    Activation(Monotone),
    LayerNorm {
        scale: Vec<f32>,
        shift: Vec<f32>,
        epsilon: f64,
    },
}

pub(super) struct StagesBounds(Vec<Step>);

impl StagesBounds {
    pub(super) fn new(stages: &[Stage], runtimes: Runtimes) -> Result<Self, Unsupported> {
        let mut steps = Vec::new();
        for stage in stages {
            match stage {
                Stage::Linear(linear) => steps.push(Step::Linear(whole(linear, 0))),
                Stage::Folded(folded) => steps.extend(unfolded(folded)?),
                Stage::Activation(kind) => {
                    steps.push(Step::Activation(Monotone::new(*kind, runtimes)?));
                }
                Stage::LayerNorm { scale, shift, epsilon } => steps.push(Step::LayerNorm {
                    scale: scale.clone(),
                    shift: shift.clone(),
                    epsilon: f64::from(*epsilon),
                }),
            }
        }
        Ok(Self(steps))
    }

    /// All that the stages can make of `values`, or `None` if a number could pass [`LARGEST`].
    pub(super) fn apply<'a>(&self, values: &'a Forms) -> Option<Cow<'a, Forms>> {
        apply_all(&self.0, values)
    }

    /// The same for a one-hot vector of `width` values, without a pass over its zeros if possible.
    pub(super) fn apply_to_one_hot(&self, hot: usize, width: usize) -> Option<Forms> {
        let (values, rest) = match &self.0[..] {
            [Step::Linear(first), rest @ ..] => (first.column(hot)?, rest),
            all => (Forms::of((0..width).map(|at| Interval::point((at == hot).into()))), all),
        };
        apply_all(rest, &values).map(Cow::into_owned)
    }
}

fn apply_all<'a>(steps: &[Step], values: &'a Forms) -> Option<Cow<'a, Forms>> {
    steps.iter().try_fold(Cow::Borrowed(values), |values, step| {
        Some(Cow::Owned(match step {
            Step::Linear(map) => map.apply(&values)?,
            Step::Affine(map, errors) => map.apply(&values)?.widened(errors),
            Step::Activation(kind) => kind.apply(&values),
            Step::LayerNorm { scale, shift, epsilon } => {
                layer_norm(&values, scale, shift, *epsilon)?
            }
        }))
    })
}

fn whole(linear: &Linear, further_roundings: usize) -> LinearBounds {
    LinearBounds::new(linear, 0..linear.weight.rows(), further_roundings)
}

/// One runtime takes these steps in turn, and another folds them as autex does. Each term of each
/// step is therefore allowed the roundings of all the steps.
fn unfolded(Folded { first, steps, .. }: &Folded) -> Result<Vec<Step>, Unsupported> {
    let roundings = ROUNDINGS_OF_A_STEP * steps.len();
    let mut unfolded = Vec::from_iter(first.iter().map(|map| Step::Linear(whole(map, roundings))));
    for step @ Affine { mean, scale, shift } in steps {
        // The mean and the shift may cancel in the offset, but their errors do not.
        let error = |at: usize| {
            let size =
                f64::from(shift[at]).abs() + (f64::from(scale[at]) * f64::from(mean[at])).abs();
            roundings as f64 * ROUNDING * size
        };
        let linear = step.to_linear().map_err(Unsupported::Weights)?;
        unfolded
            .push(Step::Affine(whole(&linear, roundings), (0..scale.len()).map(error).collect()));
    }
    Ok(unfolded)
}

/// By intervals, which are tight only for the nearly exact values of a symbol's vector.
fn layer_norm(values: &Forms, scale: &[f32], shift: &[f32], epsilon: f64) -> Option<Forms> {
    let inputs = Vec::from_iter(values.units.iter().map(|form| form.range));
    let count = inputs.len() as f64;
    let mean_of =
        |term: &dyn Fn(Interval) -> f64| inputs.iter().copied().map(term).sum::<f64>() / count;
    let rounding = (inputs.len() + ROUNDINGS_OF_A_STEP) as f64 * ROUNDING;
    let mean_square = mean_of(&|x| x.magnitude() * x.magnitude());
    if mean_square * count >= LARGEST {
        return None;
    }
    let mean = Interval { lower: mean_of(&|x| x.lower), upper: mean_of(&|x| x.upper) };
    let mean = mean.widened(rounding * mean_of(&Interval::magnitude) + NEGLIGIBLE);
    let centred = |x: Interval| x.plus(mean.scaled(-1.0));

    // A runtime may take the variance as the mean square less the square of the mean, so its error
    // goes with the mean square.
    let variance = Interval {
        lower: mean_of(&|x| centred(x).times(centred(x)).lower),
        upper: mean_of(&|x| centred(x).times(centred(x)).upper),
    };
    let variance = variance.widened(4.0 * rounding * mean_square).plus(Interval::point(epsilon));
    if variance.lower <= NEGLIGIBLE {
        return None;
    }
    let inverse =
        Interval { lower: 1.0 / variance.upper.sqrt(), upper: 1.0 / variance.lower.sqrt() };

    let output = |(at, &x): (usize, &Interval)| {
        let factor = inverse.scaled(scale[at].into());
        let shift = f64::from(shift[at]);
        let size = (x.magnitude() + mean.magnitude()) * factor.magnitude() + shift.abs();
        let output = centred(x).times(factor).plus(Interval::point(shift));
        (size < LARGEST).then(|| output.widened(ROUNDINGS_OF_A_STEP as f64 * ROUNDING * size))
    };
    inputs.iter().enumerate().map(output).collect::<Option<Vec<_>>>().map(Forms::of)
}
