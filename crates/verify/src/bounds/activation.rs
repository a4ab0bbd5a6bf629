//! Each activation between two parallel lines.

use autex_neural::weights::Activation;

use super::form::{Forms, OWN_ROUNDING};
use super::interval::{Interval, NEGLIGIBLE};
use super::relaxation::Relaxation;
use crate::Unsupported;

/// How far a runtime's value of a bounded activation may lie from the true one.
pub const ACTIVATION_ERROR: f64 = 1e-6;

/// An activation that never falls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Monotone {
    Identity,
    Relu,
    Tanh,
    Sigmoid,
    HardSigmoid(f64),
    Softsign,
}

impl Monotone {
    pub(super) fn new(activation: Activation) -> Result<Self, Unsupported> {
        Ok(match activation {
            Activation::Identity => Self::Identity,
            Activation::Relu => Self::Relu,
            Activation::Tanh => Self::Tanh,
            Activation::Sigmoid => Self::Sigmoid,
            Activation::HardSigmoid(slope) if slope > 0.0 => Self::HardSigmoid(slope.into()),
            Activation::Softsign => Self::Softsign,
            other => return Err(Unsupported::Operation(format!("activation {other:?}"))),
        })
    }

    /// Where its values lie, rounded or not.
    pub(super) fn range(self) -> Interval {
        match self {
            Self::Identity => Interval::within(f64::INFINITY),
            Self::Relu => Interval { lower: 0.0, upper: f64::INFINITY },
            Self::Tanh | Self::Softsign => Interval::within(1.0),
            Self::Sigmoid | Self::HardSigmoid(_) => Interval { lower: 0.0, upper: 1.0 },
        }
    }

    pub(super) fn apply(self, x: &Forms) -> Forms {
        Forms::combine([x], |[x]| self.relax(x))
    }

    /// The lines have the slope of the chord. The function lies furthest from such a line at an
    /// end, or at a turning point.
    fn relax(self, Interval { lower, upper }: Interval) -> Relaxation<1> {
        let (least, most) = (self.value(lower), self.value(upper));
        let error = match self {
            Self::Identity | Self::Relu => NEGLIGIBLE + OWN_ROUNDING * least.abs().max(most.abs()),
            _ => ACTIVATION_ERROR + OWN_ROUNDING,
        };
        let range = Interval { lower: least, upper: most }.widened(error).meet(self.range());
        if most - least <= error {
            return Relaxation { factors: [0.0], rest: range, range };
        }
        let slope = (most - least) / (upper - lower);
        let mut rest =
            Interval::point(least - slope * lower).join(Interval::point(most - slope * upper));
        for (at, value) in self.turning_points(slope) {
            if lower < at && at < upper {
                rest = rest.join(Interval::point(value - slope * at));
            }
        }
        Relaxation { factors: [slope], rest: rest.widened(error), range }
    }

    /// By `libm`, so that every machine finds the same bounds.
    fn value(self, x: f64) -> f64 {
        match self {
            Self::Identity => x,
            Self::Relu => x.max(0.0),
            Self::Tanh => 1.0 - 2.0 / (1.0 + libm::exp(2.0 * x)),
            Self::Sigmoid => 1.0 / (1.0 + libm::exp(-x)),
            Self::HardSigmoid(slope) => (slope * x + 0.5).clamp(0.0, 1.0),
            Self::Softsign => x / (1.0 + x.abs()),
        }
    }

    /// The points of the curve at which its derivative passes `slope`, which is above zero.
    fn turning_points(self, slope: f64) -> [(f64, f64); 2] {
        // tanh′ = 1 − tanh², and the logarithm is atanh √(1 − slope) without cancellation.
        let of_tanh = |slope: f64| {
            let value = (1.0 - slope).max(0.0).sqrt();
            (0.5 * libm::log((1.0 + value) * (1.0 + value) / slope.min(1.0)), value)
        };
        // Each curve is symmetric about its point at 0, where it has the value `middle`.
        let (middle, (at, rise)) = match self {
            Self::Identity | Self::Relu => (0.0, (0.0, 0.0)),
            Self::Tanh => (0.0, of_tanh(slope)),
            Self::Sigmoid => {
                let (at, value) = of_tanh(4.0 * slope);
                (0.5, (2.0 * at, 0.5 * value))
            }
            Self::HardSigmoid(own) => (0.5, (0.5 / own, 0.5)),
            Self::Softsign => (0.0, (1.0 / slope.sqrt() - 1.0, 1.0 - slope.sqrt())),
        };
        [(-at, middle - rise), (at, middle + rise)]
    }
}
