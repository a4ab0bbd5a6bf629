//! Sums and products between two parallel planes.

use super::interval::{Interval, NEGLIGIBLE, ROUNDING};

/// An operation's result lies in `range`, and differs from `Σ factor · operand` by a number in `rest`.
pub(super) struct Relaxation<const N: usize> {
    pub(super) factors: [f64; N],
    pub(super) rest: Interval,
    pub(super) range: Interval,
}

impl<const N: usize> Relaxation<N> {
    /// The same result, known to be no larger than `magnitude`.
    fn within(self, magnitude: f64) -> Self {
        Self { range: self.range.meet(Interval::within(magnitude)), ..self }
    }
}

pub(super) fn sum([x, y]: [Interval; 2]) -> Relaxation<2> {
    let range = x.plus(y);
    Relaxation { factors: [1.0; 2], rest: Interval::within(ROUNDING * range.magnitude()), range }
}

/// With middles m and n, x·y = n·x + m·y − m·n + (x − m)(y − n).
pub(super) fn product([x, y]: [Interval; 2]) -> Relaxation<2> {
    let (m, n, range) = (x.middle(), y.middle(), x.times(y));
    let error = x.radius() * y.radius() + ROUNDING * range.magnitude();
    Relaxation { factors: [n, m], rest: Interval::point(-m * n).widened(error), range }
}

/// A product with a gate. Rounding keeps order, so a gate of at most 1 makes nothing larger.
pub(super) fn gated([gate, x]: [Interval; 2]) -> Relaxation<2> {
    let product = product([gate, x]);
    if gate.magnitude() <= 1.0 { product.within(x.magnitude()) } else { product }
}

/// A GRU's z·h + (1 − z)·n, computed so or as n + z·(h − n), where z lies from 0 to 1 but for the
/// error of an activation.
pub(super) fn blend([z, h, n]: [Interval; 3]) -> Relaxation<3> {
    let rounding = 2.0 * ROUNDING * (h.magnitude() + n.magnitude()) + NEGLIGIBLE;
    let at = |z: f64| {
        let kept = h.scaled(z);
        let added = n.scaled(1.0 - z);
        Interval { lower: kept.lower + added.lower, upper: kept.upper + added.upper }
    };
    let range = at(z.lower).join(at(z.upper)).widened(rounding);
    let (m, gap) = (z.middle(), h.middle() - n.middle());
    let rest = Interval::point(-m * gap).widened(z.radius() * (h.radius() + n.radius()) + rounding);
    let blend = Relaxation { factors: [gap, m, 1.0 - m], rest, range };
    // h − n and 1 − z are off by at most 2⁻²⁴, and 1 + 2⁻²⁴ rounds to 1.
    let is_convex = Interval { lower: 0.0, upper: 1.0 }.contains(z);
    if is_convex && h.join(n).magnitude() <= 1.0 { blend.within(1.0) } else { blend }
}
