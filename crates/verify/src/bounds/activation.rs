//! Each activation between two parallel lines.

use autex_neural::weights::Activation;

use super::form::{Forms, OWN_ROUNDING};
use super::interval::{Interval, NEGLIGIBLE};
use super::relaxation::Relaxation;
use crate::Unsupported;

/// How far a runtime's value of a bounded activation may lie from the true one.
pub const ACTIVATION_ERROR: f64 = 1e-6;

/// The runtimes that bounds hold for. They differ in what a saturated gate does: one that passes 1
/// makes a state grow that would otherwise be held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtimes {
    /// Those whose tanh and sigmoid never leave their ranges, such as PyTorch's and autex's.
    InRange,
    /// Also those whose approximations do, by up to [`ACTIVATION_ERROR`], such as ONNX Runtime's.
    All,
}

/// An activation that never falls, as some runtimes compute it.
#[derive(Clone, Copy)]
pub(super) struct Monotone {
    curve: Curve,
    /// How far its values may leave the curve's range.
    overshoot: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Curve {
    Identity,
    Relu,
    Tanh,
    Sigmoid,
    HardSigmoid(f64),
    Softsign,
}

impl Monotone {
    pub(super) fn new(activation: Activation, runtimes: Runtimes) -> Result<Self, Unsupported> {
        let curve = match activation {
            Activation::Identity => Curve::Identity,
            Activation::Relu => Curve::Relu,
            Activation::Tanh => Curve::Tanh,
            Activation::Sigmoid => Curve::Sigmoid,
            Activation::HardSigmoid(slope) if slope > 0.0 => Curve::HardSigmoid(slope.into()),
            Activation::Softsign => Curve::Softsign,
            other => return Err(Unsupported::Operation(format!("activation {other:?}"))),
        };
        // The other curves are cut to their ranges by comparisons, which are exact.
        let overshoot = match (curve, runtimes) {
            (Curve::Tanh | Curve::Sigmoid | Curve::Softsign, Runtimes::All) => ACTIVATION_ERROR,
            _ => 0.0,
        };
        Ok(Self { curve, overshoot })
    }

    /// Whether the curve stays from −1 to 1.
    pub(super) fn is_bounded(self) -> bool {
        !matches!(self.curve, Curve::Identity | Curve::Relu)
    }

    /// Where its values lie, rounded or not.
    pub(super) fn range(self) -> Interval {
        let exact = match self.curve {
            Curve::Identity => Interval::within(f64::INFINITY),
            Curve::Relu => Interval { lower: 0.0, upper: f64::INFINITY },
            Curve::Tanh | Curve::Softsign => Interval::within(1.0),
            Curve::Sigmoid | Curve::HardSigmoid(_) => Interval { lower: 0.0, upper: 1.0 },
        };
        exact.widened(self.overshoot)
    }

    pub(super) fn apply(self, x: &Forms) -> Forms {
        Forms::combine([x], |[x]| self.relax(x))
    }

    /// The lines have the slope of the chord. The function lies furthest from such a line at an
    /// end, or at a turning point.
    fn relax(self, Interval { lower, upper }: Interval) -> Relaxation<1> {
        let (least, most) = (self.curve.value(lower), self.curve.value(upper));
        let error = match self.is_bounded() {
            true => ACTIVATION_ERROR + OWN_ROUNDING,
            false => NEGLIGIBLE + OWN_ROUNDING * least.abs().max(most.abs()),
        };
        let range = Interval { lower: least, upper: most }.widened(error).meet(self.range());
        if most - least <= error {
            return Relaxation { factors: [0.0], rest: range, range };
        }
        let slope = (most - least) / (upper - lower);
        let mut rest =
            Interval::point(least - slope * lower).join(Interval::point(most - slope * upper));
        for (at, value) in self.curve.turning_points(slope) {
            if lower < at && at < upper {
                rest = rest.join(Interval::point(value - slope * at));
            }
        }
        Relaxation { factors: [slope], rest: rest.widened(error), range }
    }
}

impl Curve {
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
