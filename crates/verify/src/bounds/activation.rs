//! Each activation between two parallel lines.

use autex_neural::weights::Activation;

use super::form::{Form, OWN_ROUNDING};
use super::interval::{Interval, NEGLIGIBLE};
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

    /// The lines have the slope of the chord. The function lies furthest from such a line at an
    /// end, or at a turning point.
    pub(super) fn apply(self, x: &Form) -> Form {
        let Interval { lower, upper } = x.range;
        let (least, most) = (self.value(lower), self.value(upper));
        let error = match self {
            Self::Identity | Self::Relu => NEGLIGIBLE + OWN_ROUNDING * least.abs().max(most.abs()),
            _ => ACTIVATION_ERROR + OWN_ROUNDING,
        };
        let range = Interval { lower: least, upper: most }.widened(error).meet(self.range());
        if most - least <= error {
            return Form::of(range);
        }
        let slope = (most - least) / (upper - lower);
        let mut rest =
            Interval::point(least - slope * lower).join(Interval::point(most - slope * upper));
        for at in self.turning_points(slope).into_iter().filter(|&at| lower < at && at < upper) {
            rest = rest.join(Interval::point(self.value(at) - slope * at));
        }
        Form::combine(&[(slope, x)], rest.widened(error), range)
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

    /// Where the derivative passes `slope`, which is above zero.
    fn turning_points(self, slope: f64) -> [f64; 2] {
        // tanh′ = 1 − tanh², and this is atanh √(1 − slope) without cancellation.
        let of_tanh = |slope: f64| libm::log((1.0 + (1.0 - slope).max(0.0).sqrt()) / slope.sqrt());
        let at = match self {
            Self::Identity | Self::Relu => 0.0,
            Self::Tanh => of_tanh(slope),
            Self::Sigmoid => 2.0 * of_tanh(4.0 * slope),
            Self::HardSigmoid(own) => 0.5 / own,
            Self::Softsign => 1.0 / slope.sqrt() - 1.0,
        };
        [-at, at]
    }
}
