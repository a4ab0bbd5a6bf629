//! Affine arithmetic (Stolfi and de Figueiredo), with an interval beside each form.

use super::interval::{Interval, NEGLIGIBLE, ROUNDING};

/// More than the relative error of our own 64-bit sums, which have under 10⁵ terms.
pub(super) const OWN_ROUNDING: f64 = 1e-10;

/// A value that lies in `range`, and within `error` of `centre + Σ terms[k] · εₖ`. All forms share
/// the noise symbols εₖ, which lie from −1 to 1. Missing terms are zero.
#[derive(Clone, Debug)]
pub(super) struct Form {
    pub(super) centre: f64,
    pub(super) terms: Vec<f64>,
    pub(super) error: f64,
    pub(super) range: Interval,
    /// At least `|centre| + Σ |terms| + error`, and the magnitude of `range`.
    pub(super) scale: f64,
}

impl Form {
    /// Any value in `range`.
    pub(super) fn of(range: Interval) -> Self {
        let error = range.radius() + OWN_ROUNDING * range.magnitude();
        let (centre, scale) = (range.middle(), range.middle().abs() + error);
        Self { centre, terms: Vec::new(), error, range, scale }
    }

    pub(super) fn exactly(value: f32) -> Self {
        Self::of(Interval::point(value.into()))
    }

    /// Narrows the range by the form, and drops a form that says less than its range.
    pub(super) fn new(centre: f64, terms: Vec<f64>, error: f64, range: Interval) -> Self {
        let radius = sum_of_magnitudes(&terms) + error;
        let scale = (centre.abs() + radius) * (1.0 + 2.0 * OWN_ROUNDING);
        let range = range.meet(Interval::point(centre).widened(radius + OWN_ROUNDING * scale));
        if error > range.radius() {
            return Self::of(range);
        }
        Self { centre, terms, error, range, scale }
    }

    /// A value in `range` that differs from `Σ factor · form` by a number in `rest`.
    pub(super) fn combine(parts: &[(f64, &Self)], rest: Interval, range: Interval) -> Self {
        let count = parts.iter().map(|(_, form)| form.terms.len()).max().unwrap_or(0);
        let (mut centre, mut terms, mut error) = (rest.middle(), vec![0.0; count], rest.radius());
        let mut scale = rest.magnitude();
        for &(factor, form) in parts {
            centre += factor * form.centre;
            terms.iter_mut().zip(&form.terms).for_each(|(sum, term)| *sum += factor * term);
            error += factor.abs() * form.error;
            scale += factor.abs() * form.scale;
        }
        Self::new(centre, terms, error + OWN_ROUNDING * scale + NEGLIGIBLE, range)
    }

    pub(super) fn plus(&self, other: &Self) -> Self {
        let range = self.range.plus(other.range);
        let rounding = Interval::within(ROUNDING * range.magnitude());
        Self::combine(&[(1.0, self), (1.0, other)], rounding, range)
    }

    /// With middles m and n, x·y = n·x + m·y − m·n + (x − m)(y − n).
    pub(super) fn times(&self, other: &Self) -> Self {
        let (x, y) = (self.range, other.range);
        let (m, n, range) = (x.middle(), y.middle(), x.times(y));
        let error = x.radius() * y.radius() + ROUNDING * range.magnitude();
        Self::combine(&[(n, self), (m, other)], Interval::point(-m * n).widened(error), range)
    }

    /// A GRU's z·h + (1 − z)·n, computed so or as n + z·(h − n), where this is z and lies from 0
    /// to 1.
    pub(super) fn blend(&self, h: &Self, n: &Self) -> Self {
        let (z, old, new) = (self.range, h.range, n.range);
        let rounding = 2.0 * ROUNDING * (old.magnitude() + new.magnitude()) + NEGLIGIBLE;
        let at = |z: f64| Interval {
            lower: z * old.lower + (1.0 - z) * new.lower,
            upper: z * old.upper + (1.0 - z) * new.upper,
        };
        let mut range = at(z.lower).join(at(z.upper)).widened(rounding);
        if old.join(new).magnitude() <= 1.0 {
            // h − n and 1 − z are off by at most 2⁻²⁴, and 1 + 2⁻²⁴ rounds to 1.
            range = range.meet(Interval::within(1.0));
        }
        let (m, gap) = (z.middle(), old.middle() - new.middle());
        let error = z.radius() * (old.radius() + new.radius()) + rounding;
        let rest = Interval::point(-m * gap).widened(error);
        Self::combine(&[(m, h), (1.0 - m, n), (gap, self)], rest, range)
    }

    /// The same value, known to lie in `range` too.
    pub(super) fn clamped(self, range: Interval) -> Self {
        Self { range: self.range.meet(range), ..self }
    }

    /// Turns the error into a term of noise symbol `symbol`, which nothing may have used yet, so
    /// that later steps can cancel it.
    pub(super) fn named(mut self, symbol: usize) -> Self {
        self.terms.resize(self.terms.len().max(symbol + 1), 0.0);
        self.terms[symbol] = std::mem::take(&mut self.error);
        self
    }
}

/// In four running sums, which the processor can overlap.
fn sum_of_magnitudes(values: &[f64]) -> f64 {
    let (chunks, rest) = values.as_chunks::<4>();
    let add = |sums: [f64; 4], chunk: &[f64; 4]| std::array::from_fn(|k| sums[k] + chunk[k].abs());
    chunks.iter().fold([0.0; 4], add).iter().chain(rest).map(|value| value.abs()).sum()
}
